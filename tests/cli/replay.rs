//! `policy test`, and `--update`.

use crate::support::*;

const GOOD: &str = "{\"tool\":\"get_status\",\"expect\":\"allow\"}\n";

fn test(trace: &str) -> Ran {
    Dir::with_tools(runner())
        .write("traces/a.jsonl", trace)
        .write("traces/b.jsonl", GOOD)
        .run("test")
}

#[test]
fn a_failure_shows_the_trace_line_the_policy_line_and_what_was_seen() {
    let trace = r#"{"name":"prod","tool":"run_case","args":{"env":"prod"},"expect":"allow"}
{"tool":"run_case","args":{"env":"dev"},"at":"2026-01-05T09:00:30Z","repeat":3,"expect":"allow"}
{"tool":"run_case","args":{"env":"dev"},"grant":"ci","expect":"deny"}
"#;
    insta::assert_snapshot!(test(trace).exits(1).out);
    let report = Dir::with_tools(runner())
        .write("traces/a.jsonl", trace)
        .run("test --format json")
        .json();
    assert_eq!(
        [
            &report["passed"],
            &report["failed"],
            &report["unchecked"],
            &report["failures"][1]["line"]
        ],
        [2, 3, 0, 2]
    );
    assert_eq!(
        strings(&report["failures"], "rule"),
        ["/tools/run_case/require/0", "/tools/run_case/limits/0", ""]
    );
}

#[test]
fn a_run_that_checks_nothing_fails() {
    let dir = Dir::with_tools(runner());
    dir.run("test").exits(2).says("no trace");
    dir.write("traces/notes.txt", "")
        .run("test traces")
        .exits(2)
        .says("no trace");
    dir.write("traces/a.jsonl", "{\"tool\":\"get_status\"}")
        .run("test")
        .exits(2)
        .says("expectation");
    for empty in ["", "\n# nothing\n", "[]"] {
        test(empty).exits(2).says("is empty");
    }
    test("{\"tool\":\"get_status\"}")
        .exits(0)
        .says("No expectation in `traces/a.jsonl`");
    Dir::new()
        .write("traces/a.jsonl", GOOD)
        .run("test")
        .exits(2)
        .says("no policy for");
    Dir::with_tools(json!({ "get_status": { "limts": [] } }))
        .write("traces/a.jsonl", GOOD)
        .run("test")
        .exits(2)
        .says("is invalid");
}

#[test]
fn a_malformed_line_is_named_and_a_good_file_after_it_does_not_help() {
    let cases = [
        (r#"{"tool":"x","expect":"dney"}"#, "Did you mean `deny`"),
        (r#"{"tool":"x","exepct":"deny"}"#, "Did you mean `expect`"),
        (r#"{"tool":"x","args":{"a":1"#, "cut short"),
        (
            r#"{"tool":"x","expect":"deny","expect":"allow"}"#,
            "occurs twice",
        ),
        (r#"{"tool":"x","args":"{}"}"#, "must be an object"),
        (r#"{"tool":"x","at":"05/01/2026"}"#, "`at` cannot be"),
        (r#"{"tool":"x","repeat":10000001}"#, "limit of 10,000,000"),
        (
            r#"{"tool":"x","expect":"allow","rule":"/hide"}"#,
            "describe a denial",
        ),
        (
            r#"{"tool":"x","at":"+9s"} {"tool":"x","at":"1970-01-01T00:00:03Z"}"#,
            "policy import",
        ),
    ];
    for (line, cause) in cases {
        test(&format!("{GOOD}{line}\n{GOOD}"))
            .exits(2)
            .says("line 2 of `traces/a.jsonl`")
            .says(cause);
    }
}

#[test]
fn a_denial_for_the_wrong_reason_fails() {
    test(r#"{"tool":"run_case","expect":"deny","rule":"/tools/run_case/limits"}"#)
        .exits(1)
        .says("/tools/run_case/require/0");
    test(r#"{"tool":"run_case","expect":"deny","rule":"/tools/run"}"#).exits(1);
    test(r#"{"tool":"run_case","expect":"deny","message":"limit"}"#).exits(1);
    test(r#"{"tool":"run_csae","expect":"deny"}"#)
        .exits(1)
        .says("\"rule\": \"/default\"");
    test(r#"{"tool":"run_csae","expect":"deny","rule":"/default"}"#).exits(0);
    test(r#"{"tool":"wipe_disk","expect":"deny"}"#).exits(0);
    let dir = Dir::with_tools(runner());
    dir.json("tools.json", &json!([{ "name": "run_cases" }]))
        .write("traces/a.jsonl", r#"{"tool":"wipe_disk","expect":"deny"}"#)
        .run("test")
        .exits(1);
    dir.write("traces/a.jsonl", r#"{"tool":"run_cases","expect":"deny"}"#)
        .run("test")
        .exits(0);
}

#[test]
fn a_call_without_arguments_puts_later_quota_in_doubt() {
    let blind = "{\"tool\":\"run_case\",\"args_recorded\":false}\n";
    let seen = "{\"tool\":\"run_case\",\"args\":{\"env\":\"dev\"},\"expect\":\"allow\"}\n";
    test(&format!("{blind}{seen}")).exits(0).says("Undecidable");
    test(&format!("{blind}{seen}{seen}"))
        .exits(1)
        .says("cannot be told");
    test(r#"{"tool":"run_case","args_recorded":false,"expect":"deny"}"#).exits(1);
    test(r#"{"tool":"get_status","args_recorded":false,"expect":"allow"}"#).exits(0);
}

#[test]
fn many_failures_are_all_counted_and_only_the_first_kept() {
    let report = Dir::with_tools(runner())
        .write(
            "traces/a.jsonl",
            GOOD.replace("allow", "deny").repeat(20_000),
        )
        .run("test --format json")
        .exits(1)
        .json();
    assert_eq!(
        (
            report["failed"].as_u64(),
            report["failures"].as_array().unwrap().len()
        ),
        (Some(20_000), 100)
    );
}

#[test]
fn update_changes_only_what_differs_and_splits_a_repeat() {
    let trace = "# kept\r\n{ \"tool\": \"get_status\",  \"expect\": \"ALLOW\" }\r\n\r\n{\"tool\":\"run_case\",\"args\":{\"env\":\"dev\",\"n\":1.50},\"at\":\"+1s\",\"repeat\":5}\r\n{ \"tool\": \"run_case\", \"expect\": \"deny\", \"rule\": \"/hide\", \"message\": \"old\" }";
    let dir = Dir::with_tools(runner());
    let said = dir
        .write("traces/a.jsonl", trace)
        .run("test --update")
        .exits(0)
        .out;
    let updated = dir.read("traces/a.jsonl");
    assert_eq!(
        updated.matches('\n').count(),
        updated.matches("\r\n").count()
    );
    insta::assert_snapshot!(said + &updated.replace('\r', ""));
    dir.run("test --update").exits(0).says("Nothing to update");
    dir.write("traces/a.jsonl", utf16(trace))
        .run("test --update")
        .exits(0);
    assert_eq!(
        std::fs::read(dir.path("traces/a.jsonl")).unwrap(),
        utf16(&updated)
    );
}

#[test]
fn one_update_settles_a_line_with_both_a_wrong_message_and_a_doubtful_name() {
    let dir = Dir::with_tools(runner());
    dir.lines(
        "traces/a.jsonl",
        json!([{ "tool": "run_cas", "expect": "deny", "message": "old" }]),
    );
    dir.run("test --update")
        .exits(0)
        .says("did you mean `run_case`?");
    dir.run("test --update").exits(0).says("Nothing to update");
}

#[test]
fn update_keeps_an_array_an_array_and_writes_nothing_beside_a_malformed_file() {
    let dir = Dir::with_tools(runner());
    let before = dir
        .json(
            "traces/a.json",
            &json!([{ "tool": "run_case", "args": { "env": "dev" }, "repeat": 3 }]),
        )
        .read("traces/a.json");
    dir.write("traces/b.jsonl", "{")
        .run("test --update")
        .exits(2);
    assert_eq!(dir.read("traces/a.json"), before);
    dir.run("test traces/a.json --update").exits(0);
    assert_eq!(
        strings(
            &serde_json::from_str(&dir.read("traces/a.json")).unwrap(),
            "expect"
        ),
        ["allow", "deny"]
    );
}

#[test]
fn the_summary_names_a_policy_that_no_trace_was_replayed_under() {
    let dir = Dir::with_tools(runner());
    dir.write("traces/a.jsonl", GOOD)
        .json("other/policy.json", &policy(runner()))
        .run("test")
        .exits(0)
        .says("under `other/policy.json`");
}

#[test]
fn a_denial_must_reach_the_rule_that_it_is_about() {
    let dir = Dir::with_tools(
        json!({ "push_branch": { "require": when("branch", "regex", json!("^[a-z]+$")) } }),
    );
    let denied = |tool: &str, args: Value| {
        dir.lines(
            "traces/t.jsonl",
            json!([{ "tool": tool, "args": args, "expect": "deny" }]),
        )
        .run("test")
    };
    for name in [
        "mcp__git__push_branch",
        "git.push_branch",
        "github_push_branch",
    ] {
        denied(name, json!({}))
            .exits(1)
            .says("Did you mean `push_branch`?");
    }
    denied("force_push_branch", json!({})).exits(0);
    denied("push_branch", json!({ "brnach": "a-1" }))
        .exits(1)
        .says("Did you mean `args.branch`?");
    denied("push_branch", json!({ "ref": "a-1" })).exits(0);
    dir.json(
        "tools.json",
        &json!([tool(
            "push_branch",
            json!({ "branch": "string", "remote": "string" })
        )]),
    );
    denied("push_branch", json!({ "ref": "a-1" }))
        .exits(1)
        .says("`args.ref` looks mistaken");
    denied("push_branch", json!({ "remote": "origin" })).exits(0);
    denied("push_branch", json!({ "branch": "a-1", "ref": "a" })).exits(0);
}

#[test]
fn a_call_that_does_not_fit_the_schema_covers_nothing() {
    let dir = Dir::with_tools(json!({ "scale": { "require": when("count", "lte", json!(5)) } }));
    dir.json(
        "tools.json",
        &json!([tool("scale", json!({ "count": "integer" }))]),
    );
    let ran = |count: Value| {
        let calls = [("scale", json!(1), "allow"), ("scale", count, "deny")].map(|(tool, count, expect)| json!({ "tool": tool, "args": { "count": count }, "expect": expect }));
        dir.lines("traces/t.jsonl", json!(calls))
            .run("test --coverage")
            .out
    };
    let missed = "is denied by this `require` entry";
    assert!(ran(json!("many")).contains(missed) && !ran(json!(6)).contains(missed));
}
