//! The fewest entries under which one tool keeps a `never` or an `always`.

use super::claim::Guarantee;
use super::prover::{Prover, Subject};
use super::rules::{Rule, Strictness, owner};
use super::statement::Sense;
use super::violation::Applied;
use crate::model::{Effect, Entry, EntryKind, Policy, Rules, Tool};
use crate::risk::Classifier;

impl Tool {
    pub(super) fn with(&self, rules: &[Rule]) -> Self {
        let mut tool = self.clone();
        for Rule { kind, entry } in rules {
            tool.list_mut(*kind).push(entry.clone());
        }
        tool
    }

    /// A policy with this tool alone. No other can make its entries deny less.
    pub(super) fn alone(self) -> Policy {
        Policy::new(Rules {
            default: Effect::Deny,
            tools: vec![self],
            ..Rules::DENY_ALL
        })
    }
}

impl Guarantee {
    /// Entries under which `tool`, with the rules that it has, is proved to keep this. None if no entries are.
    pub fn holding(&self, tool: &Tool, classifier: Classifier) -> Option<Vec<Rule>> {
        let mut tool = tool.clone();
        if !self.unless_asked {
            tool.drop_questions();
        }
        let tool = &tool;
        let described = classifier.described(&tool.name).ruled_by(Some(tool));
        let mut applied = self.claim.on(described).ok()?;
        let spliced = Applied::spliced(described, &applied).ok()?;
        let statements = self.claim.statements();
        let mut added: Vec<Rule> = Vec::new();
        if self.claim.sense() == Sense::Never && applied.len() > 1 {
            let all = Vec::from_iter(
                applied
                    .iter()
                    .map(|(index, one)| (&statements[*index], one.arguments.as_slice())),
            );
            let together = Vec::from_iter(applied.iter().map(|(_, one)| one));
            added = fewest(tool, classifier, &together, self.rules_against_all(&all)?)?;
            applied.clear();
        }
        applied.push((0, spliced));
        for (index, whole) in applied {
            for one in whole.apart() {
                let (held, argument) = (tool.with(&added), one.arguments.first()?);
                let is_required = argument
                    .declared
                    .levels
                    .iter()
                    .take(argument.path.outer().keys().len())
                    .all(|level| level.is_required);
                let mut tries = Strictness::ALL.into_iter().filter(|one| match one {
                    Strictness::Optional => true,
                    Strictness::Required => is_required || !argument.only_if_sent,
                    Strictness::Absent => !is_required,
                });
                added.extend(tries.find_map(|strictness| {
                    let offered = self
                        .rules_for(&statements[index], argument, strictness)
                        .ok()?;
                    fewest(&held, classifier, &[&one], offered)
                })?);
            }
        }
        Some(added)
    }

    /// The entry for a tool that no other can hold, if a person may let its calls through.
    pub(super) fn question(&self) -> Option<Rule> {
        self.unless_asked.then(|| {
            self.rule(
                EntryKind::DenyIf,
                Vec::new(),
                "A person must agree to this call.",
            )
        })
    }

    /// Whether `rule` is one that `holding` may give `tool`, so that its message says truly what it does.
    fn offers(&self, tool: &str, classifier: Classifier, rule: &Rule) -> bool {
        let described = classifier.described(tool);
        let mut applied = self.claim.on(described).unwrap_or_default();
        let own = applied.len();
        applied.extend(Applied::spliced(described, &applied).map(|one| (0, one)));
        applied.retain(|(_, one)| !one.arguments.is_empty());
        let all = Vec::from_iter(
            applied
                .iter()
                .map(|(index, one)| (&self.claim.statements()[*index], one.arguments.as_slice())),
        );
        let mut offered = self.rules_against_all(&all[..own]).unwrap_or_default();
        for (statement, arguments) in all {
            for argument in arguments {
                offered.extend(
                    Strictness::ALL
                        .into_iter()
                        .flat_map(|one| self.rules_for(statement, argument, one))
                        .flatten(),
                );
            }
        }
        offered.contains(rule)
    }
}

/// The message of an entry of `tool`, if one of `guarantees` wrote it. It names the guarantee and its values, and so reads better than
/// the pattern. An entry that was edited since has none.
pub fn told<'e>(
    guarantees: &[&Guarantee],
    classifier: Classifier,
    tool: &str,
    kind: EntryKind,
    entry: &'e Entry,
) -> Option<&'e str> {
    let message = entry.on_deny.as_deref();
    let rule = Rule {
        kind,
        entry: entry.clone(),
    };
    let offers =
        |one: &&Guarantee| owner(message, [*one]).is_some() && one.offers(tool, classifier, &rule);
    message.filter(|_| guarantees.iter().any(offers))
}

/// Those of `offered` that `tool` needs to keep `statements`. None if all of them are not enough.
fn fewest(
    tool: &Tool,
    classifier: Classifier,
    statements: &[&Applied],
    mut offered: Vec<Rule>,
) -> Option<Vec<Rule>> {
    let suffices = |rules: &[Rule]| {
        let policy = &tool.with(rules).alone();
        Prover::new(Subject { policy, classifier }).rules_out(statements, &tool.name)
    };
    // The most telling come first, and mostly one or two are enough.
    let needed = (0..=offered.len()).find(|length| {
        (*length < 3 || *length == offered.len()) && suffices(&offered[..*length])
    })?;
    offered.truncate(needed);
    for index in (0..offered.len()).rev() {
        let rule = offered.remove(index);
        if !suffices(&offered) {
            offered.insert(index, rule);
        }
    }
    Some(offered)
}
