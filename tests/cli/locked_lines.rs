//! Locked lines, and how `policy test` tells of weakened expectations and repeated failures.

use crate::support::*;

const LOCKED: &str = r#"{"name":"never","tool":"get_status","expect":"deny","locked":true}"#;

#[test]
fn update_leaves_a_locked_line_in_every_form_of_file_and_fails() {
    let open = r#"{"tool":"run_case","expect":"allow","locked":false}"#;
    let fixed =
        r#"{"tool":"run_case","expect":"deny","locked":false,"rule":"/tools/run_case/require"}"#;
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |other| format!("{LOCKED}\r\n{other}\r\n").into(),
        |other| format!("[{other},{LOCKED}]").into(),
        |other| utf16(&format!("{}\n{other}\n", LOCKED.replace(',', ",\n  "))),
    ];
    for form in forms {
        let dir = Dir::with_tools(runner());
        dir.write("traces/a.jsonl", form(open));
        let ran = dir.run("test --update").exits(1).says("Left 1 locked line");
        assert!(!ran.out.contains("--update"), "{}", ran.out);
        assert_eq!(
            std::fs::read(dir.path("traces/a.jsonl")).unwrap(),
            form(fixed)
        );
        let report = dir.run("test --format json").exits(1).json();
        assert_eq!(report["failures"][0]["locked"], true);
    }
}

#[test]
fn a_locked_line_is_not_split_or_refreshed_and_still_uses_quota() {
    let locked = r#"{"tool":"run_case","args":{"env":"dev"},"repeat":3,"expect":"allow","locked":true}
{"tool":"run_case","expect":"deny","rule":"/hide","locked":true}
{"tool":"run_case","expect":"deny","message":"old","locked":true}
{"tool":"run_case","args_recorded":false,"expect":"allow","locked":true}
"#;
    let dir = Dir::with_tools(runner());
    dir.write(
        "traces/a.jsonl",
        format!("{locked}{}", r#"{"tool":"run_case","args":{"env":"dev"}}"#),
    );
    let ran = dir
        .run("test --update")
        .exits(1)
        .says("Left 4 locked lines");
    assert!(!ran.out.contains("--update"), "{}", ran.out);
    let updated = dir.read("traces/a.jsonl");
    assert!(updated.strip_prefix(locked).unwrap().contains("/limits"));
}

#[test]
fn a_lock_is_a_boolean_beside_an_expectation() {
    for (keys, cause) in [
        (r#""locked":true"#, "locked, but expects nothing"),
        (r#""expect":"deny","locked":"true""#, "must be a boolean"),
        (r#""expect":"deny","locked":null"#, "must be a boolean"),
        (r#""expect":"deny","lockd":true"#, "Did you mean `locked`"),
    ] {
        Dir::with_tools(runner())
            .write("traces/a.jsonl", format!("{{\"tool\":\"x\",{keys}}}"))
            .run("test --update")
            .exits(2)
            .says(cause);
    }
}

#[test]
fn generate_leaves_a_file_in_which_a_line_was_locked() {
    let dir = Dir::with_tools(runner());
    dir.run("test --generate").exits(0);
    let file = "traces/generated/get_status.jsonl";
    let locked = dir
        .read(file)
        .replace("\"expect\"", "\"locked\":true,\"expect\"");
    dir.write(file, &locked).run("test --generate").exits(0);
    dir.json("policy.json", &policy(json!({ "run_case": {} })));
    dir.run("test --update --generate").exits(1);
    assert_eq!(dir.read(file), locked);
}

#[test]
fn import_carries_a_locked_line_over_or_refuses() {
    let dir = Dir::with_tools(runner());
    dir.write("a.jsonl", LOCKED)
        .write("b.jsonl", r#"{"tool":"get_status"}"#);
    dir.run("import b.jsonl -o a.jsonl --force")
        .exits(2)
        .says("has a locked line");
    dir.run("import a.jsonl b.jsonl --policy policy.json -o a.jsonl --force")
        .exits(0);
    assert_eq!(
        parse_lines(&dir.read("a.jsonl")),
        [
            serde_json::from_str(LOCKED).unwrap(),
            json!({ "tool": "get_status", "expect": "allow" })
        ]
        .map(|mut line: Value| {
            line["args"] = json!({});
            line
        })
    );
    dir.lines(
        "c.jsonl",
        json!([{ "tool": "x", "args": { "password": "hunter2-9Zq" }, "expect": "deny", "locked": true }]),
    );
    dir.run("import c.jsonl")
        .exits(2)
        .says("would change a locked call");
    dir.run("import c.jsonl --no-redact")
        .exits(0)
        .says("\"locked\":true");
}

#[test]
fn every_change_from_deny_to_allow_is_listed_by_name_before_the_rest() {
    let weakened = (0..50)
        .map(|n| json!({ "name": format!("case {n}"), "tool": "get_status", "expect": "deny" }));
    let dir = Dir::with_tools(runner());
    dir.lines("traces/a.jsonl", json!([{ "tool": "get_status" }]))
        .lines("traces/b.jsonl", weakened.collect());
    let said = dir.run("test --update").exits(0).out;
    let (first, _) = said
        .split_once("Updated 1 line of `traces/a.jsonl`")
        .unwrap();
    assert!(first.starts_with("Changed 50 lines from deny to allow."));
    for n in 0..50 {
        let line = format!(
            "line {} of `traces/b.jsonl`: case {n}: `get_status`: deny → allow",
            n + 1
        );
        assert!(first.contains(&line), "{said}");
    }
}

#[test]
fn many_failures_with_one_cause_are_summed_up_and_hide_no_other() {
    let denied = "{\"tool\":\"run_case\",\"expect\":\"allow\"}\n";
    let dir = Dir::with_tools(runner());
    dir.write("traces/a.jsonl", denied.repeat(300))
        .write("traces/b.jsonl", denied.repeat(200) + LOCKED);
    let ran = dir
        .run("test")
        .exits(1)
        .says("500 lines of `traces/a.jsonl` and `traces/b.jsonl` fail because `/tools/run_case/require/0` denies")
        .says("This line is locked");
    assert_eq!(ran.out.matches("expected `").count(), 2, "{}", ran.out);
}
