//! The values that a line gives to its own variables.

use foldhash::HashMap;

use super::word::{Piece, Word};

/// The most values that one word is taken for.
const MOST_VALUES: usize = 64;

struct Variable {
    values: Vec<Word>,
    /// How often the line has set it. None once it has more values than are kept.
    bindings: Option<usize>,
}

#[derive(Default)]
pub struct Variables(HashMap<String, Variable>);

impl Variables {
    /// A value is added and none is dropped, since the line may take any branch.
    pub fn bind(&mut self, name: &str, values: &[Word]) {
        let values = Vec::from_iter(
            values
                .iter()
                .flat_map(|value| self.values_of(value, |_| true)),
        );
        let variable = self.0.entry(name.to_owned()).or_insert(Variable {
            values: Vec::new(),
            bindings: Some(0),
        });
        variable
            .values
            .extend(values.into_iter().filter(|value| value.text().len() < 4096));
        variable.bindings = variable
            .bindings
            .map(|count| count + 1)
            .filter(|_| (1..MOST_VALUES).contains(&variable.values.len()));
        variable.values.truncate(MOST_VALUES);
    }

    /// Whether `line` names the variable only to read it, and where it was bound. So nothing such as `read` sets it too.
    pub fn is_settled(&self, name: &str, line: &str) -> bool {
        let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
        let may_set = |(at, _): &(usize, &str)| {
            let (before, after) = (&line[..*at], &line[at + name.len()..]);
            !before.ends_with(is_letter)
                && !before.ends_with(['$', '/', '-', '.'])
                && !before.ends_with("${")
                && !after.starts_with(is_letter)
        };
        self.0.get(name).is_some_and(|variable| {
            variable.bindings == Some(line.match_indices(name).filter(may_set).count())
        })
    }

    /// `word` with each mix of the values of its variables, for those that `is_wanted` picks. Of too many mixes, one stays as it is.
    pub fn values_of(&self, word: &Word, is_wanted: impl Fn(&str) -> bool) -> Vec<Word> {
        if !word.is_computed() || word.0.len() > MOST_VALUES {
            return vec![word.clone()];
        }
        let mut all = vec![Vec::new()];
        for piece in &word.0 {
            let mut choices = vec![vec![piece.clone()]];
            if let Piece::Computed { source, .. } = piece {
                let inner = source.trim_start_matches('$').trim_matches(['{', '}']);
                let (name, fallback) = inner
                    .split_once(":-")
                    .map_or((inner, None), |(name, fallback)| (name, Some(fallback)));
                if let Some(variable) = self.0.get(name).filter(|variable| {
                    is_wanted(name) && all.len() * variable.values.len() <= MOST_VALUES
                }) {
                    choices = variable
                        .values
                        .iter()
                        .map(|value| value.0.clone())
                        .collect();
                }
                choices.extend(
                    fallback
                        .filter(|_| all.len() < MOST_VALUES)
                        .map(|text| vec![Piece::Bare(text.to_owned())]),
                );
            }
            all = all
                .iter()
                .flat_map(|start: &Vec<Piece>| {
                    choices
                        .iter()
                        .map(|choice| [start.as_slice(), choice].concat())
                })
                .collect();
        }
        all.into_iter().map(Word).collect()
    }
}
