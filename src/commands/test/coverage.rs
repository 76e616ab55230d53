//! How much of each policy its traces exercise.

use super::replays::PolicyReplays;
use crate::finding::MIN_COVERAGE;
use crate::load::Loaded;
use crate::model::Place;
use crate::replay::goals::{Goal, goals, misfit_notes};
use crate::text::diagnostic::Diagnostic;

/// Counts of goals.
#[derive(Clone, Copy)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
}

impl Share {
    pub fn of_all(policies: &[PolicyCoverage]) -> Self {
        Self {
            covered: policies.iter().map(|policy| policy.share.covered).sum(),
            total: policies.iter().map(|policy| policy.share.total).sum(),
        }
    }

    /// Rounded down to a tenth, so that 100 means all.
    pub fn percent(self) -> f64 {
        match (1000 * self.covered).checked_div(self.total) {
            Some(tenths) => tenths as f64 / 10.0,
            None => 100.0,
        }
    }

    fn is_below(self, percent: f64) -> bool {
        (self.covered as f64) * 100.0 < percent * self.total as f64
    }
}

pub struct PolicyCoverage {
    pub file: String,
    /// In the order of the file.
    pub goals: Vec<Goal>,
    pub share: Share,
    pub missed: Vec<MissedGoal>,
    /// The rules with a goal that only a call outside the tool's schema was found to reach.
    pub misfit_notes: Vec<Diagnostic>,
    /// Set if less is covered than was required.
    pub too_low: Option<Diagnostic>,
}

pub struct MissedGoal {
    pub kind: &'static str,
    pub line: usize,
    pub finding: Diagnostic,
}

impl PolicyCoverage {
    pub(super) fn measure(replays: &PolicyReplays, min_percent: Option<f64>) -> Self {
        let loaded = &replays.policy.loaded;
        let goals = goals(replays.policy.target(), &replays.coverage());
        let mut missed = Vec::new();
        let counted = || goals.iter().filter(|goal| goal.counts());
        for goal in counted().filter(|goal| goal.hits == 0) {
            missed.push(MissedGoal {
                kind: goal.kind(),
                line: goal.line,
                finding: goal.diagnostic(loaded),
            });
        }
        let share = Share {
            covered: counted().count() - missed.len(),
            total: counted().count(),
        };
        let too_low = match min_percent {
            Some(required) if share.is_below(required) => Some(too_low(loaded, share, required)),
            _ => None,
        };
        Self {
            file: loaded.document.source.name.clone(),
            misfit_notes: misfit_notes(&goals, loaded),
            goals,
            share,
            missed,
            too_low,
        }
    }
}

fn too_low(loaded: &Loaded, share: Share, required: f64) -> Diagnostic {
    let percent = share.percent();
    let message =
        format!("the traces cover {percent}% of this policy, and {required}% is required");
    Diagnostic::new(MIN_COVERAGE, message)
        .label(
            &loaded.document.source,
            loaded.span(Place::Root),
            "this policy",
        )
        .help("Add the calls that the notes ask for; `policy test --generate` writes them.")
}
