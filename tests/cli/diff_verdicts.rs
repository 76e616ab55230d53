//! What a verdict rests on: proofs, recorded calls, and our reading of counters.

use crate::support::*;

fn pair(old: Value, new: Value) -> Dir {
    let dir = Dir::new();
    dir.json("old.json", &policy(old))
        .json("new.json", &policy(new));
    dir
}

fn scoped(counter: &str, max: i64, scope: &str) -> Value {
    json!({ "limits": [{ "counter": counter, "window": "day", "max": max, "scope": scope }] })
}

fn caveats(report: &Value) -> Vec<String> {
    let notes = report["notes"].as_array().unwrap().iter();
    notes
        .map(|note| note.as_str().unwrap().to_owned())
        .filter(|note| note.contains("not confirmed"))
        .collect()
}

#[test]
fn a_counter_that_saturates_never_denies() {
    let endless = json!({ "counter": "c", "window": "day", "max": 1e19, "increment": 9e17 });
    let dir = pair(
        json!({ "t": scoped("c", 10, "grant") }),
        json!({ "t": { "limits": [endless] } }),
    );
    dir.lines(
        "t.jsonl",
        json!([{ "tool": "t", "repeat": 1000, "expect": "allow" }]),
    );
    dir.run("test t.jsonl --policy new.json").exits(0);
    dir.run("diff old.json new.json --fail-on wider")
        .exits(1)
        .says("wider: ");
    dir.json("free.json", &policy(json!({ "t": {} })))
        .run("diff free.json new.json --fail-on any")
        .exits(0);
}

/// A rule that the analysis gives up on, though a call can meet it.
fn too_hard() -> Value {
    let deep = vec!["a"; 70].join(".");
    json!({ "require": when(&deep, "exists", json!(true)) })
}

#[test]
fn with_nothing_newly_allowed_an_open_narrowing_passes_and_claims_no_more() {
    let dir = pair(json!({ "t": too_hard() }), json!({}));
    dir.run("diff old.json new.json --fail-on wider")
        .exits(0)
        .says("narrower: nothing is newly allowed; whether anything is newly denied");
    dir.run("diff old.json new.json --fail-on any").exits(1);
    dir.run("diff new.json old.json --fail-on wider")
        .exits(1)
        .says("unknown: ");
}

#[test]
fn a_recorded_call_settles_what_the_analysis_left_open() {
    let dir = pair(json!({}), json!({ "t": too_hard() }));
    let args = (0..70).fold(json!(1), |inner, _| json!({ "a": inner }));
    dir.lines(
        "t.jsonl",
        json!([{ "tool": "t" }, { "tool": "t", "args": args }]),
    );
    dir.run("diff old.json new.json --traces t.jsonl --fail-on wider")
        .exits(1)
        .says("wider: the change allows")
        .says("line 2 of `t.jsonl`");
    dir.run("diff new.json old.json --traces t.jsonl --fail-on wider")
        .exits(0)
        .says("narrower: the change only denies");
}

#[test]
fn a_call_that_uses_the_quota_of_a_newly_denied_one_is_no_widening() {
    let loose = scoped("c", 1, "grant");
    let mut strict = loose.clone();
    strict["require"] = when("env", "eq", json!("dev"));
    pair(json!({ "t": loose }), json!({ "t": strict }))
        .lines(
            "t.jsonl",
            json!([{ "tool": "t" }, { "tool": "t", "args": { "env": "dev" }, "repeat": 3 }]),
        )
        .run("diff old.json new.json --traces t.jsonl --fail-on wider")
        .exits(0)
        .says("1 newly allowed, 1 newly denied");
}

#[test]
fn a_diff_names_the_unconfirmed_limits_that_it_turns_on_and_no_other() {
    let of = |old: Value, new: Value| {
        let tools = |rules| json!({ "t": rules, "other": scoped("kept", 9, "server") });
        let ran = pair(tools(old), tools(new)).run("diff old.json new.json --format json");
        caveats(&ran.json())
    };
    for (old, new, max) in [
        ("global", "policy", 5),
        ("server", "global", 5),
        ("global", "policy", 3),
        ("grant", "global", 5),
        ("global", "grant", 5),
    ] {
        let notes = of(scoped("c", 5, old), scoped("c", max, new));
        assert_eq!(notes.len(), 1, "{old} to {new}");
        assert!(
            notes[0].ends_with(": the limit `c` of `t` in `new.json`."),
            "{notes:?}"
        );
    }
    let five = scoped("c", 5, "global");
    for new in [
        scoped("c", 9, "global"),
        scoped("d", 5, "global"),
        json!({}),
    ] {
        assert_eq!(of(five.clone(), new), [""; 0]);
    }
}

#[test]
fn a_test_has_the_caveat_only_if_an_expectation_turns_on_it() {
    let dir = Dir::with_tools(json!({ "t": scoped("c", 2, "global") }));
    let of = |calls| {
        let ran = dir.lines("traces/t.jsonl", calls).run("test --format json");
        caveats(&ran.json())
    };
    let full = json!({ "tool": "t", "repeat": 2, "expect": "allow" });
    assert_eq!(
        of(json!([full, { "tool": "t", "expect": "deny" }])),
        [""; 0]
    );
    assert_eq!(of(json!([full, { "tool": "t", "grant": "b" }])), [""; 0]);
    for expect in ["allow", "deny"] {
        let notes = of(json!([full, { "tool": "t", "grant": "b", "expect": expect }]));
        assert!(notes[0].ends_with(": the limit `c` of `t` in `policy.json`."));
    }
}

#[test]
fn a_rule_can_be_named_as_in_the_logs_of_the_gateway() {
    let mut rules = policy(json!({ "pay": {
        "require": [{ "conditions": [
            { "path": "args.amount", "op": "exists", "value": true },
            { "path": "args.to", "op": "exists", "value": false },
        ] }],
        "deny_if": when("amount", "gt", json!(100)),
    } }));
    rules["hide"] = json!(["wipe"]);
    rules["all_tools"] = json!({ "limits": [limit("calls-per-minute", 1, "minute")] });
    let dir = Dir::new();
    dir.json("policy.json", &rules);
    for (tool, amount, rule, code) in [
        ("wipe", None, "(hidden)", 0),
        ("wipe", None, "(default deny)", 1),
        ("pya", None, "(default deny)", 0),
        ("pya", None, "(hidden)", 1),
        ("pya", None, "(other)", 2),
        ("pay", Some(101), "/tools/pay/deny_if/args.amount-gt", 0),
        ("pay", Some(101), "/tools/pay/deny_if/args.amount-gte", 1),
        ("pay", None, "/tools/pay/require/args.amount-exists", 0),
        ("pay", None, "/tools/pay/require/args.to-exists", 1),
        ("pay", Some(1), "/all_tools/limits/calls-per-minute", 0),
        ("pay", Some(1), "/all_tools/limits/calls", 1),
    ] {
        let calls = json!([
            { "tool": "pay", "args": { "amount": 1 } },
            { "tool": tool, "args": { "amount": amount }, "expect": "deny", "rule": rule },
        ]);
        dir.lines("traces/t.jsonl", calls).run("test").exits(code);
    }
}
