//! The checks that a change loosens, under `policy diff --base`.

use std::fs;

use crate::support::*;

const NO_PROD: &str = r#"[[guarantee]]
name = "no prod"
tools = ["run_case"]
never = [{ path = "args.env", op = "in", value = ["prod", "live"] }]
"#;
const CALLABLE: &str = "[[guarantee]]\nname = 'reads'\ntools = ['get_case']\ncallable = true\n";
const NO_DELETES: &str =
    "[[guarantee]]\nname = 'no deletes'\ncategories = ['destructive']\ncallable = false\n";
const IGNORE: &str = "[[ignore]]\nrule = 'execute-without-limits'\nreason = 'It has a queue.'\n";
const GATE: &str = "diff --base main --fail-on wider";

fn allowing(environments: &[&str]) -> Value {
    policy(json!({
        "get_case": {},
        "run_case": { "require": when("env", "in", json!(environments)) },
    }))
}

fn repository(files: &[(&str, &str)]) -> Dir {
    let dir = Dir::new();
    dir.json("a/policy.json", &allowing(&["qa"]));
    for (name, text) in files {
        dir.write(name, text);
    }
    dir.git("init -q -b main")
        .git("add .")
        .git("commit -qm first");
    dir
}

#[track_caller]
fn checks(dir: &Dir) -> Value {
    dir.run("diff --base main --format json").exits(0).json()["checks"].take()
}

#[track_caller]
fn kinds(dir: &Dir) -> Vec<String> {
    strings(&checks(dir), "kind")
}

fn call(env: &str, expect: &str) -> String {
    format!(
        "{{\"tool\":\"run_case\",\"args\":{{\"env\":\"{env}\",\"n\":1}},\"expect\":\"{expect}\"}}\n"
    )
}

fn locked(env: &str) -> String {
    call(env, "deny").replace("}\n", ",\"locked\":true}\n")
}

#[test]
fn every_format_shows_what_is_loosened() {
    let trace = call("prod", "deny") + &locked("live");
    let dir = repository(&[("a/guarantees.toml", NO_PROD), ("a/traces/t.jsonl", &trace)]);
    let config = "exclude = ['old/**']\n[rules]\ndefault-allow = 'off'\n\
        [[server]]\ncategories = { run_case = 'read' }\n";
    dir.json("a/policy.json", &allowing(&["qa", "prod"]))
        .write("a/guarantees.toml", NO_PROD.replace("\"prod\", ", ""))
        .write("a/traces/t.jsonl", call("prod", "allow"))
        .write(".policy.toml", format!("{config}{IGNORE}"));
    let all = checks(&dir);
    insta::assert_snapshot!(format!("{all:#}"));
    for format in ["human", "short", "markdown"] {
        let mut ran = dir.run(&format!("{GATE} --format {format}")).exits(1);
        for summary in strings(&all, "summary") {
            ran = ran.says(&summary);
        }
        ran.says("loosens 8 checks");
    }
}

#[test]
fn a_narrowing_that_breaks_a_guarantee_fails_even_if_the_guarantee_goes() {
    let dir = repository(&[("a/guarantees.toml", CALLABLE)]);
    fs::remove_file(dir.path("a/guarantees.toml")).unwrap();
    assert_eq!(kinds(&dir), ["guarantee-removed"]);
    dir.run(GATE).exits(1);

    let mut narrower = allowing(&["qa"]);
    narrower["hide"] = json!(["get_case"]);
    dir.json("a/policy.json", &narrower);
    assert_eq!(kinds(&dir), ["guarantee-broken", "guarantee-removed"]);
    dir.run(GATE).exits(1).says("narrower");
    dir.json("a/policy.json", &policy(json!({})));
    dir.run(GATE).exits(1).says("no longer allows `get_case`");
}

#[test]
fn a_guarantee_that_did_not_hold_does_not_fail_the_gate() {
    let dir = repository(&[("a/guarantees.toml", &NO_PROD.replace("live", "qa"))]);
    let tools = json!({ "run_case": { "require": when("env", "eq", json!("qa")) } });
    dir.json("a/policy.json", &policy(tools));
    assert!(kinds(&dir).is_empty());
    dir.run(GATE).exits(0);
}

#[test]
fn a_new_catalog_can_break_a_guarantee_and_an_override_does_not_hide_it() {
    let catalog = |description: &str, hints: Value| {
        json!([{ "name": "zap", "description": description, "annotations": hints }]).to_string()
    };
    let dir = repository(&[
        ("a/policy.json", &policy(json!({ "zap": {} })).to_string()),
        ("a/guarantees.toml", NO_DELETES),
        (
            "a/tools.json",
            &catalog("Lists cases.", json!({ "readOnlyHint": true })),
        ),
    ]);
    let deleting = catalog("Deletes a case.", json!({ "destructiveHint": true }));
    dir.write("a/tools.json", deleting);
    assert_eq!(kinds(&dir), ["guarantee-broken"]);
    dir.write(
        ".policy.toml",
        "[[server]]\ncategories = { zap = 'read' }\n",
    );
    assert_eq!(kinds(&dir), ["guarantee-broken", "category"]);
    dir.run(GATE).exits(1).says("looser checks");
}

#[test]
fn moving_reordering_reformatting_and_tightening_loosen_nothing() {
    let dir = repository(&[
        ("a/guarantees.toml", &format!("{NO_PROD}{CALLABLE}")),
        ("a/.policy.toml", &format!("exclude = ['x', 'y']\n{IGNORE}")),
        (
            "a/traces/t.jsonl",
            &(call("qa", "allow") + &call("dev", "deny") + &locked("prod")),
        ),
    ]);
    let mut risky = allowing(&["qa"]);
    risky["tools"]["delete_case"] = json!({});
    dir.json("a/policy.json", &risky);
    dir.run("lint --snapshot a/lint.snap --update").exits(0);
    assert_eq!(kinds(&dir), ["accepted-finding"]);
    dir.git("add .").git("commit -qm accept");

    fs::rename(dir.path("a"), dir.path("b")).unwrap();
    assert_eq!(checks(&dir), json!([]));
    let stricter = NO_PROD
        .replace("\"prod\", \"live\"", "'live', 'eu', 'prod'")
        .replace("run_case", "run_*")
        .replace("no prod", "renamed");
    let config = format!(
        "exclude = ['y']\n{IGNORE}tool = 'run_case'\n[rules]\ndefault-allow = 'error'\n\
        [[server]]\ncategories = {{ get_case = 'write' }}\n"
    );
    let respelt =
        locked("prod").replace("\"env\":\"prod\",\"n\":1", "\"n\": 1.0, \"env\": \"prod\"");
    dir.write("b/guarantees.toml", format!("{CALLABLE}{stricter}"))
        .write("b/.policy.toml", config)
        .write(
            "b/traces/t.jsonl",
            call("dev", "deny") + &call("qa", "deny"),
        )
        .write("b/traces/u.json", utf16(&format!("[{respelt}]")));
    assert_eq!(checks(&dir), json!([]));
    dir.run(GATE).exits(0);
}

#[test]
fn a_locked_line_is_lost_when_it_is_unlocked_or_no_longer_run() {
    let dir = repository(&[("a/traces/t.jsonl", &locked("prod"))]);
    dir.write("a/traces/t.jsonl", call("prod", "deny"));
    assert_eq!(kinds(&dir), ["locked-line"]);
    dir.write("a/traces/t.jsonl", locked("prod"))
        .write(".policy.toml", "exclude = ['a/traces']\n");
    assert_eq!(kinds(&dir), ["locked-line", "exclusion"]);
    fs::remove_file(dir.path(".policy.toml")).unwrap();
    fs::rename(dir.path("a/traces"), dir.path("a/attic")).unwrap();
    assert_eq!(kinds(&dir), ["locked-line"]);
}

#[test]
fn a_later_denial_of_the_same_call_does_not_hide_a_turned_expectation() {
    let (allow, deny) = (call("prod", "allow"), call("prod", "deny"));
    let dir = repository(&[("a/traces/t.jsonl", &format!("{allow}{deny}"))]);
    dir.write("a/traces/t.jsonl", format!("{allow}{deny}{allow}"));
    assert!(kinds(&dir).is_empty());
    dir.write("a/traces/t.jsonl", format!("{allow}{allow}{deny}"));
    assert_eq!(kinds(&dir), ["expectation"]);
}

#[test]
fn an_ignore_is_shown_before_its_policy_exists() {
    let dir = repository(&[]);
    let config = format!("{IGNORE}policy = 'later/**'\n");
    dir.write(".policy.toml", &config);
    dir.run(GATE).exits(1).says("every tool in `later/**`");
    dir.git("add .").git("commit -qm ignore");
    dir.write(".policy.toml", format!("# Reviewed.\n{config}"));
    assert!(kinds(&dir).is_empty());
}

#[test]
fn a_trace_past_the_limit_for_documents_is_read() {
    let padding = format!("# {}\n", "x".repeat(1 << 20)).repeat(17);
    let dir = repository(&[("a/traces/t.jsonl", &(padding + &call("prod", "deny")))]);
    dir.write("a/traces/t.jsonl", call("prod", "allow"));
    let all = checks(&dir);
    assert_eq!(strings(&all, "kind"), ["expectation"]);
    assert_eq!(all[0]["line"], 18);
}

#[test]
fn a_malformed_base_file_is_named() {
    let dir = repository(&[
        ("a/guarantees.toml", "[[guarantee"),
        ("a/traces/t.jsonl", "{\"tool\":"),
        (".policy.toml", "exclude = 1"),
        ("package.json", "{\"name\": \"a\"}"),
    ]);
    dir.write("a/guarantees.toml", NO_PROD)
        .write("a/traces/t.jsonl", call("prod", "deny"))
        .write(".policy.toml", "")
        .write("package.json", "{\"name\": \"b\"}");
    assert_eq!(
        strings(&checks(&dir), "file"),
        [".policy.toml", "a/guarantees.toml", "a/traces/t.jsonl"]
    );
    dir.run(GATE).exits(1).says("unreadable a/guarantees.toml");
}

#[test]
fn named_places_and_a_named_configuration_are_respected() {
    let config = "[[server]]\npolicy = 'a/policy.json'\nguarantees = 'rules.toml'\n";
    let other = allowing(&["dev"]).to_string();
    let dir = repository(&[
        ("ci.toml", config),
        ("rules.toml", NO_PROD),
        ("a/traces/t.jsonl", &locked("prod")),
        ("b/policy.json", &other),
    ]);
    dir.write("ci.toml", "").write("a/traces/t.jsonl", "");
    let kinds_in = |place: &str| {
        let line = format!("diff --base main --config ci.toml --format json {place}");
        strings(&dir.run(&line).exits(0).json()["checks"], "kind")
    };
    assert_eq!(kinds_in("a"), ["guarantee-removed", "locked-line"]);
    assert!(kinds_in("b").is_empty());
}
