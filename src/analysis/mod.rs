//! Is there such a call? Every answer is a witness, a proof that there is none, or `Unknown`.

mod compare;
#[cfg(test)]
mod laws;
mod neighbours;
mod quota;
mod solve;
mod witness;

pub use compare::{Difference, Findings, Gap, Subject, newly_allowed, unlisted_name};
pub use neighbours::Neighbours;
pub use solve::{Formula, Range, Solver};
pub use witness::{Step, Witness};

/// Why a question was left open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Budget,
    Patterns,
    Depth,
    Limits,
    Length,
}

impl Unknown {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Budget => "the analysis reached its work budget",
            Self::Patterns => "comparing its patterns takes more than the work budget",
            Self::Depth => "an argument path is nested too deeply for a trace to hold",
            Self::Limits => "its limits interact in a way that could be neither bounded nor shown",
            Self::Length => "a sequence that shows the difference would be too long to write",
        }
    }
}

pub type Answer<T> = Result<T, Unknown>;
