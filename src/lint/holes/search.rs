//! Looking for an allowed call with a hazardous value.

use crate::analysis::{Step, fitting_call};
use crate::domain::Hazard;
use crate::lint::argument::{Argument, ConditionFacts};
use crate::lint::facts::Facts;
use crate::lint::tool_facts::ToolFacts;
use crate::model::{ArgPath, Condition, EntryKind, Formula, Pattern, Test, Value};

/// Calls that the policy allows, ending in a hazardous one.
pub struct Leak {
    pub steps: Vec<Step>,
    pub value: String,
}

/// None if the pattern is too large, which only a policy's own huge text can make it. The rule then stays silent.
pub fn regex(source: &str) -> Option<Test> {
    Pattern::new(source).ok().map(Test::Regex)
}

/// The argument is a text that matches `source`.
pub fn matching(path: &ArgPath, source: &str) -> Option<Formula> {
    Formula::matching(path, source).ok()
}

impl<'a> Facts<'a> {
    /// Each argument that a rule reads, on the tools that can be called.
    pub fn arguments(&self) -> impl Iterator<Item = (&ToolFacts<'a>, &Argument<'a>)> {
        let callable = self.ruled().filter(|tool| tool.open && !self.damage.hide);
        callable.flat_map(|tool| {
            tool.arguments()
                .iter()
                .map(move |argument| (tool, argument))
        })
    }

    /// Calls that the policy allows, ending in one to `tool` that meets `such_that`. None if there is none, or that is unsure.
    pub fn allowed(&self, tool: &ToolFacts, such_that: &Formula) -> Option<Vec<Step>> {
        let catalog = self.classifier.catalog;
        let steps =
            self.ask(|solver| fitting_call(self.policy, catalog, tool.name, such_that, solver))??;
        // A hole needs a call that the server takes.
        steps
            .iter()
            .all(|step| step.misfit.is_none())
            .then_some(steps)
    }

    /// As `allowed`, for a call in which the argument is `text`.
    pub fn allowed_with(&self, tool: &ToolFacts, argument: &Argument, text: &str) -> Option<Leak> {
        if !argument.passes(text) {
            return None;
        }
        let value = text.to_owned();
        let is_text = Formula::test(argument.path, Test::Eq(Value::Text(value.clone())));
        let steps = self.allowed(tool, &is_text)?;
        Some(Leak { steps, value })
    }

    /// As `allowed`, for a call that meets `such_that` and has the first of `values` that gets through.
    pub fn allowed_among(
        &self,
        tool: &ToolFacts,
        argument: &Argument,
        such_that: &Formula,
        values: &[Value],
    ) -> Option<Vec<Step>> {
        const MOST_TRIES: usize = 8;
        let passing = values.iter().filter(|value| argument.takes(value));
        passing.take(MOST_TRIES).find_map(|value| {
            let is_value = Formula::test(argument.path, Test::Eq(value.clone()));
            self.allowed(tool, &such_that.and(is_value))
        })
    }

    /// As `allowed`, for a call with the first of `values` that gets through at `path`, which need have no rule.
    pub fn allowed_at(
        &self,
        tool: &ToolFacts,
        path: &ArgPath,
        values: impl IntoIterator<Item = Value>,
    ) -> Option<(Value, Vec<Step>)> {
        values.into_iter().take(4).find_map(|value| {
            Some((
                value.clone(),
                self.allowed(tool, &Formula::test(path, Test::Eq(value)))?,
            ))
        })
    }

    /// What else must hold for this condition to deny a call. Under `require` it denies alone.
    pub fn other_conditions(&self, placed: &ConditionFacts) -> Vec<Condition> {
        let mut others = Vec::new();
        if placed.kind == EntryKind::DenyIf
            && let Some(entry) = self.policy.entry(placed.id.entry)
        {
            others.clone_from(&entry.conditions);
            others.remove(placed.id.index);
        }
        others
    }

    pub fn leak(&self, tool: &ToolFacts, argument: &Argument, hazard: &Hazard) -> Option<Leak> {
        let own_rules = argument.passing.and(hazard.values.clone());
        if self.ask(|solver| own_rules.is_possible(solver)) == Some(false) {
            return None;
        }
        for example in &hazard.examples {
            if hazard.values.holds(argument.alone(example).view())
                && let Some(leak) = self.allowed_with(tool, argument, example)
            {
                return Some(leak);
            }
        }
        let steps = self.allowed(tool, &hazard.values)?;
        let value = argument
            .path
            .find(steps.last()?.args.view())?
            .as_str()?
            .into_owned();
        Some(Leak { steps, value })
    }
}
