//! `.policy.toml`, and finding files.

use crate::support::*;

const TWO_SERVERS: &str = r#"
exclude = ["infra/iam/**"]

[[server]]
policy = "policies/ci*.json"
catalog = "catalogs/ci.json"
traces = ["traces/ci/**"]
categories = { "get_*" = "execute", get_status = "read" }

[[server]]
policy = "policies/chat.json"
traces = ["traces/chat"]
"#;

fn two_servers() -> Dir {
    let dir = Dir::new();
    dir.write(".policy.toml", TWO_SERVERS)
        .write("infra/iam/policy.json", "{}");
    dir.json(
        "policies/ci.json",
        &policy(json!({ "get_status": {}, "get_going": {} })),
    )
    .json(
        "catalogs/ci.json",
        &json!([{ "name": "get_status" }, { "name": "get_going" }]),
    );
    dir.json("policies/chat.json", &policy(json!({ "get_going": {} })));
    dir.lines(
        "traces/ci/a.jsonl",
        json!([{ "tool": "get_status", "expect": "allow" }]),
    )
    .lines(
        "traces/chat/a.jsonl",
        json!([{ "tool": "get_status", "expect": "deny" }]),
    );
    dir
}

#[test]
fn each_server_has_its_own_catalog_categories_and_traces() {
    let dir = two_servers();
    let findings = dir.run("lint --format json").exits(1).json()["findings"].take();
    assert_eq!(
        (strings(&findings, "file"), strings(&findings, "tool")),
        (
            vec!["policies/ci.json".to_owned()],
            vec!["get_going".to_owned()]
        )
    );
    assert_eq!(dir.run("test --format json").exits(0).json()["passed"], 2);
    assert_eq!(
        dir.run_in("policies", "test --format json").exits(0).json()["passed"],
        2
    );
    dir.run("classify --catalog catalogs/ci.json")
        .says("the configuration sets `get_*`");
    dir.run("lint infra/iam/policy.json").exits(1);
}

#[test]
fn a_category_that_matches_no_tool_is_named_once_all_its_policies_were_seen() {
    let dir = two_servers();
    let notes = |command| {
        let mut notes = dir.run(command).json()["notes"].take();
        let list = notes.as_array_mut().unwrap();
        list.retain(|note| note.to_string().contains("`categories`"));
        notes
    };
    assert_eq!(notes("lint --format json"), json!([]));
    dir.write(".policy.toml", TWO_SERVERS.replace("get_*", "gte_*"));
    dir.run("lint")
        .exits(0)
        .says("No tool matches `gte_*`, under `categories` in `.policy.toml`");
    dir.json("policies/ci2.json", &policy(json!({ "get_status": {} })));
    assert_eq!(notes("lint policies/ci.json --format json"), json!([]));
}

#[test]
fn a_glob_that_matches_nothing_and_a_trace_with_two_policies_are_errors() {
    let dir = two_servers();
    dir.json("policies/ci2.json", &policy(json!({})))
        .run("test")
        .exits(2)
        .says("more than one policy");
    dir.write(
        ".policy.toml",
        TWO_SERVERS.replace("chat.json", "caht.json"),
    )
    .run("lint")
    .exits(2)
    .says("matches no policy");
    dir.write(
        ".policy.toml",
        TWO_SERVERS.replace("traces/chat", "traces/caht"),
    )
    .run("test")
    .exits(2)
    .says("matches no trace");
}

#[test]
fn levels_and_ignores_apply_and_a_stale_ignore_is_reported_only_when_sure() {
    let dir = Dir::with_tools(json!({ "create_a": {}, "run_b": {} }));
    dir.json("sub/policy.json", &policy(json!({ "get_c": {} })));
    let config = "[rules]\nwrite-without-limits = \"note\"\n[[ignore]]\nrule = \"execute-without-limits\"\ntool = \"run_*\"\nreason = \"Queued.\"\n";
    assert_eq!(
        dir.write(".policy.toml", config).rules(),
        ["write-without-limits"]
    );
    dir.run("lint").exits(0);
    dir.run("lint sub").exits(0);
    assert_eq!(
        dir.json("policy.json", &policy(json!({ "get_c": {} })))
            .rules(),
        ["unused-ignore"]
    );
    dir.run("lint policy.json").exits(0);
}

#[test]
fn a_malformed_configuration_is_shown_at_its_place_and_the_schema_refuses_it_too() {
    let schema = jsonschema::draft202012::new(&Dir::new().run("schema config").json()).unwrap();
    assert!(schema.is_valid(&toml::from_str(TWO_SERVERS).unwrap()));
    let cases = [
        ("exclud = []", "Did you mean `exclude`"),
        (
            "[rules]\ndefault-alow = \"off\"",
            "Did you mean `default-allow`",
        ),
        ("[rules]\ndefault-allow = \"warn\"", "is no level"),
        ("[rules]\nunknown-key = \"off\"", "validity rule"),
        ("[[ignore]]\nrule = \"default-allow\"", "needs a `reason`"),
        ("[server]\npolicy = \"policy.json\"", "[[server]]"),
        (
            "[[server]]\ncategories = { a = \"exec\" }",
            "is no category",
        ),
        ("exclude = [", ".policy.toml:1:"),
        ("\n[[server]]\npolcy = \"a\"", "Did you mean `policy`"),
        ("\n[[server]]\npolcy = \"a\"", ".policy.toml:3:1"),
        ("server = [[\"a\"]]", "expected a table"),
        ("exclude = [\"a\", 1]", ".policy.toml:1:17"),
        ("[server.categories]\na = \"read\"", "[[server]]"),
        ("rules = 2026-01-01", "expected a table"),
        ("exclude = true", "a string or a list of strings"),
        ("[rules]\ndefault-allow = false", "Write `off`"),
        ("[[ignore]]\nreason = \"Known.\"", "needs `rule`"),
    ];
    for (text, cause) in cases {
        Dir::with_tools(runner())
            .write(".policy.toml", text)
            .run("lint")
            .exits(2)
            .says(cause)
            .says(".policy.toml:");
        assert!(
            !toml::from_str(text).is_ok_and(|value| schema.is_valid(&value)),
            "{text}"
        );
    }
}

#[test]
fn a_search_takes_dot_folders_and_tracked_files_but_not_what_git_ignores() {
    let dir = Dir::new();
    for name in [
        ".mcp/policy.json",
        "build/policy.json",
        "build/kept.policy.json",
        "a b/é.policy.json",
        "notpolicy.json",
    ] {
        dir.write(name, "{");
    }
    dir.write(".gitignore", "build/\n")
        .write(".ignore", ".mcp\n")
        .git("init -q")
        .git("add -f build/kept.policy.json");
    assert_eq!(
        strings(&dir.run("lint --format json").json()["findings"], "file"),
        [
            ".mcp/policy.json",
            "a b/é.policy.json",
            "build/kept.policy.json"
        ]
    );
}

#[test]
fn a_question_mark_takes_one_character_as_in_a_guarantee() {
    let dir = Dir::with_tools(json!({ "delete_é": {} }));
    dir.run("lint").exits(1);
    dir.write(
        ".policy.toml",
        "[[server]]\ncategories = { 'delete_?' = 'read' }",
    );
    dir.run("lint").exits(0);
}
