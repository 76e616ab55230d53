//! `policy show`.

use crate::support::*;

/// The first policy's tools, by name.
fn shown(dir: &Dir, flags: &str) -> Value {
    let report = dir
        .run(format!("show --format json {flags}").trim())
        .exits(0)
        .json();
    let tools = report["policies"][0]["tools"].as_array().unwrap().iter();
    tools
        .map(|tool| (tool["name"].as_str().unwrap(), tool.clone()))
        .collect()
}

fn budget(counter: &str, max: i64) -> Value {
    json!({ "counter": counter, "window": "day", "max": max, "increment_from": "args.amount" })
}

fn amount_from(low: i64, high: i64) -> Value {
    json!([
        when("amount", "gte", json!(low))[0],
        when("amount", "lte", json!(high))[0]
    ])
}

#[test]
fn each_tool_has_its_access_and_its_calls_a_day() {
    let dir = Dir::new();
    let mut rules = policy(json!({
        "get_status": {},
        "get_log": { "require": when("env", "eq", json!("dev")) },
        "run_case": { "limits": [limit("a", 10, "minute"), limit("b", 100, "hour")] },
        "send_payment": { "require": amount_from(10, 5) },
        "drop_table": { "deny_if": [{ "conditions": [] }] },
    }));
    rules["hide"] = json!(["delete_project"]);
    dir.json("policy.json", &rules);
    dir.json(
        "tools.json",
        &json!({ "tools": [{ "name": "write_file", "inputSchema": { "type": "object" } }] }),
    );
    let tools = shown(&dir, "");
    let rows = tools.as_object().unwrap().values();
    let rows: Value = rows
        .map(|tool| json!([tool["name"], tool["access"], tool["per_day"], tool["calls"]]))
        .collect();
    assert_eq!(
        rows,
        json!([
            ["run_case", "conditional", 2400, null],
            ["get_status", "open", null, null],
            ["get_log", "conditional", null, null],
            ["send_payment", "denied", 0, null],
            ["drop_table", "denied", 0, null],
            ["delete_project", "hidden", 0, null],
            ["write_file", "denied", 0, null],
        ])
    );
}

#[test]
fn a_limit_of_all_tools_binds_listed_and_other_tools() {
    let dir = Dir::new();
    let mut rules = policy(json!({ "get_status": {} }));
    rules["default"] = json!("allow");
    rules["all_tools"] = json!({ "limits": [limit("all", 5, "hour")] });
    let report = dir
        .json("policy.json", &rules)
        .run("show --format json")
        .json();
    let entry = &report["policies"][0];
    for tool in [&entry["tools"][0], &entry["other_tools"]] {
        assert_eq!(tool["access"], "conditional");
        assert_eq!(tool["per_day"], 120);
        assert_eq!(
            tool["rules"],
            json!(["5 calls an hour, shared by all tools"])
        );
    }
    dir.run("show").says("and so can any other");
}

#[test]
fn a_total_allows_for_fractions_and_negative_amounts() {
    let dir = Dir::with_tools(json!({
        "capped": { "require": amount_from(1, 50), "limits": [limit("calls", 10, "day")] },
        "fractions": { "require": amount_from(1, 50), "limits": [budget("a", 100)] },
        "crumbs": { "require": amount_from(0, 50), "limits": [budget("b", 100)] },
        "refilled": { "require": amount_from(1, 50), "limits": [budget("c", 100)] },
        "refiller": { "limits": [budget("c", 100)] },
    }));
    let tools = shown(&dir, "");
    for (name, expected) in [
        ("capped", json!([10, 500, "reached"])),
        ("fractions", json!([100, 200, "at_most"])),
        ("crumbs", json!([null, null, "none"])),
        ("refilled", json!([null, null, "none"])),
    ] {
        let (tool, total) = (&tools[name], &tools[name]["totals"][0]);
        assert_eq!(
            json!([tool["per_day"], total["per_day"], total["bound"]]),
            expected,
            "{name}"
        );
    }
    dir.run("show")
        .says("at most 200, as a limit does not count fractions")
        .says("no bound, as a negative amount gives quota back")
        .says("shared with `refiller`");
}

#[test]
fn traces_add_calls_denials_peaks_and_what_is_never_used() {
    let dir = Dir::with_tools(runner());
    dir.lines(
        "day.jsonl",
        json!([
            { "tool": "run_case", "args": { "env": "dev" }, "repeat": 3 },
            { "tool": "run_case", "args": { "env": "dev" }, "grant": "other" },
            { "tool": "run_case", "args": { "env": "prod" } },
            { "tool": "drop_table" },
        ]),
    );
    let tools = shown(&dir, "--traces day.jsonl");
    let run = &tools["run_case"];
    assert_eq!(
        json!([run["calls"], run["denied"], run["peaks"][0]["used"]]),
        json!([5, 2, 2])
    );
    assert_eq!(
        run["unused_values"],
        json!([{ "path": "args.env", "values": ["staging"] }])
    );
    assert_eq!(tools["get_status"]["calls"], 0);
    assert_eq!(tools["drop_table"]["denied"], 1);
    insta::assert_snapshot!(
        dir.run("show --traces day.jsonl").out
            + &dir.run("show --traces day.jsonl --format markdown").out
    );
}

#[test]
fn each_of_several_policies_gets_its_own_traces() {
    let dir = Dir::new();
    dir.json("a/policy.json", &policy(runner()))
        .json("b/policy.json", &policy(runner()))
        .lines("b/traces/day.jsonl", json!([{ "tool": "get_status" }]));
    let report = dir
        .run("show --traces b/traces --format json")
        .exits(0)
        .json();
    let calls = |index: usize| report["policies"][index]["tools"][1]["calls"].clone();
    assert_eq!([calls(0), calls(1)], [json!(null), json!(1)]);
}

#[test]
fn nothing_to_show_is_an_error() {
    Dir::new().run("show").exits(2);
    let dir = Dir::with_tools(runner());
    dir.write("empty.jsonl", "")
        .run("show --traces empty.jsonl")
        .exits(2);
    dir.write("bad.jsonl", "{")
        .run("show --traces bad.jsonl")
        .exits(2);
    dir.run("show -o policy.json").exits(2);
    dir.write("policy.json", "{}").run("show").exits(2);
}

#[test]
fn long_lists_are_wrapped_whole_and_users_text_stays_text() {
    let values: Vec<String> = (0..80).map(|number| format!("env-{number}")).collect();
    let dir = Dir::with_tools(json!({
        "a_tool_with_a_name_that_is_far_too_long_for_the_first_column_of_the_table": {
            "require": when("env", "in", json!(values)),
        },
        "::x\u{1b}[2J|<b>": { "require": when("q", "regex", json!("a|<i>\n")) },
    }));
    let human = dir.run("show").exits(0).out;
    assert!(
        values
            .iter()
            .all(|value| human.contains(&format!("\"{value}\"")))
    );
    assert!(
        human
            .lines()
            .all(|line| line.chars().count() <= 100 && !line.starts_with("::"))
    );
    assert!(!human.contains('\u{1b}'));
    let markdown = dir.run("show --format markdown").exits(0).out;
    assert!(!markdown.contains("<b>") && !markdown.contains("<i>"));
    assert!(
        markdown
            .lines()
            .skip(4)
            .all(|line| line.matches('|').count() == 6)
    );
}

#[test]
fn generated_calls_are_not_taken_for_real_use() {
    let limits = [limit("b", 100, "minute")];
    let dir = Dir::with_tools(json!({ "get_a": {}, "get_b": { "limits": limits } }));
    dir.lines(
        "traces/live.jsonl",
        json!([{ "tool": "get_a", "expect": "allow" }]),
    );
    let commands = ["show --traces traces", "init --traces traces -o -"];
    let before = commands.map(|line| dir.run(line).exits(0).out);
    dir.run("test --generate").exits(0);
    // An edit does not make the other calls real.
    let generated = "traces/generated/get_b.jsonl";
    dir.write(generated, dir.read(generated) + "# Read and approved.\n");
    for (line, before) in commands.iter().zip(before) {
        let after = dir.run(line).exits(0).says("generated calls are made up");
        assert_eq!(after.out, before);
    }
    dir.run("show --traces traces/generated")
        .exits(2)
        .says("only generated traces");
    let named = dir.run(&format!("init --traces {generated} -o -")).exits(0);
    assert!(named.json()["tools"].get("get_b").is_some());
}
