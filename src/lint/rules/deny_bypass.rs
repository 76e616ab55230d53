use super::prelude::*;
use crate::analysis::{Answer, Solver, Step, fitting_call};
use crate::model::{ArgPath, ConditionId, Entry, Keyword, Number, Value};
use crate::trace::{marked_lines, step_lines};

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts.ruled() {
        let mut shown = Vec::new();
        for EntryFacts { rule, kind, entry } in tool.entries() {
            if kind != EntryKind::DenyIf {
                continue;
            }
            for (index, bound) in entry.conditions.iter().enumerate() {
                let Test::Compare(comparison, number) = &bound.test else {
                    continue;
                };
                let Some(call) = facts
                    .ask(|solver| bypass(facts, tool, entry, &bound.path, solver))
                    .flatten()
                else {
                    continue;
                };
                if shown.contains(&&bound.path) {
                    continue;
                }
                shown.push(&bound.path);
                let message = format!(
                    "{} of {} is passed by a number in quotes",
                    quote(&bound.to_string()),
                    quote(tool.name)
                );
                let opposite = format!(
                    "{{\"path\": {}, \"op\": \"{}\", \"value\": {number}}}",
                    json!(bound.path.to_string()),
                    comparison.opposite().name()
                );
                let help = format!(
                    "Under `require`, a string fails the comparison and is denied: `\"require\": [{{\"conditions\": [{opposite}]}}]`."
                );
                let finding = facts
                    .finding(
                        Place::Condition(ConditionId { entry: rule, index }),
                        Some(tool.name),
                        message,
                        "holds for numbers only",
                    )
                    .help(help);
                findings.push(Diagnostic {
                    witness: marked_lines(&step_lines([&call])),
                    ..finding
                });
            }
        }
    }
    findings
}

/// An allowed call that `entry` would deny, were the string at `path` the number that it spells.
fn bypass(
    facts: &Facts,
    tool: &ToolFacts,
    entry: &Entry,
    path: &ArgPath,
    solver: &mut Solver,
) -> Answer<Option<Step>> {
    let denied = Formula::conditions(&entry.conditions);
    let requirements = tool.rules.iter().flat_map(|rules| &rules.require);
    let required = denied.and(Formula::all(
        requirements.map(|entry| Formula::conditions(&entry.conditions)),
    ));
    let others = entry
        .conditions
        .iter()
        .filter(|condition| condition.path != *path);
    let others = Formula::all(others.map(Formula::condition));
    let with = |value| others.and(Formula::test(path, Test::Eq(value)));
    let Some(args) = required
        .solve(solver)?
        .map_or_else(|| denied.solve(solver), |args| Ok(Some(args)))?
    else {
        return Ok(None);
    };
    let nearest = path
        .find(args.view())
        .and_then(|number| number.as_f64())
        .unwrap_or_default();
    // Another rule may stop the nearest amount by chance, or ask for the spelling of money.
    for amount in [nearest, nearest + 1.0, nearest - 1.0, nearest * 10.0].map(Number::new) {
        let as_number = with(Value::Number(amount));
        if !denied.and(as_number).is_possible(solver)? {
            continue;
        }
        for text in [amount.plain(), format!("{:.2}", amount.get())]
            .into_iter()
            .filter(|text| text.parse() == Ok(amount.get()))
        {
            let as_text = with(Value::Text(text)).and(!Formula::number(path));
            let catalog = facts.classifier.catalog;
            if let Some(steps) = fitting_call(facts.policy, catalog, tool.name, &as_text, solver)?
                && let [only] = steps.as_slice()
            {
                return Ok(Some(only.clone()));
            }
        }
    }
    Ok(None)
}
