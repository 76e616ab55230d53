//! Why a condition that is there to deny never does, and what its author meant.

use serde_json::Value as Json;

use super::lists::{item_around, text_items};
use super::misread::{self, Correction};
use super::search::regex;
use crate::lint::argument::{Argument, ConditionFacts};
use crate::lint::tool_facts::ToolFacts;
use crate::model::pattern::{Outline, Pattern};
use crate::model::{Choices, EntryKind, Test, Value};
use crate::risk::{Category, Role, Wording};
use crate::schema::Property;
use crate::text::json::Kind;
use crate::text::words::{fold, list, near_miss, quote};

/// Of a longer list, only this many values are read.
const MOST_VALUES: usize = 64;

pub struct Mistake {
    pub cause: String,
    pub advice: &'static str,
    /// A `deny_if` test that says what was meant, if there is one.
    pub meant: Option<Test>,
    /// Values that were meant to be denied, the most natural first.
    pub examples: Vec<Value>,
}

pub fn mistake(tool: &ToolFacts, argument: &Argument, placed: &ConditionFacts) -> Option<Mistake> {
    let test = match (placed.kind, &placed.condition.test) {
        (
            EntryKind::DenyIf,
            test @ (Test::Eq(_) | Test::In(_) | Test::Regex(_) | Test::Contains(_)),
        ) => test.clone(),
        (EntryKind::Require, Test::Neq(value)) => Test::Eq(value.clone()),
        (EntryKind::Require, Test::NotIn(choices)) => Test::In(choices.clone()),
        _ => return None,
    };
    let wording = Wording::new(tool.name, tool.entry, argument.path.keys());
    if let Some(items) = text_items(tool, argument) {
        return in_list(&test, argument, &items, &wording);
    }
    if let Some(property) = tool
        .entry
        .and_then(|entry| entry.property(argument.path.keys()))
    {
        if !property.may_be(Kind::String) {
            return None;
        }
        if let Some(choices) = property.choices() {
            let choices: Option<Vec<&str>> = choices.into_iter().map(Json::as_str).collect();
            return outside_choices(&test, argument, &choices?);
        }
    }
    match &test {
        Test::Regex(pattern) => in_pattern(pattern, tool, argument, &wording),
        _ => in_text(&test, argument, &wording),
    }
}

fn in_pattern(
    pattern: &Pattern,
    tool: &ToolFacts,
    argument: &Argument,
    wording: &Wording,
) -> Option<Mistake> {
    let has_drive = |placed: &ConditionFacts| matches!(placed.condition.test.value(), Value::Text(text) if misread::after_drive(&text).is_some());
    let is_windows = wording.mentions_windows() || argument.conditions.iter().any(has_drive);
    // `^/data/*$` may guard the folder itself against deletion, with or without a closing slash.
    let may_mean_folder =
        tool.class.category == Category::Destructive && pattern.source().starts_with("^/");
    if may_mean_folder && pattern.source().ends_with("/*$") {
        return None;
    }
    let Correction { cause, meant } = misread::pattern(pattern, is_windows)?;
    of_meant(
        cause,
        regex(&meant)?,
        &Test::Regex(pattern.clone()),
        argument,
    )
}

fn in_text(test: &Test, argument: &Argument, wording: &Wording) -> Option<Mistake> {
    let is_whole = !matches!(test, Test::Contains(_));
    let texts: Vec<&str> = match test {
        Test::Contains(Value::Text(part)) => vec![part],
        _ => test.texts().take(MOST_VALUES).collect(),
    };
    let misspelt: Vec<Correction> = texts
        .iter()
        .filter_map(|text| misread::text(text, is_whole))
        .collect();
    if let Some(first) = misspelt.first() {
        let mut values: Vec<Value> = misspelt
            .iter()
            .map(|correction| Value::Text(correction.meant.clone()))
            .collect();
        let meant = match test {
            Test::Contains(_) => Test::Contains(values.pop()?),
            _ => with_values(test, values),
        };
        return of_meant(first.cause, meant, test, argument);
    }
    // Beside a lone `*`, the others are wildcards that the server reads.
    if wording.takes_patterns() || texts.contains(&"*") {
        return None;
    }
    let is_prose = matches!(argument.role, Some(Role::Command(_) | Role::Sql(_)));
    let patterns: Vec<Correction> = texts
        .iter()
        .filter(|text| !(text.starts_with("*.") && wording.takes_wildcard_hosts()))
        .filter_map(|text| misread::pattern_in_text(text, is_whole, is_prose))
        .collect();
    let sources: Vec<&str> = patterns
        .iter()
        .map(|correction| correction.meant.as_str())
        .collect();
    of_meant(
        patterns.first()?.cause,
        regex(&sources.join("|"))?,
        test,
        argument,
    )
}

/// `test`, an `eq` or an `in`, corrected to hold for `values`.
fn with_values(test: &Test, values: Vec<Value>) -> Test {
    match (test, values.as_slice()) {
        (Test::Eq(_), [only]) => Test::Eq(only.clone()),
        (Test::Eq(_), _) => Test::In(Choices::new(values)),
        _ => Test::In(Choices::new([test.constants(), &values].concat())),
    }
}

/// None if `written` holds for the plain examples of `meant` all the same.
fn of_meant(cause: &str, meant: Test, written: &Test, argument: &Argument) -> Option<Mistake> {
    let holds = |test: &Test, value: &Value| test.holds(Some(value.to_json().view()));
    let mut examples = Vec::new();
    for outline in meant.outlines().iter().take(MOST_VALUES) {
        examples.extend(completions(outline, argument).into_iter().map(Value::Text));
    }
    examples.retain(|example| holds(&meant, example) && !holds(written, example));
    if examples.is_empty() {
        return None;
    }
    Some(Mistake {
        cause: cause.to_owned(),
        advice: "No ordinary value matches it as it is written.",
        meant: Some(meant),
        examples,
    })
}

/// Whole values that hold the text of `outline`, some of them shaped to pass the argument's allowlists.
fn completions(outline: &Outline, argument: &Argument) -> Vec<String> {
    let part = outline.example();
    let mut texts = Vec::new();
    if part.starts_with(['.', '@']) {
        texts.push(format!("example{part}"));
    }
    if part.ends_with(['/', '\\', '-', '_', ' ', '.']) {
        texts.push(format!("{part}example"));
    }
    match argument.role {
        Some(Role::Sql(_)) if !part.contains(' ') => texts.push(format!("{part} TABLE example")),
        Some(Role::Sql(_) | Role::Command(_)) => texts.push(format!("{part} example")),
        Some(Role::Url) if !part.contains(':') => {
            texts.push(format!("https://{}/", part.trim_matches(['.', '/'])))
        }
        _ => {}
    }
    texts.push(part.clone());
    for allowlist in argument.allowlists() {
        for allowed in allowlist.outlines.iter().take(4).map(Outline::example) {
            texts.push(format!("{allowed} {part} example"));
            texts.push(format!("{allowed}{}", texts[0]));
            texts.push(allowed.replacen("example", &texts[0], 1));
        }
    }
    texts
}

fn outside_choices(test: &Test, argument: &Argument, choices: &[&str]) -> Option<Mistake> {
    let text = |choice: &str| Value::Text(choice.to_owned());
    let holds = |choice: &&str| test.holds(Some(text(choice).to_json().view()));
    let written: Vec<String> = test.outlines().iter().map(Outline::example).collect();
    let is_alive = choices.iter().any(holds);
    if written.is_empty() || (is_alive && !matches!(test, Test::In(_))) {
        return None;
    }
    let mut near = Vec::new();
    for word in written
        .iter()
        .filter(|word| !choices.contains(&word.as_str()))
    {
        let meant = meant_choices(word, choices);
        // A spelling beside the right one is a precaution.
        if !meant.iter().any(holds) {
            near.extend(meant.into_iter().map(text));
        }
    }
    near.sort();
    near.dedup();
    if near.is_empty() && (is_alive || !choices.iter().all(|choice| argument.passes(choice))) {
        return None;
    }
    // A pattern that names no choice is a general guard, such as one against `..`.
    if near.is_empty() && test.constants().is_empty() {
        return None;
    }
    let corrected = match test {
        Test::Eq(_) | Test::In(_) => with_values(test, near.clone()),
        _ => Test::In(Choices::new(near.clone())),
    };
    Some(Mistake {
        cause: format!("the server takes {}", list(choices, "or")),
        advice: "Name a value of the catalog's `enum`.",
        meant: (!near.is_empty()).then_some(corrected),
        examples: near,
    })
}

/// The choices that `word` is another spelling of, or else a short or long form of.
fn meant_choices<'a>(word: &str, choices: &[&'a str]) -> Vec<&'a str> {
    // `us-east-3` beside `us-east-1` is another thing, and no typo.
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    if let Some(near) = near_miss(word, choices.iter().copied())
        && near.alone
        && digits(word) == digits(near.word)
        && fold(word).chars().next() == fold(near.word).chars().next()
    {
        return vec![near.word];
    }
    let word = fold(word.trim_end_matches("example").trim_end_matches('*'));
    let shortens = |short: &str, long: &str| {
        let mut letters = long.chars();
        let is_abbreviation = short.len() == 3
            && short
                .chars()
                .all(|letter| letters.any(|other| other == letter));
        short.len() >= 3
            && (long.starts_with(short)
                || (is_abbreviation && short.chars().next() == long.chars().next()))
    };
    let is_related =
        |choice: &&str| shortens(&word, &fold(choice)) || shortens(&fold(choice), &word);
    choices.iter().copied().filter(is_related).collect()
}

/// Other operators on a list are a `type-mismatch`.
fn in_list(
    test: &Test,
    argument: &Argument,
    items: &Property,
    wording: &Wording,
) -> Option<Mistake> {
    let Test::Contains(value) = test else {
        return None;
    };
    let list_of = |item: &str| Value::Array(vec![Value::Text(item.to_owned())]);
    let mut mistake = Mistake {
        cause: "on a list, `contains` compares whole items".to_owned(),
        advice: "No operator looks inside an item. Name each item in an entry of its own, or `require` the whole list to be `in` a few lists.",
        meant: None,
        examples: Vec::new(),
    };
    let part = match value {
        Value::Text(part) => part,
        Value::Array(several) => {
            mistake.examples = several
                .iter()
                .take(MOST_VALUES)
                .map(|item| Value::Array(vec![item.clone()]))
                .collect();
            return Some(mistake);
        }
        _ => return None,
    };
    if let Some(choices) = items.choices() {
        let choices: Vec<&str> = choices.into_iter().filter_map(Json::as_str).collect();
        if choices.contains(&part.as_str()) {
            return None;
        }
        let mut meant = meant_choices(part, &choices);
        meant.extend(
            choices
                .iter()
                .filter(|choice| choice.contains(part.as_str())),
        );
        // Beside an entry for a real item, it is a precaution.
        if meant.is_empty() && argument.conditions.len() > 1 {
            return None;
        }
        mistake.cause = format!("no item can be {}", quote(part));
        mistake.advice = "Name a whole item of the catalog's `enum`.";
        mistake.examples = meant.into_iter().map(list_of).collect();
    } else if wording.lists_command_words() && part.trim().contains(' ') {
        mistake.examples.push(Value::Array(
            part.split_whitespace()
                .map(|word| Value::Text(word.to_owned()))
                .collect(),
        ));
    } else if part.contains('*')
        && part.len() > 2
        && !part.contains(":*")
        && !wording.takes_patterns()
    {
        mistake
            .examples
            .push(list_of(&part.replace("**", "*").replace('*', "example")));
    } else {
        mistake
            .examples
            .push(list_of(&item_around(part, items, wording)?));
    }
    Some(mistake)
}
