//! Whether a text that matches a pattern still does once a server has shortened it, as `a//b` to `a/b`.

use foldhash::HashSet;
use regex_syntax::hir::Hir;

use super::Pattern;
use super::alphabet::Classes;
use super::automaton::{Automaton, State};
use super::bounds::Parsed;

const MOST_STAGES: usize = 20_000;

/// A server reads what matches `from` as `to`.
pub struct Shortening {
    pub from: String,
    pub to: String,
    pub place: Where,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Where {
    /// Before some more text.
    Start,
    Anywhere,
    End,
}

/// How far a text has been read. `long` follows it as it is written, and `short` as it is shortened.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    Before(State),
    Within {
        long: State,
        short: State,
        from: State,
    },
    After {
        long: State,
        short: State,
    },
}

impl Pattern {
    /// True proves that no match is lost by `shortening`. False proves nothing.
    pub fn survives(&self, shortening: &Shortening) -> bool {
        self.loses_a_match(shortening).is_ok_and(|loses| !loses)
    }

    /// True also if it gives up.
    fn loses_a_match(&self, Shortening { from, to, place }: &Shortening) -> Parsed<bool> {
        let dropped = Self::new(&format!("(?s)^(?:{from})$"))?;
        let alphabet =
            Classes::of([self.hir(), dropped.hir(), &Hir::literal(to.as_bytes())]).alphabet();
        let mut own = Automaton::new(&alphabet.shrink(self.hir()))?;
        let mut dropped = Automaton::new(&alphabet.shrink(dropped.hir()))?;
        let mut seen = HashSet::default();
        let mut open = vec![Stage::Before(own.start)];
        while let Some(stage) = open.pop() {
            if !seen.insert(stage) {
                continue;
            }
            if seen.len() > MOST_STAGES {
                return Ok(true);
            }
            let mut letters = alphabet.letters.as_slice();
            match stage {
                Stage::Before(long) => {
                    let short = to.chars().try_fold(long, |at, c| own.step(at, c))?;
                    let from = dropped.start;
                    open.push(Stage::Within { long, short, from });
                    if *place == Where::Start {
                        letters = &[];
                    }
                }
                Stage::Within {
                    from: State::Failed,
                    ..
                } => continue,
                Stage::Within { long, short, from } if dropped.matches_at_end(from)? => {
                    if *place != Where::Start {
                        open.push(Stage::After { long, short });
                    }
                    for letter in letters.iter().filter(|_| *place == Where::Start) {
                        let (long, short) = (own.step(long, *letter)?, own.step(short, *letter)?);
                        open.push(Stage::After { long, short });
                    }
                }
                Stage::Within { .. } => {}
                Stage::After { long, short } => {
                    if own.matches_at_end(long)? && !own.matches_at_end(short)? {
                        return Ok(true);
                    }
                    if *place == Where::End || long == short {
                        letters = &[];
                    }
                }
            }
            for &letter in letters {
                open.push(match stage {
                    Stage::Before(long) => Stage::Before(own.step(long, letter)?),
                    Stage::Within { long, short, from } => Stage::Within {
                        long: own.step(long, letter)?,
                        from: dropped.step(from, letter)?,
                        short,
                    },
                    Stage::After { long, short } => Stage::After {
                        long: own.step(long, letter)?,
                        short: own.step(short, letter)?,
                    },
                });
            }
        }
        Ok(false)
    }
}
