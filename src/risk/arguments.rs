//! What an argument is for: free text, code, a choice of action, or an amount.

use serde_json::Value;

use super::category::Category;
use super::name::{self, Guess};
use super::vocabulary::VOCABULARY;
use super::words::split;
use crate::model::CatalogTool;
use crate::schema::Property;

/// The arguments that take a command, code or a query.
pub fn freeform_arguments(tool: &CatalogTool) -> Vec<&str> {
    let mut names = Vec::new();
    for (name, property) in tool.root().members() {
        if property.takes_text() && is_code(tool, name, &property) {
            names.push(name);
        }
    }
    names
}

/// Whether the caller decides what it does: it takes code, a pipeline, a raw request, or an action that is not chosen from a list.
pub fn takes_any_request(tool: &CatalogTool) -> bool {
    let known = &VOCABULARY.arguments;
    let decides = |(key, property): (&str, Property)| {
        let words = split(key);
        let is_request = words.last().is_some_and(|last| known.requests.has(last))
            && !property.has_type("boolean");
        let is_action =
            matches!(words.as_slice(), [.., last] if known.action.has(last) && last != "mode");
        (is_request || (is_action && property.takes_text())) && !property.is_choice()
    };
    !freeform_arguments(tool).is_empty() || tool.root().members().any(decides)
}

fn is_code(tool: &CatalogTool, argument: &str, property: &Property) -> bool {
    let known = &VOCABULARY.arguments;
    let words = split(argument);
    let Some(last) = words.last() else {
        return false;
    };
    if known.not_code.find(&words).is_some() {
        return false;
    }
    let names_a_language = || {
        [property.description(), &tool.description, &tool.name]
            .iter()
            .any(|text| known.languages.find(&split(&text.to_lowercase())).is_some())
    };
    let is_run = || {
        matches!(&**last, "query" | "expression")
            && name::read(&tool.name).is_some_and(|name| name.category == Category::Execute)
    };
    known.code.has(last) || (known.maybe_code.has(last) && (names_a_language() || is_run()))
}

/// Whether an argument rule would have nothing to say: the tool takes no arguments, or only a place on a screen.
pub fn has_nothing_to_restrict(name: &str, tool: Option<&CatalogTool>) -> bool {
    let known = &VOCABULARY.arguments;
    let is_gesture =
        name::read(name).is_some_and(|action| VOCABULARY.words.gestures.has(&action.words));
    let Some(tool) = tool.filter(|tool| tool.has_schema()) else {
        return is_gesture;
    };
    let root = tool.root();
    let is_incidental = |argument: &str| {
        split(argument)
            .last()
            .is_some_and(|last| known.timing.has(last) || (is_gesture && known.pointer.has(last)))
    };
    !root.provides_for_others() && root.keys().into_iter().all(is_incidental)
}

/// One value of an argument such as `"action": {"enum": ["list", "delete"]}`.
pub struct Choice<'a> {
    pub argument: &'a str,
    pub guess: Guess,
}

pub fn riskiest_choice(tool: &CatalogTool) -> Option<Choice<'_>> {
    let tool_words = split(&tool.name);
    let mut choices = Vec::new();
    for (argument, property) in tool.root().members() {
        if !VOCABULARY.arguments.action.has(&argument.to_lowercase()) {
            continue;
        }
        for value in property.listed().filter_map(Value::as_str) {
            if let Some(first) = split(value).first()
                && let Some(guess) = name::verb(first, &tool_words)
            {
                choices.push(Choice { argument, guess });
            }
        }
    }
    choices
        .into_iter()
        .max_by_key(|choice| choice.guess.category)
}

/// Whether an argument's name suggests a sum of money.
pub fn is_amount(name: &str) -> bool {
    VOCABULARY.arguments.amount.find(&split(name)).is_some()
}

/// Whether an argument's name leaves room for it to be a sum of money.
pub fn may_be_amount(name: &str) -> bool {
    split(name)
        .last()
        .is_none_or(|last| !VOCABULARY.arguments.not_amount.has_noun(last))
}
