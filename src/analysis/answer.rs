//! What the analysis says when it cannot tell.

use crate::model::pattern::PatternError;

/// Why a question was left open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Budget,
    Patterns,
    Depth,
    Limits,
    Length,
    Spelling,
}

impl Unknown {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Budget => "the analysis reached its work budget",
            Self::Patterns => "comparing its patterns takes more than the work budget",
            Self::Depth => "an argument path is nested too deeply for a trace to hold",
            Self::Limits => "its limits interact in a way that could be neither bounded nor shown",
            Self::Spelling => {
                "the policy allows odd values, which could be shown neither to break it nor to keep it"
            }
            Self::Length => "a sequence that shows the difference would be too long to write",
        }
    }
}

impl From<PatternError> for Unknown {
    fn from(_: PatternError) -> Self {
        Self::Patterns
    }
}

/// In an `Answer<Option<T>>`, `Ok(None)` is always a proof that there is no `T`. A search that may give up says so by its type.
pub type Answer<T> = Result<T, Unknown>;
