//! The small changes to a policy that its traces ought to notice.

use super::pattern_mutations;
use crate::model::{
    ArgPath, Choices, Comparison, Condition, ConditionId, Cost, Effect, Entry, EntryKind, Keyword,
    Limit, LimitKey, Number, Pattern, Place, PlacedEntry, Policy, RuleId, Rules, Scope, Test,
    Value, Window,
};
use crate::text::words::{grouped, quote, shorten};

pub struct Mutation {
    action: Action,
    pub kind: &'static str,
    /// Completes "no trace fails if …".
    pub description: String,
    pub place: Place,
    /// The only tool whose calls can be screened differently; none if there may be several.
    pub tool: Option<String>,
}

enum Action {
    SetDefault(Effect),
    DropRule(RuleId),
    DropTool(usize),
    DropCondition(ConditionAt),
    SetTest {
        at: ConditionAt,
        test: Test,
    },
    /// Holds only the item's index, since a long list has as many mutations as items.
    DropItem {
        at: ConditionAt,
        item: usize,
    },
    /// With no owner, a limit of `all_tools`.
    SetLimit {
        owner: Option<usize>,
        index: usize,
        limit: Limit,
    },
}

/// The indexes that lead to a condition.
#[derive(Clone, Copy)]
struct ConditionAt {
    tool: usize,
    kind: EntryKind,
    entry: usize,
    index: usize,
}

impl ConditionAt {
    fn id(self) -> ConditionId {
        let entry = RuleId::Entry {
            tool: self.tool,
            kind: self.kind,
            index: self.entry,
        };
        ConditionId {
            entry,
            index: self.index,
        }
    }

    fn list_in(self, rules: &mut Rules, place: impl Fn(usize) -> usize) -> &mut Vec<Condition> {
        &mut rules.tools[place(self.tool)].list_mut(self.kind)[self.entry].conditions
    }
}

/// An item that a mutation drops from a list.
pub struct DroppedItem<'a> {
    pub value: &'a Value,
    test: &'a Test,
    at: ConditionAt,
}

impl DroppedItem<'_> {
    pub fn list(&self) -> ConditionId {
        self.at.id()
    }

    /// Puts `items` in place of the whole list. `place` is as for `Mutation::apply`.
    pub fn set_list(&self, rules: &mut Rules, place: impl Fn(usize) -> usize, items: Vec<Value>) {
        self.at.list_in(rules, place)[self.at.index].test = with_items(self.test, items);
    }
}

impl Mutation {
    /// `place` gives the index that a tool of the policy has in `rules`, which may be a part of it.
    pub fn apply(&self, rules: &mut Rules, place: impl Fn(usize) -> usize) {
        match &self.action {
            Action::SetDefault(effect) => rules.default = *effect,
            Action::DropRule(rule) => rules.remove(rule.renumbered(place)),
            Action::DropTool(tool) => {
                rules.tools.remove(place(*tool));
            }
            Action::DropCondition(at) => {
                at.list_in(rules, place).remove(at.index);
            }
            Action::SetTest { at, test } => at.list_in(rules, place)[at.index].test = test.clone(),
            Action::DropItem { at, item } => {
                let test = &mut at.list_in(rules, place)[at.index].test;
                let mut items = test.constants().to_vec();
                items.remove(*item);
                *test = with_items(test, items);
            }
            Action::SetLimit {
                owner,
                index,
                limit,
            } => rules.limits_mut(owner.map(place))[*index] = limit.clone(),
        }
    }

    /// The tool whose own rules it changes.
    pub fn owner(&self) -> Option<usize> {
        match &self.action {
            Action::SetDefault(_) => None,
            Action::DropRule(rule) => rule.owner(),
            Action::DropTool(tool) => Some(*tool),
            Action::SetLimit { owner, .. } => *owner,
            Action::DropCondition(at)
            | Action::SetTest { at, .. }
            | Action::DropItem { at, .. } => Some(at.tool),
        }
    }

    pub fn dropped_item<'a>(&self, policy: &'a Policy) -> Option<DroppedItem<'a>> {
        let Action::DropItem { at, item } = self.action else {
            return None;
        };
        let test = &policy.entry(at.id().entry)?.conditions[at.index].test;
        let value = &test.constants()[item];
        Some(DroppedItem { value, test, at })
    }
}

/// Gives the values that checked calls to a tool had at a path.
type SeenValues<'a> = &'a dyn Fn(&str, &ArgPath) -> Vec<Value>;

#[derive(Default)]
pub struct Mutations {
    pub chosen: Vec<Mutation>,
    /// The changes to long patterns that are not tried.
    pub left_out: usize,
}

pub fn all(policy: &Policy, seen: SeenValues) -> Mutations {
    let flipped = match policy.default {
        Effect::Allow => Effect::Deny,
        Effect::Deny => Effect::Allow,
    };
    let mut mutations = vec![Mutation {
        action: Action::SetDefault(flipped),
        kind: "flip-default",
        description: format!("the default becomes `{}`", flipped.name()),
        place: Place::Rule(RuleId::Default),
        tool: None,
    }];
    for (index, name) in policy.hide.iter().enumerate() {
        let rule = RuleId::Hide(index);
        mutations.push(Mutation {
            action: Action::DropRule(rule),
            kind: "unhide",
            description: format!("{} is no longer hidden", quote(name)),
            place: Place::Rule(rule),
            tool: (name != "*").then(|| name.clone()),
        });
    }
    for tool in 0..policy.tools.len() {
        mutations.extend(of_tool(policy, tool, seen));
    }
    for placed in policy.all_limits() {
        if let RuleId::Limit { tool, index } = placed.rule {
            mutations.extend(of_limit(policy, tool, index, placed.limit));
        }
    }
    let patterns = of_patterns(policy);
    mutations.extend(patterns.chosen);
    Mutations {
        chosen: mutations,
        left_out: patterns.left_out,
    }
}

fn of_patterns(policy: &Policy) -> Mutations {
    let mut mutations = Mutations::default();
    for (tool, rules) in policy.tools.iter().enumerate() {
        for placed in rules.entries() {
            for (index, condition) in placed.entry.conditions.iter().enumerate() {
                let Test::Regex(pattern) = &condition.test else {
                    continue;
                };
                let at = ConditionAt {
                    tool,
                    kind: placed.kind,
                    entry: placed.index,
                    index,
                };
                let whose = format!(
                    "in the pattern for {} of {}",
                    quote(&condition.path.to_string()),
                    quote(&rules.name)
                );
                let changes = pattern_mutations::of(pattern);
                mutations.left_out += changes.left_out;
                for change in changes.chosen {
                    let test = Test::Regex(change.pattern);
                    mutations.chosen.push(Mutation {
                        action: Action::SetTest { at, test },
                        kind: change.kind,
                        description: format!("{}, {whose}", change.description),
                        place: Place::Condition(at.id()),
                        tool: Some(rules.name.clone()),
                    });
                }
            }
        }
    }
    mutations
}

/// The mutations of a tool and its entries.
fn of_tool(policy: &Policy, tool: usize, seen: SeenValues) -> Vec<Mutation> {
    let name = &policy.tools[tool].name;
    let mut mutations = vec![Mutation {
        action: Action::DropTool(tool),
        kind: "drop-tool",
        description: format!("{} is removed from `tools`", quote(name)),
        place: Place::Tool(tool),
        tool: Some(name.clone()),
    }];
    for PlacedEntry { kind, index, entry } in policy.tools[tool].entries() {
        let rule = RuleId::Entry { tool, kind, index };
        mutations.push(Mutation {
            action: Action::DropRule(rule),
            kind: "drop-entry",
            description: format!("this `{}` entry of {} is removed", kind.key(), quote(name)),
            place: Place::Rule(rule),
            tool: Some(name.clone()),
        });
        for condition in 0..entry.conditions.len() {
            let at = ConditionAt {
                tool,
                kind,
                entry: index,
                index: condition,
            };
            mutations.extend(of_condition(name, entry, at, seen));
        }
    }
    mutations
}

fn of_condition(name: &str, entry: &Entry, at: ConditionAt, seen: SeenValues) -> Vec<Mutation> {
    let condition = &entry.conditions[at.index];
    let text = quote(&condition.to_string());
    let tool = quote(name);
    let mutation = |action, kind, description| Mutation {
        action,
        kind,
        description,
        place: Place::Condition(at.id()),
        tool: Some(name.to_owned()),
    };
    let set_test = |kind, test: Test| {
        let altered = Condition {
            path: condition.path.clone(),
            test: test.clone(),
        };
        let description = format!("{text} of {tool} becomes {}", quote(&altered.to_string()));
        mutation(Action::SetTest { at, test }, kind, description)
    };

    let mut mutations = Vec::new();
    // The only condition of a `require` entry stays, since dropping it is the same as dropping the entry.
    if entry.conditions.len() > 1 || at.kind == EntryKind::DenyIf {
        let description = format!("{text} is removed from {tool}");
        mutations.push(mutation(
            Action::DropCondition(at),
            "drop-condition",
            description,
        ));
    }
    match &condition.test {
        Test::Compare(comparison, bound) => {
            for step in [1.0, -1.0] {
                let moved = Test::Compare(*comparison, Number::new(bound.get() + step));
                mutations.push(set_test("move-bound", moved));
            }
            let swapped = Test::Compare(other_strictness(*comparison), *bound);
            mutations.push(set_test("swap-operator", swapped));
        }
        Test::Regex(pattern) => {
            let source = pattern.source();
            for anchor in pattern.anchors() {
                let without = [&source[..anchor.start], &source[anchor.end..]].concat();
                if let Ok(loosened) = Pattern::new(&without) {
                    mutations.push(set_test("drop-anchor", Test::Regex(loosened)));
                }
            }
        }
        Test::In(choices) | Test::NotIn(choices) => {
            // Every value that was seen is added, so that any checked call from outside the list kills the mutant.
            // No trace can foresee the very item that someone will add.
            let mut items = choices.values().to_vec();
            items.push(outsider(choices.values()));
            items.extend(seen(name, &condition.path));
            let test = with_items(&condition.test, items);
            let description = format!("an item is added to {text} of {tool}");
            mutations.push(mutation(
                Action::SetTest { at, test },
                "add-item",
                description,
            ));

            for (item, value) in choices.values().iter().enumerate() {
                let value = shorten(&value.to_string(), 60);
                let description = format!("{value} is dropped from {text} of {tool}");
                mutations.push(Mutation {
                    place: Place::ConditionItem {
                        condition: at.id(),
                        item,
                    },
                    ..mutation(Action::DropItem { at, item }, "drop-item", description)
                });
            }
        }
        _ => {}
    }
    mutations
}

fn of_limit(policy: &Policy, owner: Option<usize>, index: usize, limit: &Limit) -> Vec<Mutation> {
    let rule = RuleId::Limit { tool: owner, index };
    let tool = policy.tool_of(rule);
    let this_limit = format!(
        "the limit of {limit} on {}",
        tool.map_or("all tools".to_owned(), quote)
    );
    let set_limit = |kind, key, what: String, limit| Mutation {
        action: Action::SetLimit {
            owner,
            index,
            limit,
        },
        kind,
        description: format!("{this_limit} {what}"),
        place: Place::LimitKey { limit: rule, key },
        tool: tool.map(str::to_owned),
    };

    let mut mutations = vec![Mutation {
        action: Action::DropRule(rule),
        kind: "drop-limit",
        description: format!("{this_limit} is removed"),
        place: Place::Rule(rule),
        tool: tool.map(str::to_owned),
    }];
    for step in [1, -1] {
        if let Some(max) = limit.max.checked_add(step)
            && max >= 1
        {
            let mut altered = limit.clone();
            altered.max = max;
            let what = format!("gets a `max` of {}", grouped(max));
            mutations.push(set_limit("move-max", LimitKey::Max, what, altered));
        }
    }
    for (name, window) in Window::ALL {
        if *window != limit.counter.window {
            let mut altered = limit.clone();
            altered.counter.window = *window;
            let what = format!("gets the window `{name}`");
            mutations.push(set_limit("change-window", LimitKey::Window, what, altered));
        }
    }

    let mut altered = limit.clone();
    altered.counter.scope = if limit.counter.is_pooled() {
        Scope::Grant
    } else {
        Scope::Global
    };
    let what = format!("gets the scope `{}`", altered.counter.scope.name());
    mutations.push(set_limit("change-scope", LimitKey::Scope, what, altered));

    if limit.cost != Cost::Fixed(1) {
        let key = match limit.cost {
            Cost::Fixed(_) => LimitKey::Increment,
            Cost::From(_) => LimitKey::IncrementFrom,
        };
        let mut altered = limit.clone();
        altered.cost = Cost::Fixed(1);
        let what = "counts calls instead".to_owned();
        mutations.push(set_limit("count-calls", key, what, altered));
    }
    mutations
}

fn other_strictness(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Lt => Comparison::Lte,
        Comparison::Lte => Comparison::Lt,
        Comparison::Gt => Comparison::Gte,
        Comparison::Gte => Comparison::Gt,
    }
}

fn with_items(test: &Test, items: Vec<Value>) -> Test {
    if matches!(test, Test::In(_)) {
        Test::In(Choices::new(items))
    } else {
        Test::NotIn(Choices::new(items))
    }
}

/// A value like those of the list, but not in it.
fn outsider(items: &[Value]) -> Value {
    let mut highest = None;
    for item in items {
        if let Value::Number(number) = item {
            highest = highest.max(Some(*number));
        }
    }
    let names = std::iter::once("other".to_owned())
        .chain((2..).map(|number| format!("other{number}")))
        .map(Value::Text);
    let mut candidates = highest
        .map(|number| Value::number(number.get() + 1.0))
        .into_iter()
        .chain(names);
    candidates
        .find(|candidate| {
            !items
                .iter()
                .any(|item| item.equals(candidate.to_json().view()))
        })
        .unwrap_or(Value::Null)
}
