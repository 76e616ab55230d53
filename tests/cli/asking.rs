//! An entry with `"ask": true`, in every command.

use crate::support::*;

fn asking(entries: Value) -> Value {
    let mut entries = entries;
    entries[0]["ask"] = json!(true);
    entries
}

/// Refunds of over 200 ask, those of over 1,000 are denied, and there are two a day.
fn refunds() -> Dir {
    let require = [
        asking(when("amount", "lte", json!(200)))[0].take(),
        when("amount", "lte", json!(1000))[0].take(),
    ];
    Dir::with_tools(
        json!({ "refund": { "require": require, "limits": [limit("refunds", 2, "day")] } }),
    )
}

fn refund(amount: i64, expect: &str) -> Value {
    json!({ "tool": "refund", "args": { "amount": amount }, "expect": expect })
}

#[test]
fn a_question_uses_quota_and_yields_to_any_denial() {
    let dir = refunds();
    dir.run(r#"eval refund {"amount":500}"#)
        .exits(1)
        .says("ask by /tools/refund/require/0: A person must agree");
    let calls = [
        refund(5000, "deny"),
        refund(500, "ask"),
        refund(100, "allow"),
        refund(500, "deny"),
    ];
    dir.lines("traces/t.jsonl", json!(calls))
        .run("test")
        .exits(0);
    for wrong in ["allow", "deny"] {
        dir.lines("traces/t.jsonl", json!([refund(500, wrong)]))
            .run("test")
            .exits(1)
            .says("the decision is `ask`");
    }
    dir.run("test --update").exits(0).says("deny → ask");
}

#[test]
fn lint_show_and_generated_traces_know_questions() {
    let dir = refunds();
    assert!(!dir.run("lint").out.contains("redundant-rule"));
    dir.run("show")
        .says("asks unless `args.amount` is at most 200")
        .says("a day: 2,000");
    dir.run("test --generate traces").exits(0);
    dir.run("test --mutate").exits(0);
    assert!(
        dir.read("traces/generated/refund.jsonl")
            .contains(r#""expect":"ask""#)
    );
}

#[test]
fn asking_lies_between_denying_and_allowing() {
    let over = when("amount", "gt", json!(200));
    let steps = [
        json!({ "deny_if": over }),
        json!({ "deny_if": asking(over.clone()) }),
        json!({}),
    ];
    let dir = Dir::new();
    for (old, new, verdict, expect) in [
        (0, 1, "wider", "ask"),
        (1, 2, "wider", "allow"),
        (2, 1, "narrower", "ask"),
        (1, 0, "narrower", "deny"),
    ] {
        dir.json("old.json", &policy(json!({ "refund": steps[old] })))
            .json("new.json", &policy(json!({ "refund": steps[new] })));
        let report = dir.run("diff old.json new.json --format json").json();
        assert_eq!(
            (
                &report["verdict"],
                &report["changes"][0]["witness"][0]["expect"]
            ),
            (&json!(verdict), &json!(expect))
        );
        assert_eq!(report["changes"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_guarantee_counts_an_asked_call_unless_it_says_otherwise() {
    let dir = refunds();
    let cap = |max: i64, more: &str| {
        format!(
            "[[guarantee]]\nname = 'Cap'\n{more}\nalways = [{{ path = 'args.amount', op = 'lte', value = {max} }}]"
        )
    };
    dir.write("guarantees.toml", cap(200, ""))
        .run("test")
        .exits(1)
        .says("unless_asked = true");
    dir.write("guarantees.toml", cap(200, "unless_asked = true"))
        .run("test")
        .exits(0);
    dir.write("guarantees.toml", cap(50, "unless_asked = true"))
        .run("test --fix")
        .exits(0);
    dir.run(r#"eval refund {"amount":100}"#).says("ask by");
    dir.write("guarantees.toml", cap(200, ""))
        .run("test --fix")
        .exits(0);
    dir.run(r#"eval refund {"amount":500}"#).says("deny by");
}
