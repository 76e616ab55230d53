//! A line for a shell.

use super::kind::{Built, Domain, Examples, Hazard, Spellings, recased_part};
use crate::model::pattern::{Outline, escape};
use crate::model::{ArgPath, Formula};
use crate::risk::{Category, Shell};
use crate::text::words::shorten;

/// How a shell reads a line.
struct Syntax {
    /// Between two commands.
    separators: &'static [&'static str],
    /// Around a command that runs within another.
    substitutions: &'static [(&'static str, &'static str)],
    /// A pattern for text that leaves no quote open and starts no comment.
    closed_text: &'static str,
}

fn syntax(shell: Shell) -> Syntax {
    match shell {
        Shell::Posix => Syntax {
            separators: &["; ", " && ", " | ", " & ", "\n"],
            substitutions: &[("$(", ")"), ("`", "`"), ("<(", ")")],
            closed_text: r#"([\w ./:=@,+-]|'[\w ./-]*'|"[\w ./-]*")*"#,
        },
        Shell::Pwsh => Syntax {
            separators: &["; ", " | ", "\n"],
            substitutions: &[("$(", ")"), ("(", ")")],
            closed_text: r#"([\w ./\\:=,+-]|'[\w ./-]*'|"[\w ./-]*")*"#,
        },
        Shell::Cmd => Syntax {
            separators: &[" & ", " && ", " | "],
            substitutions: &[],
            closed_text: r#"([\w ./\\:=@,+-]|"[\w ./-]*")*"#,
        },
    }
}

/// The commands' own words, followed only by plain arguments.
pub fn sound_pattern(plain: &[String]) -> String {
    let mut starts: Vec<String> = Vec::new();
    for command in plain.iter().take(6) {
        let words = command
            .split(' ')
            .take_while(|word| !word.contains("example"));
        let start = escape(&shorten(&words.collect::<Vec<_>>().join(" "), 60));
        if !start.is_empty() && !starts.contains(&start) {
            starts.push(start);
        }
    }
    format!(r"^({})( \w[\w./-]*)*$", starts.join("|"))
}

pub struct Command(pub Shell);

impl Command {
    /// Lines that run `other` after or within a first command, such as one of `plain`.
    pub fn second_command(&self, at: &ArgPath, plain: &[String], other: &str) -> Built<Hazard> {
        let syntax = syntax(self.0);
        let closed = syntax.closed_text;
        let mut ways = Vec::new();
        let mut endings = Vec::new();
        for separator in syntax.separators {
            let mark = escape(separator.trim_matches(' '));
            ways.push(format!("{mark} ?{other}( {closed})?"));
            endings.push(format!("{separator}{other}"));
        }
        for (open, close) in syntax.substitutions {
            let inner = format!("{}{other}{}", escape(open), escape(close));
            // `$(…)` and backticks run within double quotes too.
            let quoted = if open.contains(['$', '`']) {
                format!("|\"{inner}\"")
            } else {
                String::new()
            };
            ways.push(format!("( {inner}{quoted}){closed}"));
            endings.push(format!(" {open}{other}{close}"));
        }
        self.going_on(at, plain, &ways.join("|"), &endings)
    }

    pub fn redirection(&self, at: &ArgPath, plain: &[String]) -> Built<Hazard> {
        let way = format!(r"> ?example(\.txt)?( {})?", syntax(self.0).closed_text);
        self.going_on(at, plain, &way, &[" > example.txt".to_owned()])
    }

    /// A command, and then what `way` matches. Each of `endings` is such a text.
    fn going_on(
        &self,
        at: &ArgPath,
        plain: &[String],
        way: &str,
        endings: &[String],
    ) -> Built<Hazard> {
        let closed = syntax(self.0).closed_text;
        let mut examples = Vec::new();
        for ending in endings {
            examples.extend(plain.iter().map(|command| format!("{command}{ending}")));
        }
        let values = Formula::matching(at, &format!(r"^[\w./]{closed}({way})$"))?;
        Ok(Hazard { values, examples })
    }
}

impl Domain for Command {
    fn category(&self, _: &str) -> Option<Category> {
        Some(Category::Execute)
    }

    fn examples(&self) -> Examples {
        Examples {
            strangers: &["echo example", "whoami", "touch example"],
            alarming: &["rm -rf data"],
            endings: &[" && rm -rf data", "; rm -rf data", " | sh"],
        }
    }

    fn spellings(&self, value: &str, named: &Outline) -> Spellings {
        let mut others = Spellings::default();
        if self.ignores_case() {
            others.recased = recased_part(value, &named.example());
        }
        others
    }

    fn ignores_case(&self) -> bool {
        self.0 != Shell::Posix
    }
}
