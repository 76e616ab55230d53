//! `policy lint`: validity, risk, and snapshots of findings.

use crate::support::*;

#[test]
fn the_risky_example_is_drawn_with_span_reason_and_fix() {
    let text = std::fs::read_to_string(format!("{ROOT}/examples/risky/policy.json")).unwrap();
    insta::assert_snapshot!(
        Dir::new()
            .write("policy.json", text)
            .run("lint")
            .exits(1)
            .out
    );
}

#[test]
fn every_breach_of_the_format_is_reported_once_in_plain_words() {
    let text = r#"{
  "version": 1,
  "defualt": "deny",
  "tools": {
    "get_a": { "limts": [] },
    "get_b": { "limits": [{ "counter": "b", "window": 60, "max": "10" }] },
    "get_c": { "rate_limit": "10/minute" },
    "get_d": { "action": "deny" },
    "get_e": { "require": [{ "conditions": [{ "path": "env", "op": "regex", "value": "(?=x)" }] }] },
    "get_f": {},
    "get_f": {}
  }
}
"#;
    insta::assert_snapshot!(
        Dir::new()
            .write("policy.json", text)
            .run("lint")
            .exits(1)
            .out
    );
}

#[test]
fn what_is_not_json_gets_its_own_cause() {
    let cases = [
        ("", "empty"),
        ("{\"version\": \"1\",}", "trailing comma"),
        ("{\"version\": NaN}", "neither `NaN` nor `Infinity`"),
        ("// note\n{}", "comments"),
        ("{\"version\": \"1", "cut short"),
        ("{} 😀", "😀"),
        ("{“a”: 1}", "straight"),
    ];
    for (text, cause) in cases {
        Dir::new()
            .write("policy.json", text)
            .run("lint")
            .exits(1)
            .says("invalid-json")
            .says(cause);
    }
}

#[test]
fn a_bad_file_does_not_hide_behind_a_good_one_or_stop_the_rest() {
    let dir = Dir::new();
    dir.write("a.policy.json", "{")
        .json("b.policy.json", &policy(json!({ "run_x": {} })))
        .json("c.policy.json", &policy(runner()));
    assert_eq!(dir.rules(), ["invalid-json", "execute-without-limits"]);
    dir.run("lint missing.json b.policy.json")
        .exits(2)
        .says("missing.json")
        .says("execute-without-limits");
}

#[test]
fn a_run_with_nothing_to_check_fails() {
    Dir::new()
        .write("other.json", "{}")
        .run("lint")
        .exits(2)
        .says("nothing to check");
}

#[test]
fn a_finding_far_along_a_minified_line_is_placed_by_characters_and_drawn_short() {
    let head = format!(
        r#"{{"version":"1","default":"deny","description":"{}","tools":{{"#,
        "é".repeat(100_000)
    );
    let dir = Dir::new();
    dir.write("policy.json", format!(r#"{head}"run_x":{{}}}}}}"#));
    assert!(dir.run("lint").exits(1).out.len() < 2000);
    assert_eq!(
        dir.run("lint --format json").json()["findings"][0]["column"],
        head.chars().count() + 1
    );
}

#[test]
fn a_reader_that_stops_early_changes_neither_the_exit_code_nor_stderr() {
    let dir = Dir::with_tools(
        (0..2000)
            .map(|number| (format!("run_{number}"), json!({})))
            .collect(),
    );
    let mut child = dir
        .command(&["lint"])
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn fail_on_sets_the_least_level_that_fails() {
    let dir = Dir::with_tools(json!({ "create_note": {} }));
    dir.run("lint").exits(1);
    dir.run("lint --fail-on error")
        .exits(0)
        .says("write-without-limits");
    Dir::with_tools(json!({ "frobnicate": {} }))
        .run("lint --fail-on note")
        .exits(1)
        .says("unclassified-tool");
}

#[test]
fn a_limit_counts_only_where_it_limits() {
    let weighted =
        json!({ "counter": "c", "window": "minute", "max": 5, "increment_from": "args.n" });
    assert!(
        Dir::with_tools(json!({ "run_x": { "limits": [weighted] } }))
            .rules()
            .contains(&"increment-unguarded".to_owned())
    );
    let mut shared = policy(json!({ "create_x": {}, "delete_x": {} }));
    shared["all_tools"] = json!({ "limits": [limit("all", 30, "minute")] });
    assert_eq!(
        Dir::new().json("policy.json", &shared).rules(),
        ["destructive-unguarded"]
    );
}

#[test]
fn a_catalog_shows_open_tools_and_misspelt_names() {
    let schema = json!({ "properties": { "opts": { "$ref": "#/$defs/o" } }, "$defs": { "o": { "anyOf": [{ "properties": { "depth": { "type": "integer" } } }] } } });
    let dir = Dir::new();
    dir.json(
        "tools.json",
        &json!({ "result": { "tools": [{ "name": "get_tree", "inputSchema": schema }, { "name": "drop_table" }] } }),
    );
    assert_eq!(
        dir.json(
            "policy.json",
            &json!({ "version": "1", "default": "allow" })
        )
        .rules(),
        ["destructive-unguarded", "default-allow"]
    );
    assert_eq!(
        dir.json(
            "policy.json",
            &policy(json!({ "get_tree": { "require": when("opts.depth", "lte", json!(3)) } }))
        )
        .rules(),
        [""; 0]
    );
    dir.json(
        "policy.json",
        &policy(json!({ "get_tree": { "require": when("opts.dept", "lte", json!(3)) } })),
    )
    .run("lint")
    .exits(1)
    .says("args.opts.depth");
    dir.json("policy.json", &policy(json!({ "get_tre": {} })))
        .run("lint")
        .exits(1)
        .says("unknown-tool")
        .says("`get_tree`");
    dir.write("tools.json", "[{\"name\": 1}]")
        .run("lint")
        .exits(2)
        .says("tools.json:1:11");
}

#[test]
fn a_snapshot_accepts_the_present_findings_and_shows_those_that_come_and_go() {
    let dir = Dir::with_tools(json!({ "run_a": {}, "create_b": {} }));
    dir.json("other.policy.json", &policy(json!({ "run_c": {} })));
    dir.run("lint --snapshot lint.snap").exits(2);
    dir.run("lint --snapshot lint.snap --update").exits(0);
    insta::assert_snapshot!(dir.read("lint.snap"));
    dir.write(
        "policy.json",
        policy(json!({ "create_b": {}, "run_a": {} })).to_string(),
    )
    .run("lint --snapshot lint.snap")
    .exits(0);
    dir.json(
        "policy.json",
        &policy(json!({ "run_a": {}, "frobnicate": {} })),
    );
    assert_eq!(
        strings(
            &dir.run("lint --snapshot lint.snap --format json")
                .exits(1)
                .json()["findings"],
            "rule"
        ),
        ["unclassified-tool", "snapshot"]
    );
    dir.run("lint other.policy.json --snapshot lint.snap")
        .exits(0);
    dir.run("lint policy.json --snapshot lint.snap --update")
        .exits(0);
    assert!(dir.read("lint.snap").contains("run_c"));
    dir.write("policy.json", "{")
        .run("lint --snapshot lint.snap --update")
        .exits(1);
    dir.run("lint --snapshot other.policy.json --update")
        .exits(2)
        .says("not a snapshot");
}

#[test]
fn a_bypass_is_found_past_other_rules_and_in_the_spelling_that_they_ask_for() {
    let (over, exactly) = (
        when("amount", "gte", json!(100)),
        when("amount", "regex", json!("^100")),
    );
    let money =
        json!({ "require": when("amount", "regex", json!(r"^\d+\.\d\d$")), "deny_if": over });
    for (rules, shown) in [
        (money, "\"100.00\""),
        (json!({ "deny_if": [over[0], exactly[0]] }), "\"101\""),
    ] {
        Dir::with_tools(json!({ "get_a": rules }))
            .run("lint")
            .exits(1)
            .says("deny-bypass")
            .says(shown);
    }
    Dir::with_tools(
        json!({ "get_a": { "require": when("amount", "gte", json!(1)), "deny_if": over } }),
    )
    .run("lint")
    .exits(0);
}

#[test]
fn a_rule_that_guards_the_wrong_thing_is_no_guard() {
    assert_eq!(
        Dir::with_tools(json!({ "get_a": { "deny_if": when("paths[0]", "eq", json!("x")) } }))
            .rules(),
        ["unknown-argument"]
    );
    assert_eq!(
        Dir::with_tools(
            json!({ "create_refund": { "require": when("retries", "lte", json!(3)) } })
        )
        .rules(),
        ["financial-without-cap"]
    );
}

#[test]
fn in_a_long_list_of_entries_a_copy_is_still_redundant() {
    let entries = Vec::from_iter(
        (0..200)
            .chain([7])
            .map(|n| when("id", "eq", json!(n))[0].take()),
    );
    assert_eq!(
        Dir::with_tools(json!({ "get_item": { "deny_if": entries } })).rules(),
        ["redundant-rule"]
    );
}
