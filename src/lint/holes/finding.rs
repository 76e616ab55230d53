//! A hole as a finding.

use crate::analysis::Step;
use crate::lint::facts::Facts;
use crate::lint::tool_facts::ToolFacts;
use crate::model::{ArgPath, Place, Value};
use crate::text::diagnostic::{Diagnostic, Edit};
use crate::text::words::quote;
use crate::trace::step_lines;

pub struct Hole {
    pub place: Place,
    /// Snapshots know a finding by this, so it names no witness.
    pub message: String,
    pub label: String,
    pub help: String,
    /// What is wrong, apart from the tool and the argument. Tools with the same mistake are drawn once.
    pub mistake: String,
    pub witness: Vec<Step>,
    pub fix: Option<Edit>,
}

/// A value as a label shows it.
pub fn shown(value: &Value) -> String {
    quote(&value.as_text().map_or(value.to_string(), str::to_owned))
}

/// "`args.path` of `write_file`".
pub fn argument_of(path: &ArgPath, tool: &ToolFacts) -> String {
    format!("{} of {}", quote(&path.to_string()), quote(tool.name))
}

impl Facts<'_> {
    pub fn hole(&self, tool: &ToolFacts, hole: Hole) -> Diagnostic {
        let finding = self.finding(hole.place, Some(tool.name), hole.message, &hole.label);
        Diagnostic {
            witness: step_lines(&hole.witness)
                .iter()
                .map(ToString::to_string)
                .collect(),
            mistake: Some(hole.mistake),
            ..finding.help(hole.help).fix(hole.fix)
        }
    }
}
