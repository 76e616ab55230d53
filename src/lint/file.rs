//! Linting, and perhaps fixing, one file on disk.

use std::path::{Path, PathBuf};

use similar::Algorithm;
use similar::udiff::unified_diff;

use super::check::{Linted, lint};
use super::fix::fix;
use super::options::{FixMode, Options};
use super::settings::Settings;
use crate::files::{self, DOCUMENT_LIMIT, Text};
use crate::load::INVALID_JSON;
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words::{is_unprintable, visible};
use crate::workspace::Setting;

/// One policy, and what became of it.
pub struct LintedFile<'a> {
    pub path: PathBuf,
    pub setting: &'a Setting,
    pub linted: Linted,
    /// How many fixes were made, or would be.
    pub mended: usize,
    /// Empty unless fixes are previewed.
    pub patch: String,
}

pub fn lint_file<'a>(
    path: &Path,
    setting: &'a Setting,
    options: &Options,
) -> Result<LintedFile<'a>> {
    let unchanged = |linted| LintedFile {
        path: path.to_owned(),
        setting,
        linted,
        mended: 0,
        patch: String::new(),
    };
    let bytes = files::read_bytes(path, DOCUMENT_LIMIT)?;
    let Text { source, encoding } = match files::decode(&files::name_of(path), &bytes) {
        Ok(text) => text,
        Err(error) => {
            let finding = Diagnostic {
                rule: INVALID_JSON,
                ..*error
            };
            return Ok(unchanged(Linted {
                findings: vec![finding],
                ..Linted::default()
            }));
        }
    };
    let settings = Settings {
        only: options.rules,
        ..Settings::of(setting)
    };
    match options.fix {
        FixMode::Off => Ok(unchanged(lint(&source, &settings))),
        FixMode::Preview => {
            let fixed = fix(&source, &settings);
            Ok(LintedFile {
                mended: fixed.mended,
                patch: patch(&source, &fixed.source),
                ..unchanged(lint(&source, &settings))
            })
        }
        FixMode::Write => {
            let fixed = fix(&source, &settings);
            if fixed.mended > 0 {
                let bytes = [encoding.mark(), encoding.encode(&fixed.source.text)].concat();
                files::write(path, &bytes)?;
            }
            Ok(LintedFile {
                mended: fixed.mended,
                ..unchanged(fixed.linted)
            })
        }
    }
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
