//! Guarantees: their file, how it is found, and what is reported.

use crate::support::*;

const MAIN: &str = r#"[[guarantee]]
name = "Nothing is pushed to main"
categories = ["write", "destructive"]
never = [{ path = "args.branch", op = "in", value = ["main", "master"] }]
"#;

fn guarded(branches: Value) -> Value {
    json!({ "require": when("branch", "regex", json!("^[a-z]+$")), "deny_if": when("branch", "in", branches) })
}

fn catalog() -> Value {
    let tool = |name: &str, properties: Value| json!({ "name": name, "inputSchema": { "type": "object", "properties": properties } });
    let text = json!({ "type": "string" });
    let files =
        json!({ "type": "array", "items": { "type": "object", "properties": { "path": text } } });
    json!([
        tool("push_files", json!({ "branch": text, "files": files })),
        tool("update_file", json!({ "branch": text })),
        tool("get_issue", json!({ "url": text })),
        tool("delete_repo", json!({ "repo": text })),
    ])
}

fn kept() -> Value {
    policy(json!({ "push_files": guarded(json!(["main", "master"])), "get_issue": {} }))
}

fn slipped() -> Value {
    policy(json!({ "push_files": guarded(json!(["main"])), "update_file": {} }))
}

fn project(policy: &Value, guarantees: &str) -> Dir {
    let dir = Dir::new();
    dir.json("policy.json", policy)
        .json("tools.json", &catalog());
    dir.write("guarantees.toml", guarantees);
    dir
}

fn one(body: &str) -> String {
    format!("[[guarantee]]\nname = \"It holds\"\n{body}\n")
}

fn never(path: &str, op: &str, value: &str) -> String {
    format!("never = [{{ path = \"{path}\", op = \"{op}\", value = {value} }}]")
}

fn statuses(ran: &Ran) -> Vec<String> {
    strings(&ran.json()["guarantees"], "status")
}

#[test]
fn a_pass_is_one_line_and_needs_no_traces() {
    let dir = project(&kept(), &one("tools = \"delete_*\"\ncallable = false"));
    for line in [
        "test",
        "test .",
        "test guarantees.toml",
        "test --policy policy.json",
    ] {
        assert_eq!(
            dir.run(line).exits(0).out,
            "Proved 1 guarantee.\n",
            "{line}"
        );
    }
    dir.lines(
        "traces/a.jsonl",
        json!([{ "tool": "get_issue", "expect": "allow" }]),
    );
    assert_eq!(
        dir.run("test traces/a.jsonl").exits(0).out,
        "Replayed 1 trace: 1 call passed, 0 failed. Proved 1 guarantee.\n"
    );
}

#[test]
fn each_kind_of_breach_is_drawn() {
    let tools = json!({
        "push_files": guarded(json!(["main"])),
        "update_file": {},
        "get_issue": { "limits": [limit("reads", 5, "hour")] },
    });
    let guarantees = [
        MAIN,
        "[[guarantee]]\nname = \"Only our host\"\nalways = [{ path = \"args.url\", op = \"host\", value = \"example.com\" }]\n",
        "[[guarantee]]\nname = \"Few reads\"\ntools = [\"get_issue\"]\nat_most = { max = 8, window = \"day\" }\n",
        "[[guarantee]]\nname = \"Clean-up works\"\ntools = [\"delete_repo\"]\ncallable = true\n",
    ];
    insta::assert_snapshot!(
        project(&policy(tools), &guarantees.join("\n"))
            .run("test")
            .exits(1)
            .out
    );
}

#[test]
fn a_tool_that_the_server_may_add_points_at_the_default() {
    let open = json!({ "version": "1", "default": "allow", "hide": ["delete_repo"] });
    let dir = project(
        &open,
        &one("categories = \"destructive\"\ncallable = false"),
    );
    dir.run("test")
        .exits(1)
        .says("a tool that the server may add")
        .says("\"default\": \"allow\"");
}

#[test]
fn json_has_the_promised_keys_and_a_witness_that_replays() {
    let dir = project(&slipped(), MAIN);
    let mut entry = dir.run("test --format json").exits(1).json()["guarantees"][0].take();
    let mut witness = entry["witness"].take();
    assert_eq!(
        entry,
        json!({
            "name": "Nothing is pushed to main", "file": "guarantees.toml", "line": 2, "policy": "policy.json",
            "status": "broken", "tools": ["push_files", "update_file"], "witness": null, "uncovered": [], "readings": [],
        })
    );
    assert_eq!(witness[0]["args"]["branch"], "master");
    witness[0]["expect"] = json!("allow");
    dir.lines("traces/witness.jsonl", witness);
    assert_eq!(dir.run("test --format json").exits(1).json()["passed"], 1);
}

#[test]
fn a_long_witness_is_cut_for_people_only() {
    let dir = Dir::with_tools(json!({ "ping": { "limits": [limit("pings", 1, "minute")] } }));
    dir.write(
        "guarantees.toml",
        one("at_most = { max = 100, window = \"day\" }"),
    );
    dir.run("test").exits(1).says("and 61 more lines");
    let json = dir.run("test --format json").json();
    assert_eq!(
        json["guarantees"][0]["witness"].as_array().unwrap().len(),
        101
    );
}

#[test]
fn a_witness_that_does_not_fit_the_schema_is_marked() {
    let dir = with_schema(
        json!({ "deny_if": when("count", "gt", json!(5)) }),
        json!({ "properties": { "count": { "type": "integer" } }, "required": ["count"] }),
        &never("args.count", "gt", "5"),
    );
    dir.run("test")
        .exits(1)
        .says("# Does not fit the tool's schema");
    dir.run("test --format json")
        .says("does not fit the tool's schema");
}

#[test]
fn unknown_fails_with_its_reason() {
    let hard = json!({ "require": when("text", "regex", json!("^[ab]*a[ab]{40}$")) });
    let dir = Dir::with_tools(json!({ "say": hard }));
    let same = "always = [{ path = \"args.text\", op = \"regex\", value = \"^[ab]*a[ab]{20}[ab]{20}$|^c\" }]";
    dir.write("guarantees.toml", one(same));
    dir.run("test")
        .exits(1)
        .says("unknown-guarantee")
        .says("work budget")
        .says("1 unknown");
    assert_eq!(
        statuses(&dir.run("test --format json").says("work budget")),
        ["unknown"]
    );
}

#[test]
fn every_format_reports_a_breach() {
    let dir = project(
        &slipped(),
        &format!("{MAIN}{}", one("tools = \"delete_*\"\ncallable = false")),
    );
    let run = |format: &str| dir.run(&format!("test --format {format}")).exits(1);
    run("short").says("guarantees.toml:2:8: error[broken-guarantee] `policy.json` breaks");
    run("github").says("::error file=guarantees.toml,line=2,");
    run("markdown")
        .says("## policy test failed")
        .says(r#""branch":"master""#);
    let sarif = run("sarif").json();
    assert_eq!(
        strings(&sarif["runs"][0]["results"], "ruleId"),
        ["broken-guarantee"]
    );
    let junit = run("junit")
        .says("tests=\"2\" failures=\"1\"")
        .says("It holds (policy.json)");
    roxmltree::Document::parse(&junit.out).unwrap();
}

#[test]
fn a_malformed_file_names_the_place_and_the_fix() {
    let total = |inner: &str| format!("at_most = {{ {inner} }}");
    let cases = [
        ("nevr = []".to_owned(), "Did you mean `never`?"),
        ("tools = \"a\"".to_owned(), "claims nothing"),
        (
            "callable = false\nnever = []".to_owned(),
            "this is a second",
        ),
        ("callable = \"no\"".to_owned(), "without quotes"),
        ("always = []".to_owned(), "has no condition"),
        (
            "never = { path = \"args.a\", op = \"eq\", value = 1 }".to_owned(),
            "in brackets",
        ),
        (
            "never = [{ path = \"args.a\", op = \"eq\" }]".to_owned(),
            "needs `value`",
        ),
        (
            "callable = false\ntools = []".to_owned(),
            "`tools` is empty",
        ),
        (
            "callable = false\ncategories = []".to_owned(),
            "`categories` is empty",
        ),
        (
            "callable = false\ncategories = [\"wirte\"]".to_owned(),
            "Did you mean `write`?",
        ),
        ("callable = false\nexcept = [\"a[\"]".to_owned(), "no glob"),
        (
            format!("callable = false\n{}", one("callable = true")),
            "two guarantees are called",
        ),
        (never("branch", "eq", "1"), "\"args.branch\""),
        (never("args.files[0]", "eq", "1"), "takes no index"),
        (never("args.a", "undr", "1"), "Did you mean `under`?"),
        (never("args.a", "!=", "1"), "Did you mean `neq`?"),
        (never("args.a", "in", "\"main\""), "must be a list"),
        (never("args.a", "in", "[]"), "not empty"),
        (never("args.a", "lt", "\"5\""), "must be a number"),
        (never("args.a", "lt", "nan"), "never a date"),
        (never("args.a", "exists", "1"), "must be a boolean"),
        (never("args.a", "regex", "\"(?=a)\""), "RE2"),
        (never("args.a", "under", "\"/a/*\""), "no folder"),
        (never("args.a", "host", "[]"), "a list of 1 to 1,000"),
        (never("args.a", "sql", "\"read-only\""), "under `always`"),
        (
            total("max = 1, window = \"day\", per = \"team\""),
            "`grant` or `all`",
        ),
        (
            never("args.a", "host", "\"https://example.com\""),
            "no scheme",
        ),
        (
            never("args.a", "glob", &format!("\"{}\"", "a".repeat(1001))),
            "1,000 bytes",
        ),
        (
            total("max = -1, window = \"day\""),
            "from 0 to 1,000,000,000,000,000",
        ),
        (total("max = 1e16, window = \"day\""), "from 0 to"),
        (total("max = 1, window = \"daily\""), "Did you mean `day`?"),
        (
            total("max = 1, window = \"day\", of = \"args.a[]\""),
            "cannot go into a list",
        ),
    ];
    let dir = project(&kept(), "");
    for (body, fix) in cases {
        dir.write("guarantees.toml", one(&body));
        dir.run("test").exits(2).says("[guarantees.toml:").says(fix);
    }
    for empty in ["", "# Later.\n", "guarantee = []"] {
        dir.write("guarantees.toml", empty);
        dir.run("test").exits(2).says("holds no guarantee");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let dir = project(&slipped(), MAIN);
    let clean = dir.run("test --format json").exits(1).out;
    let windows = MAIN.replace('\n', "\r\n");
    for bytes in [format!("\u{feff}{windows}").into_bytes(), utf16(&windows)] {
        dir.write("guarantees.toml", bytes);
        assert_eq!(dir.run("test --format json").out, clean);
    }
}

#[test]
fn a_guarantee_that_checks_nothing_is_an_error() {
    let both = |first: &str, second: &str| {
        format!(
            "never = [{{ path = \"args.branch\", op = \"eq\", value = \"main\" }}, {{ path = \"{first}\", op = \"eq\", value = \"{second}\" }}]"
        )
    };
    let cases = [
        (
            "tools = \"delte_*\"\ncallable = false".to_owned(),
            "Did you mean `delete_*`?",
        ),
        (
            "categories = \"financial\"\ncallable = false".to_owned(),
            "selects no tool",
        ),
        (
            "tools = [\"delete_repo\", \"push_file\"]\ncallable = false".to_owned(),
            "Did you mean `push_files`?",
        ),
        (
            "tools = [\"get_issue\", \"search\"]\ncallable = true".to_owned(),
            "no such tool",
        ),
        (
            never("args.brnch", "eq", "1"),
            "Did you mean `args.branch`?",
        ),
        (
            format!(
                "tools = \"delete_repo\"\n{}",
                never("args.branch", "eq", "1")
            ),
            "`args.repo`",
        ),
        (
            never("args.files.path", "eq", "1"),
            "Did you mean `args.files[].path`?",
        ),
        (
            never("args.branch[]", "eq", "1"),
            "Did you mean `args.branch`?",
        ),
        (
            "at_most = { max = 1, window = \"day\", of = \"args.amount\" }".to_owned(),
            "no selected tool has",
        ),
        (both("args.repo", "a"), "all of its arguments"),
        (both("args.branch", "master"), "meets both of its `eq` conditions"),
        ("never = [{ path = 'args.url', op = 'eq', value = 'a' }, { path = 'args.url', op = 'regex', value = 'b' }]".to_owned(), "no call can meet"),
        (never("args.branch", "in", "['release/*']"), "a `*` is no wildcard"),
        ("tools = ['delete_repo', 'wipe']\ncallable = false".to_owned(), "`wipe`: there is no such tool"),
        ("tools = '{delete_repo,wipe_*}'\ncallable = false".to_owned(), "`wipe_*`: there is no such tool"),
    ];
    for (body, fix) in cases {
        project(&kept(), &one(&body))
            .run("test")
            .exits(2)
            .says("checks nothing")
            .says(fix);
    }
}

#[test]
fn a_shared_file_need_only_apply_to_one_of_its_policies() {
    let dir = Dir::new();
    dir.write(
        ".policy.toml",
        "[[server]]\nguarantees = [\"rules/*.toml\"]\n",
    );
    dir.write(
        "rules/all.toml",
        one("tools = \"push_files\"\ncallable = true"),
    );
    dir.json("git/policy.json", &kept());
    dir.json("ci/policy.json", &policy(runner()));
    assert_eq!(
        strings(
            &dir.run("test --format json").exits(0).json()["guarantees"],
            "policy"
        ),
        ["git/policy.json"]
    );
    dir.run("test ci").exits(2).says("nothing was checked");
    dir.lines(
        "ci/traces/a.jsonl",
        json!([{ "tool": "get_status", "expect": "allow" }]),
    );
    dir.run("test ci/traces").exits(0);
    dir.run_in("ci", "test").exits(0);
    dir.json("git/policy.json", &policy(runner()));
    dir.run("test ci/traces").exits(2).says("checks nothing");
}

#[test]
fn guarantees_are_found_beside_the_policy_in_the_configuration_or_by_the_flag() {
    let dir = Dir::new();
    dir.json("a.policy.json", &kept())
        .json("b.policy.json", &slipped());
    dir.write(
        "a.guarantees.toml",
        MAIN.replace(
            "categories = [\"write\", \"destructive\"]",
            "tools = \"push_*\"",
        ),
    );
    assert_eq!(
        statuses(&dir.run("test --format json").exits(0)),
        ["proved"]
    );
    dir.write("other.toml", MAIN)
        .run("test")
        .exits(2)
        .says("no policy for `other.toml`");
    assert_eq!(
        statuses(
            &dir.run("test --guarantees other.toml --format json")
                .exits(1)
        ),
        ["proved", "broken"]
    );
    dir.run("test --guarantees gone.toml")
        .exits(2)
        .says("gone.toml");
    dir.write(
        ".policy.toml",
        "[[server]]\npolicy = \"*.policy.json\"\nguarantees = \"other.toml\"\n",
    );
    assert_eq!(
        statuses(&dir.run("test --format json").exits(1)),
        ["proved", "proved", "broken"]
    );
    dir.write(".policy.toml", "[[server]]\nguarantees = [\"gone.toml\"]\n");
    dir.run("test").exits(2).says("matches no guarantees file");
}

#[test]
fn a_file_that_serves_no_policy_is_an_error() {
    let dir = Dir::with_tools(runner());
    dir.lines(
        "traces/a.jsonl",
        json!([{ "tool": "get_status", "expect": "allow" }]),
    );
    dir.write("far/guarantees.toml", MAIN);
    dir.run("test")
        .exits(2)
        .says("no policy for `far/guarantees.toml`");
    dir.run("test traces").exits(0);
    dir.write("prod.guarantees.toml", MAIN);
    dir.run("test traces")
        .exits(2)
        .says("no policy for `prod.guarantees.toml`");
}

#[test]
fn a_report_never_replaces_a_guarantees_file() {
    let dir = project(&kept(), MAIN);
    dir.write("rules.txt", MAIN);
    for name in ["guarantees.toml", "rules.txt"] {
        for command in ["test", "lint"] {
            dir.run(&format!("{command} -o {name}"))
                .exits(2)
                .says("would replace");
            assert_eq!(dir.read(name), MAIN);
        }
    }
}

#[test]
fn the_schema_takes_a_good_file_and_refuses_bad_ones() {
    let schema = jsonschema::validator_for(&Dir::new().run("schema guarantees").json()).unwrap();
    let fits = |text: &str| schema.is_valid(&toml::from_str::<Value>(text).unwrap());
    assert!(fits(MAIN));
    assert!(fits(&one(&never("args.urls[]", "host", "\"example.com\""))));
    assert!(fits(&one(
        "at_most = { max = 1.5, window = \"day\", of = \"args.amount\" }"
    )));
    for bad in [
        "",
        "never = []",
        "callable = true\ntools = []",
        &never("args.a", "in", "1"),
    ] {
        assert!(!fits(&one(bad)), "{bad}");
    }
}

#[test]
fn a_nearer_configuration_does_not_lift_the_guarantees_of_all_policies() {
    Dir::new()
        .write(
            ".policy.toml",
            "[[server]]\nguarantees = [\"company.toml\"]\n",
        )
        .write(
            "company.toml",
            "[[guarantee]]\nname = \"No deletes\"\ntools = [\"delete_*\"]\ncallable = false\n",
        )
        .json(
            "a/policy.json",
            &json!({ "version": "1", "default": "deny", "hide": ["delete_repo"] }),
        )
        .write("b/.policy.toml", "")
        .json("b/policy.json", &policy(json!({ "delete_repo": {} })))
        .run("test")
        .exits(1)
        .says("`b/policy.json` breaks the guarantee");
}

/// A policy with `rules` for `send`, whose input schema is `schema`.
fn with_schema(rules: Value, schema: Value, claim: &str) -> Dir {
    let dir = project(&policy(json!({ "send": rules })), &one(claim));
    dir.json(
        "tools.json",
        &json!([{ "name": "send", "inputSchema": schema }]),
    );
    dir
}

#[test]
fn a_tool_whose_schema_provides_for_more_arguments_is_not_passed_over() {
    let text = json!({ "type": "string" });
    let named = json!({ "repo": text });
    for (schema, code) in [
        (
            json!({ "properties": named, "additionalProperties": text }),
            1,
        ),
        (
            json!({ "properties": named, "patternProperties": { "^b": text } }),
            1,
        ),
        (
            json!({ "properties": named, "if": {}, "then": { "properties": { "branch": text } } }),
            1,
        ),
        (json!({ "properties": {}, "additionalProperties": true }), 1),
        (
            json!({ "properties": named, "additionalProperties": true }),
            1,
        ),
    ] {
        let claim = never("args.branch", "eq", "\"main\"");
        with_schema(json!({}), schema, &claim)
            .run("test")
            .exits(code);
    }
}

#[test]
fn every_default_that_may_apply_counts() {
    let branch = |name: &str| json!({ "properties": { "branch": { "default": name } } });
    let schema = json!({ "oneOf": [branch("dev"), branch("main")] });
    let claim = never("args.branch", "eq", "\"main\"");
    let dir = with_schema(
        json!({ "deny_if": when("branch", "exists", json!(true)) }),
        schema,
        &claim,
    );
    assert_eq!(statuses(&dir.run("test --format json")), ["broken"]);

    let order = json!({ "properties": { "amount": {} }, "default": { "amount": 500 } });
    let rules = json!({ "deny_if": when("order", "exists", json!(true)) });
    let claim = "at_most = { max = 10, window = \"day\", of = \"args.order.amount\" }";
    let dir = with_schema(rules, json!({ "properties": { "order": order } }), claim);
    assert_eq!(statuses(&dir.run("test --format json")), ["broken"]);
}

#[test]
fn a_condition_that_cannot_read_its_argument_checks_nothing() {
    let denials = [
        when("to", "regex", json!("env")),
        when("to", "gt", json!(10)),
    ]
    .map(|entries| entries[0].clone());
    let rules = json!({ "deny_if": denials, "require": when("to", "exists", json!(true)) });
    let run = |kind: Value, claim: &str, code| {
        let schema = json!({ "properties": { "to": { "type": kind } } });
        let ran = with_schema(rules.clone(), schema, claim)
            .run("test")
            .exits(code);
        format!("{}{}", ran.out, ran.err)
    };
    let glob = never("args.to", "glob", "\"*.env\"");
    let neq = "always = [{ path = \"args.to\", op = \"neq\", value = \"env\" }]";
    assert!(run(json!("array"), &glob, 2).contains("Add `args.to[]` to `path`"));
    assert!(run(json!("array"), neq, 2).contains("Add `args.to[]` to `path`"));
    assert!(run(json!("string"), &never("args.to", "gt", "10"), 2).contains("cannot read"));
    assert!(
        run(json!("string"), &never("args.to", "regex", "'a^b'"), 2).contains("no text matches")
    );
    assert!(run(json!(["string", "array"]), &glob, 1).contains(r#""to":[""#));
    run(json!("string"), &glob, 0);
}

#[test]
fn a_misspelt_glob_beside_a_good_one_is_an_error() {
    for (glob, code) in [("psuh_*", 2), ("pus_*", 2), ("pull_*", 0), ("rush_*", 0)] {
        let claim = format!("tools = [\"delete_*\", \"{glob}\"]\ncallable = false");
        project(&kept(), &one(&claim)).run("test").exits(code);
    }
}

#[test]
fn an_amount_that_may_be_left_out_has_no_bound_until_the_guarantee_gives_one() {
    let schema = json!({ "properties": { "amount": { "type": "number" } } });
    let claim = "at_most = { max = 100, window = \"day\", of = \"args.amount\" }";
    let limits = json!([limit("calls", 5, "day")]);
    let lax = json!({ "deny_if": when("amount", "not_in", json!([5, 10])), "limits": limits });
    let strict = json!({ "require": when("amount", "in", json!([5, 10])), "limits": limits });
    let run =
        |rules: &Value, claim: &str| with_schema(rules.clone(), schema.clone(), claim).run("test");
    run(&lax, claim)
        .exits(1)
        .says("only the server knows the amount");
    run(&lax, &claim.replace(" }", ", default = 20 }")).exits(0);
    run(&lax, &claim.replace(" }", ", default = 21 }")).exits(1);
    run(&strict, claim).exits(0);
}

#[test]
fn nothing_leads_out_of_the_root() {
    let rules = json!({ "require": when("path", "regex", json!("^/work/")) });
    let claim = "always = [{ path = \"args.path\", op = \"under\", value = \"/\" }]";
    with_schema(rules, json!({}), claim).run("test").exits(0);
}

#[test]
fn a_denied_host_is_reached_on_the_web_if_it_can_be() {
    let claim = never("args.url", "host", "\"example.com\"");
    for (rules, start) in [
        (
            json!({ "deny_if": when("url", "regex", json!("(?i)example\\.com")) }),
            "http",
        ),
        (
            json!({ "require": when("url", "regex", json!("^ssh://")) }),
            "ssh://",
        ),
    ] {
        let ran = with_schema(rules, json!({}), &claim)
            .run("test --format json")
            .exits(1);
        let url = &ran.json()["guarantees"][0]["witness"][0]["args"]["url"];
        assert!(url.as_str().unwrap().starts_with(start), "{url}");
    }
}

#[test]
fn a_misnamed_file_is_not_passed_over() {
    Dir::with_tools(json!({ "get_issue": {} }))
        .lines(
            "traces/day.jsonl",
            json!([{ "tool": "get_issue", "expect": "allow" }]),
        )
        .write("guarantee.toml", "")
        .run("test")
        .exits(2)
        .says("there is no policy for `guarantee.toml`");
}

#[test]
fn a_host_that_may_have_any_port_is_held_once_user_names_are_denied() {
    let require = when("url", "regex", json!(r"^https://example\.com(:|/|$)"));
    let deny_if = when("url", "contains", json!("@"));
    let claim = r#"always = [{ path = "args.url", op = "host", value = "example.com" }]"#;
    for (rules, code) in [
        (json!({ "require": require }), 1),
        (json!({ "require": require, "deny_if": deny_if }), 0),
    ] {
        Dir::with_tools(json!({ "fetch": rules }))
            .write(
                "guarantees.toml",
                format!("[[guarantee]]\nname = \"One site\"\n{claim}\n"),
            )
            .run("test")
            .exits(code)
            .says(if code == 0 { "Proved" } else { "example.com:@" });
    }
}

fn uncovered(dir: &Dir) -> Value {
    let entry = dir.run("test --format json").exits(1).json()["guarantees"][0].take();
    assert_eq!(entry["status"], "unknown");
    entry["uncovered"].clone()
}

/// The line of the report that sets `key`.
fn line_to_paste(dir: &Dir, key: &str) -> String {
    let out = dir.run("test").out;
    out.lines()
        .find(|line| line.trim().starts_with(key))
        .unwrap()
        .to_owned()
}

#[test]
fn a_callable_tool_that_lacks_the_argument_is_uncovered() {
    let mut rules = kept();
    rules["tools"]["delete_repo"] = json!({});
    let claim = one(&never("args.branch", "eq", "\"main\""));
    let dir = project(&rules, &claim);
    assert_eq!(
        strings(&uncovered(&dir), "tool"),
        ["delete_repo", "get_issue"]
    );
    insta::assert_snapshot!(dir.run("test").out);
    dir.write("guarantees.toml", claim + &line_to_paste(&dir, "except ="));
    dir.run("test").exits(0);
    let shown = &dir.run("show --format json").json()["policies"][0]["guarantees"][0];
    assert_eq!(
        (&shown["covers"], &shown["excepts"]),
        (
            &json!(["push_files", "update_file"]),
            &json!(["get_issue", "delete_repo"])
        )
    );
}

#[test]
fn another_argument_of_the_same_role_is_uncovered_unless_the_policy_holds_it() {
    let text = json!({ "type": "string" });
    let schema =
        json!({ "properties": { "to": { "format": "email" }, "bcc": text, "subject": text } });
    let claim = "always = [{ path = 'args.to', op = 'in', value = ['a@example.com'] }]\n";
    let mut rules = json!({ "require": when("to", "eq", json!("a@example.com")) });
    let dir = with_schema(rules.clone(), schema.clone(), claim);
    assert_eq!(
        uncovered(&dir),
        json!([{ "kind": "argument", "tool": "send", "argument": "args.bcc" }])
    );
    dir.write(
        "guarantees.toml",
        one(claim) + &line_to_paste(&dir, "except_args"),
    );
    dir.run("test").exits(0);
    rules["deny_if"] = when("bcc", "neq", json!("a@example.com"));
    with_schema(rules, schema, claim).run("test").exits(0);
}

#[test]
fn a_tool_that_only_a_weak_guess_keeps_out_is_uncovered() {
    let dir = Dir::with_tools(
        json!({ "get_user": {}, "query_engine_drop_table": {}, "delete_user": { "deny_if": [{ "conditions": [] }] } }),
    );
    dir.write(
        "guarantees.toml",
        one("categories = 'destructive'\ncallable = false"),
    );
    assert_eq!(
        uncovered(&dir),
        json!([{ "kind": "category", "tool": "query_engine_drop_table", "argument": null }])
    );
    dir.write(
        ".policy.toml",
        format!("[[server]]\n{}", line_to_paste(&dir, "categories")),
    );
    dir.run("test").exits(0);
}

#[test]
fn a_total_for_all_callers_needs_a_counter_that_they_share() {
    for (scope, code) in [("grant", 1), ("policy", 0)] {
        let mut five = limit("calls", 5, "day");
        five["scope"] = json!(scope);
        let dir = with_schema(
            json!({ "limits": [five] }),
            json!({}),
            "at_most = { max = 5, window = 'day', per = 'all' }",
        );
        dir.run("test")
            .exits(code)
            .says(if code == 1 { "grant-2" } else { "Proved" });
    }
}
