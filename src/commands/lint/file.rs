//! Linting, and perhaps fixing, one file on disk.

use std::path::Path;

use similar::Algorithm;
use similar::udiff::unified_diff;

use super::options::Options;
use crate::files::{self, DOCUMENT_LIMIT, Text};
use crate::finding::INVALID_JSON;
use crate::lint::{Levels, Linted, fix, lint};
use crate::text::Source;
use crate::text::diagnostic::Result;
use crate::text::words::{is_unprintable, visible};
use crate::workspace::Setting;

/// One policy, and what became of it.
pub struct LintedFile<'a> {
    pub path: &'a Path,
    pub setting: &'a Setting,
    pub linted: Linted,
    /// How many fixes were made, or would be.
    pub fixes: usize,
    /// Empty unless fixes are previewed.
    pub patch: String,
}

pub fn lint_file<'a>(
    path: &'a Path,
    levels: &Levels<'a>,
    options: &Options,
) -> Result<LintedFile<'a>> {
    let mut file = LintedFile {
        path,
        setting: levels.setting,
        linted: Linted::default(),
        fixes: 0,
        patch: String::new(),
    };
    let bytes = files::read_bytes(path, DOCUMENT_LIMIT)?;
    match files::decode(&files::name_of(path), &bytes) {
        Err(error) => file
            .linted
            .findings
            .push(error.under(INVALID_JSON, INVALID_JSON.level)),
        Ok(Text { source, .. }) if !options.fix => file.linted = lint(&source, levels),
        Ok(Text { source, .. }) if options.diff => {
            let fixed = fix(&source, levels);
            file.fixes = fixed.count;
            file.patch = patch(&source, &fixed.source);
            file.linted = lint(&source, levels);
        }
        Ok(Text { source, encoding }) => {
            let fixed = fix(&source, levels);
            if fixed.count > 0 {
                let bytes = [encoding.mark(), encoding.encode(&fixed.source.text)].concat();
                files::write(path, &bytes)?;
            }
            file.fixes = fixed.count;
            file.linted = fixed.linted;
        }
    }
    Ok(file)
}

/// A unified diff that is safe to print.
fn patch(before: &Source, after: &Source) -> String {
    const CONTEXT_LINES: usize = 3;
    let name = visible(&before.name);
    let (old, new) = (format!("a/{name}"), format!("b/{name}"));
    // `TextDiff` is generic, so it would be compiled with this crate, and add a tenth to its code.
    let diff = unified_diff(
        Algorithm::Myers,
        &before.text,
        &after.text,
        CONTEXT_LINES,
        Some((&old, &new)),
    );
    let mut patch = String::new();
    for c in diff.chars() {
        if is_unprintable(c) && !c.is_ascii_whitespace() {
            patch.push_str(&visible(&c.to_string()));
        } else {
            patch.push(c);
        }
    }
    patch
}
