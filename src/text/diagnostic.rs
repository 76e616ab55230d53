//! Findings, errors and edits as plain data.

use std::sync::Arc;

use super::source::{Position, Source, Span};
use super::words::{near_miss, quote};
pub use crate::finding::Severity;
use crate::finding::{self, Rule};

#[derive(Clone, Debug)]
pub struct Label {
    pub source: Arc<Source>,
    pub span: Span,
    pub text: String,
}

/// Replaces the bytes of `span` with `text`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

/// What is wrong and how to fix it, before the place is known.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub cause: String,
    pub help: &'static str,
}

impl Explanation {
    pub fn new(cause: impl Into<String>, help: &'static str) -> Self {
        Self {
            cause: cause.into(),
            help,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// None for an error of the run itself.
    pub rule: Option<&'static Rule>,
    pub severity: Severity,
    pub message: String,
    /// The only field that may span lines.
    pub help: String,
    pub file: Option<String>,
    /// The first label is the place of the problem.
    pub labels: Vec<Label>,
    pub pointer: String,
    pub tool: Option<String>,
    pub fix: Option<Edit>,
    /// Trace lines that show the problem.
    pub witness: Vec<String>,
    /// Findings of one rule in one file that agree in this are one mistake, repeated on several tools.
    pub mistake: Option<String>,
}

/// Why a job could not be done.
pub type Error = Box<Diagnostic>;
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Diagnostic {
    pub fn new(rule: &'static Rule, message: impl Into<String>) -> Self {
        Self::error(message, "").under(rule, rule.level)
    }

    pub fn error(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            rule: None,
            severity: Severity::Error,
            message: message.into(),
            help: help.into(),
            file: None,
            labels: Vec::new(),
            pointer: String::new(),
            tool: None,
            fix: None,
            witness: Vec::new(),
            mistake: None,
        }
    }

    /// Makes it a finding of `rule`.
    pub fn under(mut self, rule: &'static Rule, severity: Severity) -> Self {
        self.rule = Some(rule);
        self.severity = severity;
        self
    }

    /// Empty for an error of the run itself.
    pub fn rule_name(&self) -> &'static str {
        self.rule.map_or("", |rule| rule.name)
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    pub fn label(mut self, source: &Arc<Source>, span: Span, text: impl Into<String>) -> Self {
        self.file.get_or_insert_with(|| source.name.clone());
        self.labels.push(Label {
            source: Arc::clone(source),
            span,
            text: text.into(),
        });
        self
    }

    pub fn in_file(mut self, name: &str) -> Self {
        self.file = Some(name.to_owned());
        self
    }

    pub fn fix(mut self, edit: Option<Edit>) -> Self {
        self.fix = edit;
        self
    }

    pub fn start(&self) -> Position {
        self.labels.first().map_or(Position::START, |label| {
            label.source.position(label.span.start)
        })
    }

    pub fn end(&self) -> Position {
        self.labels.first().map_or(Position::START, |label| {
            label.source.position(label.span.end)
        })
    }

    pub fn offset(&self) -> usize {
        self.labels.first().map_or(0, |label| label.span.start)
    }
}

pub fn fail<T>(message: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(message, help).into())
}

/// The rule of a name that the user typed.
pub fn rule_named(name: &str) -> Result<&'static Rule> {
    if let Some(rule) = finding::all().find(|rule| rule.name == name) {
        return Ok(rule);
    }
    let guess = match near_miss(name, finding::all().map(|rule| rule.name)) {
        Some(near) => format!("Did you mean `{}`? ", near.word),
        None => String::new(),
    };
    fail(
        format!("there is no rule {}", quote(name)),
        format!("{guess}`policy explain` lists the rules."),
    )
}
