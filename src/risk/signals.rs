//! What a tool's input schema shows, beside its category.

use serde::Serialize;

use super::arguments::freeform_arguments;
use super::category::Category;
use super::secrets::is_secret;
use super::vocabulary::VOCABULARY;
use super::words::{Words, split};
use super::{description, name};
use crate::model::CatalogTool;
use crate::schema::Property;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Signal {
    Code,
    Url,
    Markup,
    Secrets,
    Bulk,
    ManyParameters,
}

impl From<Signal> for &str {
    fn from(signal: Signal) -> Self {
        match signal {
            Signal::Code => "freeform-code",
            Signal::Url => "url-input",
            Signal::Markup => "raw-html",
            Signal::Secrets => "credentials",
            Signal::Bulk => "bulk-operation",
            Signal::ManyParameters => "many-parameters",
        }
    }
}

const MANY_PARAMETERS: usize = 10;

pub fn of(name: &str, tool: Option<&CatalogTool>) -> Vec<Signal> {
    let known = &VOCABULARY.arguments;
    let words = split(name);
    let arguments = Vec::from_iter(tool.iter().flat_map(|tool| tool.root().members()));
    let texts: Vec<Vec<String>> = arguments
        .iter()
        .filter(|(_, property)| property.takes_text())
        .map(|(name, _)| split(name))
        .collect();
    let takes = |list: &Words| {
        texts
            .iter()
            .any(|words| words.last().is_some_and(|last| list.has(last)))
    };
    let about_environment = tool.is_some_and(|tool| {
        description::opening(&tool.description)
            .windows(2)
            .any(|pair| pair == ["environment", "variables"])
    });
    let takes_code = tool.is_some_and(|tool| !freeform_arguments(tool).is_empty());
    let takes_secret = texts.iter().any(|words| is_secret(words));
    let names_secret = is_secret(&words) && words.last().is_some_and(|last| last != "token");
    let takes_many = arguments
        .iter()
        .any(|(name, property)| is_bulk(name, property, &words));

    let mut signals = Vec::new();
    if takes_code || (arguments.is_empty() && names_code(&words)) {
        signals.push(Signal::Code);
    }
    if takes(&known.url) || known.url.find(&words).is_some() {
        signals.push(Signal::Url);
    }
    if takes(&known.markup) {
        signals.push(Signal::Markup);
    }
    if takes_secret || names_secret || about_environment {
        signals.push(Signal::Secrets);
    }
    if takes_many || known.bulk.find(&words).is_some() {
        signals.push(Signal::Bulk);
    }
    if arguments.len() >= MANY_PARAMETERS {
        signals.push(Signal::ManyParameters);
    }
    signals
}

fn names_code(words: &[String]) -> bool {
    let known = &VOCABULARY.arguments;
    let runs = words
        .iter()
        .any(|word| name::verb(word, words).is_some_and(|verb| verb.category == Category::Execute));
    runs && words
        .last()
        .is_some_and(|last| known.code.has(last) || known.languages.has(last) || last == "query")
}

/// A list of the very things that the tool is named for: `entities` on `delete_entities`.
fn is_bulk(name: &str, property: &Property, tool: &[String]) -> bool {
    let changes_them = || {
        tool.len() == 2
            && name::verb(&tool[0], tool).is_some_and(|verb| verb.category > Category::Read)
    };
    property.has_type("array")
        && tool.last().is_some_and(|last| {
            last.ends_with('s') && (split(name).contains(last) || changes_them())
        })
}
