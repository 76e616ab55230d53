//! What the checked calls have shown of a policy, in the policy's own terms.

use foldhash::HashMap;

use crate::analysis::{Formula, Solver};
use crate::diagnostic::{Diagnostic, Severity};
use crate::load::Loaded;
use crate::model::{Call, Decision, EntryKind, Policy, RuleId, Tool};
use crate::source::words::quote;
use crate::syntax::{Json, Pointer};

pub const RULE: &str = "uncovered";
pub const TOO_LOW: &str = "min-coverage";

/// Something that a trace can show.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Event {
    Allowed(usize),
    Denied(RuleId),
    Passed(RuleId),
    /// A condition of an entry came out so.
    Condition(RuleId, usize, bool),
    DefaultUsed,
}

#[derive(Default)]
pub struct Coverage {
    hits: HashMap<Event, u64>,
}

pub struct Goal {
    pub kind: &'static str,
    pub place: Pointer,
    pub line: usize,
    pub tool: Option<String>,
    /// Completes "no checked call …".
    pub wanted: String,
    pub hits: u64,
}

impl Coverage {
    pub fn add(&mut self, other: &Self) {
        other.hits.iter().for_each(|(event, hits)| *self.hits.entry(*event).or_default() += hits);
    }

    /// Counts `calls` calls that met their expectation.
    pub fn note(&mut self, policy: &Policy, call: &Call, decision: Decision, calls: u64) {
        let mut hit = |event| *self.hits.entry(event).or_default() += calls;
        let (standing, denied_by) = (policy.standing(call.tool), decision.denial().map(|denial| denial.rule));
        // A limit that could not read its amount has not been seen to run out.
        if let Some(denial) =
            decision.denial().filter(|denial| policy.limit(denial.rule).is_none() || denial.shortfall.is_some())
        {
            hit(Event::Denied(denial.rule));
        }
        let tool = match (standing.hidden, standing.listed) {
            (Some(_), _) => return,
            (None, None) => return hit(Event::DefaultUsed),
            (None, Some(tool)) => tool,
        };
        for (kind, index, entry) in policy.tools[tool].entries() {
            let rule = RuleId::Entry(tool, kind, index);
            for (at, condition) in entry.conditions.iter().enumerate() {
                hit(Event::Condition(rule, at, condition.holds(call.args.unwrap_or(Json::EMPTY_OBJECT))));
            }
            if denied_by == Some(rule) {
                return;
            }
            hit(Event::Passed(rule));
        }
        if decision == Decision::Allow {
            hit(Event::Allowed(tool));
        }
    }

    /// In the order of the file. What provably no call can show is no goal.
    pub fn goals(&self, Loaded { policy, document }: &Loaded) -> Vec<Goal> {
        let (mut goals, mut solver) = (Vec::new(), Solver::quick());
        let mut goal = |event, kind, place: Pointer, tool: Option<&str>, wanted: String, formula: &Formula| {
            let hits = self.hits.get(&event).copied().unwrap_or(0);
            if hits > 0 || formula.is_possible(solver.next_question()) != Ok(false) {
                let line = document.source.position(document.span(&place).start).line;
                goals.push(Goal { kind, place, line, tool: tool.map(str::to_owned), wanted, hits });
            }
        };
        let anything = Formula::default();
        for (index, name) in
            policy.hide.iter().enumerate().filter(|(index, name)| policy.standing(name).hidden == Some(*index))
        {
            let rule = RuleId::Hide(index);
            goal(
                Event::Denied(rule),
                "hide",
                policy.pointer(rule),
                Some(name),
                format!("is denied because {} is hidden", quote(name)),
                &anything,
            );
        }
        if policy.hides_all() {
            return goals;
        }
        goal(
            Event::DefaultUsed,
            "default",
            policy.pointer(RuleId::Default),
            None,
            "is decided by the default".to_owned(),
            &anything,
        );
        for (rule, limit, _) in policy.own_limits(None) {
            goal(
                Event::Denied(rule),
                "limit",
                policy.pointer(rule),
                None,
                format!("runs into the limit of {limit} on all tools"),
                &anything,
            );
        }
        for (index, tool) in
            policy.tools.iter().enumerate().filter(|(_, tool)| policy.standing(&tool.name).hidden.is_none())
        {
            let (name, shown) = (Some(&*tool.name), quote(&tool.name));
            goal(
                Event::Allowed(index),
                "tool",
                tool.pointer(),
                name,
                format!("to {shown} is allowed"),
                &Formula::first_call(policy, Some(index)),
            );
            let mut reached = Formula::default();
            for (kind, at, entry) in Tool::entries(tool) {
                let (rule, key) = (RuleId::Entry(index, kind, at), kind.key());
                let (holds, fails) =
                    (reached.clone().all(&entry.conditions), reached.clone().not_all(&entry.conditions));
                let (passes, denies) = if kind == EntryKind::Require { (holds, fails) } else { (fails, holds) };
                goal(
                    Event::Denied(rule),
                    "entry",
                    policy.pointer(rule),
                    name,
                    format!("to {shown} is denied by this `{key}` entry"),
                    &denies,
                );
                goal(
                    Event::Passed(rule),
                    "entry",
                    policy.pointer(rule),
                    name,
                    format!("to {shown} gets past this `{key}` entry"),
                    &passes,
                );
                for (number, condition) in entry.conditions.iter().enumerate() {
                    let only = std::slice::from_ref(condition);
                    for (result, formula) in [(true, reached.clone().all(only)), (false, reached.clone().not_all(only))]
                    {
                        let wanted = format!("to {shown} makes {} {result}", quote(&condition.to_string()));
                        goal(
                            Event::Condition(rule, number, result),
                            "condition",
                            policy.pointer(rule).key("conditions").item(number),
                            name,
                            wanted,
                            &formula,
                        );
                    }
                }
                reached = passes;
            }
            for (rule, limit, _) in policy.own_limits(Some(index)) {
                goal(
                    Event::Denied(rule),
                    "limit",
                    policy.pointer(rule),
                    name,
                    format!("to {shown} runs into the limit of {limit}"),
                    &reached,
                );
            }
        }
        goals.sort_by_key(|goal| goal.line);
        goals
    }
}

impl Goal {
    pub fn diagnostic(&self, Loaded { document, .. }: &Loaded) -> Diagnostic {
        let note = Diagnostic::new(RULE, format!("no checked call {}", self.wanted)).label(
            &document.source,
            document.span(&self.place),
            "not covered",
        );
        Diagnostic { severity: Severity::Note, pointer: self.place.to_string(), tool: self.tool.clone(), ..note }
    }
}
