//! Every command agrees on the most that one grant can reach in a window.

use crate::support::*;

fn budgeted(least: f64, max: i64, most_calls: Option<i64>) -> Value {
    let budget =
        json!({ "counter": "usd", "window": "day", "max": max, "increment_from": "args.amount" });
    let mut limits = vec![budget];
    limits.extend(most_calls.map(|calls| limit("calls", calls, "day")));
    json!({ "require": when("amount", "gte", json!(least)), "limits": limits })
}

fn refunds(rules: Value, amount: Value) -> Dir {
    let dir = Dir::with_tools(json!({ "create_refund": rules }));
    let schema = json!({ "properties": { "amount": amount } });
    dir.json(
        "tools.json",
        &json!([{ "name": "create_refund", "inputSchema": schema }]),
    );
    dir
}

fn shown_total(dir: &Dir) -> Value {
    let mut report = dir.run("show --format json").exits(0).json();
    report["policies"][0]["tools"][0]["totals"][0].take()
}

/// `show`, `diff` and a guarantee all put the total at `most`.
#[track_caller]
fn assert_most_is(dir: &Dir, most: i64) {
    assert_eq!(shown_total(dir)["per_day"], most);

    let old = json!({ "create_refund": budgeted(1.0, 1, Some(1)) });
    dir.json("old.json", &policy(old));
    let diff = dir.run("diff old.json policy.json --format json").json();
    let changes = diff["changes"].as_array().unwrap().iter();
    let mut figures = changes.flat_map(|change| change["limits"].as_array().unwrap());
    let total = figures.find(|figure| figure["of"] == "args.amount");
    assert_eq!(total.unwrap()["after"], most);

    for (max, code) in [(most, 0), (most - 1, 1)] {
        let claim = format!("at_most = {{ max = {max}, window = 'day', of = 'args.amount' }}");
        let text = format!("[[guarantee]]\nname = 'Total'\ntools = ['create_refund']\n{claim}");
        let ran = dir.write("guarantees.toml", text).run("test").exits(code);
        assert_eq!(ran.out.contains("1 broken"), code == 1, "{}", ran.out);
    }
}

#[test]
fn fractions_count_in_show_diff_lint_and_a_guarantee() {
    for (least, most_calls, most) in [
        (1.0, None, 400),
        (4.0, None, 250),
        (1.0, Some(40), 240),
        (1.0, Some(20), 220),
        (20.0, None, 210),
    ] {
        let dir = refunds(
            budgeted(least, 200, most_calls),
            json!({ "type": "number" }),
        );
        assert_most_is(&dir, most);
        let found = dir.run("lint").out;
        assert_eq!(found.contains("budget-overrun"), most > 220);
    }
}

#[test]
fn an_amount_that_is_left_out_counts_as_its_default() {
    let denied = [
        when("amount", "gt", json!(10)),
        when("amount", "regex", json!("")),
    ];
    let rules = json!({ "deny_if": denied.map(|entries| entries[0].clone()), "limits": [limit("calls", 5, "day")] });
    let either = json!({ "anyOf": [{ "type": "number", "default": 5 }, { "type": "string", "default": "500" }] });
    for amount in [json!({ "type": "string", "default": "500" }), either] {
        let dir = refunds(rules.clone(), amount);
        assert_eq!(shown_total(&dir)["bound"], "reached");
        assert_eq!(shown_total(&dir)["per_day"], 2500);
        assert_most_is(&dir, 2500);
    }
}
