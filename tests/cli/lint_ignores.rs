//! What `policy lint` leaves unsaid, and `--rule`.

use crate::support::*;

fn limited(name: &str) -> Dir {
    Dir::with_tools(json!({ name: { "limits": [limit("rate", 10, "minute")] } }))
}

fn taking(name: &str, arguments: &[&str]) -> Value {
    let mut properties = json!({});
    for argument in arguments {
        properties[argument] = json!({ "type": "string" });
    }
    json!([{ "name": name, "inputSchema": { "type": "object", "properties": properties } }])
}

#[test]
fn only_a_tool_with_something_to_restrict_is_asked_for_conditions() {
    for (name, arguments, notes) in [
        ("stop_server", &[][..], 0),
        ("page_hover", &["element", "target"], 0),
        ("page_click", &["url"], 1),
        ("deploy", &["target"], 1),
    ] {
        let dir = limited(name);
        dir.json("tools.json", &taking(name, arguments));
        assert_eq!(dir.rules().len(), notes, "{name}");
    }
}

#[test]
fn a_snapshot_line_that_no_rule_reports_is_gone_until_an_update() {
    let dir = limited("hover");
    let line = "execute-without-conditions /tools/hover: `hover` is an execute tool that takes any arguments";
    dir.write("lint.snap", format!("[policy.json]\n{line}\n"));
    dir.run("lint --snapshot lint.snap")
        .exits(1)
        .says(&format!("is gone: {line}"));
    dir.run("lint --snapshot lint.snap --update").exits(0);
    dir.run("lint --snapshot lint.snap").exits(0);
}

#[test]
fn a_bare_name_is_pointed_to_its_prefixed_form() {
    Dir::with_tools(json!({ "get_issue": {} }))
        .json("tools.json", &taking("tracker_get_issue", &[]))
        .run("lint")
        .says("Did you mean `tracker_get_issue`?");
}

#[test]
fn a_pattern_in_a_name_and_another_programs_policy_get_one_finding() {
    let dir = Dir::with_tools(json!({ "get_(a|b)": {} }));
    assert_eq!(dir.rules(), ["wildcard-name"]);
    dir.json(
        "policy.json",
        &json!({ "default": [], "transports": { "dir": {} } }),
    );
    assert_eq!(dir.rules(), ["schema"]);
}

#[test]
fn tools_that_plainly_return_secrets_are_shown_with_a_call() {
    for name in [
        "get-env",
        "printenv",
        "vault_read_secret",
        "getApiKey",
        "list_env_vars",
    ] {
        let report = limited(name).run("lint --format json").exits(1).json();
        assert_eq!(strings(&report["findings"], "rule"), ["exposes-secrets"]);
        assert_eq!(report["findings"][0]["witness"][0]["tool"], name);
    }
    for name in [
        "list_secrets",
        "get_environment",
        "get_token",
        "get_password_policy",
        "set_env",
    ] {
        assert!(limited(name).rules().is_empty(), "{name}");
    }
    let guarded = json!({ "get_env": { "require": when("name", "eq", json!("TZ")) } });
    assert!(Dir::with_tools(guarded).rules().is_empty());
}

fn found(dir: &Dir, options: &str) -> Vec<String> {
    let report = dir.run(&format!("lint --format json {options}")).json();
    strings(&report["findings"], "rule")
}

#[test]
fn a_named_rule_runs_alone_even_if_it_is_off_or_would_yield() {
    let dir = Dir::with_tools(json!({ "run_a": {}, "drop_b": {} }));
    dir.write(".policy.toml", "[rules]\ndestructive-unguarded = 'off'\n");
    assert_eq!(
        found(
            &dir,
            "--rule execute-without-conditions --rule destructive-unguarded"
        ),
        ["execute-without-conditions", "destructive-unguarded"]
    );
    let before = dir.read("policy.json");
    dir.run("lint --rule sql-write --fix")
        .exits(0)
        .says("Only `sql-write` ran.");
    assert_eq!(dir.read("policy.json"), before);
}

#[test]
fn naming_rules_never_passes_what_was_not_checked() {
    let dir = Dir::with_tools(json!({ "get_a": {} }));
    dir.run("lint --rule sql-writ")
        .exits(2)
        .says("Did you mean `sql-write`?");
    dir.run("lint --rule unknown-tool")
        .exits(2)
        .says("needs a catalog");
    dir.run("lint --rule sql-write --snapshot s --update")
        .exits(2);
    dir.write("policy.json", "{")
        .run("lint --rule sql-write")
        .exits(1);
}

#[test]
fn ignores_are_judged_only_when_that_rule_is_named() {
    let dir = Dir::with_tools(json!({ "run_a": {} }));
    let ignore = |rule| format!("[[ignore]]\nrule = '{rule}'\nreason = 'known'\n");
    dir.write(
        ".policy.toml",
        ignore("execute-without-limits") + &ignore("default-allow"),
    );
    assert!(found(&dir, "--rule sql-write").is_empty());
    assert_eq!(found(&dir, "--rule unused-ignore"), ["unused-ignore"]);
}
