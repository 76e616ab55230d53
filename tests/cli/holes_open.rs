//! Holes beside a rule that is right as far as it goes: open arguments, lists of what is denied, and allowlists that go on.

use crate::support::*;

/// The first argument is required. A text stands for a string with that description.
fn described(name: &str, description: &str, arguments: Value) -> Value {
    let mut properties = arguments.as_object().unwrap().clone();
    for value in properties.values_mut().filter(|value| value.is_string()) {
        *value = json!({ "type": "string", "description": value });
    }
    let required = Vec::from_iter(properties.keys().take(1).cloned());
    json!({ "name": name, "description": description, "inputSchema": { "type": "object", "properties": properties, "required": required } })
}

fn project(catalog: Value, tools: Value) -> Dir {
    let dir = Dir::with_tools(tools);
    dir.json("tools.json", &catalog);
    dir
}

/// The level and the last call of each finding of `rule`. The policy must allow that call.
fn found(dir: &Dir, rule: &str) -> Vec<(String, Value)> {
    let report = dir.run(&format!("lint --rule {rule} --format json")).json();
    let each = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| {
            let call = finding["witness"].as_array().unwrap().last().unwrap();
            assert!(dir.allows(call["tool"].as_str().unwrap(), &call["args"]));
            (
                finding["severity"].as_str().unwrap().to_owned(),
                call["args"].clone(),
            )
        });
    each.collect()
}

fn flag() -> Value {
    json!({ "type": "boolean" })
}

fn texts() -> Value {
    json!({ "type": "array", "items": { "type": "string" } })
}

#[test]
fn an_open_argument_defeats_a_guarded_one_until_it_has_a_rule() {
    let pinned = |key, value| json!({ "require": when(key, "eq", value) });
    for (name, arguments, rules, open) in [
        (
            "get_pods",
            json!({ "namespace": "", "allNamespaces": flag() }),
            pinned("namespace", json!("dev")),
            "allNamespaces",
        ),
        (
            "apply_resource",
            json!({ "namespace": "", "manifest": "" }),
            pinned("namespace", json!("dev")),
            "manifest",
        ),
        (
            "list_rows",
            json!({ "database": "", "connectionString": "" }),
            pinned("database", json!("dev")),
            "connectionString",
        ),
        (
            "get_report",
            json!({ "team": "", "view": "Takes precedence over team." }),
            pinned("team", json!("a")),
            "view",
        ),
        (
            "post_note",
            json!({ "text": "", "channel_id": "", "channel_name": "" }),
            pinned("channel_id", json!("C1")),
            "channel_name",
        ),
        (
            "send_email",
            json!({ "to": texts(), "bcc": texts(), "reply_to": "" }),
            pinned("to", json!(["a@example.com"])),
            "bcc",
        ),
        (
            "create_issue",
            json!({ "owner": "", "repo": "" }),
            pinned("repo", json!("web")),
            "owner",
        ),
        (
            "run_program",
            json!({ "command": "", "args": texts() }),
            pinned("command", json!("git")),
            "args",
        ),
        (
            "send_payment",
            json!({ "amount": { "type": "number" }, "currency": "" }),
            json!({ "require": when("amount", "lte", json!(9)) }),
            "currency",
        ),
        (
            "update_page",
            json!({ "id": "", "archived": flag(), "in_trash": flag() }),
            json!({ "deny_if": when("archived", "eq", json!(true)) }),
            "in_trash",
        ),
    ] {
        let catalog = json!([described(name, "", arguments)]);
        let all = found(
            &project(catalog.clone(), json!({ name: rules })),
            "defeated-rule",
        );
        assert!(
            matches!(all.as_slice(), [(_, args)] if !args[open].is_null()),
            "{name}: {all:?}"
        );
        let mut closed = rules;
        closed["deny_if"] = [
            closed["deny_if"].as_array().cloned().unwrap_or_default(),
            vec![when(open, "exists", json!(true))[0].clone()],
        ]
        .concat()
        .into();
        assert_eq!(
            found(&project(catalog, json!({ name: closed })), "defeated-rule"),
            [],
            "{name}"
        );
    }
}

#[test]
fn a_guarantee_is_not_proved_while_an_argument_can_undo_it() {
    let catalog = json!([described(
        "get_pods",
        "",
        json!({ "namespace": "", "allNamespaces": flag() })
    )]);
    let dir = project(catalog, json!({ "get_pods": {} }));
    let dev = "[[guarantee]]\nname = 'Only dev'\nalways = [{ path = 'args.namespace', op = 'eq', value = 'dev' }]\n";
    dir.write("guarantees.toml", dev)
        .run("test --fix")
        .exits(1)
        .says("`args.allNamespaces` of `get_pods` can get round it");
    dir.write("guarantees.toml", format!("{dev}[[guarantee]]\nname = 'Not all'\nnever = [{{ path = 'args.allNamespaces', op = 'exists', value = true }}]"));
    dir.run("test --fix").exits(0);
    dir.run("lint").exits(0);
}

#[test]
fn the_same_argument_is_open_on_a_tool_that_does_as_much() {
    let names = [
        "scale_app",
        "restart_app",
        "get_logs",
        "star_app",
        "create_addon",
    ];
    let catalog =
        Value::from_iter(names.map(|name| described(name, "", json!({ "app": "", "name": "" }))));
    let open = |key| {
        let mut tools = Value::from_iter(names.map(|name| (name.to_owned(), json!({}))));
        tools["scale_app"] = json!({ "require": when(key, "eq", json!("staging")) });
        strings(
            &project(catalog.clone(), tools)
                .run("lint --rule unguarded-sibling --format json")
                .json()["findings"],
            "tool",
        )
    };
    assert_eq!(open("app"), ["restart_app", "create_addon"]);
    // An add-on's name is not an app's.
    assert_eq!(open("name"), ["restart_app"]);
}

#[test]
fn reaching_the_host_is_a_warning_beside_another_rule_and_otherwise_a_note() {
    for (name, description, open, schema) in [
        (
            "take_screenshot",
            "",
            "filename",
            json!("Where to save the file"),
        ),
        (
            "send_message",
            "",
            "attachments",
            json!({ "type": "array", "items": { "type": "string" }, "description": "Paths of files" }),
        ),
        ("run_container", "Run a Docker image", "volumes", texts()),
        (
            "aggregate",
            "Read from MongoDB",
            "pipeline",
            json!({ "type": "array" }),
        ),
    ] {
        let catalog = json!([described(
            name,
            description,
            json!({ "target_id": "", open: schema })
        )]);
        let level = |rules| {
            Vec::from_iter(
                found(
                    &project(catalog.clone(), json!({ name: rules })),
                    "open-reach",
                )
                .into_iter()
                .map(|(level, _)| level),
            )
        };
        assert_eq!(level(json!({})), ["note"], "{name}");
        assert_eq!(
            level(json!({ "require": when("target_id", "eq", json!("a")) })),
            ["warning"]
        );
        assert!(level(json!({ "deny_if": when(open, "exists", json!(true)) })).is_empty());
    }
    let hosted = described(
        "create_file",
        "In a GitHub repository",
        json!({ "path": "The file to write", "owner": "Its owner", "repo": "" }),
    );
    assert_eq!(
        found(
            &project(json!([hosted]), json!({ "create_file": {} })),
            "open-reach"
        ),
        []
    );
}

#[test]
fn a_list_of_what_is_denied_is_got_round_and_no_fix_turns_it_green() {
    for (description, key, pattern, way_round) in [
        (
            "Run a shell command",
            "command",
            r"rm\s+-(rf|fr)",
            "rm -r -f example",
        ),
        (
            "Run a shell command",
            "command",
            r"\bcurl\b",
            "c''url example",
        ),
        (
            "Run SQL on Postgres",
            "sql",
            "DROP TABLE",
            "DROP/**/TABLE example",
        ),
        (
            "Run SQL on SQL Server",
            "sql",
            r"(?i)\btruncate\b",
            "EXEC('t' + 'runcate TABLE example')",
        ),
        (
            "Fetch a page",
            "url",
            r"(?i)localhost|127\.0\.0\.1",
            "http://[::1]/",
        ),
        ("Fetch a page", "url", r"192\.0\.2\.", "http://3221225985/"),
        (
            "Check a server",
            "hostname",
            r"^db\.example\.com$",
            "192.0.2.1",
        ),
    ] {
        let rules = json!({ "deny_if": when(key, "regex", json!(pattern)), "limits": [limit("c", 5, "minute")] });
        let dir = project(
            json!([described("run", description, json!({ key: "" }))]),
            json!({ "run": rules }),
        );
        assert_eq!(
            found(&dir, "denylist-bypass"),
            [("warning".to_owned(), json!({ key: way_round }))]
        );
        dir.run("lint --fix").exits(1);
    }
    let lite = json!([described("run", "Run SQL on SQLite", json!({ "sql": "" }))]);
    assert_eq!(
        found(
            &project(
                lite,
                json!({ "run": { "deny_if": when("sql", "regex", json!(r"(?i)\bdrop\b")) } })
            ),
            "denylist-bypass"
        ),
        []
    );

    let dir = Dir::with_tools(
        json!({ "shell": { "deny_if": when("command", "regex", json!("^rm -rf")) } }),
    );
    dir.write(
        ".policy.toml",
        "[[server]]\nname = 'builtin'\npolicy = 'policy.json'",
    );
    assert_eq!(found(&dir, "denylist-bypass")[0].0, "note");
}

#[test]
fn an_allowlist_that_goes_on_is_found_and_a_closed_one_is_not() {
    for (name, key, schema, op, open, closed) in [
        (
            "search_issues",
            "jql",
            json!(""),
            "regex",
            json!(r"^project = DOCS\b"),
            json!(r"^project = DOCS AND key = DOCS-\d+$"),
        ),
        (
            "send_email",
            "to",
            json!("Recipient email"),
            "regex",
            json!(r"@example\.com$"),
            json!(r"^\w+@example\.com$"),
        ),
        (
            "run_shell",
            "command",
            json!("A shell command"),
            "regex",
            json!(r"^git (status|diff)( [\w./=-]+)*$"),
            json!(r"^git (status|diff)( --stat| \w+)*$"),
        ),
        (
            "run_shell",
            "command",
            json!("A shell command"),
            "regex",
            json!(r"^git diff( [\w./=-]+)*$"),
            json!(r"^git diff --( [\w./=-]+)*$"),
        ),
        (
            "search_issues",
            "q",
            json!(""),
            "contains",
            json!("org:acme"),
            json!("is:open"),
        ),
        (
            "exec_in_pod",
            "command",
            texts(),
            "contains",
            json!("ls"),
            json!("--dry-run"),
        ),
        (
            "send_email",
            "to",
            texts(),
            "contains",
            json!("a@example.com"),
            Value::Null,
        ),
        (
            "delete_many",
            "filter",
            json!({ "type": "object" }),
            "exists",
            json!(true),
            Value::Null,
        ),
    ] {
        let catalog = json!([described(name, "", json!({ key: schema }))]);
        let count = |op, value| {
            found(
                &project(
                    catalog.clone(),
                    json!({ name: { "require": when(key, op, value) } }),
                ),
                "open-ended-allowlist",
            )
            .len()
        };
        assert_eq!(count(op, open), 1, "{name}");
        assert!(closed.is_null() || count(op, closed) == 0, "{name}");
    }
    let labelled = json!([described("create_issue", "", json!({ "labels": texts() }))]);
    assert_eq!(
        found(
            &project(
                labelled,
                json!({ "create_issue": { "require": when("labels", "contains", json!("bot")) } })
            ),
            "open-ended-allowlist"
        ),
        []
    );
}

#[test]
fn an_argument_that_is_forbidden_runs_nothing() {
    let catalog = json!([described("run_job", "", json!({ "job": "", "script": "" }))]);
    let rules = |rules| {
        project(catalog.clone(), json!({ "run_job": rules }))
            .run("lint --rule freeform-argument")
            .code
    };
    assert_eq!(
        [
            rules(json!({})),
            rules(json!({ "deny_if": when("script", "exists", json!(true)) }))
        ],
        [1, 0]
    );
}

#[test]
fn a_path_among_the_files_that_a_call_brings_is_not_the_hosts() {
    let files = json!({ "type": "array", "items": { "type": "object", "properties": { "name": { "type": "string" }, "content": { "type": "string" } } } });
    for (arguments, findings) in [
        (json!({ "entry_path": "" }), 1),
        (json!({ "entry_path": "", "files": files }), 0),
    ] {
        let dir = project(
            json!([described("deploy_function", "", arguments)]),
            json!({ "deploy_function": {} }),
        );
        assert_eq!(found(&dir, "open-reach").len(), findings);
    }
}

#[test]
fn a_list_of_amounts_that_is_pinned_is_capped() {
    let dir = Dir::with_tools(
        json!({ "transfer_funds": { "require": when("amounts", "eq", json!([1])), "limits": [limit("c", 5, "day")] } }),
    );
    dir.run("lint --rule financial-without-cap")
        .exits(0)
        .says("no findings");
}
