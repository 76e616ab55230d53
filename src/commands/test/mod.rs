//! The job of `policy test`: replay traces under their policies, prove their guarantees, and measure what they would catch.

mod coverage;
mod fix;
mod generate;
mod generated_folder;
mod mutation;
mod options;
mod proofs;
mod replays;
mod run;
mod update;

pub use coverage::{MissedGoal, PolicyCoverage, Share};
pub use generate::{FileAction, Generated};
pub use mutation::{MissedMutant, MutationScore};
pub use options::Options;
pub use proofs::Checked;
pub use replays::CommonCause;
pub use run::{Extent, MutantResult, Replayed, TestRun, run};
pub use update::Updated;
