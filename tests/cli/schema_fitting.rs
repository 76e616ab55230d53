//! With a catalog, the calls that are made up fit their tool's schema, or are marked.

use serde_json::{Value, json};

use crate::support::{Dir, policy, strings, when};

const MARK: &str = "# Does not fit the tool's schema: ";

fn with_schema(tool: &str, rules: Value, schema: &Value) -> Dir {
    let dir = Dir::with_tools(json!({tool: rules}));
    let catalog = json!({"tools": [{"name": tool, "inputSchema": schema}]});
    dir.json("tools.json", &catalog);
    dir
}

fn object(properties: Value) -> Value {
    let names: Vec<&String> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": properties, "required": names})
}

fn assert_fits(schema: &Value, call: &Value) {
    assert!(jsonschema::is_valid(schema, &call["args"]), "{call}");
}

/// The one change from `rules` to no rules at all.
fn dropping(rules: Value, schema: &Value) -> Value {
    let dir = with_schema("send", rules, schema);
    dir.json("new.json", &policy(json!({"send": {}})));
    let report = dir
        .run("diff policy.json new.json --catalog tools.json --format json")
        .json();
    assert_eq!(report["verdict"], "wider");
    report["changes"][0].clone()
}

#[test]
fn a_witness_has_plausible_values_for_the_required_arguments() {
    let mut schema = object(json!({
        "amount": {"type": "integer", "multipleOf": 25},
        "callbackUrl": {"type": "string"},
        "mode": {"enum": ["draft", "live"]},
        "retries": {"type": "integer", "default": 3},
        "code": {"type": "string", "pattern": "^[A-Z]{3}$"},
        "to": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/person"}},
        "note": {"anyOf": [{"type": "null"}, {"type": "string"}]},
    }));
    schema["$defs"] =
        json!({"person": object(json!({"at": {"type": "string", "format": "email"}}))});
    let change = dropping(
        json!({"deny_if": when("amount", "gt", json!(110))}),
        &schema,
    );
    assert_eq!(
        change["witness"][0]["args"],
        json!({
            "amount": 125, "callbackUrl": "https://example.test/", "mode": "draft", "retries": 3, "code": "AAA",
            "to": [{"at": "someone@example.test"}], "note": "example",
        })
    );
    assert_eq!(change.get("misfit"), None);
}

#[test]
fn an_argument_that_a_rule_reads_gets_a_value_of_its_own_type() {
    let cases = [
        (json!({"type": "integer"}), when("it", "lte", json!(5))),
        (json!({"type": "boolean"}), when("it", "eq", json!(true))),
        (
            json!({"enum": ["a", "b", "c"]}),
            when("it", "in", json!(["a", "b"])),
        ),
        (
            json!({"type": "string", "minLength": 20}),
            when("it", "regex", json!("^a")),
        ),
        (
            json!({"type": "array", "minItems": 2}),
            when("it", "contains", json!("a")),
        ),
        (
            object(json!({"kind": {"const": "k"}, "size": {"type": "integer", "minimum": 50}})),
            when("it.size", "lt", json!(10)),
        ),
    ];
    for (argument, entry) in cases {
        let schema = object(json!({"it": argument}));
        let change = dropping(json!({"require": entry}), &schema);
        assert_fits(&schema, &change["witness"][0]);
    }
}

#[test]
fn every_call_on_the_way_to_a_limit_fits() {
    let schema = object(json!({"amount": {"type": "integer"}, "to": {"type": "string"}}));
    let budget =
        json!({"counter": "c", "max": 100, "window": "day", "increment_from": "args.amount"});
    let rules = json!({"require": when("amount", "lte", json!(30)), "limits": [budget]});
    let dir = with_schema("send", rules, &schema);
    let unlimited = json!({"send": {"require": when("amount", "lte", json!(30))}});
    dir.json("new.json", &policy(unlimited));
    let report = dir
        .run("diff policy.json new.json --catalog tools.json --format json")
        .json();
    let calls = report["changes"][0]["witness"].as_array().unwrap();
    assert!(calls.len() > 1);
    calls.iter().for_each(|call| assert_fits(&schema, call));
}

fn dead_rule() -> (Value, Value) {
    let paths = json!({"type": "array", "items": {"type": "string"}});
    let rules = json!({"deny_if": when("paths", "regex", json!("secret"))});
    (rules, object(json!({"paths": paths})))
}

#[test]
fn a_difference_that_only_a_misfit_shows_is_reported_and_marked() {
    let (rules, schema) = dead_rule();
    let dir = with_schema("send", rules.clone(), &schema);
    dir.json("new.json", &policy(json!({"send": {}})));
    for format in ["human", "markdown"] {
        let line = format!("diff policy.json new.json --catalog tools.json --format {format}");
        dir.run(&line).says(MARK);
    }
    assert_eq!(
        dropping(rules, &schema)["misfit"],
        r#"args.paths: "secret" is not of type "array""#
    );
}

#[test]
fn generating_names_a_rule_that_only_a_misfit_reaches() {
    let (rules, schema) = dead_rule();
    let dir = with_schema("send", rules, &schema);
    dir.run("test --generate").exits(0).says("misfit-call");
    let text = dir.read("traces/generated/send.jsonl");
    let mut marked = 0;
    for check in text.split("\n\n").skip(1) {
        let call: Value = serde_json::from_str(check.lines().last().unwrap()).unwrap();
        let fits = jsonschema::is_valid(&schema, &call["args"]);
        assert_eq!(check.starts_with(MARK), !fits, "{check}");
        marked += usize::from(!fits);
    }
    assert!(marked > 0);
    let report = dir
        .run("test --coverage --mutate --format json")
        .exits(0)
        .json();
    assert_eq!(
        strings(&report["misfits"], "pointer"),
        ["/tools/send/deny_if/0"]
    );
}

fn finding(dir: &Dir, rule: &str) -> Option<Value> {
    let report = dir.run("lint --format json").json();
    let mut findings = report["findings"].as_array().unwrap().iter();
    findings.find(|finding| finding["rule"] == rule).cloned()
}

#[test]
fn a_hole_needs_a_call_that_the_server_takes() {
    let rules = json!({"require": when("path", "regex", json!("^/srv/data/"))});
    let schema = object(json!({"path": {"type": "string"}, "content": {"type": "string"}}));
    let dir = with_schema("write_file", rules.clone(), &schema);
    assert_fits(
        &schema,
        &finding(&dir, "path-escape").unwrap()["witness"][0],
    );

    let schema = object(json!({"path": {"type": "string", "pattern": "^[a-z/]+$"}}));
    let dir = with_schema("write_file", rules, &schema);
    assert_eq!(finding(&dir, "path-escape"), None);
}

#[test]
fn a_number_in_quotes_is_completed_and_marked() {
    let schema = object(json!({"count": {"type": "integer"}, "table": {"type": "string"}}));
    let rules = json!({"deny_if": when("count", "gt", json!(100))});
    let found = finding(&with_schema("list_rows", rules, &schema), "deny-bypass").unwrap();
    assert_eq!(
        found["witness"][0]["args"],
        json!({"count": "101", "table": "example"})
    );
    assert_eq!(
        found["misfit"],
        r#"args.count: "101" is not of type "integer""#
    );
}

#[test]
fn a_schema_that_is_endless_or_broken_changes_no_verdict() {
    let again = json!({"$ref": "#"});
    for schema in [
        again.clone(),
        json!({"anyOf": [again, again], "allOf": [again, again]}),
        object(json!({"left": again, "right": again})),
        object(json!({"all": {"type": "array", "minItems": 1_000_000_000_u64}})),
        object(json!({"n": {"type": "number", "multipleOf": 1e-320, "minimum": 1e308}})),
        object(json!({"n": {"$ref": "other.json"}})),
        object(json!({"n": {"type": 7}})),
    ] {
        let change = dropping(json!({"deny_if": when("n", "gt", json!(1))}), &schema);
        assert!(change["witness"][0]["args"]["n"].as_f64().unwrap() > 1.0);
    }
}
