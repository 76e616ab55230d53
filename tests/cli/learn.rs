//! `policy init --traces`.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::support::{Dir, Ran, parse_lines};

fn call(tool: &str, args: Value) -> Value {
    json!({ "at": "+7s", "tool": tool, "args": args })
}

fn calls(tool: &str, args: impl Fn(usize) -> Value) -> Vec<Value> {
    (0..40).map(|index| call(tool, args(index))).collect()
}

fn learn(dir: &Dir, lines: &[Value]) -> Ran {
    dir.lines("seen.jsonl", json!(lines));
    dir.run("init --traces seen.jsonl -o policy.json").exits(0)
}

fn expect(dir: &Dir, effect: &str, lines: &[Value]) {
    let mut lines = lines.to_vec();
    for line in &mut lines {
        line["expect"] = json!(effect);
    }
    dir.lines("check.jsonl", json!(lines));
    dir.run("test check.jsonl").exits(0);
}

fn assert_lints_clean(dir: &Dir) {
    dir.run("lint policy.json").exits(0).says("no findings");
}

fn rules(dir: &Dir, tool: &str) -> Value {
    serde_json::from_str::<Value>(&dir.read("policy.json")).unwrap()["tools"][tool].clone()
}

fn steady_traffic(seed: u8, length: usize) -> Vec<Value> {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut below = |bound: usize| rng.next_u32() as usize % bound;
    let mut lines = Vec::new();
    for _ in 0..length {
        let id = below(1_000_000);
        let env = ["dev", "dev", "staging"][below(3)];
        let folder = ["src", "src/deep/er", "docs"][below(3)];
        let host = ["docs.example.com", "api.example.com"][below(2)];
        let mut line = match below(7) {
            0 => call("run_case", json!({ "env": env, "case_id": id })),
            1 => call(
                "write_file",
                json!({ "path": format!("/srv/app/{folder}/f{id}.rs"), "content": format!("text {id}") }),
            ),
            2 => call(
                "fetch_page",
                json!({ "url": format!("https://{host}/page/{id}?q=1") }),
            ),
            3 => call(
                "push_branch",
                json!({ "branch": format!("agent/fix-{id}") }),
            ),
            4 => call(
                "create_refund",
                json!({ "amount": 1 + below(200), "reason": format!("order {id} was late") }),
            ),
            5 => call(
                "run_query",
                json!({ "sql": format!("SELECT * FROM orders WHERE id = {id}") }),
            ),
            _ => call(
                "send_email",
                json!({ "to": format!("user{id}@example.com") }),
            ),
        };
        line["at"] = json!(format!("+{}ms", below(8000)));
        line["grant"] = json!(format!("agent-{}", below(3)));
        lines.push(line);
    }
    lines
}

#[test]
fn half_of_steady_traffic_teaches_the_other_half_and_nothing_else() {
    for (seed, half) in [(1, 300), (2, 700), (3, 2000)] {
        let traffic = steady_traffic(seed, 2 * half);
        let (first, second) = traffic.split_at(half);
        let dir = Dir::new();
        learn(&dir, first).says("`create_refund`: financial");
        expect(&dir, "allow", first);
        assert_lints_clean(&dir);

        dir.lines("later.jsonl", json!(second));
        dir.run("test --update later.jsonl").exits(0);
        let later = parse_lines(&dir.read("later.jsonl"));
        let allowed = later.iter().filter(|line| line["expect"] == "allow");
        assert!(allowed.count() * 100 >= half * 99, "seed {seed}");

        let others = [
            call("run_case", json!({ "env": "prod" })),
            call("run_case", json!({})),
            call("write_file", json!({ "path": "/srv/other/a.rs" })),
            call("write_file", json!({ "path": "/srv/app-backup/a.rs" })),
            call("write_file", json!({ "path": "/srv/app/../a.rs" })),
            call("write_file", json!({ "path": "/srv/app/.env" })),
            call(
                "fetch_page",
                json!({ "url": "https://docs.example.com.other.test/" }),
            ),
            call("fetch_page", json!({ "url": "https://docsxexample.com/" })),
            call("push_branch", json!({ "branch": "main" })),
            call("push_branch", json!({ "branch": "agent/fix:main" })),
            call("create_refund", json!({ "amount": 401 })),
            call("create_refund", json!({ "amount": -1 })),
            call(
                "run_query",
                json!({ "sql": "SELECT 1; DELETE FROM orders" }),
            ),
            call("send_email", json!({ "to": "user@other.test" })),
            call("delete_project", json!({})),
        ];
        expect(&dir, "deny", &others);
    }
}

#[test]
fn the_notes_say_what_each_rule_rests_on() {
    let mut lines = calls(
        "create_refund",
        |n| json!({ "amount": 20 + n, "currency": "EUR", "order_id": n }),
    );
    lines.push(call("write_file", json!({ "path": "/srv/app/a.txt" })));
    lines.push(json!({ "tool": "delete_project", "expect": "deny", "repeat": 3 }));
    let dir = Dir::new();
    insta::assert_snapshot!(learn(&dir, &lines).err + &dir.read("policy.json"));
}

#[test]
fn omitted_null_mixed_and_unrecorded_arguments_still_pass() {
    let mut lines = calls("deploy_service", |n| match n % 4 {
        0 => json!({}),
        1 => json!({ "env": null, "amount": null }),
        _ => json!({ "env": "dev", "amount": n }),
    });
    lines.extend(calls("write_file", |n| match n {
        0 => json!({ "path": 7, "mode": ["a"], "a.b": "x", "": 1 }),
        _ => json!({ "path": format!("/srv/app/{n}"), "mode": "a", "a.b": "x" }),
    }));
    lines.extend(calls("run_case", |_| json!({ "env": "dev" })));
    lines.push(json!({ "tool": "run_case", "args_recorded": false }));
    let dir = Dir::new();
    learn(&dir, &lines).says("the arguments of 1 call were not recorded");
    expect(&dir, "allow", &lines);
    let others = [
        json!({ "env": "prod" }),
        json!({ "amount": 79 }),
        json!({ "amount": "900" }),
    ];
    expect(
        &dir,
        "deny",
        &others.map(|args| call("deploy_service", args)),
    );
    let found = dir.rules();
    assert!(
        !found.iter().any(|rule| rule.starts_with("deny-")),
        "{found:?}"
    );
}

#[test]
fn an_optional_folder_host_or_branch_is_held_when_it_is_given() {
    let lines = calls("create_report", |n| match n % 3 {
        0 => json!({}),
        _ => {
            json!({ "file": format!("/srv/my-app/{n}"), "url": format!("https://a{}.example.com/{n}", n % 2), "branch": format!("agent/{n}") })
        }
    });
    let dir = Dir::new();
    learn(&dir, &lines);
    assert_lints_clean(&dir);
    let report = |(key, value): (&str, &str)| call("create_report", json!({ key: value }));
    let alike = [
        ("file", "/srv/my-app/a/b"),
        ("url", "https://a1.example.com/"),
        ("branch", "agent/x"),
    ];
    expect(&dir, "allow", &alike.map(report));
    let others = [
        ("file", "/srv/my-app2/a"),
        ("file", "/srv/my-app/../a"),
        ("file", "/srv"),
        ("file", ""),
        ("url", "https://a2.example.com/"),
        ("url", "https://a1.example.com.other.test/"),
        ("branch", "main"),
        ("branch", "agent/x:main"),
    ];
    expect(&dir, "deny", &others.map(report));
}

#[test]
fn odd_paths_are_escaped_and_a_hazardous_one_is_allowed_only_as_it_was() {
    for folder in ["/srv/a+b (1)/", "C:\\Users\\me\\", "./notes/", "~/é.d/"] {
        let mut lines = calls(
            "write_file",
            |n| json!({ "path": format!("{folder}note [{n}].md") }),
        );
        lines.push(call(
            "write_file",
            json!({ "path": format!("{folder}../seen.md") }),
        ));
        let dir = Dir::new();
        learn(&dir, &lines).says("1 exact value that you should check");
        let write = |path: String| call("write_file", json!({ "path": path }));
        expect(&dir, "allow", &[write(format!("{folder}new.md"))]);
        let others = [
            format!("{folder}../new.md"),
            "/srv/aab 1/a".into(),
            "~/éxd/a".into(),
        ];
        expect(&dir, "deny", &others.map(write));
    }
}

#[test]
fn free_text_ids_and_redacted_values_get_no_rule() {
    let args = json!({ "message": "hi", "user_id": 7, "key": "[REDACTED]", "note": "all is well" });
    let dir = Dir::new();
    learn(&dir, &calls("post_update", |_| args.clone())).says("`args.key`: redacted");
    assert_eq!(rules(&dir, "post_update").as_object().unwrap().len(), 1);
}

#[test]
fn a_peak_is_of_one_grant_in_one_fixed_window_of_one_trace() {
    let burst = |at: &str, grant: &str, repeat: u32| json!({ "at": at, "tool": "list_items", "grant": grant, "repeat": repeat });
    let lines = json!([
        burst("+59s", "a", 6),
        burst("+0s", "b", 7),
        burst("+1s", "b", 5)
    ]);
    let dir = Dir::new();
    dir.lines("traces/a.jsonl", lines.clone())
        .lines("traces/b.jsonl", lines);
    dir.run("init --traces traces -o policy.json").exits(0);
    assert_eq!(rules(&dir, "list_items")["limits"][0]["max"], 14);
}

#[test]
fn a_burst_without_times_is_allowed_and_is_no_loose_limit() {
    let lines = [json!({ "tool": "create_issue", "repeat": 5000 })];
    let dir = Dir::new();
    learn(&dir, &lines).says("no times");
    expect(&dir, "allow", &lines);
    assert_lints_clean(&dir);
}

#[test]
fn more_grants_than_are_told_apart_still_fit() {
    let lines: Vec<Value> = (0..21_000)
        .map(|n| json!({ "tool": "list_items", "grant": n.to_string() }))
        .collect();
    learn(&Dir::new(), &lines).says("peaks may be overstated");
}

#[test]
fn a_rare_sibling_and_an_unused_argument_are_no_way_round() {
    let text = json!({ "type": "string" });
    let tool = |name: &str, properties: Value, required: &str| json!({ "name": name, "inputSchema": { "properties": properties, "required": [required] } });
    let catalog = json!([
        tool("write_file", json!({ "path": text }), "path"),
        tool("edit_file", json!({ "path": text }), "path"),
        tool("send_email", json!({ "to": text, "cc": text }), "to"),
    ]);
    let mut lines = calls(
        "write_file",
        |n| json!({ "path": format!("/srv/app/{n}.md") }),
    );
    lines.extend(calls(
        "send_email",
        |n| json!({ "to": format!("u{n}@example.com") }),
    ));
    lines.push(call("edit_file", json!({ "path": "/srv/app/1.md" })));
    let dir = Dir::new();
    dir.json("tools.json", &catalog);
    learn(&dir, &lines).says("1 call, and 40 calls of `write_file`");
    assert_lints_clean(&dir);
    let others = [
        call("edit_file", json!({ "path": "/etc/hosts" })),
        call(
            "send_email",
            json!({ "to": "u@example.com", "cc": "u@other.test" }),
        ),
    ];
    expect(&dir, "deny", &others);
}

#[test]
fn stdin_is_read_and_bad_input_writes_nothing() {
    let dir = Dir::new();
    let from_stdin = |text: &'static str| {
        dir.run_with(&["init", "--traces", "-", "-o", "policy.json"], |command| {
            command.write_stdin(text);
        })
    };
    from_stdin(r#"{"tool":"a","expect":"deny"}"#)
        .exits(2)
        .says("no allowed call");
    from_stdin("{\"tool\":\"a\"}\n{\"tool\":")
        .exits(2)
        .says("line 2");
    assert!(!dir.path("policy.json").exists());
    from_stdin(r#"{"tool":"a"}"#).exits(0);
    from_stdin(r#"{"tool":"a"}"#)
        .exits(2)
        .says("exists already");
    dir.run("init a --traces policy.json")
        .exits(2)
        .says("cannot be used with");
}

#[test]
fn short_traffic_gets_a_daily_budget() {
    let dir = Dir::new();
    learn(&dir, &calls("create_refund", |_| json!({ "amount": 50 })));
    assert_lints_clean(&dir);
    let refund = |expect: &str| json!({ "at": "+1m", "tool": "create_refund", "args": { "amount": 100 }, "expect": expect });
    let mut day = vec![refund("allow"); 200];
    day.push(refund("deny"));
    dir.lines("day.jsonl", json!(day));
    dir.run("test day.jsonl").exits(0);
}

#[test]
fn a_budget_of_small_amounts_is_not_overrun_by_fractions() {
    let lines = calls(
        "create_refund",
        |n| json!({ "amount": 1.5 + (n % 5) as f64 }),
    );
    let learnt_budget = |kind: &str| {
        let dir = Dir::new();
        let schema = json!({ "properties": { "amount": { "type": kind } } });
        dir.json(
            "tools.json",
            &json!([{ "name": "create_refund", "inputSchema": schema }]),
        );
        learn(&dir, &lines);
        assert_lints_clean(&dir);
        expect(&dir, "allow", &lines);
        rules(&dir, "create_refund")["limits"][1]["max"].as_i64()
    };
    // Twice the 9 calls of the busiest minute, at 10 each.
    assert_eq!(learnt_budget("number"), Some(180));
    assert!(learnt_budget("integer") < Some(90));
}

#[test]
fn the_default_of_an_optional_argument_is_no_hole() {
    let properties = json!({
        "branch": { "type": "string", "default": "master" },
        "base_branch": { "type": "string", "description": "Defaults to the repository's default branch" },
        "amount": { "type": "number", "default": 0 },
    });
    let lines = calls("create_report", |n| {
        let branch = format!("agent/{n}");
        match n % 3 {
            0 => json!({}),
            1 => json!({ "branch": "main", "base_branch": branch, "amount": n }),
            _ => json!({ "branch": branch, "base_branch": branch, "amount": n }),
        }
    });
    let dir = Dir::new();
    let tool = json!({ "name": "create_report", "inputSchema": { "properties": properties } });
    dir.json("tools.json", &json!([tool]));
    learn(&dir, &lines);
    assert_lints_clean(&dir);
    let others = [
        json!({ "branch": "prod" }),
        json!({ "base_branch": "prod" }),
        json!({ "amount": "900" }),
    ];
    expect(
        &dir,
        "deny",
        &others.map(|args| call("create_report", args)),
    );
}

#[test]
fn a_file_url_keeps_its_folder() {
    let dir = Dir::new();
    learn(
        &dir,
        &calls(
            "read_resource",
            |n| json!({ "uri": format!("file:///data/docs/{n}.md") }),
        ),
    );
    assert_lints_clean(&dir);
    let read = |path: &str| call("read_resource", json!({ "uri": format!("file://{path}") }));
    expect(&dir, "allow", &[read("/data/docs/new.md")]);
    let others = ["/etc/hosts", "/data/docs/../a", "/data/docs/%2e%2e/a"];
    expect(&dir, "deny", &others.map(read));
}

/// Learning and lint ask the same code what a folder, a host or a write is.
#[test]
fn a_learnt_policy_has_no_hole() {
    let kinds = [
        ("write_file", "Write a file", "path", "/srv/app/logs/N.txt"),
        ("write_file", "Write a file", "path", "~/notes/N/a.md"),
        ("write_file", "Write a file", "path", r"C:\Work\N.txt"),
        ("read_file", "Read a file", "path", "src/N/mod.rs"),
        ("fetch_page", "", "url", "https://team.github.io/N"),
        ("fetch_page", "", "url", "https://a.example.co.uk:8443/?q=N"),
        ("send_email", "", "to", "userN@example.de"),
        ("push_files", "", "branch", "agent/fix-N"),
        ("get_rows", "Query SQL Server", "sql", "SELECT aN FROM t"),
        ("get_rows", "Query PostgreSQL", "sql", "select aN from t;"),
        ("get_rows", "Query MySQL", "sql", "SELECT aN FROM t"),
    ];
    for (tool, description, key, shape) in kinds {
        let dir = Dir::new();
        let schema = json!({ "properties": { key: { "type": "string" } }, "required": [key] });
        let entry = json!({ "name": tool, "description": description, "inputSchema": schema });
        dir.json("tools.json", &json!([entry]));
        let args = |n: usize| json!({ key: shape.replace('N', &n.to_string()) });
        learn(&dir, &calls(tool, args));
        assert!(rules(&dir, tool)["require"].is_array(), "{shape}");
        assert_lints_clean(&dir);
    }
}
