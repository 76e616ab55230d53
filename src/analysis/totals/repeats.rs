//! What one call reaches if it is made again and again. That is a total which can be reached, and often the highest.

use super::measure::{Counted, Measure};
use crate::analysis::range::Range;
use crate::analysis::rules::reachable;
use crate::analysis::solver::Solver;
use crate::analysis::witness::Step;
use crate::engine::{Draw, Engine};
use crate::model::{Call, Formula, Instant, Policy, Test, Value, Window};
use crate::text::json::Json;

/// Exactly how many calls to `tool` with these arguments fit the limits, for one grant in one `window`. None if any number does.
///
/// Windows nest, so the tightest limit decides. The tool's entries are not looked at.
pub fn most_repeats(policy: &Policy, tool: &str, args: Json, window: Window) -> Option<i128> {
    let draws = Draw::all(policy, policy.standing(tool).listed);
    let fitting = draws.iter().map(|draw| {
        let times = draw.room.times(draw.cost(args));
        times.saturating_mul(draw.counter.window.count_in(window))
    });
    fitting.min().filter(|times| *times < i128::MAX)
}

/// The copies of `call` that the evaluator allows in one `window`, waiting whenever a limit is full.
pub fn repeated(policy: &Policy, call: &Step, window: Window) -> Vec<Step> {
    /// A line for each minute of a day.
    const MOST_LINES: usize = 1440;
    let mut engine = Engine::new(policy);
    let mut steps = Vec::new();
    let (mut at, end) = (Instant(0), window.end(Instant(0)));
    while at < end && steps.len() < MOST_LINES {
        let mut step = Step { at, ..call.clone() };
        let played = step.play(&mut engine, Call::MAX_REPEAT);
        step.repeat = played.allowed;
        steps.extend((played.allowed > 0).then_some(step));
        if let Some(denial) = played.denial {
            let full = policy.limit(denial.rule);
            at = full.map_or(end, |full| full.counter.window.end(at));
        }
    }
    steps
}

impl Measure<'_> {
    /// True proves that one grant can reach `total` by repeating one call. False proves nothing: a search for mixed calls
    /// would show more, but takes too long to run for each tool of a policy.
    pub fn is_reached(&self, policy: &Policy, total: f64) -> bool {
        let mut tools = self.tools.iter();
        total == 0.0 || tools.any(|tool| self.is_reached_by(policy, tool, total))
    }

    fn is_reached_by(&self, policy: &Policy, tool: &Counted, total: f64) -> bool {
        let Some(reached) = reachable(policy, tool.name) else {
            return false;
        };
        let passing = Formula::passing(reached.rules);
        let repeats = |such_that: Formula| {
            let args = passing.and(such_that).solve(&mut Solver::quick()).ok()??;
            let times = most_repeats(policy, tool.name, args.view(), self.window);
            Some(times.map_or(f64::MAX, |times| times as f64))
        };
        let solver = &mut Solver::quick();
        let mut cheapest = passing.clone();
        let draws = Draw::all(policy, reached.index);
        for path in draws.iter().filter_map(|draw| draw.path) {
            if let Ok(Some(least)) = cheapest.smallest(path, Range::at_least(0), solver) {
                cheapest = cheapest.and(Formula::amount(path, Range::exactly(least)));
            }
        }
        let calls = repeats(cheapest);
        let Some(path) = self.of else {
            return calls.is_some_and(|calls| calls >= total);
        };
        let reaches =
            |call, amount: f64| repeats(call).is_some_and(|calls| calls * amount >= total);
        let reaches_with =
            |amount: f64| reaches(Formula::test(path, Test::Eq(Value::number(amount))), amount);
        let largest = || passing.largest(path, Range::at_least(1), &mut Solver::quick());
        calls.is_some_and(|calls| calls > 0.0 && reaches_with(total / calls))
            || matches!(largest(), Ok(Some(amount)) if reaches_with(amount as f64))
            || reaches(Formula::absent(path), tool.left_out)
    }
}
