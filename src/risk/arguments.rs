//! What an argument is for: free text, code, a choice of action, or an amount.

use serde_json::Value;

use super::category::Category;
use super::name::{self, Guess};
use super::vocabulary::VOCABULARY;
use super::words::split;
use crate::model::CatalogTool;

/// Whether an argument takes any text at all, or a list of texts.
pub fn takes_text(forms: &[&Value]) -> bool {
    let is_text = |form: &Value| {
        form["type"] == "string"
            || form["type"]
                .as_array()
                .is_some_and(|types| types.contains(&"string".into()))
    };
    let closed = forms
        .iter()
        .any(|form| form.get("enum").is_some() || form.get("const").is_some());
    !closed
        && (forms.iter().all(|form| form.get("type").is_none())
            || forms
                .iter()
                .any(|form| is_text(form) || is_text(&form["items"])))
}

/// The arguments that take a command, code or a query.
pub fn freeform_arguments(tool: &CatalogTool) -> Vec<&str> {
    let mut names = Vec::new();
    for (name, forms) in tool.arguments() {
        if takes_text(&forms) && is_code(tool, name, &forms) {
            names.push(name);
        }
    }
    names
}

fn is_code(tool: &CatalogTool, argument: &str, forms: &[&Value]) -> bool {
    let known = &VOCABULARY.arguments;
    let words = split(argument);
    let Some(last) = words.last() else {
        return false;
    };
    if known.not_code.find(&words).is_some() {
        return false;
    }
    let names_a_language = || {
        let own = forms.iter().filter_map(|form| form["description"].as_str());
        own.chain([&*tool.description, &tool.name])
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
    let Some(tool) = tool.filter(|tool| tool.input_schema.is_object()) else {
        return is_gesture;
    };
    let schema = &tool.input_schema;
    let arguments = tool.arguments();
    let takes_others = schema
        .get("additionalProperties")
        .is_some_and(|others| others != false)
        || schema.get("patternProperties").is_some()
        || (arguments.is_empty() && schema.get("$ref").is_some());
    let is_incidental = |argument: &str| {
        split(argument)
            .last()
            .is_some_and(|last| known.timing.has(last) || (is_gesture && known.pointer.has(last)))
    };
    !takes_others && arguments.iter().all(|(name, _)| is_incidental(name))
}

/// One value of an argument such as `"action": {"enum": ["list", "delete"]}`.
pub struct Choice<'a> {
    pub argument: &'a str,
    pub guess: Guess,
}

pub fn riskiest_choice(tool: &CatalogTool) -> Option<Choice<'_>> {
    let tool_words = split(&tool.name);
    let mut choices = Vec::new();
    for (argument, forms) in tool.arguments() {
        if !VOCABULARY.arguments.action.has(&argument.to_lowercase()) {
            continue;
        }
        let lists = forms.iter().filter_map(|form| form["enum"].as_array());
        for value in lists.flatten().filter_map(Value::as_str) {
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
