use super::prelude::*;
use crate::domain::sql::{ONE_SELECT, PLAIN_WRITES, READS, Sql, in_both_cases, verb};
use crate::lint::holes::Hole;
use crate::risk::Wording;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        if let Some(Role::Sql(database)) = argument.role {
            findings.extend(
                hole(facts, tool, argument, Sql(database)).map(|hole| facts.hole(tool, hole)),
            );
        }
    }
    findings
}

fn hole(facts: &Facts, tool: &ToolFacts, argument: &Argument, dialect: Sql) -> Option<Hole> {
    let allowlists = argument.allowlists();
    let outlines = allowlists.iter().flat_map(|allowlist| &allowlist.outlines);
    let named: Vec<String> = outlines
        .map(|outline| completed(outline.example()))
        .collect();
    let read = READS
        .iter()
        .flat_map(|read| in_both_cases(read))
        .chain(named.clone())
        .find(|text| verb(text) == "SELECT" && argument.passes(text));
    let is_read_only = read.is_some() && denies_plain_writes(tool, argument);
    let ordinary = read.or_else(|| named.iter().find(|text| argument.passes(text)).cloned())?;

    // With other statements allowed too, only a write that is denied on its own shows what is meant.
    let is_denied = |sql: &&str| in_both_cases(sql).iter().all(|text| !argument.passes(text));
    let denied = dialect.writes().take(4).find(is_denied);
    let takes_several =
        !Wording::new(tool.name, tool.entry, argument.path.keys()).takes_one_statement();
    let mut leak = None;
    if takes_several && let Some(write) = denied {
        let hazard = dialect
            .second_statement(argument.path, &ordinary, write)
            .ok()?;
        leak = facts.leak(tool, argument, &hazard);
    }
    if leak.is_none() && is_read_only {
        // An allowlist that names a writing verb means to allow it.
        let is_named = |sql: &str| {
            !["SELECT", "WITH", "EXPLAIN", "PRAGMA"].contains(&&*verb(sql))
                && named.iter().any(|text| verb(text) == verb(sql))
        };
        let mut attempts = dialect
            .writes()
            .filter(|sql| !is_named(sql))
            .flat_map(|sql| dialect.disguises(sql, &ordinary))
            .filter(|text| takes_several || !text.starts_with(&format!("{ordinary};")));
        leak = attempts
            .find_map(|text| facts.allowed_with(tool, argument, &text))
            .or_else(|| facts.leak(tool, argument, &dialect.select_into(argument.path).ok()?));
    }
    let leak = leak?;
    let problem = if is_read_only {
        "can still change data"
    } else {
        "can carry a second statement"
    };
    let mut conditions = argument.conditions.iter();
    let required = conditions.find(|placed| placed.kind == EntryKind::Require);
    let first = required.or(argument.conditions.first())?;
    Some(Hole {
        place: Place::ConditionValue(first.id),
        message: format!(
            "{} of {} {problem}",
            quote(&argument.path.to_string()),
            quote(tool.name)
        ),
        label: format!("this lets in {}", quote(&leak.value)),
        help: help(is_read_only, dialect),
        mistake: first.condition.test.value().to_string(),
        witness: leak.steps,
        fix: None,
    })
}

fn help(is_read_only: bool, dialect: Sql) -> String {
    let pattern = |source: &str| snippet("value", &json!(source));
    if !is_read_only {
        return "Deny a `;` in the statement.".to_owned();
    }
    format!(
        "Require `{}`, and deny `{}`. No pattern can stop a function that writes, so give the server a read-only account too.",
        pattern(ONE_SELECT),
        pattern(dialect.denied_words())
    )
}

/// A pattern that ends in a space names only the start of a statement.
fn completed(start: String) -> String {
    if !start.ends_with(' ') {
        return start;
    }
    let ending = if verb(&start) == "INSERT" {
        "VALUES (1)"
    } else {
        "example"
    };
    start + ending
}

/// All three plain writes are denied; or one is, by an entry whose message says that only reads are meant.
fn denies_plain_writes(tool: &ToolFacts, argument: &Argument) -> bool {
    let is_denied = |sql: &&str| in_both_cases(sql).iter().any(|text| !argument.passes(text));
    let says_read_only = tool
        .entries()
        .iter()
        .filter_map(|placed| placed.entry.on_deny.as_ref())
        .any(|message| {
            let message = message.to_lowercase().replace('-', " ");
            [
                "read only",
                "reads only",
                "only read",
                "only select",
                "no writes",
            ]
            .iter()
            .any(|phrase| message.contains(phrase))
        });
    PLAIN_WRITES.iter().all(is_denied) || (says_read_only && PLAIN_WRITES.iter().any(is_denied))
}
