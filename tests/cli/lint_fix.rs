//! `policy lint --fix`.

use crate::support::*;

const MESSY: &str = "{\r\n\t\"version\": \"1\",\r\n\t\"defualt\": \"deny\",\r\n\t\"tools\": {\r\n\t\t\"run_case\": {},\r\n\t\t\"get_x\":   { \"rate_limit\": \"5/hour\" },\r\n\t\t\"get_y\": { \"limts\": [{ \"counter\": \"y\", \"window\": \"minuet\", \"max\": 9, \"increment_from\": \"args.n\" }] }\r\n\t}\r\n}";

#[test]
fn fixes_follow_the_file_and_a_second_run_changes_nothing() {
    let dir = Dir::new();
    dir.write("policy.json", MESSY)
        .run("lint --fix")
        .exits(0)
        .says("Fixed");
    let fixed = dir.read("policy.json");
    assert_eq!(fixed.matches('\n').count(), fixed.matches("\r\n").count());
    insta::assert_snapshot!(fixed.replace('\r', ""));
    dir.run("lint --fix").exits(0);
    assert_eq!(dir.read("policy.json"), fixed);
    dir.write("policy.json", utf16(MESSY))
        .run("lint --fix")
        .exits(0);
    assert_eq!(
        std::fs::read(dir.path("policy.json")).unwrap(),
        utf16(&fixed)
    );
}

#[test]
fn the_diff_is_a_patch_and_nothing_is_written() {
    let (dir, before) = (
        Dir::with_tools(json!({ "create_x": {} })),
        policy(json!({ "create_x": {} })),
    );
    let patch = dir.run("lint --fix --diff").exits(1).out;
    assert_eq!(dir.read("policy.json"), format!("{before:#}\n"));
    dir.write("fix.patch", patch)
        .git("init -q")
        .git("apply fix.patch")
        .run("lint")
        .exits(0);
}

#[test]
fn a_fix_only_narrows() {
    let mut old = policy(
        json!({ "create_x": {}, "get_y": { "limits": [{ "counter": "create_x_rate", "window": "minute", "max": 5, "increment_from": "args.n" }] } }),
    );
    old["default"] = json!("allow");
    let dir = Dir::new();
    dir.json(
        "tools.json",
        &json!([{ "name": "create_x" }, { "name": "get_y" }, { "name": "run_z" }]),
    )
    .json("old.json", &old)
    .json("policy.json", &old)
    .run("lint --fix");
    assert_eq!(
        dir.run("diff old.json policy.json --format json").json()["verdict"],
        "narrower"
    );
    assert!(
        !dir.rules()
            .iter()
            .any(|rule| rule.ends_with("without-limits"))
    );
}

#[test]
fn names_and_doubtful_words_are_left_to_the_user() {
    let dir = Dir::new();
    dir.json(
        "tools.json",
        &json!([{ "name": "get_x", "inputSchema": { "properties": { "env": {} } } }, { "name": "get_user" }]),
    );
    for tools in [
        json!({ "get_usr": {} }),
        json!({ "get_x": { "require": when("evn", "eq", json!(1)) } }),
        json!({ "get_x": { "require": when("env", "le", json!(1)) } }),
    ] {
        let before = dir.json("policy.json", &policy(tools)).read("policy.json");
        dir.run("lint --fix").exits(1);
        assert_eq!(dir.read("policy.json"), before);
    }
}

/// Whether `--fix` changes the policy.
fn is_fixed(policy: &Value) -> bool {
    let dir = Dir::new();
    let before = dir.json("policy.json", policy).read("policy.json");
    dir.run("lint --fix");
    dir.read("policy.json") != before
}

#[test]
fn a_spelling_is_fixed_only_if_it_can_mean_one_thing() {
    let with_tool = |rules| policy(json!({ "get_x": rules }));
    let window = |word| with_tool(json!({ "limits": [limit("c", 5, word)] }));
    let op = |word| with_tool(json!({ "require": when("a", word, json!("^a$")) }));
    let key = |word: &str| json!({ "version": "1", "default": "deny", word: { "get_x": {} } });
    for typo in [window("Hours"), window("dya"), op("regx"), key("Tols")] {
        assert!(is_fixed(&typo), "{typo}");
    }
    let windows = ["12hour", "7day", "day2", "½day", "four", "biday"].map(window);
    let ops = ["regexi", "!regex", "iregex", "nexist"].map(op);
    let keys = ["#tools", "_tools", "tools_", "x-tools", "tools2", "toolsx"].map(key);
    let rates = [
        json!({ "rate_limit": "5/m" }),
        json!({ "_rate_limit": "5/day" }),
        json!({ "limits": [{ "count": "5", "window": "day", "max": 5 }] }),
    ];
    for doubtful in [&windows[..], &ops, &keys, &rates.map(with_tool)].concat() {
        assert!(!is_fixed(&doubtful), "{doubtful}");
    }
}

#[test]
fn an_amount_that_must_be_below_one_gets_no_guard() {
    let mut budget = limit("c", 5, "day");
    budget["increment_from"] = json!("args.share");
    let rules = json!({ "require": when("share", "lte", json!(0.5)), "limits": [budget] });
    assert!(!is_fixed(&policy(json!({ "get_x": rules }))));

    let dir = Dir::with_tools(json!({ "get_x": { "limits": [budget] } }));
    let schema = json!({ "properties": { "share": { "type": "number", "maximum": 0.5 } } });
    dir.json(
        "tools.json",
        &json!([{ "name": "get_x", "inputSchema": schema }]),
    );
    dir.run("lint --fix").exits(1).says("count calls instead");
}
