//! The problems that reading a policy finds.

use crate::finding::DUPLICATE_KEY;
use crate::text::Span;
use crate::text::diagnostic::Diagnostic;
use crate::text::json::Document;
use crate::text::words::{grouped, quote};

/// Inspected stops after this many. Such a file is no policy, and a longer report only costs memory.
pub const MOST_PROBLEMS: usize = 20_000;

pub struct Problems<'a> {
    document: &'a Document,
    kept: Vec<Diagnostic>,
    count: usize,
}

impl<'a> Problems<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            kept: Vec::new(),
            count: 0,
        }
    }

    /// Adds `problem`, with `span` as its first label.
    pub fn report(&mut self, span: Span, label: &str, mut problem: Diagnostic) {
        self.count += 1;
        if self.kept.len() < MOST_PROBLEMS {
            problem = problem.label(&self.document.source, span, label);
            problem.labels.rotate_right(1);
            self.kept.push(problem);
        }
    }

    /// Counts a problem that an earlier report covers, so that its part is still seen as damaged.
    pub fn count_silently(&mut self) {
        self.count += 1;
    }

    /// All so far, including those that are not kept.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn are_too_many(&self) -> bool {
        self.count > MOST_PROBLEMS
    }

    /// The problems in the order of the file, each with its pointer and its tool.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.report_repeated_keys();
        self.kept.sort_by_key(Diagnostic::offset);
        if self.are_too_many()
            && let Some(last) = self.kept.last_mut()
        {
            let most = grouped(MOST_PROBLEMS);
            last.help += &format!("\nOnly the first {most} problems of this file are shown.");
        }
        for problem in &mut self.kept {
            let pointer = self.document.pointer_at(problem.offset());
            if pointer.starts_with("/tools") {
                problem.tool = pointer.segments().nth(1).map(String::from);
            }
            problem.pointer = pointer.to_string();
        }
        self.kept
    }

    fn report_repeated_keys(&mut self) {
        let document = self.document;
        for repeat in document.repeats.iter().take(MOST_PROBLEMS) {
            let key = document.at(repeat.later).as_str().unwrap_or_default();
            let message = format!("the key {} occurs twice in one object", quote(&key));
            let problem = Diagnostic::new(DUPLICATE_KEY, message)
                .help("A gateway keeps only one of them. Merge the two, or remove one.")
                .label(&document.source, repeat.first, "first here");
            self.report(repeat.later, "again here", problem);
        }
    }
}
