//! Tool names as Claude Code and OpenCode spell them, and questions about all such names.

use crate::analysis::{Solver, Unknown};
use crate::model::{ArgPath, Choices, Formula, Test, Value};
use crate::text::diagnostic::{Diagnostic, Error, Result};

/// A pattern for every name that `sanitise` can give.
const SANITISED: &str = "^[A-Za-z0-9_-]+$";

pub fn is_kept(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}

/// Both clients count in UTF-16, so an emoji becomes two underscores.
pub fn sanitise(name: &str) -> String {
    let mut spelling = String::new();
    for letter in name.chars() {
        if is_kept(letter) {
            spelling.push(letter);
        } else {
            spelling.push_str(&"_".repeat(letter.len_utf16()));
        }
    }
    spelling
}

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// The globs for what may follow `prefix`, in a name that `glob` matches.
pub fn after<'a>(glob: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut rests = vec![glob];
    for letter in prefix.chars() {
        let mut next = Vec::new();
        for rest in rests {
            if rest.starts_with('*') {
                next.push(rest);
            }
            next.extend(rest.trim_start_matches('*').strip_prefix([letter, '?']));
        }
        next.sort_by_key(|rest| rest.len());
        next.dedup_by_key(|rest| rest.len());
        rests = next;
    }
    rests
}

/// The formulas here are about one argument, which stands for a tool's name.
fn name_path() -> ArgPath {
    ArgPath::of(["name".to_owned()])
}

pub fn name_is(test: Test) -> Formula {
    Formula::test(&name_path(), test)
}

pub fn name_is_among<'a>(names: impl IntoIterator<Item = &'a str>) -> Formula {
    let texts = names.into_iter().map(|name| Value::Text(name.to_owned()));
    name_is(Test::In(Choices::new(texts.collect())))
}

/// Whether a tool can have one of `names`. Both answers are proved.
pub fn has_name(names: &Formula, solver: &mut Solver) -> Result<bool> {
    Formula::matching(&name_path(), SANITISED)
        .map_err(Unknown::from)
        .and_then(|spelt| spelt.and(names.clone()).is_possible(solver.next_question()))
        .map_err(|why| too_complex(why.reason()))
}

pub fn too_complex(why: &str) -> Error {
    let message = format!("the client's globs cannot be checked: {why}");
    Diagnostic::error(message, "Use fewer or shorter globs for this server.").into()
}

/// Whether a hook's `matcher`, a regular expression, may match a tool of `server`.
/// It is sure only of the client's own tools, such as `Bash|Edit.*`, and of other servers.
pub fn hook_may_match(matcher: &str, server: &str) -> bool {
    let own = format!("mcp__{}__", sanitise(server));
    matcher.split(['|', ',']).any(|choice| {
        let choice = choice.trim_matches([' ', '^', '$', '(', ')']);
        let start = choice.split(|c| !is_kept(c)).next().unwrap_or_default();
        if own.starts_with(start) || start.starts_with(&own) {
            return true;
        }
        let is_foreign = start.starts_with("mcp__") || start.starts_with(char::is_uppercase);
        start != choice && !is_foreign
    })
}
