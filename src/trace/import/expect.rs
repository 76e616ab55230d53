//! What an imported call should expect under a policy.

use super::calls::LoggedCall;
use crate::engine::Engine;
use crate::model::{Call, Policy};
use crate::text::json::JsonBuf;
use crate::trace::draft::{Draft, Expect};

/// Decides each call twice, since redaction can change a decision.
pub struct Expectations<'p> {
    policy: &'p Policy,
    /// Sees the calls as they were made.
    real: Engine<'p>,
    /// Sees the calls as they are written.
    replay: Engine<'p>,
}

impl<'p> Expectations<'p> {
    pub fn new(policy: &'p Policy) -> Self {
        Self {
            policy,
            real: Engine::new(policy),
            replay: Engine::new(policy),
        }
    }

    /// The decision on the real call, if a replay of `draft` will repeat it; otherwise a caveat.
    pub fn decide(&mut self, logged: &LoggedCall, draft: &Draft) -> Result<Expect, &'static str> {
        // One item for each run of equal decisions among the repeats.
        let play = |engine: &mut Engine, tool, args| {
            let call = Call {
                tool,
                args,
                grant: draft.grant,
                at: logged.at.unwrap_or_default(),
            };
            let mut runs = Vec::new();
            engine.play(&call, draft.repeat, logged.outcome, |decision, _| {
                runs.push(Expect::of(self.policy, decision))
            });
            runs
        };
        let real = play(
            &mut self.real,
            &logged.tool,
            logged.args.as_ref().map(JsonBuf::view),
        );
        let replayed = play(&mut self.replay, draft.tool, draft.args);

        let effect = |run: &Option<Expect>| run.as_ref().map(Expect::verdict);
        if !real.iter().map(effect).eq(replayed.iter().map(effect)) {
            return Err("redaction would change the decision, so there is no expectation");
        }
        match replayed.as_slice() {
            [Some(expect)] if real == replayed => Ok(expect.clone()),
            // Both are denied, by different rules.
            [Some(_)] => Ok(Expect::Deny(None)),
            [None] => Err(
                "the decision turns on arguments that were not recorded, so there is no expectation",
            ),
            _ => Err(
                "a `repeat` is decided in two ways, so there is no expectation; `policy test --update` splits it",
            ),
        }
    }
}
