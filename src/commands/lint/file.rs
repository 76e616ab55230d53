//! Linting, and perhaps fixing, one file on disk.

use std::path::Path;

use super::options::Options;
use crate::files::{self, DOCUMENT_LIMIT, Text};
use crate::finding::INVALID_JSON;
use crate::lint::{Levels, Linted, fix, lint};
use crate::text::diagnostic::Result;
use crate::text::patch;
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
                files::write_text(path, &fixed.source.text, encoding)?;
            }
            file.fixes = fixed.count;
            file.linted = fixed.linted;
        }
    }
    Ok(file)
}
