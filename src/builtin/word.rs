//! One word of a shell command, as far as it is known before the line runs.

use crate::text::words::shell_word;

#[derive(Clone, Debug)]
pub enum Piece {
    /// Outside quotes, where `*`, `{` and `~` mean something.
    Bare(String),
    Quoted(String),
    /// A variable or a substitution, as it is written.
    Computed {
        source: String,
        may_split: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Word(pub Vec<Piece>);

impl Word {
    pub fn literal(text: &str) -> Self {
        Self(vec![Piece::Quoted(text.to_owned())])
    }

    /// Without its quotes. What is computed stands as it is written.
    pub fn text(&self) -> String {
        let each = self.0.iter().map(|piece| match piece {
            Piece::Bare(text) | Piece::Quoted(text) | Piece::Computed { source: text, .. } => {
                text.as_str()
            }
        });
        each.collect()
    }

    fn bare(&self) -> String {
        let each = self.0.iter().map(|piece| match piece {
            Piece::Bare(text) => text.as_str(),
            _ => "_",
        });
        each.collect()
    }

    pub fn is_computed(&self) -> bool {
        self.0
            .iter()
            .any(|piece| matches!(piece, Piece::Computed { .. }))
    }

    pub fn is_glob(&self) -> bool {
        let bare = self.bare();
        bare.contains(['*', '?'])
            || bare
                .split_once('[')
                .is_some_and(|(_, rest)| rest.contains(']'))
    }

    pub fn has_braces(&self) -> bool {
        let bare = self.bare();
        let inside = bare
            .split_once('{')
            .and_then(|(_, rest)| rest.rsplit_once('}'));
        inside.is_some_and(|(inside, _)| inside.contains(',') || inside.contains(".."))
    }

    pub fn is_literal(&self) -> bool {
        !self.is_computed() && !self.is_glob() && !self.has_braces()
    }

    /// It may become any number of words, of any text.
    pub fn may_split(&self) -> bool {
        self.has_braces()
            || self.0.iter().any(|piece| {
                matches!(
                    piece,
                    Piece::Computed {
                        may_split: true,
                        ..
                    }
                )
            })
    }

    /// Whether its own text, as a variable's name or in arithmetic, would run a command: `a[$(id)]`.
    pub fn has_substitution_in_subscript(&self) -> bool {
        let written = Self(
            self.0
                .iter()
                .filter(|piece| !matches!(piece, Piece::Computed { .. }))
                .cloned()
                .collect(),
        )
        .text();
        let mut subscripts = written.match_indices('[').filter(|(at, _)| {
            written[..*at].ends_with(|last: char| last.is_alphanumeric() || last == '_')
        });
        subscripts
            .next()
            .is_some_and(|(at, _)| written[at..].contains("$(") || written[at..].contains('`'))
    }

    /// Quoted only where that is needed.
    pub fn shown(&self) -> String {
        if self.is_literal() {
            return shell_word(&self.text()).into_owned();
        }
        let each = self.0.iter().map(|piece| match piece {
            Piece::Quoted(text) if !text.is_empty() => shell_word(text).into_owned(),
            Piece::Bare(text) | Piece::Quoted(text) | Piece::Computed { source: text, .. } => {
                text.clone()
            }
        });
        each.collect()
    }

    /// As a glob, in which what was quoted is escaped. None if `value` does not know one of its variables, for which `~` is `HOME`.
    pub fn glob(&self, value: impl Fn(&str) -> Option<String>) -> Option<String> {
        let mut glob = String::new();
        for piece in &self.0 {
            glob += &match piece {
                Piece::Bare(text) if glob.is_empty() && text.starts_with('~') => {
                    let rest = text
                        .strip_prefix('~')
                        .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
                    escaped(&value("HOME")?) + rest
                }
                Piece::Bare(text) => text.clone(),
                Piece::Quoted(text) => escaped(text),
                Piece::Computed { source, .. } => {
                    escaped(&value(source.trim_matches(['$', '{', '}']))?)
                }
            };
        }
        Some(glob)
    }

    /// What follows the first `mark`, as the file of `--env-file=.env`.
    pub fn after(&self, mark: char) -> Option<Self> {
        let mut pieces = self.0.iter();
        let first = pieces.find_map(|piece| match piece {
            Piece::Bare(text) => Some(Piece::Bare(text.split_once(mark)?.1.to_owned())),
            Piece::Quoted(text) => Some(Piece::Quoted(text.split_once(mark)?.1.to_owned())),
            Piece::Computed { .. } => None,
        })?;
        Some(Self([first].into_iter().chain(pieces.cloned()).collect()))
    }

    /// With `folder` in the place of a computed start, as in `$ROOT/.env`.
    pub fn starting_in(&self, folder: &str) -> Option<Self> {
        let mut pieces = self
            .0
            .iter()
            .skip_while(|piece| matches!(piece, Piece::Quoted(text) if text.is_empty()));
        let is_computed = matches!(pieces.next()?, Piece::Computed { .. });
        let rest = Self(pieces.cloned().collect());
        (is_computed && rest.text().starts_with('/'))
            .then(|| Self([Self::literal(folder).0, rest.0].concat()))
    }

    /// With each piece that holds `mark` taken as computed, as `find` replaces `{}`.
    pub fn replacing(&self, mark: &str) -> Self {
        let source = self.shown();
        if self.text().contains(mark) {
            return Self(vec![Piece::Computed {
                source,
                may_split: self.may_split(),
            }]);
        }
        self.clone()
    }
}

fn escaped(text: &str) -> String {
    let mut glob = String::new();
    for character in text.chars() {
        glob.extend("*?[]{}\\".contains(character).then_some('\\'));
        glob.push(character);
    }
    glob
}

/// The path that `glob` names if it is taken as plain text.
pub fn unescaped(glob: &str) -> String {
    let mut characters = glob.chars();
    std::iter::from_fn(|| {
        characters.next().and_then(|next| {
            if next == '\\' {
                characters.next()
            } else {
                Some(next)
            }
        })
    })
    .collect()
}
