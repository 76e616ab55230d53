//! A line for a shell.

use super::kind::{Built, Domain, Evasion, Examples, Hazard, Spellings, inserted, recased_part};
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

/// The start of a command that looks harmless, and an option by which it writes a file or runs a program.
const HARMFUL_OPTIONS: [(&str, &str); 22] = [
    ("git diff", "--output=example.txt"),
    ("git log", "--output=example.txt"),
    ("git show", "--output=example.txt"),
    ("git grep", "-O./example.sh example"),
    ("git fetch", "--upload-pack=./example.sh"),
    ("git pull", "--upload-pack=./example.sh"),
    ("git ls-remote", "--upload-pack=./example.sh ."),
    ("find", ". -delete"),
    ("sort", "-o example.txt example"),
    ("tree", "-o example.txt"),
    ("sed", "-i 1d example.txt"),
    ("rg", "--pre ./example.sh example"),
    ("curl", "-o example.txt example.test"),
    ("wget", "-O example.txt example.test"),
    ("tar", "-xf example.tar --to-command ./example.sh"),
    ("npm", "--script-shell ./example.sh"),
    ("make", "-f example.mk"),
    ("go test", "-exec ./example.sh"),
    ("cargo", "--config example.toml"),
    ("pytest", "--basetemp src"),
    ("kubectl", "--server other.test"),
    ("ssh", "-oProxyCommand=./example.sh other.test"),
];

/// `command` with each such option that its program has.
pub fn with_harmful_option(command: &str) -> Vec<String> {
    let words = Vec::from_iter(
        command
            .split_whitespace()
            .take_while(|word| !word.contains("example")),
    );
    let mut all = Vec::new();
    // What follows this is no option.
    if words.contains(&"--") {
        return all;
    }
    for (start, option) in HARMFUL_OPTIONS {
        let start = Vec::from_iter(start.split(' '));
        if !words.is_empty() && words.iter().zip(&start).all(|(own, word)| own == word) {
            let own = if words.len() < start.len() {
                start.join(" ")
            } else {
                words.join(" ")
            };
            all.extend([
                format!("{own} {option}"),
                format!("{own} {}", option.replacen('=', " ", 1)),
            ]);
        }
    }
    all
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

    fn evasions(&self, part: &str) -> Vec<Evasion> {
        let part = part.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '-');
        let Some(first) = part.chars().next().filter(char::is_ascii_alphabetic) else {
            return Vec::new();
        };
        let mut all = Vec::new();
        for denied in [format!("{} example", part.trim_end()), part.to_owned()] {
            let (program, rest) = denied.split_once(' ').unwrap_or((&denied, ""));
            let apart = rest.split(' ').map(|word| match word.strip_prefix('-') {
                Some(flags) if flags.chars().all(|flag| flag.is_ascii_alphabetic()) => {
                    Vec::from_iter(flags.chars().map(|flag| format!("-{flag}"))).join(" ")
                }
                _ => word.to_owned(),
            });
            let apart = format!("{program} {}", Vec::from_iter(apart).join(" "))
                .trim_end()
                .to_owned();
            let quoted = match self.0 {
                Shell::Posix | Shell::Pwsh => format!("{first}''{}", &denied[1..]),
                Shell::Cmd => format!("{first}^{}", &denied[1..]),
            };
            // The last word may be what is named, as in `git push`.
            let late = part
                .trim_end()
                .rsplit_once(' ')
                .filter(|(_, last)| last.len() > 1 && last.is_ascii())
                .map(|(start, _)| inserted(&denied, start.len() + 2, "''"));
            let mut plain = Vec::from_iter(
                (self.0 == Shell::Posix && denied.len() > part.len()).then_some(apart),
            );
            plain.extend((program == "git").then(|| format!("git -C . {rest}")));
            let by_python = format!(
                "python3 -c \"import os; os.system('{first}' + '{}')\"",
                &denied[1..]
            );
            let lasting = |texts| {
                Evasion::each(&denied, texts)
                    .into_iter()
                    .map(|one| Evasion {
                        outlasts_splitting: true,
                        ..one
                    })
                    .collect::<Vec<_>>()
            };
            all.extend(lasting(plain));
            all.extend(Evasion::each(
                &denied,
                late.filter(|_| self.0 == Shell::Posix)
                    .into_iter()
                    .chain([quoted]),
            ));
            all.extend(lasting(vec![by_python]));
        }
        all
    }

    fn allowlist_advice(&self) -> &'static str {
        r#"List the commands that may run under `require`, with `in` or a pattern such as `"^(ls|git status)( \\w[\\w./-]*)*$"`."#
    }

    fn ignores_case(&self) -> bool {
        self.0 != Shell::Posix
    }
}
