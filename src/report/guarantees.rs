//! The wording of what became of a run's guarantees.

use std::collections::BTreeSet;

use super::findings::Passed;
use crate::commands::test::Checked;
use crate::guarantee::{Caveat, Status};
use crate::text::words::{count, grouped, json_string, list};

/// Empty if there are none. A guarantee counts once for each policy.
pub fn summary(all: &[Checked]) -> String {
    let (mut proved, mut broken, mut unknown) = (0, 0, 0);
    for checked in all {
        match checked.proof.status {
            Status::Proved => proved += 1,
            Status::Broken(_) => broken += 1,
            Status::Unknown { .. } => unknown += 1,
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

/// One for each kind of caveat, however many guarantees have it, and one for each guarantee that passes over tools.
pub fn notes(all: &[Checked]) -> Vec<String> {
    let (mut left_out, mut other_root) = (BTreeSet::new(), BTreeSet::new());
    let mut lists = BTreeSet::new();
    for checked in all {
        let paths = checked.written.guarantee.claim.paths();
        for caveat in &checked.proof.caveats {
            match caveat {
                Caveat::LeftOut { statement, .. } => {
                    left_out.insert(paths[*statement].outer().to_string())
                }
                Caveat::List { statement } => lists.insert(paths[*statement].to_string()),
                Caveat::OtherRoot { statement, .. } => {
                    other_root.insert(paths[*statement].to_string())
                }
            };
        }
    }
    let mut notes = Vec::new();
    if !left_out.is_empty() {
        let paths = list(left_out, "or");
        notes.push(format!(
            "A call may leave out {paths}, and then the server chooses."
        ));
    }
    if !other_root.is_empty() {
        let paths = list(other_root, "or");
        notes.push(format!(
            "A path in {paths} may not start where the guarantee's folder does, and then the server chooses where it leads."
        ));
    }
    if !lists.is_empty() {
        let paths = list(lists, "or");
        notes.push(format!(
            "A call may send a list as {paths}, and only a path with `[]` speaks of its items."
        ));
    }
    notes.extend(all.iter().filter_map(passed_over));
    notes
}

/// A proof that is silent on a tool which its author selected may be taken for more than it is.
fn passed_over(checked: &Checked) -> Option<String> {
    let tools = &checked.passed_over;
    if tools.is_empty() {
        return None;
    }
    let guarantee = &checked.written.guarantee;
    let paths = BTreeSet::from_iter(
        guarantee
            .claim
            .paths()
            .iter()
            .map(|path| path.outer().to_string()),
    );
    Some(format!(
        "{} says nothing of {}, where the catalog shows no {}. To cover such a tool, write a guarantee about its own arguments, or one with `callable = false`.",
        json_string(&guarantee.name),
        list(tools, "and"),
        list(paths, "or")
    ))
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
