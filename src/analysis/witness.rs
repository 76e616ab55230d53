//! Sequences of calls that two policies disagree on, checked by the real evaluator.

use crate::engine::Engine;
use crate::model::{Call, Decision, Denial, Instant, Outcome, Policy};
use crate::text::json::JsonBuf;

/// The most lines that a witness may have.
pub const MOST_STEPS: usize = 20_000;

#[derive(Clone, Debug)]
pub struct Step {
    pub tool: String,
    pub args: JsonBuf,
    pub grant: String,
    /// From the start of a day, with all counters empty.
    pub at: Instant,
    pub repeat: u64,
    /// Why the arguments do not fit the tool's schema, if they were checked against one and do not.
    pub misfit: Option<String>,
}

impl Step {
    pub fn new(tool: &str, args: JsonBuf) -> Self {
        Self {
            tool: tool.to_owned(),
            args,
            grant: Call::DEFAULT_GRANT.to_owned(),
            at: Instant(0),
            repeat: 1,
            misfit: None,
        }
    }

    pub fn call(&self) -> Call<'_> {
        Call {
            tool: &self.tool,
            args: Some(self.args.view()),
            grant: &self.grant,
            at: self.at,
        }
    }

    pub(super) fn play(&self, engine: &mut Engine, repeat: u64) -> Played {
        let mut played = Played::default();
        engine.play(
            &self.call(),
            repeat,
            Outcome::Ok,
            |decision, calls| match decision {
                Decision::Allow => played.allowed += calls,
                other => played.denial = other.denial(),
            },
        );
        played
    }

    fn is_like(&self, other: &Self) -> bool {
        (&self.tool, &self.args, &self.grant, self.at)
            == (&other.tool, &other.args, &other.grant, other.at)
    }
}

/// How many copies of a call were allowed, and the denial that followed them.
#[derive(Default)]
pub(super) struct Played {
    pub allowed: u64,
    pub denial: Option<Denial>,
}

/// Both policies allow the lead-up. One allows the last call too, and the other denies it.
#[derive(Clone, Debug)]
pub struct Witness {
    pub lead_up: Vec<Step>,
    pub last: Step,
    pub denial: Denial,
}

impl Witness {
    /// Replays `steps` up to the first call that `denies` denies. A witness proves that the two policies differ.
    /// None says only that these steps do not show it: no call is denied, or `allows` denies one too.
    pub fn confirm(
        allows: &Policy,
        denies: &Policy,
        steps: impl IntoIterator<Item = Step>,
    ) -> Option<Self> {
        let (mut lenient, mut strict) = (Engine::new(allows), Engine::new(denies));
        let mut lead_up: Vec<Step> = Vec::new();
        for step in steps {
            let Played { allowed, denial } = step.play(&mut strict, step.repeat);
            let calls = allowed + u64::from(denial.is_some());
            if step.play(&mut lenient, calls).denial.is_some() {
                return None;
            }
            push_calls(&mut lead_up, &step, allowed)?;
            if let Some(denial) = denial {
                return Some(Self {
                    lead_up,
                    last: Step { repeat: 1, ..step },
                    denial,
                });
            }
        }
        None
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.lead_up.iter().chain([&self.last])
    }

    /// What `policy` decides about each step, or about the last of its repeats.
    pub fn decisions(&self, policy: &Policy) -> Vec<Decision> {
        let mut engine = Engine::new(policy);
        let decide = |step: &Step| {
            let mut last = Decision::Allow;
            engine.play(&step.call(), step.repeat, Outcome::Ok, |decision, _| {
                last = decision
            });
            last
        };
        self.steps().map(decide).collect()
    }

    pub fn fits(&self) -> bool {
        self.steps().all(|step| step.misfit.is_none())
    }

    pub fn calls(&self) -> u64 {
        self.steps().map(|step| step.repeat).sum()
    }
}

/// Adds `calls` copies of `step` as lines that a trace can hold. None if they do not all fit in a witness.
pub(super) fn push_calls(lines: &mut Vec<Step>, step: &Step, calls: u64) -> Option<()> {
    let merged = lines.pop_if(|before| before.is_like(step));
    let mut left = calls.checked_add(merged.map_or(0, |before| before.repeat))?;
    while left > 0 && lines.len() < MOST_STEPS {
        let repeat = left.min(Call::MAX_REPEAT);
        lines.push(Step {
            repeat,
            ..step.clone()
        });
        left -= repeat;
    }
    (left == 0).then_some(())
}

/// Whether the evaluator allows every call, starting from empty counters.
pub(super) fn is_allowed(policy: &Policy, steps: &[Step]) -> bool {
    let mut engine = Engine::new(policy);
    let mut played = steps.iter().map(|step| step.play(&mut engine, step.repeat));
    played.all(|played| played.denial.is_none())
}
