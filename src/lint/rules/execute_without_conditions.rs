use super::prelude::*;
use crate::risk::has_nothing_to_restrict;

pub const RULE: Rule = Rule {
    name: "execute-without-conditions",
    group: Group::Risk,
    level: Severity::Note,
    finds: "An execute tool has no argument rule.",
    why: "A limit says how often something runs, not what runs or where. Tools with nothing to restrict are left alone: \
          those that take no arguments, or only a place on a screen.",
    bad: r#""run_case": {
  "limits": [{"counter": "run_case_rate", "window": "minute", "max": 10}]
}"#,
    good: r#""run_case": {
  "require": [{"conditions": [{"path": "args.env", "op": "in", "value": ["dev", "staging"]}]}],
  "limits": [{"counter": "run_case_rate", "window": "minute", "max": 10}]
}"#,
    yields_to: &[
        "unguarded-sibling",
        "execute-without-limits",
        "freeform-argument",
        "empty-require",
    ],
    check: Some(check),
    ..Rule::PLAIN
};

const HELP: &str = r#"Say what it may run, or where: `"require": [{"conditions": [{"path": "args.…", "op": "in", "value": ["…"]}]}]`."#;

fn check(facts: &Facts) -> Vec<Diagnostic> {
    findings(facts, |tool| {
        !has_nothing_to_restrict(tool.name, tool.entry)
    })
}

/// The findings that are not worth reporting. A stored snapshot or ignore may still name them.
pub fn spared(facts: &Facts) -> Vec<Diagnostic> {
    let mut spared = findings(facts, |tool| has_nothing_to_restrict(tool.name, tool.entry));
    for finding in &mut spared {
        finding.rule = RULE.name;
    }
    spared
}

fn findings(facts: &Facts, is_wanted: fn(&ToolFacts) -> bool) -> Vec<Diagnostic> {
    let bare = facts
        .callable(Category::Execute)
        .filter(|tool| !tool.has_argument_rule && is_wanted(tool));
    bare.map(|tool| facts.risk(tool, "that takes any arguments", HELP))
        .collect()
}
