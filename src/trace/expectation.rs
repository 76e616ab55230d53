//! Whether a decision is the one that a line expects.

use foldhash::HashMap;

use super::line::Line;
use super::rule_name;
use crate::model::{ArgPath, Catalog, Decision, EntryKind, Expectation, Policy, RuleId};
use crate::risk::{self, split};
use crate::text::words::{edits, fold, near_miss};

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
}

impl<'a> Judge<'a> {
    pub fn new(policy: &'a Policy, catalog: Option<&'a Catalog>) -> Self {
        Self {
            policy,
            catalog,
            names: HashMap::default(),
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
            Some(catalog) => {
                let names = || catalog.tools().iter().map(|tool| &*tool.name);
                let meant = names()
                    .find(|name| is_prefixed(tool, name))
                    .or_else(|| Some(near_miss(tool, names())?.word));
                Some(Mismatch::Name(meant.map(str::to_owned)))
            }
            None => {
                closest_name(self.policy, tool).map(|meant| Mismatch::Name(Some(meant.clone())))
            }
        };
        if self.names.len() < MOST_KEPT && tool.len() <= LONGEST_KEPT {
            self.names.insert(tool.to_owned(), mismatch.clone());
        }
        mismatch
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

/// The listed or hidden name that is nearest to `tool`, if any is near.
fn closest_name<'p>(policy: &'p Policy, tool: &str) -> Option<&'p String> {
    let folded = fold(tool);
    let distance = |name: &str| match edits(tool, name, 2) {
        None if fold(name) == folded || is_prefixed(tool, name) => Some(0),
        distance => distance,
    };
    let names = policy
        .tools
        .iter()
        .map(|tool| &tool.name)
        .chain(&policy.hide);
    let (_, closest) = names
        .filter_map(|name| Some((distance(name)?, name)))
        .min()?;
    Some(closest)
}
