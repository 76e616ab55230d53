//! The values of an argument that would alarm a reviewer most.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::domain;
use crate::model::{ArgPath, CatalogTool, Policy, Test, Value};
use crate::risk::{Clues, Role};

/// A value that has one of these words is preferred to one that has none. The most alarming come first.
const WORDS: &str = "prod production prd main master live admin administrator root owner superuser all public secret \
    secrets credentials password passwords delete drop force release billing payments payroll customers";

/// Tried where the rules compare an argument with text, and nothing more is known of it.
const ANYWHERE: &str = "prod production main master admin root";

/// The words of an argument's name, and the values that are tried on it.
const BY_NAME: [(&str, &str); 4] = [
    (
        "env environment stage cluster namespace deployment",
        "prod production live",
    ),
    ("role permission user username access", "admin root owner"),
    ("visibility", "public"),
    ("method", "DELETE"),
];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphabetic())
}

/// Sorts the most alarming text first, and one with no alarming word last.
pub fn alarm_rank(text: &str) -> usize {
    let place = |word: &str| words(WORDS).position(|known| known.eq_ignore_ascii_case(word));
    words(text).filter_map(place).min().unwrap_or(usize::MAX)
}

fn hazards(role: Role, stems: &[String]) -> Vec<String> {
    const MOST_STEMS: usize = 8;
    let domain = domain::of(role);
    let mut texts = domain.alarming();
    for ending in domain.examples().endings {
        for stem in stems.iter().take(MOST_STEMS) {
            let doubles = ending.starts_with(['/', '\\', ' ']) && stem.ends_with(&ending[..1]);
            texts.push(format!("{stem}{}", &ending[usize::from(doubles)..]));
        }
    }
    texts
}

/// Where the values to try come from.
pub struct Alarms<'a> {
    old: &'a Policy,
    new: &'a Policy,
    /// The values that guarantees forbid.
    forbidden: &'a [(ArgPath, Value)],
    /// The texts that the old policy denies to any tool, by the argument's last key.
    denied: OnceCell<HashMap<&'a str, Vec<String>>>,
}

impl<'a> Alarms<'a> {
    pub fn new(old: &'a Policy, new: &'a Policy, forbidden: &'a [(ArgPath, Value)]) -> Self {
        Self {
            old,
            new,
            forbidden,
            denied: OnceCell::new(),
        }
    }

    /// Values for one argument, the most alarming first. The change need not let them in.
    pub fn values(&self, tool: &str, entry: Option<&CatalogTool>, path: &ArgPath) -> Vec<Value> {
        let (before, after) = (tests(self.old, tool, path), tests(self.new, tool, path));
        let stems: Vec<String> = after
            .iter()
            .chain(&before)
            .flat_map(|test| examples(test))
            .collect();
        let key = path.keys().last().map_or("", String::as_str);
        let mut values = Vec::from_iter(refill(self.new, tool, path));
        if let Some(role) = Clues::new(tool, entry, path.keys(), &stems).role() {
            values.extend(hazards(role, &stems).into_iter().map(Value::Text));
        }
        let forbidden = self.forbidden.iter().filter(|(own, _)| own == path);
        values.extend(forbidden.map(|(_, value)| value.clone()));

        let mut named = texts(&before);
        named.extend_from_slice(self.denied_anywhere(key));
        named.sort_by_cached_key(|text| alarm_rank(text));
        let mut listed = texts(&after);
        listed.retain(|text| alarm_rank(text) < usize::MAX);
        listed.sort_by_cached_key(|text| alarm_rank(text));
        let mut usual = Vec::new();
        for (names, values) in BY_NAME {
            if words(key).any(|word| words(names).any(|name| name.eq_ignore_ascii_case(word))) {
                usual.extend(words(values).map(str::to_owned));
            }
        }
        if !stems.is_empty() {
            usual.extend(words(ANYWHERE).map(str::to_owned));
        }
        values.extend([named, listed, usual].concat().into_iter().map(Value::Text));
        values.extend(extremes(&after));
        values
    }

    fn denied_anywhere(&self, key: &str) -> &[String] {
        const MOST: usize = 64;
        let denied = self.denied.get_or_init(|| {
            let mut denied = HashMap::<_, Vec<String>>::default();
            for placed in self.old.tools.iter().flat_map(|tool| tool.entries()) {
                for condition in &placed.entry.conditions {
                    if placed.kind.denies_named(&condition.test)
                        && let Some(key) = condition.path.keys().last()
                    {
                        let known = denied.entry(key.as_str()).or_default();
                        for text in condition.test.texts().take(MOST) {
                            if known.len() < MOST && !known.iter().any(|other| other == text) {
                                known.push(text.to_owned());
                            }
                        }
                    }
                }
            }
            denied
        });
        denied.get(key).map_or(&[], Vec::as_slice)
    }
}

/// What the rules of `tool` ask of one argument. Of a great many, the first.
fn tests<'a>(policy: &'a Policy, tool: &str, path: &ArgPath) -> Vec<&'a Test> {
    const MOST: usize = 16;
    let Some(index) = policy.standing(tool).listed else {
        return Vec::new();
    };
    let conditions = policy.tools[index].conditions();
    let on_path = conditions.filter(|condition| condition.path == *path);
    on_path
        .map(|condition| &condition.test)
        .take(MOST)
        .collect()
}

/// An amount that gives a whole budget back, if a limit of `tool` adds up this argument.
fn refill(policy: &Policy, tool: &str, path: &ArgPath) -> Option<Value> {
    let limits = &policy.tools[policy.standing(tool).listed?].limits;
    let budget = limits.iter().find(|one| one.cost.path() == Some(path))?;
    Some(Value::number(-(budget.max as f64)))
}

fn examples(test: &Test) -> Vec<String> {
    test.outlines()
        .iter()
        .map(|outline| outline.example())
        .collect()
}

/// Every text that the tests list, and examples of their patterns.
fn texts(tests: &[&Test]) -> Vec<String> {
    let mut texts = Vec::new();
    for test in tests {
        if test.constants().is_empty() {
            texts.extend(examples(test));
        }
        texts.extend(test.texts().map(str::to_owned));
    }
    texts
}

/// The numbers that the tests name or just let by, the furthest from zero first.
fn extremes(tests: &[&Test]) -> Vec<Value> {
    let mut numbers = Vec::new();
    for test in tests {
        if let Test::Compare(_, bound) = test {
            let inside = bound.get() - bound.get().signum();
            numbers.extend([bound.get(), inside]);
        }
        for constant in test.constants() {
            if let Value::Number(number) = constant {
                numbers.push(number.get());
            }
        }
    }
    numbers.sort_by(|a, b| b.abs().total_cmp(&a.abs()));
    numbers.into_iter().map(Value::number).collect()
}
