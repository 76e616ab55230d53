//! One check that a change loosens.

use std::path::Path;

use crate::commands::diff::approval::{Approval, Loosening};
use crate::files;
use crate::model::Keyword;
use crate::text::diagnostic::Diagnostic;
use crate::text::words::quote;
use crate::text::{Source, Span};

/// In the order in which a reviewer should read them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    GuaranteeBroken,
    GuaranteeUnknown,
    Unreadable,
    GuaranteeRemoved,
    GuaranteeEdited,
    GuaranteeCoverage,
    Enforcement,
    Catalog,
    LockedLine,
    Expectation,
    Rule,
    Ignore,
    Exclusion,
    Export,
    Category,
    AcceptedFinding,
}

impl Keyword for Kind {
    const ALL: &[(&str, Self)] = &[
        ("guarantee-broken", Self::GuaranteeBroken),
        ("guarantee-unknown", Self::GuaranteeUnknown),
        ("unreadable", Self::Unreadable),
        ("guarantee-removed", Self::GuaranteeRemoved),
        ("guarantee-edited", Self::GuaranteeEdited),
        ("guarantee-covers-less", Self::GuaranteeCoverage),
        ("enforcement", Self::Enforcement),
        ("catalog", Self::Catalog),
        ("locked-line", Self::LockedLine),
        ("expectation", Self::Expectation),
        ("rule", Self::Rule),
        ("ignore", Self::Ignore),
        ("exclusion", Self::Exclusion),
        ("export", Self::Export),
        ("category", Self::Category),
        ("accepted-finding", Self::AcceptedFinding),
    ];
}

pub struct Loosened {
    pub kind: Kind,
    pub file: String,
    /// For what the change takes away, the line at the merge base.
    pub line: Option<usize>,
    /// Those that it is known to concern.
    pub policies: Vec<String>,
    pub summary: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Trace lines that the new policy allows, and that break a guarantee.
    pub witness: Vec<String>,
    /// What else tells it from another.
    pub(super) detail: String,
    pub(super) is_in_changed_file: bool,
    pub approval: Option<Approval>,
}

impl Loosened {
    pub fn new(kind: Kind, file: &str, summary: String) -> Self {
        Self {
            kind,
            file: file.to_owned(),
            line: None,
            policies: Vec::new(),
            summary,
            before: None,
            after: None,
            witness: Vec::new(),
            detail: String::new(),
            is_in_changed_file: false,
            approval: None,
        }
    }

    pub(in crate::commands::diff) fn loosening(&self) -> Loosening {
        let texts = [&self.before, &self.after].map(|text| text.clone().unwrap_or_default());
        let mut parts = vec![
            self.kind.name().to_owned(),
            self.file.clone(),
            self.summary.clone(),
            self.detail.clone(),
        ];
        parts.extend(texts);
        // An edit of these is the same edit, however many policies come to use the file.
        let is_for_any = matches!(
            self.kind,
            Kind::Rule | Kind::Ignore | Kind::Exclusion | Kind::GuaranteeEdited
        );
        if !(is_for_any && self.is_in_changed_file) {
            parts.extend_from_slice(&self.policies);
        }
        let now = self
            .after
            .as_ref()
            .map(|text| format!(" Now: {text}"))
            .unwrap_or_default();
        Loosening::new(
            &format!("In {}: {}{now}", quote(&self.file), self.summary),
            &parts,
        )
    }

    pub fn at(kind: Kind, source: &Source, span: Span, summary: String) -> Self {
        Self {
            line: Some(source.position(span.start).line),
            ..Self::new(kind, &source.name, summary)
        }
    }

    pub fn unreadable_before(path: &Path, error: &Diagnostic) -> Self {
        Self::unreadable(path, error, "at the merge base")
    }

    pub fn unreadable_now(path: &Path, error: &Diagnostic) -> Self {
        Self::unreadable(path, error, "after the change")
    }

    fn unreadable(path: &Path, error: &Diagnostic, when: &str) -> Self {
        let file = error.file.clone().unwrap_or_else(|| files::name_of(path));
        let summary = format!(
            "{} cannot be used {when}, so its checks were not compared: {}.",
            quote(&file),
            error.message
        );
        let mut unreadable = Self::new(Kind::Unreadable, &file, summary);
        if !error.labels.is_empty() {
            unreadable.line = Some(error.start().line);
        }
        unreadable
    }
}
