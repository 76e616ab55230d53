use super::prelude::*;
use crate::analysis::Step;
use crate::domain::name::{HTTP_METHODS, HttpMethod};
use crate::domain::path::{PARENT, Path};
use crate::domain::sql::{PLAIN_WRITES, READS};
use crate::domain::{self, Domain, Fixed};
use crate::lint::holes::{Fix, Hole, folders, matching, regex};
use crate::model::pattern::{Outline, Part, escape};
use crate::model::{Pattern, Value};
use crate::risk::Usage;

/// How many of a condition's alternatives are tried, and how many of the allowlists'.
const MOST_DENIED: usize = 32;
const MOST_ALLOWED: usize = 4;

/// What a plainly written value does not have.
const PADDING: &str =
    r"(^|[/\\])\.([/\\]|$)|[^:]//|^//|\\\\|[/\\]$|\.([/:?#]|$)|^(refs/)?heads/|\s\s|[\t\n\f\r]";

/// A condition that names values to deny.
struct Denial<'a> {
    placed: ConditionFacts<'a>,
    /// The other conditions of its `deny_if` entry.
    others: Vec<Condition>,
    outlines: Vec<Outline>,
    kind: Box<dyn Domain>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Case,
    Padding,
    Detour,
}

struct Respelled {
    denied: String,
    text: String,
    change: Change,
    steps: Vec<Step>,
}

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        let found = argument.conditions.iter().find_map(|placed| {
            let denial = denial(facts, tool, argument, *placed)?;
            let respelled = respelled(facts, tool, argument, &denial)?;
            Some(hole(facts, tool, argument, &denial, respelled))
        });
        findings.extend(found.map(|hole| facts.hole(tool, hole)));
    }
    findings
}

fn denial<'a>(
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    placed: ConditionFacts<'a>,
) -> Option<Denial<'a>> {
    let test = &placed.condition.test;
    if !placed.kind.denies_named(test) {
        return None;
    }
    let outlines = test.outlines();
    Some(Denial {
        kind: kind(tool, argument, &outlines)?,
        others: facts.other_conditions(&placed),
        placed,
        outlines,
    })
}

fn kind(tool: &ToolFacts, argument: &Argument, outlines: &[Outline]) -> Option<Box<dyn Domain>> {
    let keys = argument.path.keys();
    match argument.role {
        Some(Role::Path(system)) => {
            let is_folder = Usage::new(tool.name, tool.class.category, keys).names_a_folder();
            return Some(Box::new(Path { system, is_folder }));
        }
        Some(role) => return Some(domain::of(role)),
        None => {}
    }
    let name = keys.last()?.to_lowercase();
    let is_method = |outline: &Outline| HTTP_METHODS.contains(&&*outline.example().to_uppercase());
    let property = tool.entry.and_then(|entry| entry.property(keys));
    let is_choice = property.is_some_and(|property| property.is_choice());
    // `method` may also choose one of the tool's own actions, such as `delete`.
    let is_http = outlines
        .iter()
        .any(|outline| HTTP_METHODS.contains(&&*outline.example()))
        || tool.name.to_lowercase().contains("http")
        || tool
            .entry
            .is_some_and(|entry| entry.description.contains("HTTP"));
    let is_named = name.ends_with("method") || name.ends_with("verb");
    (is_named && is_http && !is_choice && outlines.iter().all(is_method))
        .then(|| Box::new(HttpMethod) as Box<dyn Domain>)
}

/// Whether it names a thing. `..`, `[A-Z]` and `%2e` are rules about spelling itself.
fn names_a_thing(outline: &Outline) -> bool {
    let written: String = outline.parts.iter().filter_map(Part::written).collect();
    written.contains(char::is_alphabetic) && !written.contains("..") && !written.contains('%')
}

fn respelled(
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    denial: &Denial,
) -> Option<Respelled> {
    let named: Vec<&Outline> = denial
        .outlines
        .iter()
        .filter(|outline| names_a_thing(outline))
        .collect();
    if named.is_empty() {
        return None;
    }
    let allowlists = argument.allowlists().into_iter();
    let allowed: Vec<Outline> = allowlists
        .flat_map(|allowlist| allowlist.outlines)
        .take(MOST_ALLOWED)
        .collect();
    let is_denied = |text: &str| {
        let holds = denial.placed.condition.holds(argument.alone(text).view());
        holds == (denial.placed.kind == EntryKind::DenyIf)
    };
    // `path-escape` tells of a `..` in a path that is held to a folder.
    let is_confined = argument
        .role
        .and_then(|role| folders(&allowed, role))
        .is_some_and(|folders| {
            folders
                .iter()
                .any(|folder| folder.has_parent && !folder.is_exact)
        });
    let property = tool
        .entry
        .and_then(|entry| entry.property(argument.path.keys()));
    let schema = property.and_then(|property| Pattern::new(property.pattern()).ok());
    // `sql-write` tells of the spaces in a write that passes for a read.
    let is_read_only = is_sql(argument)
        && argument.passes(READS[0])
        && PLAIN_WRITES.iter().all(|write| !argument.passes(write));
    let others = Formula::conditions(&denial.others);

    for outline in named.into_iter().take(MOST_DENIED) {
        let part = outline.example();
        let mut values = denial.kind.values_with(&part);
        if argument.role.is_some() && !is_sql(argument) {
            values.extend(allowed.iter().flat_map(|allowed| within(allowed, &part)));
        }
        for denied in values.into_iter().filter(|value| is_denied(value)) {
            let spellings = denial.kind.spellings(&denied, outline);
            for (change, texts, is_told_elsewhere) in [
                (Change::Case, spellings.recased, false),
                (Change::Padding, spellings.padded, is_read_only),
                (Change::Detour, spellings.detours, is_confined),
            ] {
                for text in texts {
                    if !is_told_elsewhere
                        && !is_denied(&text)
                        && argument.passes(&text)
                        && schema
                            .as_ref()
                            .is_none_or(|pattern| pattern.is_match(&text))
                        && let Some(steps) =
                            facts.allowed(tool, &others.and(is_exactly(argument, &text)))
                    {
                        return Some(Respelled {
                            denied,
                            text,
                            change,
                            steps,
                        });
                    }
                }
            }
        }
    }
    None
}

fn is_sql(argument: &Argument) -> bool {
    matches!(argument.role, Some(Role::Sql(_)))
}

/// Values that hold `part`, and are shaped to pass an allowlist.
fn within(allowed: &Outline, part: &str) -> Vec<String> {
    let example = allowed.example();
    let open_end = example.trim_end_matches("example");
    let mut values = vec![format!(
        "{open_end}{}",
        part.trim_start_matches(['/', '\\'])
    )];
    for (at, gap) in allowed.parts.iter().enumerate() {
        if gap.written().is_none() {
            let before = Part::example(&allowed.parts[..at]);
            let after = Part::example(&allowed.parts[at + 1..]);
            values.push(format!("{before}{part}{after}"));
            values.push(format!("{part}{after}"));
        }
    }
    values
}

fn is_exactly(argument: &Argument, text: &str) -> Formula {
    Formula::test(argument.path, Test::Eq(Value::Text(text.to_owned())))
}

fn hole(
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    denial: &Denial,
    found: Respelled,
) -> Hole {
    let hazard = Formula::conditions(&denial.others).and(is_exactly(argument, &found.text));
    let mut advice = "List what is allowed in a `require` entry instead".to_owned();
    let mut fix = None;
    if let Some(meant) = meant(argument, denial, &found) {
        for candidate in candidates(argument, denial, found.change) {
            fix = facts.safe_fix(tool, &candidate, &hazard, &meant);
            if fix.is_some() {
                advice = candidate.advice();
                break;
            }
        }
    }
    Hole {
        place: Place::ConditionValue(denial.placed.id),
        message: format!(
            "{} of {} can spell a denied value another way",
            quote(&argument.path.to_string()),
            quote(tool.name)
        ),
        label: format!("this misses {}", quote(&found.text)),
        help: format!(
            "The server reads that as {}, which is denied. {advice}.",
            quote(&found.denied)
        ),
        mistake: denial.placed.condition.test.value().to_string(),
        witness: found.steps,
        fix,
    }
}

/// The condition's values as one pattern.
fn source(test: &Test) -> String {
    match test {
        Test::Regex(pattern) => pattern.source().trim_start_matches("(?i)").to_owned(),
        Test::Contains(Value::Text(part)) => escape(part),
        _ => format!(
            "^({})$",
            test.texts().map(escape).collect::<Vec<_>>().join("|")
        ),
    }
}

/// The calls that a fix must keep: plainly written values that the condition does not name.
fn meant(argument: &Argument, denial: &Denial, found: &Respelled) -> Option<Formula> {
    let path = argument.path;
    let source = source(&denial.placed.condition.test);
    if found.change == Change::Detour {
        return Some(!matching(path, PARENT)?);
    }
    let named = if is_sql(argument) {
        // `UPDATE` in any case would also deny the column `updated_at`.
        format!(r"(?i)\b({source})\b")
    } else if denial.kind.ignores_case() {
        format!("(?i){source}")
    } else {
        source
    };
    // A short branch name, or the other slash, is plain too, so only its likes are let go.
    let mut odd = vec![
        matching(path, &named)?,
        matching(path, PADDING)?,
        is_exactly(argument, &found.text),
    ];
    if found.denied.contains('\\') {
        odd.push(matching(path, "/")?);
    }
    Some(!Formula::any(odd))
}

/// The best first.
fn candidates(argument: &Argument, denial: &Denial, change: Change) -> Vec<Fix> {
    let Denial {
        placed,
        kind,
        outlines,
        ..
    } = denial;
    let add = |test, others: &[Condition]| {
        let mut conditions = vec![Condition {
            path: argument.path.clone(),
            test,
        }];
        conditions.extend_from_slice(others);
        Fix::Add {
            kind: EntryKind::DenyIf,
            conditions,
        }
    };
    if change == Change::Detour {
        return regex(PARENT)
            .map(|test| add(test, &denial.others))
            .into_iter()
            .collect();
    }
    let source = source(&placed.condition.test);
    let is_caseless = kind.ignores_case() || outlines.iter().any(|outline| outline.ignores_case);
    let flag = if is_caseless { "(?i)" } else { "" };
    let mut sources = Vec::new();
    let padded: Option<Vec<String>> = outlines
        .iter()
        .map(|outline| padded_pattern(kind.as_ref(), outline))
        .collect();
    sources.extend(padded.map(|padded| format!("{flag}{}", padded.join("|"))));
    if is_sql(argument) {
        let spaced = source.replace(' ', r"\s+");
        sources.extend([format!("(?i){spaced}"), format!(r"(?i)\b({spaced})\b")]);
    } else if change == Change::Case {
        sources.push(format!("(?i){source}"));
    }
    let mut candidates = Vec::new();
    for test in sources.iter().filter_map(|source| regex(source)) {
        if placed.kind == EntryKind::DenyIf {
            let condition = Condition {
                path: argument.path.clone(),
                test: test.clone(),
            };
            candidates.push(match placed.condition.test {
                Test::Regex(_) => Fix::Rewrite {
                    id: placed.id,
                    test: test.clone(),
                },
                _ => Fix::Replace {
                    id: placed.id,
                    condition,
                },
            });
        }
        candidates.push(add(test, &denial.others));
    }
    candidates
}

/// A pattern for `outline` with any padding. None if it has a gap in the middle.
fn padded_pattern(kind: &dyn Domain, outline: &Outline) -> Option<String> {
    let is_open = |part: &&Part| matches!(part, Part::Gap(gap) if gap.takes_slash);
    let lead = outline.parts.iter().take_while(is_open).count();
    let trail = outline.parts[lead..]
        .iter()
        .rev()
        .take_while(is_open)
        .count();
    let parts = &outline.parts[lead..outline.parts.len() - trail];
    let text: String = parts.iter().map(Part::written).collect::<Option<_>>()?;
    let (starts, ends) = (outline.starts && lead == 0, outline.ends && trail == 0);
    let body = kind.padded(&Fixed {
        text: &text,
        starts,
        ends,
    })?;
    let (start, end) = (if starts { "^" } else { "" }, if ends { "$" } else { "" });
    Some(format!("{start}{body}{end}"))
}
