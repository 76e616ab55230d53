//! What the first release wrote must still be read, and what it printed must still be there.

use std::collections::BTreeSet;
use std::fs;

use crate::support::*;

fn fixture(name: &str) -> String {
    format!("{ROOT}/tests/data/release-1/{name}")
}

fn project() -> Dir {
    Dir::copy_of(&fixture("project"))
}

/// Every key with its kind of value, like `/findings[]/line: number`.
fn keys(value: &Value, path: &str) -> BTreeSet<String> {
    let kind = match value {
        Value::Null => return BTreeSet::from([path.to_owned()]),
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let mut found = BTreeSet::from([path.to_owned(), format!("{path}: {kind}")]);
    for item in value.as_array().into_iter().flatten() {
        found.extend(keys(item, &format!("{path}[]")));
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        // A witness's arguments are the tool's keys, not ours.
        if key != "args" {
            found.extend(keys(member, &format!("{path}/{key}")));
        }
    }
    found
}

#[test]
fn each_command_keeps_its_exit_code_and_json_keys() {
    for row in fs::read_to_string(fixture("commands.tsv")).unwrap().lines() {
        let [name, code, command] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let released = fs::read_to_string(fixture(&format!("output/{name}.json"))).unwrap();
        let released = keys(&serde_json::from_str(&released).unwrap(), "");
        let ran = project().run(&format!("{command} --format json"));
        let present = keys(&ran.exits(code.parse().unwrap()).json(), "");
        let mut lost: Vec<_> = released.difference(&present).collect();
        // Notes are sentences for people, and there may be none.
        lost.retain(|key| !key.starts_with("/notes[]"));
        assert!(
            lost.is_empty(),
            "`policy {command}` no longer gives {lost:?}"
        );
    }
}

#[test]
fn the_configuration_and_the_snapshot_still_accept_their_findings() {
    let dir = project();
    let report = dir
        .run("lint --snapshot lint.snapshot --format json")
        .json();
    let accepted = dir.read("lint.snapshot");
    for rule in strings(&report["findings"], "rule") {
        // Only a rule that came later may find something.
        assert!(
            !accepted.contains(&rule) && !rule.contains("snapshot"),
            "{report:#}"
        );
    }
    let tools = dir.run("classify --format json").json();
    let category = |tool: &&Value| tool["name"] == "trigger_report";
    let tool = tools["tools"]
        .as_array()
        .unwrap()
        .iter()
        .find(category)
        .unwrap();
    assert_eq!(tool["category"], "execute");
}

#[test]
fn generated_traces_and_the_enforced_log_pass_and_are_left_as_they_are() {
    let dir = project();
    let released = fs::read_to_string(fixture("output/test.json")).unwrap();
    let released: Value = serde_json::from_str(&released).unwrap();
    let report = dir.run("test --format json").exits(0).json();
    assert_eq!(report["passed"], released["passed"]);
    let log = dir.read("traces/enforced.jsonl");
    dir.run("test --update").exits(0);
    assert_eq!(dir.read("traces/enforced.jsonl"), log);
}

#[test]
fn a_recorder_takes_its_counters_from_the_released_log() {
    let dir = project();
    // The log's day must be today's, and a recorder's clock never runs behind its log.
    let log = dir
        .read("traces/enforced.jsonl")
        .replace("2026-12-25", "2999-12-25");
    dir.write("traces/enforced.jsonl", &log);
    let call = json!({
        "jsonrpc": "2.0", "id": 1, "method": "tools/call",
        "params": { "name": "run_case", "arguments": { "env": "dev" } },
    });
    let server = mock_server();
    let args = [
        "record",
        "-o",
        "traces/enforced.jsonl",
        "--enforce",
        "policy.json",
        "--",
        &server,
    ];
    dir.run_with(&args, |command| {
        command.write_stdin(format!("{call}\n"));
    })
    .exits(0)
    .says("The limit of 2 calls a day is reached.");
    assert!(dir.read("traces/enforced.jsonl").starts_with(&log));
}
