//! The work budget, counted in steps so that the answer is the same on every machine.

use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use super::answer::{Answer, Unknown};

pub struct Solver {
    per_question: u64,
    left: u64,
    left_in_all: u64,
    /// Searches for a string are the costly ones, and many questions repeat them.
    strings: HashMap<StringQuery, Answer<Option<String>>>,
}

/// All that the result of a search for a string depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct StringQuery {
    pub parts: Vec<StringTest>,
    /// The texts that it must not be. None for a brief search of the parts alone.
    pub excluded: Option<Vec<String>>,
}

/// What a string must have, or must not have.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum StringTest {
    Pattern { source: String, wanted: bool },
    Substring { text: String, wanted: bool },
}

/// A finished search for a string.
#[derive(Clone)]
struct Searched {
    text: Option<String>,
    steps: u64,
}

/// The policies of one repository repeat their patterns, so solvers share what they have searched.
static SEARCHED: LazyLock<Mutex<HashMap<StringQuery, Searched>>> = LazyLock::new(Mutex::default);

impl Solver {
    /// For a verdict that someone relies on.
    pub fn thorough() -> Self {
        Self::new(10_000_000, 150_000_000)
    }

    /// For lint, which must stay instant and says nothing when unsure.
    pub fn quick() -> Self {
        Self::new(1_000_000, 50_000_000)
    }

    fn new(per_question: u64, left_in_all: u64) -> Self {
        Self {
            per_question,
            left: per_question,
            left_in_all,
            strings: HashMap::default(),
        }
    }

    /// Starts a new question, with a fresh share of the budget.
    pub fn next_question(&mut self) -> &mut Self {
        self.left = self.per_question;
        self
    }

    /// The result of `search`, which `key` determines.
    ///
    /// Another solver's result costs the steps that it took, so that no answer depends on which file came first.
    pub(super) fn remembered(
        &mut self,
        key: StringQuery,
        search: impl FnOnce(&mut Self) -> Answer<Option<String>>,
    ) -> Answer<Option<String>> {
        const KEPT: usize = 4096;
        if let Some(known) = self.strings.get(&key) {
            return known.clone();
        }
        let shared = || SEARCHED.lock().unwrap_or_else(PoisonError::into_inner);
        let known = shared().get(&key).cloned();
        let found = match known {
            Some(Searched { text, steps }) if steps < self.left.min(self.left_in_all) => {
                self.spend(steps as usize).map(|()| text)
            }
            _ => {
                let before = self.left;
                let found = search(self);
                if let Ok(text) = &found
                    && shared().len() < KEPT
                {
                    let searched = Searched {
                        text: text.clone(),
                        steps: before - self.left,
                    };
                    shared().insert(key.clone(), searched);
                }
                found
            }
        };
        self.strings.insert(key, found.clone());
        found
    }

    /// Does `work` with at most `steps` of what is left, so that giving up on it does not end the question.
    pub(super) fn within<T>(&mut self, steps: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let kept = self.left.saturating_sub(steps);
        self.left -= kept;
        let result = work(self);
        self.left += kept;
        result
    }

    pub fn spend(&mut self, steps: usize) -> Answer<()> {
        // Work that is refused is not done, so it does not count against the questions to come.
        let steps = self.left.min(steps as u64);
        self.left -= steps;
        self.left_in_all = self.left_in_all.saturating_sub(steps);
        if self.left == 0 || self.left_in_all == 0 {
            Err(Unknown::Budget)
        } else {
            Ok(())
        }
    }
}
