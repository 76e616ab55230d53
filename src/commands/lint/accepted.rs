//! Comparing a run's findings with the snapshot on disk, and updating it.

use std::path::{Path, PathBuf};

use crate::files::{self, Text};
use crate::finding::{Group, SNAPSHOT};
use crate::lint::snapshot::{Accepted, Replaced, Snapshot};
use crate::paths;
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::text::words::{quote, visible};
use crate::text::{Source, newline_of};

/// All the findings of one policy or configuration.
pub struct FileFindings {
    pub path: PathBuf,
    pub findings: Vec<Diagnostic>,
    /// Only a file that was checked whole says which of its accepted findings are gone.
    pub is_complete: bool,
}

/// How the findings differ from those that a snapshot accepted.
pub struct SnapshotChange {
    /// The snapshot's file name.
    pub name: String,
    pub came: usize,
    pub went: usize,
    pub written: bool,
}

/// Adds to `unaccepted` a finding for each one that came or went in `checked`. With `update`, writes the snapshot instead.
pub fn compare(
    path: &Path,
    update: bool,
    checked: Vec<FileFindings>,
    unaccepted: &mut Vec<Diagnostic>,
) -> Result<SnapshotChange> {
    let name = files::name_of(path);
    let exists = path.symlink_metadata().is_ok();
    let (source, encoding) = if exists {
        let Text { source, encoding } = files::read_text(path)?;
        (source, encoding)
    } else if update {
        (Source::new(&name, ""), Default::default())
    } else {
        return fail(
            format!("there is no snapshot {}", quote(&name)),
            "Write it with `--update`, and commit it.",
        );
    };
    let mut snapshot = Snapshot::parse(&source)?;
    let folder = paths::absolute(&path.with_file_name(""));
    let mut change = SnapshotChange {
        name,
        came: 0,
        went: 0,
        written: false,
    };
    let mut differences = Vec::new();
    for mut file in checked {
        if !file.is_complete {
            file.findings.retain(|finding| {
                finding
                    .rule
                    .is_some_and(|rule| rule.group == Group::Validity)
            });
            unaccepted.extend(file.findings);
            continue;
        }
        let name = files::name_of(&paths::relative(&paths::absolute(&file.path), &folder));
        let Replaced { came, went } = snapshot.replace(&visible(&name), file.findings);
        change.came += came.len();
        change.went += went.len();
        differences.extend(came);
        for Accepted { line, span } in went {
            let gone = Diagnostic::new(SNAPSHOT, format!("this finding is gone: {line}"));
            differences.push(
                gone.label(&source, span, "no longer found")
                    .help("Accept that with `--update`."),
            );
        }
    }
    change.written = update && (!exists || !differences.is_empty());
    if change.written {
        let text = snapshot.text().replace('\n', newline_of(&source.text));
        files::write(path, &[encoding.mark(), encoding.encode(&text)].concat())?;
    } else {
        unaccepted.extend(differences);
    }
    Ok(change)
}
