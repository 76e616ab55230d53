//! Finding arguments that meet a formula.

mod examples;
mod literal;
mod numbers;
mod product;
mod strings;
mod values;

use literal::Literal;

use super::answer::Answer;
use super::solver::Solver;
use crate::model::{Formula, Node};
use crate::text::json::JsonBuf;

/// One case of a formula: all of `facts`, and an alternative from each of `choices`.
#[derive(Clone, Default)]
struct Case<'a> {
    facts: Vec<Literal<'a>>,
    choices: Vec<&'a [Formula]>,
}

impl<'a> Case<'a> {
    fn assume(&mut self, formula: &'a Formula) {
        match formula.node() {
            Node::Condition { condition, wanted } => {
                self.facts.push(Literal::of(condition, *wanted))
            }
            Node::All(parts) => parts.iter().for_each(|part| self.assume(part)),
            Node::Any(alternatives) => self.choices.push(alternatives),
        }
    }

    /// The case in which `alternatives[taken]` holds. Those before it have cases of their own, so plain ones are ruled out.
    fn taking(&self, alternatives: &'a [Formula], taken: usize) -> Self {
        let mut case = self.clone();
        for earlier in &alternatives[..taken] {
            if let Node::Condition { condition, wanted } = earlier.node() {
                case.facts.push(Literal::of(condition, !wanted));
            }
        }
        case.assume(&alternatives[taken]);
        case
    }

    /// The place of the shortest choice that `args` do not meet.
    fn unmet_choice(&self, args: &JsonBuf) -> Option<usize> {
        let is_met = |choice: &[Formula]| choice.iter().any(|part| part.holds(args.view()));
        (0..self.choices.len())
            .filter(|place| !is_met(self.choices[*place]))
            .min_by_key(|place| self.choices[*place].len())
    }
}

impl Formula {
    /// `Ok(Some)` is arguments that meet the formula, as the evaluator's operators judge it.
    /// `Ok(None)` proves that no JSON object does. `Err` proves nothing.
    pub fn solve(&self, solver: &mut Solver) -> Answer<Option<JsonBuf>> {
        let mut whole = Case::default();
        whole.assume(self);
        if whole.choices.iter().any(|choice| choice.is_empty()) {
            return Ok(None);
        }
        // Solve the facts alone, and split only on a choice that the solution does not meet.
        let mut cases = vec![whole];
        let mut unknown = None;
        while let Some(mut case) = cases.pop() {
            solver.spend(case.facts.len() + 2 * case.choices.len())?;
            let args = match values::arguments(&case.facts, solver) {
                Ok(Some(args)) => args.to_json(),
                Ok(None) => continue,
                Err(why) => {
                    unknown.get_or_insert(why);
                    solver.spend(1).map_err(|_| why)?;
                    continue;
                }
            };
            let Some(place) = case.unmet_choice(&args) else {
                return Ok(Some(args));
            };
            let alternatives = case.choices.remove(place);
            for taken in (0..alternatives.len()).rev() {
                solver.spend(4 * (case.facts.len() + taken))?;
                cases.push(case.taking(alternatives, taken));
            }
        }
        match unknown {
            Some(why) => Err(why),
            None => Ok(None),
        }
    }

    /// `Ok(true)` proves that some arguments meet the formula, and `Ok(false)` that none do. No policy enters into it.
    pub fn is_possible(&self, solver: &mut Solver) -> Answer<bool> {
        Ok(self.solve(solver)?.is_some())
    }
}
