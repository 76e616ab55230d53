use super::prelude::*;
use crate::risk::has_nothing_to_restrict;

const HELP: &str = r#"Say what it may run, or where: `"require": [{"conditions": [{"path": "args.…", "op": "in", "value": ["…"]}]}]`."#;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    facts
        .callable(Category::Execute)
        .filter(|tool| !tool.has_argument_rule && !has_nothing_to_restrict(tool.name, tool.entry))
        .map(|tool| facts.risk(tool, "that takes any arguments", HELP))
        .collect()
}
