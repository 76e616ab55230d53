//! Whether a decision is the one that a line expects.

use foldhash::HashMap;

use super::line::Line;
use super::rule_name;
use crate::model::{ArgPath, Catalog, Decision, EntryKind, Expectation, Policy, RuleId};
use crate::risk::{self, split};
use crate::text::floor_boundary;
use crate::text::nearby::NameIndex;
use crate::text::words::{edits, near_miss};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Effect,
    Rule,
    Message,
    /// The default denied a name that looks mistaken; holds the name that was probably meant.
    Name(Option<String>),
    /// It is denied for lacking the argument `meant`, and has `written`, which looks mistaken.
    Argument {
        written: String,
        meant: String,
    },
    Undecidable,
}

pub struct Judge<'a> {
    policy: &'a Policy,
    catalog: Option<&'a Catalog>,
    /// Past answers of `mistaken_name`, kept because traffic repeats its names and the search is slow.
    names: HashMap<String, Option<Mismatch>>,
    /// The catalog's tools, or else the policy's. Built when first needed.
    index: Option<NameIndex<'a>>,
}

impl<'a> Judge<'a> {
    pub fn new(policy: &'a Policy, catalog: Option<&'a Catalog>) -> Self {
        Self {
            policy,
            catalog,
            names: HashMap::default(),
            index: None,
        }
    }

    /// None also for a line that expects nothing.
    #[inline]
    pub fn mismatch(&mut self, line: &Line, decision: Decision) -> Option<Mismatch> {
        let denial = match (line.expect()?, decision) {
            (_, Decision::Undecidable(_)) => return Some(Mismatch::Undecidable),
            (Expectation::Allow, Decision::Allow) => return None,
            (expected, Decision::Deny(denial)) if decision.kind() == Some(expected) => denial,
            _ => return Some(Mismatch::Effect),
        };
        let rule = line.rule();
        let message = line.message();
        let is_expected = |deciding: RuleId| {
            rule.as_ref()
                .is_none_or(|rule| rule_name::names(self.policy, rule, deciding, line.args()))
        };
        let rival_matters = denial.rival.is_some_and(|rival| {
            message.is_some() || is_expected(rival) != is_expected(denial.rule)
        });
        if rival_matters {
            Some(Mismatch::Undecidable)
        } else if !is_expected(denial.rule) {
            Some(Mismatch::Rule)
        } else if message.is_some_and(|part| !self.policy.message(denial).contains(&*part)) {
            Some(Mismatch::Message)
        } else if rule.is_none() && denial.rule == RuleId::Default {
            self.mistaken_name(&line.tool)
        } else if rule.is_none() {
            self.mistaken_argument(line, denial.rule)
        } else {
            None
        }
    }

    /// Whether `rule` stops the call for lacking an argument, and the call has a key that looks like a mistake for it.
    fn mistaken_argument(&self, line: &Line, rule: RuleId) -> Option<Mismatch> {
        let args = line.args()?;
        let is_required = matches!(
            rule,
            RuleId::Entry {
                kind: EntryKind::Require,
                ..
            }
        );
        let conditions = self
            .policy
            .entry(rule)
            .map_or(&[][..], |entry| &entry.conditions);
        let deciding = conditions
            .iter()
            .filter(|one| one.holds(args) != is_required);
        let mut paths = deciding
            .map(|one| &one.path)
            .chain(self.policy.limit(rule).and_then(|limit| limit.cost.path()));
        let missing = paths.next().filter(|path| path.find(args).is_none())?;
        if is_required && paths.any(|path| path.find(args).is_some()) {
            return None;
        }
        let keys = missing.keys();
        let (depth, parent) = (0..keys.len())
            .rev()
            .find_map(|depth| Some((depth, missing.prefix(depth).find(args)?)))?;
        let entry = self.catalog.and_then(|catalog| catalog.get(&line.tool));
        let rules = &self.policy.tools[rule.owner()?];
        let mut written = parent.members().map(|member| {
            ArgPath::of(
                keys[..depth]
                    .iter()
                    .cloned()
                    .chain([member.name().into_owned()]),
            )
        });
        let mistaken = written.find(|path| match entry.filter(|entry| entry.has_schema()) {
            _ if rules
                .conditions()
                .any(|one| one.path.keys().starts_with(path.keys())) =>
            {
                false
            }
            Some(entry) if entry.lacks(path.keys()) || entry.property(path.keys()).is_some() => {
                entry.lacks(path.keys())
            }
            _ => near_miss(&path.keys()[depth], [keys[depth].as_str()]).is_some(),
        })?;
        Some(Mismatch::Argument {
            written: mistaken.to_string(),
            meant: missing.prefix(depth + 1).to_string(),
        })
    }

    /// Whether `tool` looks like a typo. The default denies one too, so its test would pass wrongly.
    pub fn mistaken_name(&mut self, tool: &str) -> Option<Mismatch> {
        const MOST_KEPT: usize = 4096;
        const LONGEST_KEPT: usize = 255;
        if let Some(known) = self.names.get(tool) {
            return known.clone();
        }
        let mismatch = match self.catalog {
            Some(catalog) if catalog.get(tool).is_some() => None,
            Some(_) => Some(Mismatch::Name(self.meant_by(tool))),
            None => self.meant_by(tool).map(|meant| Mismatch::Name(Some(meant))),
        };
        if self.names.len() < MOST_KEPT && tool.len() <= LONGEST_KEPT {
            self.names.insert(tool.to_owned(), mismatch.clone());
        }
        mismatch
    }

    /// The known name that `tool` has behind a client's prefix, or else the nearest one, if any is near.
    fn meant_by(&mut self, tool: &str) -> Option<String> {
        let index = self.index.get_or_insert_with(|| match self.catalog {
            Some(catalog) => NameIndex::new(catalog.tools().iter().map(|tool| &*tool.name)),
            None => NameIndex::new(self.policy.tool_names()),
        });
        let is_known = |name: &str| match self.catalog {
            Some(catalog) => catalog.get(name).is_some(),
            None => self.policy.mentions(name),
        };
        let tail = &tool[floor_boundary(tool, tool.len().saturating_sub(NameIndex::LONGEST))..];
        let mut endings = tail.char_indices().map(|(at, _)| &tail[at..]);
        let unprefixed = endings.find(|name| is_known(name) && is_prefixed(tool, name));
        let nearest = |most| {
            let near = index.within(tool, most);
            if self.catalog.is_some() {
                return Some(near_miss(tool, near)?.word);
            }
            let is_slip = |name: &&str| most == 0 || edits(tool, name, 2).is_some();
            near.into_iter().find(is_slip)
        };
        Some(unprefixed.or_else(|| (0..=2).find_map(nearest))?.to_owned())
    }
}

/// Whether `written` is what a client calls `tool`: `mcp__git__push`, `git.push` or `github_push_branch`, and not `force_push`.
fn is_prefixed(written: &str, tool: &str) -> bool {
    let Some(prefix) = written.strip_suffix(tool) else {
        return false;
    };
    let is_server = |word: &str| split(tool).len() > 1 && risk::may_name_a_server(word);
    prefix.ends_with("__")
        || prefix.ends_with(['.', '/', ':'])
        || prefix.starts_with("mcp_")
        || prefix.strip_suffix(['_', '-']).is_some_and(is_server)
}
