//! What the failures of several lines have in common.

use crate::model::{Decision, Doubt, Expectation, Policy, RuleId};
use crate::text::words::quote;
use crate::trace::{Line, Mismatch};

/// Holds no text, since one is made for every failure of a trace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FailureKind {
    decider: Decider,
    fault: Fault,
    pub locked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Decider {
    Rule(RuleId),
    /// A tool's rules as a whole.
    Tool(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fault {
    Allowed,
    Denied,
    OtherRule,
    OtherMessage,
    Asked,
    UnknownName,
    UnknownArgument,
    Undecidable,
}

impl FailureKind {
    pub fn of(policy: &Policy, line: &Line, decision: Decision, mismatch: &Mismatch) -> Self {
        let decider = match decision {
            Decision::Allow => match policy.standing(&line.tool).listed {
                Some(tool) => Decider::Tool(tool),
                None => Decider::Rule(RuleId::Default),
            },
            Decision::Deny(denial) => Decider::Rule(denial.rule),
            Decision::Undecidable(Doubt::Arguments(tool)) => Decider::Tool(tool),
            Decision::Undecidable(Doubt::Quota(rule)) => Decider::Rule(rule),
        };
        let fault = match mismatch {
            Mismatch::Effect if decision == Decision::Allow => Fault::Allowed,
            Mismatch::Effect if decision.kind() == Some(Expectation::Ask) => Fault::Asked,
            Mismatch::Effect => Fault::Denied,
            Mismatch::Argument { .. } => Fault::UnknownArgument,
            Mismatch::Rule => Fault::OtherRule,
            Mismatch::Message => Fault::OtherMessage,
            Mismatch::Name(_) => Fault::UnknownName,
            Mismatch::Undecidable => Fault::Undecidable,
        };
        Self {
            decider,
            fault,
            locked: line.is_locked(),
        }
    }

    /// Completes "These lines fail because …".
    pub fn describe(self, policy: &Policy) -> String {
        let pointer = match self.decider {
            Decider::Rule(rule) => policy.pointer(rule),
            Decider::Tool(tool) => policy.tools[tool].pointer(),
        };
        let does = match self.fault {
            Fault::Allowed => "allows what they expect to be denied",
            Fault::Denied => "denies what they expect to be allowed",
            Fault::OtherRule => "denies in place of the rule that they expect",
            Fault::OtherMessage => "denies with another message than they expect",
            Fault::UnknownName => "denies them only for a name that no tool has",
            Fault::Asked => "asks where they expect no question",
            Fault::UnknownArgument => "denies them only for a mistaken argument",
            Fault::Undecidable => "cannot be decided from the trace",
        };
        format!("{} {does}", quote(&pointer.to_string()))
    }
}
