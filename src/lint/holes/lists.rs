//! Conditions on a list of texts that are written as if it were one text.

use crate::analysis::Step;
use crate::lint::argument::{Argument, ConditionFacts};
use crate::lint::facts::Facts;
use crate::lint::tool_facts::ToolFacts;
use crate::model::{ConditionId, EntryKind, Formula, Test, Value};
use crate::risk::Wording;
use crate::schema::Property;
use crate::text::json::Kind;

/// The schema of the items, if the catalog says that the argument is a list of texts and nothing else.
pub fn text_items<'a>(tool: &ToolFacts<'a>, argument: &Argument) -> Option<Property<'a>> {
    let property = tool.entry?.property(argument.path.keys())?;
    let items = property.items()?;
    let has_texts = items.has_type("string") || items.listed().any(|item| item.is_string());
    (has_texts && !property.may_be(Kind::String)).then_some(items)
}

/// An item that holds `part`. None if `part` could be a whole item itself.
pub fn item_around(part: &str, items: &Property, wording: &Wording) -> Option<String> {
    let is_address = items.format() == "email" || wording.lists_addresses();
    let is_url = items.format() == "uri" || items.format() == "url";
    let is_extension = |extension: &str| {
        // `.env` and `.git` are whole names.
        (2..=4).contains(&extension.len())
            && extension.chars().all(char::is_alphanumeric)
            && !matches!(
                extension,
                "env" | "git" | "ssh" | "aws" | "kube" | "venv" | "npm" | "hg" | "svn" | "idea"
            )
    };
    if part.starts_with('@') && part.contains('.')
        || part.strip_prefix('.').is_some_and(is_extension)
    {
        Some(format!("example{part}"))
    } else if is_address && part.ends_with('@') {
        Some(format!("{part}example.test"))
    } else if is_address && part.contains('.') && !part.contains('@') {
        Some(format!("example@{}", part.trim_start_matches('.')))
    } else if is_url && part.contains('.') && !part.contains(':') {
        Some(format!("https://{}/", part.trim_matches(['.', '/'])))
    } else if part == ".." {
        Some("../example".to_owned())
    } else if part.len() > 1 && part.ends_with(['/', '\\', '=', ':', '-', '_']) && part != "--" {
        Some(format!("{part}example"))
    } else {
        None
    }
}

impl Facts<'_> {
    /// For a `deny_if` condition that tests a list as one text: an allowed call with an item that it would deny.
    pub fn allowed_in_list(&self, tool: &ToolFacts, id: ConditionId) -> Option<Vec<Step>> {
        let (argument, placed) = tool.arguments().iter().find_map(|argument| {
            Some((
                argument,
                argument.conditions.iter().find(|placed| placed.id == id)?,
            ))
        })?;
        let ConditionFacts {
            kind, condition, ..
        } = placed;
        let items = text_items(tool, argument)?;
        if *kind != EntryKind::DenyIf
            || !matches!(condition.test, Test::Regex(_) | Test::Eq(_) | Test::In(_))
        {
            return None;
        }
        let wording = Wording::new(tool.name, tool.entry, argument.path.keys());
        let mut lists = Vec::new();
        for outline in condition.test.outlines() {
            let part = outline.example();
            for item in item_around(&part, &items, &wording)
                .into_iter()
                .chain([part])
            {
                let item = Value::Text(item);
                if condition.test.holds(Some(item.to_json().view())) {
                    lists.push(Value::Array(vec![item]));
                }
            }
        }
        let others = Formula::conditions(&self.other_conditions(placed));
        self.allowed_among(tool, argument, &others, &lists)
    }
}
