//! The amounts that one tool's calls can have.

use super::measure::{Counted, Measure};
use super::quoted;
use crate::analysis::answer::Answer;
use crate::analysis::range::Range;
use crate::analysis::rules::reachable;
use crate::analysis::solver::Solver;
use crate::domain::scalar;
use crate::model::{ArgPath, Choices, Comparison, Formula, Policy, Test, Value};

pub struct Amounts<'a> {
    pub tool: &'a str,
    /// The call passes the tool's entries.
    pub passing: Formula,
    /// The amount is a positive whole number that a rule names.
    pub whole: Formula,
    /// It is any other positive number. Between the numbers that rules name, a fraction passes wherever a whole number does.
    pub loose: Formula,
    /// The positive numbers that the tool's rules compare it with, in order.
    pub named: Vec<f64>,
    /// No number is above this.
    pub highest: f64,
    /// Numbers in quotes, the default, and all else that is no number.
    pub others: Vec<Other>,
}

/// Calls whose amount no counter can read.
pub struct Other {
    pub calls: Formula,
    pub highest: f64,
    /// Some of the calls, all with one amount that is about the highest.
    pub example: Option<Example>,
}

pub struct Example {
    pub calls: Formula,
    pub amount: f64,
}

impl<'a> Amounts<'a> {
    /// None if the tool is hidden or denied by default. An amount above `enough` would do as an example.
    pub fn of(
        policy: &Policy,
        tool: &Counted<'a>,
        path: &ArgPath,
        enough: i128,
        solver: &mut Solver,
    ) -> Answer<Option<Self>> {
        let Some(reached) = reachable(policy, tool.name) else {
            return Ok(None);
        };
        let passing = Formula::passing(reached.rules);
        let mut named = Vec::new();
        for condition in reached.rules.iter().flat_map(|rules| rules.conditions()) {
            match &condition.test {
                _ if condition.path != *path => {}
                Test::Compare(_, bound) => named.push(bound.get()),
                test => named.extend(
                    test.constants()
                        .iter()
                        .filter_map(|constant| Measure::amount(constant.to_json().view())),
                ),
            }
        }
        named.retain(|number| *number > 0.0);
        named.sort_by(f64::total_cmp);
        named.dedup();
        let wholes = named
            .iter()
            .filter(|number| number.fract() == 0.0)
            .map(|number| Value::number(*number));
        let is_whole = Formula::test(path, Test::In(Choices::new(wholes.collect())));
        let positive = Formula::compared(path, Comparison::Gt, 0.0);
        let passed = named.partition_point(|bound| {
            passing
                .and(Formula::compared(path, Comparison::Gt, *bound))
                .is_possible(solver)
                != Ok(false)
        });

        let mut others = Vec::from_iter(in_quotes(&passing, path, enough, solver)?);
        for (calls, amount) in tool.unread(path)? {
            if amount > 0.0 && passing.and(calls.clone()).is_possible(solver) != Ok(false) {
                let example = Some(Example {
                    calls: calls.clone(),
                    amount,
                });
                others.push(Other {
                    calls,
                    highest: amount,
                    example,
                });
            }
        }
        Ok(Some(Self {
            tool: tool.name,
            whole: positive.and(is_whole.clone()),
            loose: positive.and(!is_whole),
            highest: named.get(passed).copied().unwrap_or(f64::MAX),
            passing,
            named,
            others,
        }))
    }

    /// The allowed number that is nearest below the next whole one, with at most `digits` decimals.
    pub fn topped_up(
        &self,
        path: &ArgPath,
        whole: f64,
        digits: usize,
        solver: &mut Solver,
    ) -> Answer<Option<f64>> {
        let nines = (1..=digits)
            .rev()
            .filter_map(|digits| format!("{whole}.{}", "9".repeat(digits)).parse().ok());
        let mut candidates: Vec<f64> = nines
            .chain(
                self.named
                    .iter()
                    .copied()
                    .filter(|number| number.trunc() == whole),
            )
            .collect();
        // Just below a bound that is itself denied.
        let below = candidates.iter().filter_map(|number| {
            format!("{:.digits$}", number - 0.1_f64.powi(digits as i32))
                .parse::<f64>()
                .ok()
        });
        candidates.extend(below.collect::<Vec<_>>());
        candidates.retain(|number| number.trunc() == whole);
        candidates.sort_by(|a, b| b.total_cmp(a));
        for number in candidates {
            if self
                .passing
                .and(Self::exactly(path, number))
                .is_possible(solver)?
            {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// About the largest number that a first call can have, and the largest of those that cost least.
    pub fn extremes(
        &self,
        policy: &Policy,
        path: &ArgPath,
        solver: &mut Solver,
    ) -> Answer<Vec<f64>> {
        let first_call = Formula::first_call(policy, policy.standing(self.tool).listed);
        let range = Range::new(0, quoted::HUGE);
        let mut numbers = Vec::new();
        for whole in [
            first_call.largest(path, range, solver)?,
            first_call.smallest(path, range, solver)?,
        ]
        .into_iter()
        .flatten()
        {
            numbers.extend(self.topped_up(path, whole as f64, 6, solver)?);
        }
        numbers.dedup();
        Ok(numbers)
    }

    pub fn exactly(path: &ArgPath, number: f64) -> Formula {
        Formula::compared(path, Comparison::Gte, number).and(Formula::compared(
            path,
            Comparison::Lte,
            number,
        ))
    }
}

fn in_quotes(
    passing: &Formula,
    path: &ArgPath,
    enough: i128,
    solver: &mut Solver,
) -> Answer<Option<Other>> {
    let ceiling = quoted::ceiling(passing, path, solver)?;
    if ceiling == 0 {
        return Ok(None);
    }
    let calls = quoted::any(path)?;
    let wanted = ceiling.min(enough + 1);
    let spelt =
        |text: String| Formula::test(path, Test::Eq(Value::Text(text))).and(Formula::text(path));
    let mut example = None;
    for spelling in [
        spelt(wanted.to_string()),
        quoted::compared(path, Comparison::Gt, wanted - 1)?,
        Formula::among(path, scalar::spellings(&Value::number(wanted as f64))),
        calls.clone(),
    ] {
        if let Some(args) = passing.and(spelling).solve(solver)?
            && let Some(value) = path.find(args.view())
            && let (Some(text), Some(amount)) = (value.as_str(), Measure::amount(value))
        {
            example = Some(Example {
                calls: spelt(text.into_owned()),
                amount,
            });
            break;
        }
    }
    let highest = if ceiling == quoted::HUGE {
        f64::MAX
    } else {
        ceiling as f64
    };
    Ok(Some(Other {
        calls,
        highest,
        example,
    }))
}
