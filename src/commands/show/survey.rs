//! One policy as rows: each tool with its rules, its reach and its use.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::reach::{Access, Most, Reach, Total};
use super::usage::{Calls, Usage};
use crate::analysis::{Slicer, unlisted_name};
use crate::guarantee::{self, Guarantee, Subject, known_tools, prove};
use crate::model::{ArgPath, Effect, EntryKind, PlacedEntry, PlacedLimit, Policy, RuleId, Value};
use crate::risk::{Category, Classifier};
use crate::text::words::{count, list};
use crate::work;

pub struct ShownPolicy {
    pub file: String,
    /// The riskiest come first, and those that cannot be called come last.
    pub tools: Vec<ShownTool>,
    /// What a tool gets that is in no row.
    pub other: ShownTool,
    pub has_traces: bool,
    pub guarantees: Vec<ShownGuarantee>,
}

pub struct ShownGuarantee {
    pub name: String,
    pub claim: String,
    pub status: &'static str,
    /// The tools that it was checked on.
    pub covers: Vec<String>,
    /// The tools and arguments that it knowingly leaves out.
    pub excepts: Vec<String>,
    pub uncovered: Vec<String>,
}

impl ShownGuarantee {
    /// None if it is about none of the policy's tools.
    fn new(subject: Subject, guarantee: &Guarantee) -> Option<Self> {
        let proof = prove(subject, guarantee);
        let selection = &guarantee.selection;
        let mut excepts = known_tools(subject.policy, subject.classifier);
        excepts.retain(|name| selection.except.name(name));
        let excepts = excepts.into_iter().map(str::to_owned);
        (!proof.is_out_of_scope()).then(|| Self {
            name: guarantee.name.clone(),
            claim: guarantee.promise(),
            status: proof.status.name(),
            covers: proof.tools.iter().map(|tool| tool.name.clone()).collect(),
            excepts: excepts
                .chain(selection.except_args.iter().map(ToString::to_string))
                .collect(),
            uncovered: proof.uncovered.iter().map(ToString::to_string).collect(),
        })
    }
}

pub struct ShownTool {
    pub name: String,
    pub category: Category,
    pub access: Access,
    pub rules: Vec<ShownRule>,
    pub per_day: Most,
    pub totals: Vec<Total>,
    /// None without traces.
    pub calls: Option<Calls>,
    pub unused_values: Vec<UnusedValues>,
}

impl ShownTool {
    /// It is allowed, and the traces have no call to it.
    pub fn is_unused(&self) -> bool {
        self.access.is_callable() && self.calls.is_some_and(|calls| calls.made == 0)
    }
}

pub struct ShownRule {
    pub text: String,
    /// Of a limit, with traces.
    pub peak: Option<Peak>,
}

/// The most that was on a limit's counter in one window.
#[derive(Clone, Copy)]
pub struct Peak {
    pub used: i64,
    pub max: i64,
}

pub struct UnusedValues {
    pub path: ArgPath,
    pub values: Vec<Value>,
}

pub fn survey(
    file: String,
    subject: Subject,
    guarantees: &[&Guarantee],
    usage: Option<&Usage>,
) -> ShownPolicy {
    let Subject { policy, classifier } = subject;
    let mut names: BTreeSet<&str> = policy.tool_names().collect();
    if let Some(catalog) = classifier.catalog {
        names.extend(catalog.tools().iter().map(|tool| tool.name.as_str()));
    }
    if let Some(usage) = usage {
        names.extend(usage.tools.keys().map(String::as_str));
    }
    let rows = Rows {
        policy,
        classifier,
        usage,
        guarantees,
        slicer: Slicer::new(policy.without_questions()),
        sharers: sharers(policy),
    };
    let mut tools = work::each(&Vec::from_iter(names), |name| rows.row(name));
    tools.sort_by_key(|tool| Reverse((tool.access.is_callable(), tool.category, tool.access)));
    ShownPolicy {
        file,
        tools,
        other: ShownTool {
            calls: None,
            ..rows.row(&unlisted_name(&[policy]))
        },
        has_traces: usage.is_some(),
        guarantees: work::each(guarantees, |one| ShownGuarantee::new(subject, one))
            .into_iter()
            .flatten()
            .collect(),
    }
}

/// By slot, the owners of the limits on that counter. None is `all_tools`.
fn sharers(policy: &Policy) -> HashMap<usize, BTreeSet<Option<&str>>> {
    let mut sharers = HashMap::<_, BTreeSet<_>>::default();
    for PlacedLimit { rule, slot, .. } in policy.all_limits() {
        sharers
            .entry(slot)
            .or_default()
            .insert(policy.tool_of(rule));
    }
    sharers
}

struct Rows<'a> {
    policy: &'a Policy,
    classifier: Classifier<'a>,
    usage: Option<&'a Usage<'a>>,
    guarantees: &'a [&'a Guarantee],
    slicer: Slicer<'a>,
    sharers: HashMap<usize, BTreeSet<Option<&'a str>>>,
}

impl Rows<'_> {
    fn row(&self, name: &str) -> ShownTool {
        let Reach {
            mut access,
            calls,
            totals,
        } = Reach::of(&self.slicer, name, self.classifier.entry(name));
        if self
            .policy
            .standing(name)
            .listed
            .is_some_and(|tool| self.policy.tools[tool].asks())
        {
            access = access.min(Access::Conditional);
        }
        let mut unused_values = Vec::new();
        if let (Some(usage), Some(tool)) = (self.usage, self.policy.standing(name).listed)
            && access.is_callable()
        {
            for list in usage.allowlists[tool]
                .iter()
                .filter(|list| !list.unused.is_empty())
            {
                unused_values.push(UnusedValues {
                    path: list.path.clone(),
                    values: list.unused.iter().copied().cloned().collect(),
                });
            }
        }
        ShownTool {
            name: name.to_owned(),
            category: self.classifier.classify(name).category,
            access,
            rules: self.rules(name),
            per_day: calls,
            totals,
            calls: self
                .usage
                .map(|usage| usage.tools.get(name).copied().unwrap_or_default()),
            unused_values,
        }
    }

    /// In the order of evaluation. A tool that is hidden, or denied by default, meets none.
    fn rules(&self, name: &str) -> Vec<ShownRule> {
        let standing = self.policy.standing(name);
        let mut rules = Vec::new();
        if standing.hidden.is_some()
            || (standing.listed.is_none() && self.policy.default == Effect::Deny)
        {
            return rules;
        }
        if let Some(tool) = standing.listed {
            for PlacedEntry { kind, entry, .. } in self.policy.tools[tool].entries() {
                let words = entry.in_words();
                let text = match (
                    guarantee::told(self.guarantees, self.classifier, name, kind, entry),
                    kind,
                ) {
                    (Some(message), _) if entry.asks => {
                        format!("{message} Otherwise a person is asked.")
                    }
                    (Some(message), _) => message.to_owned(),
                    (None, EntryKind::Require) if words.is_empty() => continue,
                    (None, _) if entry.asks && words.is_empty() => "always asks".to_owned(),
                    (None, EntryKind::Require) if entry.asks => format!("asks unless {words}"),
                    (None, EntryKind::DenyIf) if entry.asks => format!("asks if {words}"),
                    (None, EntryKind::DenyIf) if words.is_empty() => "always denied".to_owned(),
                    (None, EntryKind::Require) => format!("only if {words}"),
                    (None, EntryKind::DenyIf) => format!("denied if {words}"),
                };
                rules.push(ShownRule { text, peak: None });
            }
        }
        for placed in self.policy.limits_for(standing.listed) {
            rules.push(ShownRule {
                text: format!("{}{}", placed.limit, self.sharing(placed.rule, placed.slot)),
                peak: self.usage.map(|usage| Peak {
                    used: usage.peaks.get(&placed.slot).copied().unwrap_or(0),
                    max: placed.limit.max,
                }),
            });
        }
        rules
    }

    fn sharing(&self, rule: RuleId, slot: usize) -> String {
        const MOST_NAMED: usize = 6;
        let Some(owners) = self.sharers.get(&slot) else {
            return String::new();
        };
        if owners.contains(&None) {
            return ", shared by all tools".to_owned();
        }
        match owners.len() - 1 {
            0 => String::new(),
            1..=MOST_NAMED => {
                let own = self.policy.tool_of(rule);
                let others = owners.iter().filter(|owner| **owner != own).flatten();
                format!(", shared with {}", list(others, "and"))
            }
            others => format!(", shared with {}", count(others, "other tool")),
        }
    }
}
