//! `policy test --coverage`, `--mutate` and `--generate`.

use crate::support::*;

fn half_tested() -> Dir {
    let dir = Dir::with_tools(runner());
    dir.lines(
        "traces/a.jsonl",
        json!([{ "tool": "run_case", "args": { "env": "dev" }, "expect": "allow" }, { "tool": "get_status" }]),
    );
    dir
}

#[test]
fn coverage_counts_only_checked_calls_and_can_be_required() {
    let dir = half_tested();
    let shown = dir
        .run("test --coverage --format short --lcov out.lcov")
        .exits(0)
        .out;
    insta::assert_snapshot!(shown + &dir.read("out.lcov"));
    assert_eq!(
        dir.run("test --min-coverage 37.5 --format json")
            .exits(0)
            .json()["coverage"]["percent"],
        37.5
    );
    dir.run("test --min-coverage 38")
        .exits(1)
        .says("38% is required");
}

#[test]
fn survivors_come_widenings_first_each_with_lines_that_catch_it() {
    let dir = half_tested();
    insta::assert_snapshot!(dir.run("test --mutate --format short").exits(1).out);
    let survivors =
        |dir: &Dir| dir.run("test --mutate --format json").json()["mutation"]["survivors"].take();
    for (index, survivor) in survivors(&dir).as_array().unwrap().iter().enumerate() {
        dir.lines(
            &format!("traces/{index}.jsonl"),
            survivor["witness"].clone(),
        );
    }
    assert_eq!(survivors(&dir), json!([]));
}

#[test]
fn the_traces_must_pass_first() {
    let dir = half_tested();
    dir.lines(
        "traces/b.jsonl",
        json!([{ "tool": "get_status", "expect": "deny" }]),
    );
    assert!(
        dir.run("test --mutate --format json")
            .exits(1)
            .says("must pass first")
            .json()
            .get("mutation")
            .is_none()
    );
}

#[test]
fn generated_traces_leave_no_survivor_and_are_the_same_each_time() {
    let budget = json!({ "counter": "shared", "window": "day", "max": 500, "scope": "global", "increment_from": "args.n" });
    let mut rules = policy(json!({
        "run_case": runner()["run_case"], "Run/Case": { "deny_if": when("p", "regex", json!("^/etc/|^/root$")) },
        "pay": { "require": when("n", "gte", json!(1)), "deny_if": when("to", "not_in", json!(["a", 7])), "limits": [budget] },
    }));
    (rules["hide"], rules["all_tools"]) = (
        json!(["drop"]),
        json!({ "limits": [limit("all", 100, "hour")] }),
    );
    let dir = Dir::new();
    let files = dir
        .json("policy.json", &rules)
        .run("test --generate --format json")
        .exits(0)
        .json()["generated"]
        .take();
    let texts = || {
        files
            .as_array()
            .unwrap()
            .iter()
            .map(|file| dir.read(file.as_str().unwrap()))
            .collect::<Vec<_>>()
    };
    let first = texts();
    dir.run("test --mutate --min-coverage 100")
        .exits(0)
        .says(" 0 survived.");
    dir.run("test --generate")
        .exits(0)
        .says("Nothing changed in 5 generated traces.");
    assert_eq!(texts(), first);
}

#[test]
fn generate_replaces_its_own_files_and_no_others() {
    let dir = Dir::with_tools(runner());
    dir.run("test --generate").exits(0);
    let edited = dir.read("traces/generated/get_status.jsonl") + "# checked\n";
    dir.write("traces/generated/get_status.jsonl", &edited)
        .json(
            "policy.json",
            &policy(json!({ "get_status": { "limits": [limit("s", 3, "day")] } })),
        );
    dir.run("test --generate")
        .exits(0)
        .says("Removed `traces/generated/run_case.jsonl`")
        .says("get_status-2.jsonl");
    assert_eq!(dir.read("traces/generated/get_status.jsonl"), edited);
    dir.run("test --mutate").exits(0);
}

fn with_pattern(list: &str, pattern: &str) -> Dir {
    Dir::with_tools(json!({ "query": { list: when("sql", "regex", json!(pattern)) } }))
}

#[test]
fn a_pattern_needs_a_call_for_each_alternative_and_for_its_case() {
    let dir = with_pattern("deny_if", r"(?i)\b(drop|truncate|delete)\b");
    let call = |sql, expect| json!({ "tool": "query", "args": { "sql": sql }, "expect": expect });
    dir.lines(
        "traces/a.jsonl",
        json!([call("drop t", "deny"), call("select", "allow"), { "tool": "other", "expect": "deny" }]),
    );
    insta::assert_snapshot!(dir.run("test --mutate --format short").exits(1).out);
    dir.run("test --generate").exits(0);
    dir.run("test --strict").exits(0).says(" 0 survived.");
    let cut = dir.read("policy.json").replace("|truncate", "");
    dir.write("policy.json", cut).run("test").exits(1);
}

#[test]
fn generated_traces_catch_each_slip_in_a_pattern_that_changes_a_decision() {
    // The second `a` and the flag change nothing.
    let dir = with_pattern("require", r"^(a|a)\.[a-z]{2,63}(?i)\d+$");
    dir.lines(
        "traces/a.jsonl",
        json!([{ "tool": "query", "args": { "sql": "a.bc1" }, "expect": "allow" }]),
    );
    let score = dir.run("test --mutate --format json").json()["mutation"].take();
    let mut kinds = strings(&score["survivors"], "kind");
    kinds.retain(|kind| kind.starts_with("loosen") || kind.ends_with("-dot"));
    kinds.sort();
    assert_eq!(
        kinds.join(" "),
        "loosen-class loosen-class loosen-count loosen-count loosen-count unescape-dot"
    );
    assert_eq!(score["equivalent"], 3);
    dir.run("test --generate").exits(0);
    dir.run("test --strict").exits(0);
}

#[test]
fn a_long_list_of_alternatives_is_sampled_and_the_rest_counted() {
    let words = Vec::from_iter((0..70).map(|number| format!("w{number}")));
    let dir = with_pattern("require", &format!("^({})$", words.join("|")));
    dir.run("test --generate")
        .exits(0)
        .says("Not tried: 6 more mutants");
    let report = dir.run("test --mutate --format json").exits(0).json();
    assert_eq!(report["mutation"]["not_tried"], 6);
}

#[test]
fn undecided_mutants_are_counted_and_fail_only_a_strict_run() {
    // The second alternative adds nothing, but a proof of that has to remember 30 characters.
    let dir = with_pattern("deny_if", r"(?s)a.{30}b|aa.{29}b");
    dir.run("test --generate")
        .exits(0)
        .says(" undecided. They pin");
    dir.run("test --mutate").exits(0).says(" undecided.");
    dir.run("test --mutate --strict")
        .exits(1)
        .says("undecided-mutant");
    dir.run("test --generate --strict").exits(1);
}

#[test]
fn only_a_guarantee_that_is_proved_of_the_policy_catches_mutants_and_it_needs_no_trace() {
    let dir = Dir::with_tools(runner());
    let widenings = |envs: &str, most: u32| {
        let guarantees = format!(
            r#"[[guarantee]]
name = "Only these environments"
tools = ["run_case"]
always = [{{ path = "args.env", op = "in", value = {envs} }}]

[[guarantee]]
name = "Few runs"
tools = ["run_case"]
at_most = {{ max = {most}, window = "minute" }}
"#
        );
        dir.write("guarantees.toml", guarantees);
        let report = dir.run("test --mutate --format json").exits(1).json();
        let mut survivors = report["mutation"]["survivors"].as_array().unwrap().clone();
        survivors.retain(|mutant| mutant["direction"] == "wider");
        strings(&survivors.into(), "kind").join(" ")
    };
    assert_eq!(widenings(r#"["dev", "staging"]"#, 2), "flip-default");
    assert_eq!(
        widenings(r#"["dev", "staging"]"#, 3),
        "flip-default move-max"
    );
    assert_eq!(
        widenings(r#"["dev"]"#, 1),
        "flip-default drop-entry add-item drop-limit move-max"
    );
}

#[test]
fn the_examples_lint_clean_pass_and_leave_no_survivor() {
    for example in ["payments", "shell", "test-runner"] {
        let folder = format!("{ROOT}/examples/{example}");
        Dir::new().run_in(&folder, "lint --fail-on note").exits(0);
        Dir::new()
            .run_in(&folder, "test --mutate --min-coverage 100")
            .exits(0);
    }
}

#[test]
fn a_mutant_is_caught_by_another_tools_call_through_all_tools() {
    let limit = |counter, max| json!({ "limits": [{ "counter": counter, "window": "minute", "max": max }] });
    let dir = Dir::with_tools(json!({}));
    let policy = json!({ "version": "1", "default": "deny", "all_tools": limit("all", 2), "tools": { "read": {}, "send": limit("send", 1) } });
    dir.lines("policy.json", json!([policy]));
    let survives = |last: serde_json::Value| {
        dir.lines(
            "traces/a.jsonl",
            json!([{ "tool": "send", "expect": "allow" }, { "tool": "send" }, last]),
        );
        let report = dir.run("test --mutate --format json").exits(1).json();
        let survivors = report["mutation"]["survivors"].as_array().unwrap();
        survivors
            .iter()
            .any(|mutant| mutant["kind"] == "drop-limit" && mutant["tool"] == "send")
    };
    assert!(survives(json!({ "tool": "read" })));
    assert!(!survives(json!({ "tool": "read", "expect": "allow" })));
}

#[test]
fn a_dropped_item_survives_where_a_full_limit_denies_its_call_anyway() {
    let rules = json!({ "deny_if": when("name", "in", json!(["a", "b"])), "limits": [limit("c", 1, "day")] });
    let dir = Dir::with_tools(json!({ "get": rules }));
    dir.lines(
        "traces/a.jsonl",
        json!([
            { "tool": "get", "args": { "name": "other" }, "expect": "allow" },
            { "tool": "get", "args": { "name": "a" }, "expect": "deny", "rule": "/tools/get/deny_if" },
            { "tool": "get", "args": { "name": "b" }, "expect": "deny", "rule": "/tools/get" },
        ]),
    );
    let report = dir.run("test --mutate --format short").exits(1);
    assert!(!report.out.contains("\"a\" is dropped"), "{report:?}");
    report.says("\"b\" is dropped");
}

#[test]
fn a_total_catches_a_mutant_of_a_tool_that_shares_its_counter() {
    let budget =
        json!({ "counter": "spent", "window": "day", "max": 10, "increment_from": "args.amount" });
    let dir = Dir::with_tools(json!({
        "get_a": { "limits": [limit("spent", 10, "day")] },
        "get_b": { "require": when("amount", "gte", json!(0)), "limits": [budget] },
        "get_c": { "require": when("amount", "gte", json!(0)) },
    }));
    dir.write(
        "guarantees.toml",
        "[[guarantee]]\nname = \"Ten\"\ntools = \"get_a\"\nat_most = { max = 10, window = \"day\" }\n",
    );
    // Without its entry, `get_b` could give quota back.
    let report = dir.run("test --mutate --format short").exits(1);
    assert!(
        !report.out.contains("entry of `get_b` is removed"),
        "{report:?}"
    );
    report.says("entry of `get_c` is removed");
}

#[test]
fn too_many_rules_that_bear_on_each_other_are_refused() {
    let tools = |rules: &dyn Fn(usize) -> Value| {
        Value::Object((0..501).map(|n| (format!("get_{n}"), rules(n))).collect())
    };
    let refused = |tools: Value, claim: &str, what: &str| {
        let dir = Dir::with_tools(tools);
        dir.write(
            "guarantees.toml",
            format!("[[guarantee]]\nname = 'G'\n{claim}\n"),
        );
        dir.run("test --mutate")
            .exits(2)
            .says(&format!("it has 501 {what}, and the limit is 500"));
    };
    let shared = tools(&|_| json!({ "limits": [limit("all", 1, "day")] }));
    refused(shared, "callable = true", "tools that share counters");
    let apart = tools(&|n| json!({ "limits": [limit(&n.to_string(), 1, "day")] }));
    refused(
        apart,
        "at_most = { max = 501, window = 'day' }",
        "tools under the total `G`",
    );
    let entries = Vec::from_iter((0..501).map(|n| when("id", "eq", json!(n))[0].take()));
    refused(
        json!({ "get": { "deny_if": entries } }),
        "callable = true",
        "entries on `get`",
    );
}

#[test]
fn a_hidden_name_is_mutated_alone() {
    let dir = Dir::new();
    let policy = |default| json!({ "version": "1", "default": default, "hide": ["a", "b", "c"], "all_tools": { "limits": [limit("all", 1, "day")] }, "tools": { "get": {} } });
    // The call to `c` would be denied even if it were not hidden, as the limit is used up.
    dir.lines("traces/t.jsonl", json!([{ "tool": "a", "expect": "deny" }, { "tool": "get", "expect": "allow" }, { "tool": "c", "expect": "deny" }]));
    let unhidden = |default| {
        let report = dir
            .json("policy.json", &policy(default))
            .run("test --mutate --format json")
            .json();
        let mut messages = strings(&report["mutation"]["survivors"], "message");
        messages.retain(|message| message.contains("no longer hidden"));
        messages
    };
    assert_eq!(
        unhidden("allow"),
        ["b", "c"].map(|name| format!("no trace fails if `{name}` is no longer hidden"))
    );
    assert_eq!(unhidden("deny"), [""; 0]);
}
