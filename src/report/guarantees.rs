//! The wording of what became of a run's guarantees.

use super::findings::Passed;
use crate::commands::test::Checked;
use crate::guarantee::Status;
use crate::text::words::{count, grouped};

/// Empty if there are none. A guarantee counts once for each policy.
pub fn summary(all: &[Checked]) -> String {
    let (mut proved, mut broken, mut unknown) = (0, 0, 0);
    for checked in all {
        match checked.proof.status {
            Status::Proved => proved += 1,
            Status::Broken(_) => broken += 1,
            Status::Uncovered | Status::Unknown { .. } => unknown += 1,
        }
    }
    let total = count(all.len(), "guarantee");
    if all.is_empty() {
        return String::new();
    }
    if proved == all.len() {
        return format!("Proved {total}.");
    }
    let mut counts = format!(
        "Checked {total}: {} proved, {} broken",
        grouped(proved),
        grouped(broken)
    );
    if unknown > 0 {
        counts += &format!(", {} unknown", grouped(unknown));
    }
    counts + "."
}

pub fn passed(all: &[Checked]) -> Vec<Passed<'_>> {
    let proved = all.iter().filter(|checked| checked.finding.is_none());
    proved
        .map(|checked| Passed {
            file: &checked.written.source.name,
            name: format!("{} ({})", checked.written.guarantee.name, checked.policy),
        })
        .collect()
}
