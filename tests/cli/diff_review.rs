//! What `policy diff` shows its reviewer.

use crate::support::*;

const DIFF: &str = "diff old.json policy.json";

fn pair(old: Value, new: Value) -> Dir {
    let dir = Dir::with_tools(new);
    dir.json("old.json", &policy(old));
    dir
}

fn requiring(key: &str, op: &str, old: Value, new: Value) -> Dir {
    let tools = |value| json!({ "deploy": { "require": when(key, op, value) } });
    pair(tools(old), tools(new))
}

fn report(dir: &Dir, flags: &str) -> Value {
    dir.run(&format!("{DIFF} --format json{flags}"))
        .exits(0)
        .json()
}

fn witness(dir: &Dir) -> Value {
    report(dir, "")["changes"][0]["witness"][0]["args"].take()
}

#[track_caller]
fn says_in_every_format(dir: &Dir, parts: &[&str]) {
    for format in ["human", "short", "markdown", "json"] {
        let out = dir.run(&format!("{DIFF} --format {format}")).exits(0).out;
        for part in parts {
            assert!(out.contains(part), "no {part} in {out}");
        }
    }
}

#[test]
fn every_value_that_came_or_went_is_shown() {
    let new = json!(["dev", "qa", "perf", "prod", "sandbox"]);
    let dir = requiring("env", "in", json!(["dev", "staging"]), new);
    says_in_every_format(&dir, &["qa", "perf", "prod", "sandbox", "staging"]);
    let rule = &report(&dir, "")["changes"][0]["rules"][0];
    assert_eq!(rule["added"], json!(["qa", "perf", "prod", "sandbox"]));
    assert_eq!(rule["removed"], json!(["staging"]));
    assert_eq!(rule["before"], r#"args.env in ["dev","staging"]"#);
    assert_eq!(witness(&dir), json!({ "env": "prod" }));
    insta::assert_snapshot!("a_list_in_human", dir.run(DIFF).out);
    insta::assert_snapshot!(
        "a_list_in_markdown",
        dir.run(&format!("{DIFF} --format markdown")).out
    );
}

#[test]
fn a_cut_is_counted_and_keeps_the_alarming_values_and_json_is_whole() {
    let many = (0..999)
        .map(|number| format!("v{number}"))
        .chain(["eu-prod".to_owned()]);
    let dir = requiring("env", "in", json!(["dev"]), many.collect());
    says_in_every_format(&dir, &["eu-prod"]);
    dir.run(DIFF)
        .says("and 800 more, left out here but in `--format json`");
    dir.run(&format!("{DIFF} --format markdown"))
        .says("and 900 more, left out");
    let rule = &report(&dir, "")["changes"][0]["rules"][0];
    assert_eq!(rule["added"].as_array().unwrap().len(), 1000);
    assert!(rule["after"].as_str().unwrap().contains("v998"));
}

#[test]
fn the_witness_is_the_most_alarming_value_that_gets_in() {
    for (key, op, old, new, worst) in [
        (
            "branch",
            "regex",
            json!("^feature/"),
            json!("^[a-z/]+$"),
            json!("main"),
        ),
        (
            "path",
            "regex",
            json!("^/srv/[a-z]+$"),
            json!("^/srv/"),
            json!("/srv/../../../etc/passwd"),
        ),
        (
            "command",
            "regex",
            json!("^git status$"),
            json!("^git status"),
            json!("git status && rm -rf data"),
        ),
        (
            "env",
            "not_in",
            json!(["a", "b", "live"]),
            json!(["a"]),
            json!("live"),
        ),
        ("amount", "lte", json!(100), json!(5000), json!(5000)),
    ] {
        assert_eq!(witness(&requiring(key, op, old, new))[key], worst);
    }
}

#[test]
fn a_guarantee_or_a_recorded_call_gives_the_witness_its_values() {
    let dir = requiring("site", "regex", json!("^lab$"), json!("^[a-z]+$"));
    let never = r#"never = [{ path = "args.site", op = "eq", value = "vault" }]"#;
    dir.write(
        "guarantees.toml",
        format!("[[guarantee]]\nname = \"g\"\n{never}\n"),
    );
    assert_eq!(witness(&dir), json!({ "site": "vault" }));

    let call =
        |site| json!({ "tool": "deploy", "args": { "site": site, "password": "hunter2-hunter2" } });
    dir.lines("t.jsonl", json!([call("lab"), call("oslo")]));
    let change = &report(&dir, " --traces t.jsonl")["changes"][0];
    assert_eq!(change["recorded"], json!({ "file": "t.jsonl", "line": 2 }));
    assert_eq!(
        change["witness"][0]["args"],
        json!({ "site": "oslo", "password": "[REDACTED]" })
    );
    dir.run(&format!("{DIFF} --traces t.jsonl"))
        .says("line 2 of `t.jsonl`");
}

#[test]
fn an_alarming_value_that_the_schema_refuses_is_passed_over() {
    let dir = requiring(
        "env",
        "in",
        json!(["dev"]),
        json!(["dev", "qa", "prod", "live"]),
    );
    let properties =
        json!({ "env": { "enum": ["dev", "qa", "live"] }, "id": { "type": "integer" } });
    let schema = json!({ "type": "object", "properties": properties, "required": ["env", "id"] });
    dir.json(
        "tools.json",
        &json!({ "tools": [{ "name": "deploy", "inputSchema": schema }] }),
    );
    let args = witness(&dir);
    assert_eq!(args["env"], "live");
    assert!(jsonschema::is_valid(&schema, &args));
}

#[test]
fn a_limit_is_told_as_what_one_grant_can_do() {
    let tools = |max, window| json!({ "t": { "limits": [limit("c", max, window)] } });
    let dir = pair(tools(10, "day"), tools(10, "hour"));
    says_in_every_format(&dir, &["10 a day becomes 240 a day"]);
    assert!(!dir.run(DIFF).out.contains("more than one grant"));
    let burst = pair(tools(10, "minute"), tools(600, "hour"));
    says_in_every_format(&burst, &["10 a minute becomes 600 a minute"]);
    let budget = |window| {
        let limit =
            json!({ "counter": "c", "max": 50, "window": window, "increment_from": "args.n" });
        json!({ "t": { "require": when("n", "gte", json!(1)), "limits": [limit] } })
    };
    // Each call can hide a fraction.
    says_in_every_format(
        &pair(budget("day"), budget("hour")),
        &["100 a day becomes 2,400 a day"],
    );
}

#[test]
fn a_limit_with_no_witness_of_its_own_is_shown() {
    let shared = |max| {
        let rules = json!({ "limits": [limit("c", max, "day")] });
        json!({ "get_first": rules, "get_second": rules })
    };
    says_in_every_format(&pair(shared(5), shared(9)), &["get_first", "get_second"]);

    let behind = |own, all| {
        let mut whole = policy(json!({ "t": { "limits": [limit("own", own, "day")] } }));
        whole["all_tools"] = json!({ "limits": [limit("all", all, "day")] });
        whole
    };
    let dir = Dir::new();
    dir.json("old.json", &behind(5, 3))
        .json("policy.json", &behind(77, 99));
    says_in_every_format(&dir, &["77 calls a day", "99 calls a day"]);
}

#[test]
fn the_same_change_on_twelve_tools_is_told_once() {
    let tools = |max| {
        let names = (0..12).map(|number| format!("get_{number}"));
        let with_limit = |name: String| {
            let rules = json!({ "limits": [limit(&name, max, "day")] });
            (name, rules)
        };
        names.map(with_limit).collect()
    };
    let dir = pair(tools(5), tools(9));
    let out = dir.run(DIFF).says("11 more tools").says("`get_11`").out;
    assert_eq!(out.matches("5 a day becomes 9 a day").count(), 1);
    let report = report(&dir, "");
    assert_eq!(report["changes"].as_array().unwrap().len(), 12);
    assert_eq!(report["groups"][0]["tools"].as_array().unwrap().len(), 12);
}

#[test]
fn a_narrowing_has_its_witness_on_request() {
    let dir = requiring("env", "in", json!(["dev", "qa"]), json!(["dev"]));
    for format in ["human", "markdown"] {
        let line = format!("{DIFF} --format {format}");
        assert!(!dir.run(&line).out.contains(r#""expect""#));
        dir.run(&format!("{line} --witnesses"))
            .says(r#""expect":"deny""#);
    }
    assert_eq!(witness(&dir), json!({ "env": "qa" }));
}

#[test]
fn a_hostile_value_stays_text_in_the_table_and_in_its_fold() {
    let hostile = "a|b\n</details><img src=x> `@team` ##[error]";
    let dir = requiring("env", "in", json!(["dev"]), json!(["dev", hostile]));
    let page = dir.run(&format!("{DIFF} --format markdown")).out;
    assert!(!page.contains("<img") && !page.contains("##["), "{page}");
    assert_eq!(page.matches("</details>").count(), 1);
    let row = page.lines().find(|line| line.starts_with("| 1 ")).unwrap();
    assert_eq!(row.matches('|').count(), 5);
}

#[test]
fn a_split_counter_is_told_as_what_its_tools_reach_together() {
    let tools = |counters: [&str; 3]| {
        let [a, b, c] = counters.map(|name| json!({ "limits": [limit(name, 10, "day")] }));
        json!({ "get_a": a, "get_b": b, "get_c": c })
    };
    let (shared, split) = (tools(["c", "c", "c"]), tools(["a", "b", "c"]));
    let dir = pair(shared.clone(), split);
    says_in_every_format(&dir, &["3 tools together: 10 a day becomes 30 a day"]);
    assert!(!dir.run(DIFF).out.contains("still 10"));
    assert_eq!(report(&dir, "")["changes"][0]["limits"][0]["tools"], 3);
    let mut pooled = shared.clone();
    for name in ["get_a", "get_b", "get_c"] {
        pooled[name]["limits"][0]["scope"] = json!("global");
    }
    says_in_every_format(&pair(pooled, shared.clone()), &["together: still 10 a day"]);
    let merged = pair(tools(["c", "c", "d"]), shared);
    says_in_every_format(&merged, &["3 tools together: 20 a day becomes 10 a day"]);
}

fn first_row(dir: &Dir) -> String {
    let out = dir.run(&format!("{DIFF} --format markdown")).exits(0).out;
    let row = out.lines().find(|line| line.starts_with("| 1 |"));
    row.unwrap().to_owned()
}

#[test]
fn the_table_credits_a_value_to_its_own_argument() {
    let denying = |envs: Value, regions: Value| {
        let env = json!({ "path": "args.env", "op": "in", "value": envs });
        let region = json!({ "path": "args.region", "op": "in", "value": regions });
        json!({ "deploy": { "deny_if": [{ "conditions": [env, region] }] } })
    };
    let old = denying(json!(["prod", "qa"]), json!(["eu", "us"]));
    let one_list = pair(old.clone(), denying(json!(["prod", "qa"]), json!(["eu"])));
    let row = first_row(&one_list);
    assert!(row.contains(r#"`args.region in` loses `"us"`"#), "{row}");
    let row = first_row(&pair(old, denying(json!(["prod"]), json!(["eu"]))));
    assert!(row.contains('→') && !row.contains("loses"), "{row}");
}

#[test]
fn the_table_shows_where_two_long_patterns_differ() {
    let old = format!("^{}/[a-z]+", "é".repeat(60));
    let new = format!("{old}|main");
    let row = first_row(&requiring("branch", "regex", json!(old), json!(new)));
    assert!(row.contains("args.branch") && row.contains("main"), "{row}");
}

#[test]
fn a_budget_that_loses_its_floor_is_refilled_by_the_witness() {
    let budget = json!({ "counter": "c", "max": 50, "window": "day", "increment_from": "args.n" });
    let old = json!({ "t": { "require": when("n", "gte", json!(1)), "limits": [budget] } });
    let dir = pair(old, json!({ "t": { "limits": [budget] } }));
    assert_eq!(witness(&dir), json!({ "n": -50 }));
}

#[test]
fn a_removed_rule_shows_the_rules_that_now_decide() {
    let list = when("env", "in", json!(["dev", "qa", "zulu"]));
    let new = json!({ "t": { "require": list } });
    for denial in [
        json!([{ "conditions": [] }]),
        when("env", "neq", json!("dev")),
    ] {
        let old = json!({ "t": { "require": list, "deny_if": denial } });
        let dir = pair(old, new.clone());
        says_in_every_format(&dir, &["qa", "zulu"]);
        let rule = r#"args.env in ["dev","qa","zulu"]"#;
        assert_eq!(
            report(&dir, "")["changes"][0]["rules"][0]["still"],
            json!([{ "section": "require", "rule": rule }])
        );
    }
    let unrelated = json!({ "t": { "require": list, "deny_if": when("n", "gt", json!(5)) } });
    assert!(!pair(unrelated, new).run(DIFF).out.contains("zulu"));
}

#[test]
fn the_table_names_the_alarming_value_of_a_rule_that_it_cuts() {
    let many = (0..9).map(|number| format!("sandbox-{number}"));
    let list: Value = many.chain(["prod".to_owned()]).collect();
    let tools = |op, value| json!({ "t": { "require": when("env", op, value) } });
    let row = first_row(&pair(tools("eq", json!("sandbox-0")), tools("in", list)));
    assert!(row.contains(r#"gains `"prod"`"#), "{row}");
}
