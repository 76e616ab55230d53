//! A glob over names or texts. It is held as a pattern, so that the analysis reasons about what the matcher does.

use std::ops::Deref;

use foldhash::HashSet;

use super::pattern::{Parts, Pattern, escape};

/// `*` takes any text, slashes included; `**/` takes any folders or none; `?` takes one character;
/// `[a-z]`, `[!a-z]` and `{a,b}` are as in a shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob {
    pub source: String,
    pub pattern: Pattern,
}

/// A list of globs, in which a plain name is looked up and not tried in turn.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    all: Vec<Glob>,
    sources: HashSet<String>,
    /// The indexes of those that are more than a name.
    patterns: Vec<usize>,
}

impl Globs {
    /// Whether any of them names `tool`.
    pub fn name(&self, tool: &str) -> bool {
        self.sources.contains(tool)
            || self
                .patterns
                .iter()
                .any(|index| self.all[*index].names(tool))
    }
}

impl From<Vec<Glob>> for Globs {
    fn from(all: Vec<Glob>) -> Self {
        let is_pattern = |index: &usize| all[*index].source.contains(['*', '?', '[', '{', '\\']);
        Self {
            sources: all.iter().map(|glob| glob.source.clone()).collect(),
            patterns: (0..all.len()).filter(is_pattern).collect(),
            all,
        }
    }
}

impl Deref for Globs {
    type Target = [Glob];

    fn deref(&self) -> &[Glob] {
        &self.all
    }
}

impl Glob {
    /// The error says what is wrong with it.
    pub fn new(source: &str) -> Result<Self, String> {
        let syntax = globset::GlobBuilder::new(source)
            .backslash_escape(true)
            .build();
        syntax.map_err(|error| error.kind().to_string())?;
        Self::with_pattern(source, &translated(source))
    }

    /// A glob as agent clients write it, in which only `*` and `?` are special.
    pub fn simple(source: &str) -> Result<Self, String> {
        let part = |character| match character {
            '*' => ".*".to_owned(),
            '?' => ".".to_owned(),
            plain => escape(&plain.to_string()),
        };
        Self::with_pattern(source, &String::from_iter(source.chars().map(part)))
    }

    fn with_pattern(source: &str, pattern: &str) -> Result<Self, String> {
        let pattern = Pattern::new(&format!("(?s)^(?:{pattern})$")).map_err(|error| error.cause)?;
        let source = source.to_owned();
        Ok(Self { source, pattern })
    }

    /// A glob for exactly `name`.
    pub fn escape(name: &str) -> String {
        globset::escape(name)
    }

    /// Its plain text counts too, as a tool's name may look like a glob.
    pub fn names(&self, tool: &str) -> bool {
        self.source == tool || self.pattern.is_match(tool)
    }

    /// Its pattern, as a person would write it.
    pub fn parts(&self) -> Parts {
        let whole = translated(&self.source).replace("(?:", "(");
        let body = whole.trim_start_matches("(.*/)?");
        let (start, body) = match body.trim_start_matches(".*") {
            rest if rest.len() < body.len() => ("", rest),
            _ if body.len() < whole.len() => (Parts::NAME_START, body),
            _ => ("^", body),
        };
        let closed = body.trim_end_matches(".*");
        let end = if closed.len() < body.len() || body.is_empty() {
            ""
        } else {
            "$"
        };
        // In a rule, `.` takes no line break.
        let mut body = String::new();
        let (mut is_escaped, mut is_in_class) = (false, false);
        for character in closed.chars() {
            match character {
                '.' if !is_escaped && !is_in_class => body.push_str(Parts::ANY),
                _ => body.push(character),
            }
            is_in_class = if is_escaped {
                is_in_class
            } else {
                character == '[' || (is_in_class && character != ']')
            };
            is_escaped = character == '\\' && !is_escaped;
        }
        Parts { start, body, end }
    }

    /// One glob for each choice that its braces leave. Of very many, only some are spelt out.
    pub fn spelt_out(source: &str) -> Vec<String> {
        const MOST: usize = 256;
        let (mut open, mut all) = (vec![source.to_owned()], Vec::new());
        while let Some(glob) = open.pop() {
            let innermost = glob
                .split_once('}')
                .and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
            match innermost {
                Some(((head, choices), tail))
                    if open.len() + all.len() < MOST
                        && !["\\{", "\\}", "\\,", "[{", "[}", "[,"]
                            .iter()
                            .any(|plain| glob.contains(plain)) =>
                {
                    open.extend(choices.rsplit(',').map(|one| format!("{head}{one}{tail}")));
                }
                _ => all.push(glob),
            }
        }
        all
    }

    /// Whether it has no wildcard, and so names its tools outright.
    pub fn is_outright(&self) -> bool {
        !self.source.contains(['*', '?', '['])
    }
}

/// `glob` is well formed.
fn translated(glob: &str) -> String {
    let mut pattern = String::new();
    let mut rest = glob;
    let mut open_braces = 0;
    while let Some(character) = rest.chars().next() {
        let before = &glob[..glob.len() - rest.len()];
        let starts_segment = before.is_empty()
            || before.ends_with('/')
            || (open_braces > 0 && before.ends_with(['{', ',']));
        if starts_segment && let Some(after) = rest.strip_prefix("**/") {
            pattern.push_str("(?:.*/)?");
            rest = after;
            continue;
        }
        rest = &rest[character.len_utf8()..];
        match character {
            '*' => pattern.push_str(".*"),
            '?' => pattern.push('.'),
            '[' => {
                let (negation, members) = rest
                    .strip_prefix(['!', '^'])
                    .map_or(("", rest), |members| ("^", members));
                // A `]` in first place is a member.
                let end = members
                    .char_indices()
                    .skip(1)
                    .find(|(_, member)| *member == ']')
                    .map_or(members.len(), |(end, _)| end);
                pattern.push_str(&format!("[{negation}{}]", escape(&members[..end])));
                rest = members.get(end + 1..).unwrap_or_default();
            }
            '{' => {
                open_braces += 1;
                pattern.push_str("(?:");
            }
            ',' if open_braces > 0 => pattern.push('|'),
            '}' if open_braces > 0 => {
                open_braces -= 1;
                pattern.push(')');
            }
            '\\' => {
                let escaped = rest.chars().next().map_or(0, char::len_utf8);
                pattern.push_str(&escape(&rest[..escaped]));
                rest = &rest[escaped..];
            }
            plain => pattern.push_str(&escape(&plain.to_string())),
        }
    }
    pattern
}
