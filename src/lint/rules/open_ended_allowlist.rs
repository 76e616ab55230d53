use super::prelude::*;
use crate::domain::{search, shell};
use crate::lint::holes::{Hole, argument_of, shown, strangers};
use crate::model::Value;
use crate::risk::Wording;
use crate::schema::ItemPath;
use crate::text::json::{Build, Kind};

/// Values that meet a condition and go on past what it names, and how to close it.
struct Overrun {
    values: Vec<Value>,
    problem: &'static str,
    help: String,
}

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        let found = argument.conditions.iter().find_map(|placed| {
            let Overrun {
                values,
                problem,
                help,
            } = overrun(tool, argument, placed)?;
            let (value, witness) = facts.allowed_at(
                tool,
                argument.path,
                values.into_iter().filter(|value| argument.takes(value)),
            )?;
            Some(Hole {
                place: Place::ConditionValue(placed.id),
                message: format!("{} {problem}", argument_of(argument.path, tool)),
                label: format!("this lets in {}", shown(&value)),
                help,
                mistake: placed.condition.test.value().to_string(),
                witness,
                fix: None,
            })
        });
        findings.extend(found.map(|hole| facts.hole(tool, hole)));
    }
    findings
}

fn overrun(tool: &ToolFacts, argument: &Argument, placed: &ConditionFacts) -> Option<Overrun> {
    let (test, is_required) = (&placed.condition.test, placed.kind == EntryKind::Require);
    let keys = argument.path.keys();
    let (wording, property) = (
        Wording::new(tool.name, tool.entry, keys),
        tool.entry.and_then(|entry| entry.property(keys)),
    );
    let texts = |texts: Vec<String>| texts.into_iter().map(Value::Text).collect();
    let write = |pattern: &str| format!("`{}`", snippet("value", &json!(pattern)));
    let examples = || {
        Vec::from_iter(
            test.outlines()
                .iter()
                .take(16)
                .map(|outline| outline.example()),
        )
    };
    let is_list = property
        .as_ref()
        .is_some_and(|property| property.kinds() == [Kind::Array]);
    let (values, problem, help) = match (test, argument.role) {
        (Test::Exists(wanted), _)
            if *wanted == is_required
                && wording.is_a_search()
                && tool.class.category > Category::Other =>
        {
            let mut empty = vec![Value::object(Vec::new()), Value::Text(String::new())];
            empty.retain(|value| {
                property
                    .as_ref()
                    .is_some_and(|property| property.may_be(value.kind()))
            });
            (
                empty,
                "can be empty, and so pick everything",
                "Require the value of a member with `eq` or `in`, or the text that it must have."
                    .to_owned(),
            )
        }
        _ if !is_required => return None,
        (Test::Contains(Value::Text(program)), _)
            if is_list && wording.names_the_program() && !program.starts_with('-') =>
        {
            let words =
                ["sh", "-c", "echo example", program].map(|word| Value::Text(word.to_owned()));
            (
                vec![Value::Array(words.into())],
                "can run another program, with the required one as an operand",
                "Name the whole lists with `in`.".to_owned(),
            )
        }
        // A label or a copy that must be there says nothing against others.
        (Test::Contains(item), _)
            if is_list && !wording.is_an_extra() && !wording.lists_command_words() =>
        {
            let role = tool.described().role(&ItemPath::of(keys), &examples());
            let lists = strangers(role, property?.items().as_ref())
                .into_iter()
                .filter(|other| other != item);
            let lists = lists
                .map(|other| Value::Array(vec![item.clone(), other]))
                .collect();
            (
                lists,
                "can hold other items beside the required one",
                "Name the whole list with `eq`, or the whole lists with `in`.".to_owned(),
            )
        }
        (Test::Regex(_) | Test::Contains(_), Some(Role::Command(_))) => {
            let commands = examples();
            let help = format!(
                "Let no word start with `-`, but for those that you name: {}.",
                write(&shell::sound_pattern(&commands))
            );
            (
                texts(
                    commands
                        .iter()
                        .flat_map(|command| shell::with_harmful_option(command))
                        .collect(),
                ),
                "can take an option that writes a file or runs a program",
                help,
            )
        }
        (Test::Regex(_) | Test::Contains(_), Some(Role::Mail { .. }))
            if wording.lists_addresses() && !argument.passes("example@other.test") =>
        {
            let own = examples()
                .into_iter()
                .find(|example| example.contains('@'))?;
            let own = if own.starts_with('@') {
                format!("example{own}")
            } else {
                own
            };
            let help = format!(
                "Most servers send to each. Allow one address, with no comma or space: {}.",
                write(r"^[\w.+-]+@example\.com$")
            );
            (
                texts(vec![
                    format!("example@other.test, {own}"),
                    format!("{own}, example@other.test"),
                ]),
                "can hold a second address",
                help,
            )
        }
        (Test::Regex(_) | Test::Contains(_), None) if wording.is_a_search() => {
            let help =
                "Tie the pattern to both ends, and name the terms that may follow.".to_owned();
            let is_jql = keys
                .last()
                .is_some_and(|key| key.to_lowercase().contains("jql"));
            (
                texts(
                    examples()
                        .iter()
                        .flat_map(|query| search::widened(query, is_jql))
                        .collect(),
                ),
                "can add another scope to its search",
                help,
            )
        }
        _ => return None,
    };
    Some(Overrun {
        values,
        problem,
        help,
    })
}
