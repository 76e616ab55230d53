//! A guarantee judges a value as a server reads it.

use crate::support::*;

/// The entry of the report for a guarantee about `key`, where `rules` are `require` or `deny_if`, an operator and a value each.
fn judged(name: &str, key: &str, schema: &Value, claim: &str, rules: &Value) -> Value {
    let mut own = json!({ "require": [], "deny_if": [] });
    for rule in rules.as_array().unwrap() {
        let entry = when(key, rule[1].as_str().unwrap(), rule[2].clone())[0].take();
        own[rule[0].as_str().unwrap()]
            .as_array_mut()
            .unwrap()
            .push(entry);
    }
    let (sense, rest) = claim.split_once(' ').unwrap();
    let (op, value) = rest.split_once(' ').unwrap();
    let top = key.split('.').next().unwrap();
    Dir::with_tools(json!({ name: own }))
        .json("tools.json", &json!([tool(name, json!({ top: schema }))]))
        .write("guarantees.toml", format!("[[guarantee]]\nname = 'g'\n{sense} = [{{ path = 'args.{key}', op = '{op}', value = {value} }}]"))
        .run("test --format json")
        .json()["guarantees"][0]
        .take()
}

#[test]
fn a_rule_on_the_text_alone_is_broken_and_a_tight_one_is_proved() {
    let flag = json!({ "type": "boolean", "default": false });
    let nullable = json!({ "type": ["string", "null"], "default": "prod" });
    let no_parent = json!(["deny_if", "contains", ".."]);
    // The tool, its argument with its schema, the claim, a loose policy with a part of its witness, and a tight policy.
    let cases = json!([
        ["put", "count", "integer", "never gt 100", [["deny_if", "gt", 100]], "\"101\"", [["require", "in", [5, 10]]]],
        ["put", "count", "integer", "never gt 100", [["require", "regex", "^[0-9]?[0-9_]{0,5}$"]], "\"101\"", [["require", "regex", "^[0-9]{1,2}$"]]],
        ["put", "port", "integer", "never eq 22", [["require", "neq", 22]], "\"022\"", [["require", "gt", 1024]]],
        ["put", "count", "integer", "never eq 1", [["deny_if", "eq", 1], ["deny_if", "regex", ""]], "true", [["require", "eq", 2]]],
        ["push", "force", flag, "never eq true", [["deny_if", "eq", true]], ":1", [["deny_if", "not_in", [false, "no"]]]],
        ["push", "force", flag, "never eq true", [["deny_if", "in", [true, 1]]], "yes", [["require", "eq", false]]],
        ["sync", "options.force", { "type": "object", "properties": { "force": flag } }, "never eq true", [["deny_if", "neq", false]], "{\\\"force", [["require", "eq", false]]],
        ["label", "labels", { "type": "array" }, "never contains 'ok'", [["deny_if", "contains", "ok"]], "u006f", [["require", "eq", ["bug"]]]],
        ["deploy", "env", nullable, "never eq 'prod'", [["require", "neq", "prod"]], "null", [["require", "in", ["dev"]]]],
        ["deploy", "env", nullable, "never eq 'prod'", [["require", "regex", "^[a-o]|^u"]], "\"null\"", [["require", "regex", "^dev"]]],
        ["list", "limit", { "type": ["integer", "null"], "default": 10 }, "always lte 100", [["deny_if", "not_in", [5, null]]], "null", [["deny_if", "neq", 5]]],
        ["read_file", "path", "string", "never glob '**/.env*'", [["require", "regex", "^C:\\\\a\\\\[\\w.]+$"]], ".env", [["require", "regex", "^C:\\\\a\\\\\\w+$"]]],
        ["fetch", "url", "string", "always glob 'https://a.test/docs/*'", [["require", "regex", "^https://a\\.test/docs/"]], "/../", [["require", "regex", "^https://a\\.test/docs/[\\w/]*$"]]],
        ["fetch", "url", "string", "never glob 'https://a.test/admin/*'", [["deny_if", "regex", "(?i)^https://a\\.test/admin/"]], "admin", [["require", "regex", "^https://b\\.test/"]]],
        ["read_file", "path", "string", "always glob '/work/**'", [["require", "regex", "^/work/"]], "/../", [["require", "regex", "^/work/"], no_parent]],
        ["read_file", "path", "string", "never glob '*.pem'", [["deny_if", "regex", "\\.pem$"]], ".pem/", [["deny_if", "contains", ".pem"]]],
        ["read_file", "path", "string", "always glob '*.md'", [["require", "contains", ".md"]], "path", [["require", "regex", "\\.md$"]]],
        ["read_file", "path", "string", "always under '.'", [["require", "regex", "^[^/]"], no_parent], "~", [["require", "regex", "^\\w"], no_parent]],
        ["read_file", "path", "string", "never under '/etc'", [["require", "regex", "^\\w+/\\w+$"]], "path", [["require", "regex", "^/srv/"], no_parent]],
        ["read_file", "path", "string", "never under '~/.ssh'", [["require", "regex", "^/"], no_parent], "/home/user/.ssh", [["require", "regex", "^/[\\w/]+$"]]],
        ["delete_path", "path", "string", "never under '/srv/keep'", [["require", "regex", "^/\\w+$"]], "\"/srv\"", [["require", "regex", "^/srv/tmp/\\w+$"]]],
        ["fetch", "url", "string", "never host 'localhost'", [["require", "regex", "^https://[0-9.]+/$"]], "127.0.0.1", [["require", "regex", "^https://a\\.test/"]]],
        ["connect", "host", "string", "never eq 'db.test'", [["require", "neq", "db.test"]], "DB.TEST", [["require", "eq", "dev.test"]]],
        ["push", "branch", "string", "never eq 'main'", [["require", "neq", "main"]], "refs/heads/main", [["require", "regex", "^agent/\\w+$"]]],
        ["push", "branch", "string", "always glob 'agent/*'", [["require", "regex", "^agent/"]], ":main", [["require", "regex", "^agent/[^:]*$"]]],
        ["push", "branch", "string", "always regex '^[a-z/]+$'", [], "branch", [["require", "regex", "^[a-z/]+$"]]],
        ["send_email", "to", "string", "always glob '*@a.test'", [["require", "regex", "@a\\.test$"]], "attacker", [["require", "regex", "^\\w+@a\\.test$"]]],
        ["query", "sql", "string", "always sql 'read-only'", [["require", "regex", "^SELECT "]], "SELECT", [["require", "in", ["SELECT 1", "SHOW TABLES"]]]],
    ]);
    for case in cases.as_array().unwrap() {
        let text = |index: usize| case[index].as_str().unwrap();
        let loose = judged(text(0), text(1), &case[2], text(3), &case[4]);
        assert!(
            loose["status"] == "broken" && loose["witness"].to_string().contains(text(5)),
            "{case}\n{loose}"
        );
        let tight = judged(text(0), text(1), &case[2], text(3), &case[6]);
        assert_eq!(tight["status"], "proved", "{case}\n{tight}");
    }
}

#[test]
fn the_report_says_how_the_server_reads_the_witness() {
    let entry = judged(
        "put",
        "count",
        &json!("integer"),
        "never gt 100",
        &json!([["deny_if", "gt", 100]]),
    );
    assert_eq!(
        entry["readings"],
        json!(["The server may read `\"101\"` as `101`."])
    );
}

#[test]
fn an_optional_argument_may_be_anything_until_the_guarantee_says_what() {
    let (schema, rules) = (
        json!({ "type": "boolean", "default": null }),
        json!([["deny_if", "neq", true]]),
    );
    for (claim, status) in [
        ("never eq false", "broken"),
        ("never eq false, default = true", "proved"),
        ("never eq false, default = false", "broken"),
    ] {
        assert_eq!(
            judged("create", "private", &schema, claim, &rules)["status"],
            status,
            "{claim}"
        );
    }
}

#[test]
fn an_amount_that_cannot_be_read_has_no_bound_in_a_proof_or_in_show() {
    let five = json!([limit("calls", 5, "day")]);
    for (schema, rule) in [
        (
            json!({ "type": "object" }),
            when("amount.value", "gte", json!(1)),
        ),
        (json!({}), when("amount", "eq", json!("all"))),
    ] {
        let dir = Dir::with_tools(
            json!({ "pay": { "require": rule, "deny_if": when("amount", "gt", json!(1)), "limits": five } }),
        );
        dir.json(
            "tools.json",
            &json!([tool("pay", json!({ "amount": schema }))]),
        );
        dir.write("guarantees.toml", "[[guarantee]]\nname = 'g'\nat_most = { max = 1e9, window = 'day', of = 'args.amount' }");
        dir.run("test")
            .exits(1)
            .says("only the server knows the amount");
        dir.run("show")
            .says("total of `args.amount` a day: no bound");
    }
}
