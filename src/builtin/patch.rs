//! The files that a patch in the format of Codex changes.

use super::action::Action;
use super::places::Places;

/// A file that is moved is read too.
pub fn of_patch(patch: &str, places: &Places) -> Vec<Action> {
    let (mut actions, mut last) = (Vec::new(), Vec::new());
    for (header, path) in patch
        .lines()
        .filter_map(|line| line.trim().strip_prefix("*** ")?.split_once(':'))
    {
        if header == "Move to" {
            actions.extend(last.drain(..).map(Action::Read));
        } else if !header.ends_with(" File") {
            continue;
        }
        last = places.of_file(path.trim());
        actions.extend(last.iter().cloned().map(Action::Write));
    }
    actions
}
