//! Writing a trace line.

use std::fmt::{self, Display};

use super::reader::CALL_LIMIT;
use crate::analysis::{Step, Witness};
use crate::model::{Call, Decision, Expectation, Instant, Keyword, Outcome, Policy, Window};
use crate::text::json::{Json, Scanner};
use crate::text::words::json_string;

#[derive(Clone, Copy)]
pub enum Time {
    At(Instant),
    /// Milliseconds after the line before.
    Step(i64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expect {
    Allow,
    /// With the pointer of the deciding rule's list, if that is to be checked.
    Deny(Option<String>),
    Ask,
}

impl Expect {
    /// None for an undecidable call.
    pub fn of(policy: &Policy, decision: Decision) -> Option<Self> {
        match decision {
            Decision::Allow => Some(Self::Allow),
            Decision::Deny(denial) if denial.asks => Some(Self::Ask),
            // Either of two rules may have decided, so neither is named.
            Decision::Deny(denial) if denial.rival.is_some() => Some(Self::Deny(None)),
            Decision::Deny(denial) => {
                let rule = policy.list_pointer(denial.rule).to_string();
                Some(Self::Deny(Some(rule)))
            }
            Decision::Undecidable(_) => None,
        }
    }

    pub fn verdict(&self) -> Expectation {
        match self {
            Self::Allow => Expectation::Allow,
            Self::Ask => Expectation::Ask,
            Self::Deny(_) => Expectation::Deny,
        }
    }
}

#[derive(Clone)]
pub struct Draft<'a> {
    pub name: Option<&'a str>,
    pub at: Option<Time>,
    pub grant: &'a str,
    pub tool: &'a str,
    /// On one line. None where the source kept no arguments.
    pub args: Option<Json<'a>>,
    pub repeat: u64,
    pub expect: Option<Expect>,
    pub meta: Option<Json<'a>>,
    pub outcome: Option<Outcome>,
    /// Why a made-up call does not fit its tool's schema. It is no part of the line.
    pub misfit: Option<&'a str>,
}

impl<'a> Draft<'a> {
    pub fn new(tool: &'a str, args: Json<'a>) -> Self {
        Self {
            name: None,
            at: None,
            grant: Call::DEFAULT_GRANT,
            tool,
            args: Some(args),
            repeat: 1,
            expect: None,
            meta: None,
            outcome: None,
            misfit: None,
        }
    }
}

/// The time comes before the tool and the outcome last, since the recorder looks for them there.
impl Display for Draft<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("{")?;
        if let Some(name) = self.name {
            write!(f, "\"name\":{},", json_string(name))?;
        }
        match self.at {
            Some(Time::At(at)) => write!(f, "\"at\":\"{at}\",")?,
            Some(Time::Step(millis)) => {
                let units = [
                    (Window::Day.millis(), "d"),
                    (Window::Hour.millis(), "h"),
                    (Window::Minute.millis(), "m"),
                    (1000, "s"),
                ];
                let (size, unit) = units
                    .into_iter()
                    .find(|(size, _)| millis % size == 0)
                    .unwrap_or((1, "ms"));
                write!(f, "\"at\":\"+{}{unit}\",", millis / size)?;
            }
            None => {}
        }
        if self.grant != Call::DEFAULT_GRANT {
            write!(f, "\"grant\":{},", json_string(self.grant))?;
        }
        write!(f, "\"tool\":{}", json_string(self.tool))?;
        match self.args {
            Some(args) => write!(f, ",\"args\":{}", args.raw())?,
            None => f.write_str(",\"args_recorded\":false")?,
        }
        if self.repeat > 1 {
            write!(f, ",\"repeat\":{}", self.repeat)?;
        }
        if let Some(expect) = &self.expect {
            write!(f, ",\"expect\":\"{}\"", expect.verdict().name())?;
        }
        if let Some(Expect::Deny(Some(rule))) = &self.expect {
            write!(f, ",\"rule\":{}", json_string(rule))?;
        }
        if let Some(meta) = self.meta {
            write!(f, ",\"meta\":{}", meta.raw())?;
        }
        if let Some(outcome) = self.outcome {
            write!(f, ",\"outcome\":\"{}\"", outcome.name())?;
        }
        f.write_str("}")
    }
}

/// Calls as the lines of a trace of their own.
pub fn step_lines<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<Draft<'a>> {
    let mut clock = Instant(0);
    let mut lines = Vec::new();
    for step in steps {
        let gap = step.at.0 - clock.0;
        clock = step.at;
        lines.push(Draft {
            at: (gap > 0).then_some(Time::Step(gap)),
            grant: &step.grant,
            repeat: step.repeat,
            misfit: step.misfit.as_deref(),
            ..Draft::new(&step.tool, step.args.view())
        });
    }
    lines
}

/// A witness as the lines of a trace of its own, which expect what `policy` decides. `rule` is for a last call that it denies.
pub fn witness_lines<'a>(
    witness: &'a Witness,
    policy: &Policy,
    rule: Option<String>,
) -> Vec<Draft<'a>> {
    let mut lines = step_lines(witness.steps());
    for (line, decision) in lines.iter_mut().zip(witness.decisions(policy)) {
        line.expect = match Expect::of(policy, decision) {
            Some(Expect::Deny(_)) => Some(Expect::Deny(rule.clone())),
            other => other,
        };
    }
    lines
}

const MISFIT: &str = "# Does not fit the tool's schema: ";

/// The text of `lines`, below a comment if one of them does not fit its tool's schema.
pub fn marked_lines(lines: &[Draft]) -> Vec<String> {
    let comment = misfit_comment(lines).into_iter();
    comment.chain(lines.iter().map(Draft::to_string)).collect()
}

pub fn misfit_comment(lines: &[Draft]) -> Option<String> {
    let why = lines.iter().rev().find_map(|line| line.misfit)?;
    Some(format!("{MISFIT}{why}"))
}

/// The reason in the comment of `marked_lines`.
pub fn misfit_of(lines: &[String]) -> Option<&str> {
    lines.iter().find_map(|line| line.strip_prefix(MISFIT))
}

/// Whether a trace can hold these arguments and be read again.
pub fn storable(args: Json) -> Result<(), &'static str> {
    /// Room for the rest of the line.
    const MARGIN: usize = 1 << 16;
    // In a line the arguments are one level deeper.
    let wrapped = format!("[{}]", args.raw());
    let mut scanner = Scanner::default();
    match scanner.document(&wrapped) {
        Ok(_) if !scanner.repeats.is_empty() => {
            Err("the arguments repeat a key, so no line can hold them")
        }
        Ok(_) if wrapped.len() + MARGIN <= CALL_LIMIT => Ok(()),
        _ => Err("the arguments are too large or too deep, so no line can hold them"),
    }
}
