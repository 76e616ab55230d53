use super::prelude::*;
use crate::lint::holes::{Fix, Hole, argument_of, shown};
use crate::model::{ArgPath, Value};
use crate::risk::Power;
use crate::text::diagnostic::Severity;
use crate::text::json::JsonBuf;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for tool in facts
        .tools
        .iter()
        .filter(|tool| tool.open && !facts.damage.hide)
        .take_while(|_| !facts.has_too_many_findings())
    {
        let mut open = tool
            .described()
            .powers()
            .into_iter()
            .filter(|(path, _)| !tool.reads(&path.outer()));
        // One finding for a tool: its other arguments are mostly open for the same reason.
        if let Some(hole) = open.find_map(|(path, power)| hole(facts, tool, &path.outer(), power)) {
            let mut finding = facts.hole(tool, hole);
            if !tool.has_argument_rule {
                finding.severity = Severity::Note;
            }
            findings.push(finding);
        }
    }
    findings
}

fn hole(facts: &Facts, tool: &ToolFacts, path: &ArgPath, power: Power) -> Option<Hole> {
    let (does, examples) = match power {
        Power::WritesFile => (
            "can write any file that the server can",
            json!(["/outside/example.txt", ["/outside/example.txt"]]),
        ),
        Power::SendsFile => (
            "can send out any file that the server can read",
            json!(["/etc/passwd", ["/etc/passwd"]]),
        ),
        Power::MountsFolder => (
            "can mount any folder of the host",
            json!([["/:/host"], { "/": { "bind": "/host" } }, [{ "source": "/", "target": "/host" }]]),
        ),
        Power::WritesData => (
            "can write a collection",
            json!([[{ "$out": "example_copy" }]]),
        ),
    };
    let examples = JsonBuf::from(&examples);
    let (value, witness) =
        facts.allowed_at(tool, path, examples.view().items().map(|item| item.build()))?;
    let is_required = tool.entry?.property(path.keys())?.is_required;
    let forbid = Fix::deny(path, Test::Exists(true)).advice();
    let help = match (&value, is_required) {
        (Value::Text(_), _) => format!(
            "Say where it may lead in a guarantee, and run `policy test --fix`: `tools = [{}]` and `always = [{{ path = {}, op = \"under\", value = \"/your/folder\" }}]`.{}",
            json!(tool.name),
            json!(path.to_string()),
            if is_required {
                String::new()
            } else {
                format!(" Or forbid it. {forbid}.")
            }
        ),
        (_, true) => format!(
            "No condition can test each item of a list. List the whole values with `in`, or write a guarantee with `tools = [{}]` and `callable = false`.",
            json!(tool.name)
        ),
        (_, false) => format!("No condition can test each item of a list. {forbid}."),
    };
    Some(Hole {
        place: tool.place(),
        message: format!("{} has no rule, and {does}", argument_of(path, tool)),
        label: format!("this lets in {}", shown(&value)),
        help,
        mistake: format!("{} {does}", tool.name),
        witness,
        fix: None,
    })
}
