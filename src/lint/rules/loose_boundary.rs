use super::prelude::*;
use crate::lint::argument::Allowlist;
use crate::lint::holes::{Boundary, Fix, Hole, boundary, matching, regex};
use crate::model::pattern::escape;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        let allowlists = argument.allowlists();
        let hole = allowlists
            .iter()
            .find_map(|allowlist| crossing(facts, tool, argument, allowlist));
        findings.extend(hole.map(|hole| facts.hole(tool, hole)));
    }
    findings
}

fn crossing(
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    allowlist: &Allowlist,
) -> Option<Hole> {
    for boundary in boundary(argument, allowlist) {
        let Some(leak) = facts.leak(tool, argument, &boundary.outside) else {
            continue;
        };
        let candidates = candidates(argument, allowlist, &boundary);
        let meant = meant(argument, allowlist, &boundary)?;
        let safe = candidates.iter().find_map(|candidate| {
            Some((
                candidate,
                facts.safe_fix(tool, candidate, &boundary.outside.values, &meant)?,
            ))
        });
        let advised = safe
            .as_ref()
            .map(|(candidate, _)| *candidate)
            .or(candidates.last())?;
        return Some(Hole {
            place: Place::ConditionValue(allowlist.id),
            message: format!(
                "{} of {} is not held to {}",
                quote(&argument.path.to_string()),
                quote(tool.name),
                boundary.named
            ),
            label: format!("this lets in {}", quote(&leak.value)),
            help: format!("{}.", advised.advice()),
            mistake: allowlist.test.value().to_string(),
            witness: leak.steps,
            fix: safe.map(|(_, edit)| edit),
        });
    }
    None
}

/// The values that a fix must keep.
fn meant(argument: &Argument, allowlist: &Allowlist, boundary: &Boundary) -> Option<Formula> {
    if let Some(inside) = &boundary.inside {
        return matching(argument.path, inside);
    }
    // An alternative such as `feature/` is a prefix, and closing it would deny all that it was written for.
    let mut sources = Vec::new();
    for outline in &allowlist.outlines {
        let example = outline.example();
        let is_prefix = !outline.ends && !example.ends_with(char::is_alphanumeric);
        sources.push(escape(&example) + if is_prefix { "example" } else { "" });
    }
    matching(argument.path, &format!("^({})$", sources.join("|")))
}

/// The changes that may close the boundary, the smallest first.
fn candidates(argument: &Argument, allowlist: &Allowlist, boundary: &Boundary) -> Vec<Fix> {
    let mut candidates = Vec::new();
    if let Test::Regex(pattern) = allowlist.test {
        let written = pattern.source();
        let escaped = with_dots_escaped(written);
        let mut sources = vec![escaped.clone()];
        let open = escaped
            .trim_end_matches('$')
            .trim_end_matches(r"\z")
            .trim_end_matches(".*");
        sources.push(format!("{open}{}", boundary.closing));
        let (flags, body) = match escaped.strip_prefix("(?i)") {
            Some(body) => ("(?i)", body),
            None => ("", escaped.as_str()),
        };
        if let Some(alternatives) = body
            .strip_prefix('^')
            .and_then(|body| body.strip_suffix('$'))
        {
            sources.push(format!("{flags}^({alternatives})$"));
            sources.push(format!("{flags}^({alternatives}$)"));
        }
        sources.retain(|source| source != written);
        let tests = sources.iter().filter_map(|source| regex(source));
        candidates.extend(tests.map(|test| Fix::Rewrite {
            id: allowlist.id,
            test,
        }));
    }
    if let Some(test) = boundary.inside.as_deref().and_then(regex) {
        let path = argument.path.clone();
        candidates.push(Fix::Add {
            kind: EntryKind::Require,
            conditions: vec![Condition { path, test }],
        });
    }
    candidates
}

/// Escapes each `.` that stands alone: not in a class, and not repeated.
fn with_dots_escaped(source: &str) -> String {
    let mut escaped = String::new();
    let mut in_class = false;
    let mut characters = source.chars().peekable();
    while let Some(character) = characters.next() {
        let is_repeated = characters.peek().is_some_and(|next| "*+?{".contains(*next));
        if character == '.' && !in_class && !is_repeated {
            escaped.push('\\');
        }
        escaped.push(character);
        match character {
            '\\' => escaped.extend(characters.next()),
            '[' => in_class = true,
            ']' => in_class = false,
            _ => {}
        }
    }
    escaped
}
