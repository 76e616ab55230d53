//! `policy test --fix` and `policy init --guarantees` write the rules.

use crate::support::*;

fn named(name: &str, body: &str) -> String {
    format!("[[guarantee]]\nname = '{name}'\n{body}\n")
}

fn in_folders(folders: &str) -> String {
    let condition = format!(
        "path = ['args.path', 'args.source', 'args.destination'], op = 'under', value = {folders}"
    );
    named(
        "In the app",
        &format!("categories = 'write'\nalways = [{{ {condition} }}]"),
    )
}

fn files(guarantees: &str) -> Dir {
    let path = json!({ "path": "string" });
    let catalog = json!([
        tool("write_file", path.clone()),
        tool("read_file", path),
        tool(
            "move_file",
            json!({ "source": "string", "destination": "string" })
        ),
        tool(
            "read_files",
            json!({ "paths": { "type": "array", "items": { "type": "string" } } })
        ),
    ]);
    let dir = Dir::new();
    dir.json("tools.json", &catalog)
        .write("guarantees.toml", guarantees);
    dir.run("init -o policy.json").exits(0);
    dir
}

/// The fix proves all, lints clean, and has nothing to add a second time.
fn assert_settles(dir: &Dir) {
    dir.write("before.json", dir.read("policy.json"));
    dir.run("test --fix").exits(0);
    let text = dir.read("policy.json");
    dir.run("test --fix").exits(0).says("no rule to write");
    assert_eq!(dir.read("policy.json"), text);
    dir.run("diff before.json policy.json --fail-on wider")
        .exits(0);
    dir.run("lint policy.json").exits(0);
}

#[test]
fn each_kind_of_value_gets_a_rule_that_denies_no_more_than_it_must() {
    let flag = json!({ "type": "boolean", "default": false });
    let text = |default: &str| json!({ "type": "string", "default": default });
    // The tool, its argument with its schema, the claim, values that must pass, and values that must not. Null leaves it out.
    let cases = json!([
        ["write_file", "path", "string", "always under '/srv/app'", ["/srv/app/My File.md", "/srv/app/[id].tsx", "/srv/app/.gitignore"], ["/srv/app/../x", "/srv/app2"]],
        ["write_file", "path", "string", "always under 'C:\\Work'", ["C:\\Work\\a b", "c:/work/a"], ["C:\\Work\\..\\x", "D:\\Work"]],
        ["list_files", "path", text("/srv/app"), "always under '/srv/app'", [null, "/srv/app/a"], ["/etc", 5]],
        ["read_file", "path", "string", "never under ['/etc', '~/.ssh']", ["/etcetera", "/srv/a"], ["//etc/x", "etc/x", "/home/a/.ssh/id"]],
        ["delete_folder", "path", "string", "never under '/srv/keep'", ["/srv/tmp", "/srv/tmp/"], ["/srv", "/srv/", "/"]],
        ["read_file", "path", "string", "never glob ['**/.env*', '*.pem']", ["a.env.md", "pem/a"], ["a/.env.local", "key.pem/."]],
        ["read_file", "path", "string", "never glob '**/.env*'", ["C:\\a\\b"], ["C:\\a\\.env", "/a/.ENV"]],
        ["read_file", "path", "string", "always glob 'C:\\data\\*'", ["C:\\data\\a", "c:/data/a"], ["C:data*", "C:\\data\\..\\a"]],
        ["fetch", "url", "string", "always glob 'https://*.a.test/docs/*'", ["https://x.a.test/docs/a"], ["https://b.test/.a.test/docs/", "https://x.a.test/docs/%2e%2e/a"]],
        ["fetch", "url", "string", "never glob 'file://*'", ["https://a.test/file://"], ["file:/etc/passwd", " file:///etc", "FILE:///etc"]],
        ["fetch", "url", "string", "always host ['a.test', '*.b.test']", ["https://a.test", "http://X.b.test:81/?q"], ["https://a.test@c.test/", "https://b.test/"]],
        ["fetch", "url", "string", "never host 'localhost'", ["https://localhost.a.test/"], ["http://LOCALHOST./", "http://0x7f.1/"]],
        ["connect", "host", "string", "never eq 'db.test'", ["dev.test", "dev.test:5432"], ["DB.test", "10.0.0.1"]],
        ["push", "branch", "string", "never in ['main', 'master']", ["feature/main"], ["+main", "a:refs/heads/master"]],
        ["scale", "namespace", text("team-a"), "always glob 'team-*'", [null, "team-b"], ["prod"]],
        ["send_email", "to", "string", "always glob '*@a.test'", ["x@a.test"], ["x@c.test,y@a.test"]],
        ["push", "force", flag, "never eq true", [null, false], [true, 1, "yes"]],
        ["list_rows", "limit", { "type": "integer", "default": 10 }, "never gt 100", [null, 100], [101, "101"]],
        ["open_port", "port", "integer", "never in [1, 22]", [80], ["022", true]],
        ["label", "labels", { "type": "array" }, "never contains 'ok'", [["bug"]], [["ok"], "[\"\\u006fk\"]"]],
        ["get_rows", "sql", "string", "always sql 'read-only'", ["select a\nfrom t;"], ["SELECT 1; DROP TABLE t", "SELECT * INTO/**/u FROM t"]],
    ]);
    for case in cases.as_array().unwrap() {
        let [name, key, claim] = [0, 1, 3].map(|index| case[index].as_str().unwrap());
        let [sense, op, value] = claim.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{claim}")
        };
        let dir = Dir::with_tools(json!({ name: { "limits": [limit("calls", 5, "minute")] } }));
        dir.json("tools.json", &json!([tool(name, json!({ key: case[2] }))]));
        dir.write(
            "guarantees.toml",
            named(
                "g",
                &format!("{sense} = [{{ path = 'args.{key}', op = '{op}', value = {value} }}]"),
            ),
        );
        assert_settles(&dir);
        for (values, is_allowed) in [(&case[4], true), (&case[5], false)] {
            for value in values.as_array().unwrap() {
                let args = if value.is_null() {
                    json!({})
                } else {
                    json!({ key: value })
                };
                assert_eq!(dir.allows(name, &args), is_allowed, "{claim}: {args}");
            }
        }
    }
}

#[test]
fn a_preview_shows_the_rules_and_the_recorded_calls_that_they_deny() {
    let dir = files(&in_folders("'/srv/app'"));
    let write = |path: &str| json!({ "tool": "write_file", "args": { "path": path } });
    dir.lines(
        "traces/day.jsonl",
        json!([write("/srv/app/a"), write("/tmp/a")]),
    );
    let before = dir.read("policy.json");
    let ran = dir.run("test --fix --diff").exits(1);
    assert_eq!(dir.read("policy.json"), before);
    let first_hunk = ran.out.split("\n@@").take(2).collect::<String>();
    insta::assert_snapshot!(format!("{first_hunk}\n{}", ran.err));
}

#[test]
fn an_edited_guarantee_rewrites_its_own_rules_and_no_other() {
    let dir = files(&in_folders("'/srv/app'"));
    let mut rules: Value = serde_json::from_str(&dir.read("policy.json")).unwrap();
    rules["tools"]["write_file"]["deny_if"] = when("path", "contains", json!("vendor"));
    dir.json("policy.json", &rules);
    dir.run("test --fix").exits(0);
    dir.run("show")
        .says("In the app: `path` must be in the folder \"/srv/app\".");
    dir.write("guarantees.toml", in_folders("['/srv/app', '/srv/docs']"));
    dir.run("test --fix")
        .exits(0)
        .says("rewrote its rules on `write_file`, `move_file`");
    let allows = |path: &str| dir.allows("write_file", &json!({ "path": path }));
    assert!(allows("/srv/docs/a") && !allows("/srv/docs/vendor") && !allows("/srv/a"));

    // A message is no longer believed once its pattern is edited.
    dir.write(
        "policy.json",
        dir.read("policy.json").replace("^(/srv/app|", "^(/|"),
    );
    dir.run("show").says("only if `args.path` matches `^(/|");
}

#[test]
fn a_tool_that_no_rule_can_hold_is_hidden() {
    let dir = files(&named(
        "No keys",
        "never = [{ path = ['args.path', 'args.paths[]', 'args.source', 'args.destination'], op = 'glob', value = '*.pem' }]",
    ));
    dir.run("test --fix --diff")
        .says("hid `read_files`, which no rule can hold");
    assert_settles(&dir);
    assert!(!dir.allows("read_files", &json!({ "paths": ["a"] })));
}

#[test]
fn what_is_uncovered_is_left_to_a_person() {
    let guarantees = named(
        "No keys",
        "never = [{ path = 'args.path', op = 'glob', value = '*.pem' }]",
    );
    let dir = files(&guarantees);
    dir.run("test --fix")
        .exits(1)
        .says("`args.source` and `args.destination` of `move_file`");
    assert_eq!(dir.read("guarantees.toml"), guarantees);
    assert!(!dir.allows("read_file", &json!({ "path": "a.pem" })));
}

#[test]
fn guarantees_that_conflict_are_named_and_nothing_is_written() {
    let elsewhere = named(
        "Elsewhere",
        "tools = 'write_file'\nalways = [{ path = 'args.path', op = 'under', value = '/tmp' }]",
    );
    let [callable, not] = [true, false].map(|wanted| {
        named(
            &format!("Is {wanted}"),
            &format!("tools = 'write_file'\ncallable = {wanted}"),
        )
    });
    for (guarantees, names) in [
        (
            in_folders("'/srv/app'") + &elsewhere,
            "`In the app` and `Elsewhere`",
        ),
        (callable + &not, "`Is true` and `Is false`"),
    ] {
        let dir = files(&guarantees);
        let before = dir.read("policy.json");
        dir.run("test --fix").exits(2).says(names);
        assert_eq!(dir.read("policy.json"), before);
    }
}

#[test]
fn the_file_keeps_its_layout_and_encoding() {
    let dir = files(&named(
        "Read only",
        "categories = 'write'\ncallable = false",
    ));
    let text = "{\r\n\t\"version\": \"1\",\r\n\t\"default\": \"deny\",\r\n\t\"tools\": {\r\n\t\t\"read_file\": { },\r\n\t\t\"write_file\": {}\r\n\t}\r\n}";
    dir.write("policy.json", utf16(text))
        .run("test --fix")
        .exits(0);
    let fixed = text.replace(",\r\n\t\t\"write_file\": {}", "").replace(
        "\t\"tools\"",
        "\t\"hide\": [\r\n\t\t\"write_file\"\r\n\t],\r\n\t\"tools\"",
    );
    assert_eq!(
        std::fs::read(dir.path("policy.json")).unwrap(),
        utf16(&fixed)
    );
}

#[test]
fn a_default_of_allow_becomes_a_list_of_the_catalogs_tools() {
    let dir = files(&in_folders("'/srv/app'"));
    dir.json(
        "policy.json",
        &json!({ "version": "1", "default": "allow" }),
    );
    dir.run("test --fix")
        .exits(0)
        .says("The default is now to deny");
    assert!(dir.allows("read_file", &json!({})) && !dir.allows("new_tool", &json!({})));
}

#[test]
fn init_opens_a_wanted_tool_under_a_budget_that_can_be_spent() {
    let dir = Dir::new();
    dir.json(
        "tools.json",
        &json!([
            tool("create_refund", json!({ "amount": "number" })),
            tool("delete_customer", json!({}))
        ]),
    );
    let claims = [
        "callable = true",
        "always = [{ path = 'args.amount', op = 'lte', value = 200 }]",
        "at_most = { max = 1000, window = 'day', of = 'args.amount' }",
    ];
    let tables = claims.iter().enumerate().map(|(index, claim)| {
        named(
            &format!("g{index}"),
            &format!("tools = 'create_refund'\n{claim}"),
        )
    });
    dir.write("guarantees.toml", String::from_iter(tables));
    dir.run("init --guarantees guarantees.toml -o policy.json")
        .exits(0);
    let refund = |amount: f64, repeat: u32, expect: &str| json!({ "at": "+5m", "tool": "create_refund", "args": { "amount": amount }, "repeat": repeat, "expect": expect });
    dir.lines("traces/day.jsonl", json!([refund(0.5, 1, "allow"), refund(100.0, 9, "allow"), refund(100.0, 1, "deny"), { "tool": "delete_customer", "expect": "deny" }]));
    dir.run("test").exits(0).says("Proved 3 guarantees");
    dir.run("lint").exits(0);
}

#[test]
fn init_gives_no_unsure_tool_a_free_hand() {
    let dir = Dir::new();
    dir.json(
        "tools.json",
        &json!([
            tool("get_user", json!({})),
            tool("aggregate_rows", json!({ "pipeline": "array" }))
        ]),
    );
    let ran = dir
        .run("init")
        .exits(0)
        .says("`aggregate_rows`: limited, as the category is only a guess");
    assert!(ran.json()["tools"]["aggregate_rows"]["limits"].is_array());
    assert_eq!(ran.json()["tools"]["get_user"], json!({}));
}

#[test]
fn a_further_recipient_stays_optional() {
    let dir = Dir::with_tools(json!({ "send_email": { "limits": [limit("calls", 5, "minute")] } }));
    let arguments = json!({ "to": "string", "cc": { "type": "string", "default": "" } });
    dir.json("tools.json", &json!([tool("send_email", arguments)]));
    let claim = "always = [{ path = ['args.to', 'args.cc'], op = 'glob', value = '*@a.test' }]";
    assert_settles(dir.write("guarantees.toml", named("g", claim)));
    assert!(dir.allows("send_email", &json!({ "to": "x@a.test" })));
    for (cc, is_allowed) in [
        ("y@a.test", true),
        ("y@a.test.b", false),
        ("y@b.test,y@a.test", false),
    ] {
        assert_eq!(
            dir.allows("send_email", &json!({ "to": "x@a.test", "cc": cc })),
            is_allowed,
            "{cc}"
        );
    }
}

#[test]
fn no_argument_of_a_hosted_repository_sends_the_request_elsewhere() {
    let dir = Dir::with_tools(json!({ "push": { "limits": [limit("calls", 5, "minute")] } }));
    let owner = json!({ "type": "string", "description": "The repository's owner" });
    dir.json(
        "tools.json",
        &json!([tool(
            "push",
            json!({ "owner": owner, "repo": "string", "branch": "string" })
        )]),
    );
    let claims = [
        named(
            "Ours",
            "always = [{ path = 'args.owner', op = 'eq', value = 'acme' }]",
        ),
        named(
            "Not main",
            "never = [{ path = 'args.branch', op = 'eq', value = 'main' }]",
        ),
    ];
    assert_settles(dir.write("guarantees.toml", claims.concat()));
    let allows = |repo, branch| {
        dir.allows(
            "push",
            &json!({ "owner": "acme", "repo": repo, "branch": branch }),
        )
    };
    assert!(allows("web.site", "fix/a-1"));
    assert!(!allows("../other/web", "fix") && !allows("web", "main#") && !allows("web", "m%61in"));
}

#[test]
fn a_small_total_of_whole_amounts_can_be_spent_in_many_calls() {
    let dir = Dir::with_tools(json!({ "add_seats": {}, "add_credit": {} }));
    let catalog = [("add_seats", "integer"), ("add_credit", "string")]
        .map(|(name, kind)| tool(name, json!({ "count": kind })));
    dir.json("tools.json", &json!(catalog));
    let total = |name| {
        named(
            name,
            &format!(
                "tools = ['{name}']\nat_most = {{ max = 5, window = 'day', of = 'args.count' }}"
            ),
        )
    };
    dir.write("guarantees.toml", total("add_seats") + &total("add_credit"));
    dir.run("test --fix").exits(0).says("hid `add_credit`");
    dir.lines(
        "traces/t.jsonl",
        json!([{ "tool": "add_seats", "args": { "count": 1 }, "repeat": 5, "expect": "allow" }]),
    );
    dir.run("test").exits(0);
    dir.run("lint").exits(0);
}

#[test]
fn it_says_which_optional_argument_must_now_be_given() {
    let dir = Dir::with_tools(json!({ "update_issue": {} }));
    let schema = json!({ "type": "object", "properties": { "state": { "type": "string" } } });
    dir.json(
        "tools.json",
        &json!([{ "name": "update_issue", "inputSchema": schema }]),
    );
    dir.write(
        "guarantees.toml",
        named(
            "g",
            "never = [{ path = 'args.state', op = 'eq', value = 'closed' }]",
        ),
    );
    dir.run("test --fix")
        .exits(0)
        .says("`update_issue` must now give `args.state`");
}
