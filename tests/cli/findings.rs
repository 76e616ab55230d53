//! `explain`, the configuration and SARIF know every finding.

use crate::support::*;

/// Those that are always on, with their levels.
const FIXED: [(&str, &str); 6] = [
    ("broken-guarantee", "error"),
    ("expectation", "error"),
    ("surviving-mutant", "error"),
    ("export-wider", "error"),
    ("export-dead-rule", "warning"),
    ("snapshot", "error"),
];

#[test]
fn what_is_always_on_is_explained_and_cannot_be_silenced() {
    let dir = Dir::with_tools(runner());
    let schema = jsonschema::validator_for(&dir.run("schema config").json()).unwrap();
    for (rule, level) in FIXED {
        dir.run(&format!("explain {rule}"))
            .exits(0)
            .says(&format!("Level: {level}, always on."));
        for (config, is_valid) in [
            (format!("rules.{rule} = '{level}'"), true),
            (format!("rules.{rule} = 'off'"), false),
            (format!("rules.{rule} = 'note'"), false),
            (
                format!("ignore = [{{ rule = '{rule}', reason = 'later' }}]"),
                false,
            ),
        ] {
            assert_eq!(
                schema.is_valid(&toml::from_str::<Value>(&config).unwrap()),
                is_valid,
                "{config}"
            );
            let ran = dir.write(".policy.toml", &config).run("lint");
            if is_valid {
                ran.exits(0);
            } else {
                ran.exits(2).says(&format!("`{rule}` is always on"));
            }
        }
    }
}

#[test]
fn lint_refuses_to_run_only_a_rule_that_would_check_nothing() {
    for (rule, _) in FIXED {
        Dir::with_tools(runner())
            .run(&format!("lint --rule {rule}"))
            .exits(2)
            .says("cannot run");
    }
}

#[test]
fn sarif_explains_each_rule_and_tags_risks_and_holes_as_security() {
    let dir = Dir::with_tools(json!({
        "read_file": { "require": when("path", "regex", json!("^/data/")) },
        "get_report": { "require": [{ "conditions": [] }] },
        "run_case": {},
    }));
    dir.lines(
        "traces/a.jsonl",
        json!([{ "tool": "run_case", "expect": "deny" }]),
    );
    let mut tagged = Vec::new();
    for command in ["lint", "test"] {
        let report = dir
            .run(&format!("{command} --format sarif"))
            .exits(1)
            .json();
        for rule in report["runs"][0]["tool"]["driver"]["rules"]
            .as_array()
            .unwrap()
        {
            let name = rule["id"].as_str().unwrap();
            dir.run(&format!("explain {name}"))
                .says(rule["help"]["markdown"].as_str().unwrap());
            tagged.push(format!("{name} {}", rule["properties"]["tags"]));
        }
    }
    assert_eq!(
        tagged,
        [
            r#"path-escape ["security"]"#,
            "empty-require null",
            r#"execute-without-limits ["security"]"#,
            "expectation null",
        ]
    );
}
