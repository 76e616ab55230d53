//! What the command line needs from a result in order to show it.

use super::findings::Report;
use super::format::Format;
use super::paint::Paint;
use super::{github, human, json, junit, markdown, sarif, short};
use crate::text::diagnostic::Diagnostic;

pub trait Render {
    /// A result that has no such format gives the human one.
    fn render(&self, format: Format, paint: Paint) -> String;

    /// Why a part of the job could not be done.
    fn errors(&self) -> &[Diagnostic] {
        &[]
    }

    /// Markdown for the summary of a GitHub Actions step.
    fn step_summary(&self) -> Option<String> {
        None
    }
}

impl Render for Report<'_> {
    fn render(&self, format: Format, paint: Paint) -> String {
        match format {
            Format::Human => human::render(self, paint),
            Format::Short => short::render(self, paint),
            Format::Json => json::text(&json::CheckOutput::new(
                &self.details,
                self.errors,
                &self.all_notes(),
            )),
            Format::Markdown => markdown::render(self, markdown::COMMENT_LIMIT),
            Format::Github => github::annotations(self) + &human::render(self, paint),
            Format::Sarif => sarif::render(self),
            Format::Junit => junit::render(self),
        }
    }

    fn errors(&self) -> &[Diagnostic] {
        self.errors
    }

    fn step_summary(&self) -> Option<String> {
        Some(markdown::render(self, markdown::SUMMARY_LIMIT))
    }
}
