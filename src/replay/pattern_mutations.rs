//! The mistakes that people make when they edit a pattern.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::model::Pattern;
use crate::model::pattern::{Alternative, MAX_REPEAT, Mark};
use crate::text::words::{grouped, quote};

/// Of one kind in one pattern. Each costs a proof about the whole pattern, so all of them would take quadratic time.
pub const MOST_OF_A_KIND: usize = 64;

pub struct PatternMutation {
    pub kind: &'static str,
    pub pattern: Pattern,
    /// What happens to the pattern, as a clause.
    pub description: String,
}

#[derive(Default)]
pub struct PatternMutations {
    pub chosen: Vec<PatternMutation>,
    /// How many are past `MOST_OF_A_KIND`.
    pub left_out: usize,
}

/// A part of the source, and what takes its place.
struct Substitution {
    kind: &'static str,
    replaced: Range<usize>,
    text: String,
    /// The part that the description names.
    subject: Range<usize>,
    /// What happens to the subject.
    outcome: String,
}

impl Substitution {
    fn new(kind: &'static str, at: &Range<usize>, text: &str, outcome: &str) -> Self {
        Self {
            kind,
            replaced: at.clone(),
            text: text.to_owned(),
            subject: at.clone(),
            outcome: outcome.to_owned(),
        }
    }

    /// None if the result is no valid pattern, as when it grows too large.
    fn apply(&self, source: &str) -> Option<PatternMutation> {
        let Range { start, end } = self.replaced;
        let pattern = Pattern::new(&[&source[..start], &self.text, &source[end..]].concat());
        let subject = match &source[self.subject.clone()] {
            "" => "the empty text".to_owned(),
            text => quote(text),
        };
        let column = grouped(source[..self.subject.start].chars().count() + 1);
        Some(PatternMutation {
            kind: self.kind,
            pattern: pattern.ok()?,
            description: format!("{subject} at character {column} {}", self.outcome),
        })
    }
}

pub fn of(pattern: &Pattern) -> PatternMutations {
    let source = pattern.source();
    let mut by_kind = BTreeMap::<_, Vec<Substitution>>::new();
    for edit in pattern.marks().iter().flat_map(|mark| edits(source, mark)) {
        by_kind.entry(edit.kind).or_default().push(edit);
    }
    let mut mutations = PatternMutations::default();
    for edits in by_kind.values() {
        let taken = edits.len().min(MOST_OF_A_KIND);
        mutations.left_out += edits.len() - taken;
        for step in 0..taken {
            // Evenly spread, from the first to the last.
            let index = step * (edits.len() - 1) / (taken - 1).max(1);
            mutations.chosen.extend(edits[index].apply(source));
        }
    }
    mutations
}

fn edits(source: &str, mark: &Mark) -> Vec<Substitution> {
    match mark {
        Mark::Alternatives(alternatives) => {
            let drop = |(index, alternative)| drop_alternative(source, alternative, index == 0);
            alternatives.iter().enumerate().map(drop).collect()
        }
        Mark::IgnoreCase(at) => {
            let flags = source[at.clone()].replace('i', "");
            let text = if flags == "(?)" { "" } else { &flags };
            vec![Substitution::new(
                "drop-ignore-case",
                at,
                text,
                "no longer ignores case",
            )]
        }
        Mark::EscapedDot(at) => {
            let outcome = "loses its backslash and matches any character";
            vec![Substitution::new("unescape-dot", at, ".", outcome)]
        }
        // A bare `.` would also stop matching a line break.
        Mark::Class(at) => vec![Substitution::new(
            "loosen-class",
            at,
            "(?s:.)",
            "matches any character",
        )],
        Mark::Count { at, min, max } => {
            let mut looser = Vec::new();
            if *min > 0 {
                looser.push(count(min - 1, *max));
            }
            // Nobody turns the `?` of `https?` into `{0,2}`.
            if let Some(max) = *max
                && &source[at.clone()] != "?"
            {
                looser.push(count(*min, (max < MAX_REPEAT).then_some(max + 1)));
            }
            let edit = |text: &String| {
                Substitution::new("loosen-count", at, text, &format!("becomes `{text}`"))
            };
            looser.iter().map(edit).collect()
        }
    }
}

/// The first alternative goes with the `|` after it, any other with the one before it. Its flags stay.
fn drop_alternative(
    source: &str,
    Alternative { start, body }: &Alternative,
    is_first: bool,
) -> Substitution {
    let replaced = if is_first {
        *start..body.end + 1
    } else {
        start - 1..body.end
    };
    let flags = &source[*start..body.start];
    Substitution {
        subject: body.clone(),
        ..Substitution::new(
            "drop-alternative",
            &replaced,
            flags,
            "is dropped from the alternatives",
        )
    }
}

fn count(min: u32, max: Option<u32>) -> String {
    match (min, max) {
        (0, None) => "*".to_owned(),
        (_, None) => format!("{{{min},}}"),
        (_, Some(max)) => format!("{{{min},{max}}}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mutation_changes_one_part_of_the_source() {
        let cases: [(&str, &[&str]); 9] = [
            ("(?i)a|b", &["(?i)b", "(?i)a", "a|b"]),
            ("é|(?s)b|", &["(?s)b|", "é(?s)|", "é|(?s)b"]),
            ("(?is:a)(?-i)b", &["(?s:a)(?-i)b"]),
            (r"a\.[.|]", &[r"a\.(?s:.)", "a.[.|]"]),
            (r"\Q.|[a]+\E\\.\|", &[]),
            ("a+?b*c?", &["a*?b*c?"]),
            (r"\d{3}", &["(?s:.){3}", r"\d{2,3}", r"\d{3,4}"]),
            ("a{0,1000}", &["a*"]),
            ("a{2,}{x}", &["a{1,}{x}"]),
        ];
        for (source, expected) in cases {
            let mutations = of(&Pattern::new(source).unwrap()).chosen;
            let sources =
                Vec::from_iter(mutations.iter().map(|mutation| mutation.pattern.source()));
            assert_eq!(sources, expected, "{source}");
        }
    }
}
