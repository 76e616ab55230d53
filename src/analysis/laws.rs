//! The analysis against brute force.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::allowed::allowed_call;
use super::{Budget, Differences, Measure, Slicer, Solver, Step, newly_allowed, repeated};
use crate::engine::{Engine, Screen, screen};
use crate::load::from_value;
use crate::model::Formula;
use crate::model::{ArgPath, Decision, Instant, Outcome, Policy, Window};
use crate::testing::{arguments, check, policy_with_conditions, policy_with_limits};
use crate::text::json::JsonBuf;

/// Two policies that differ in one part, as a change would leave them.
fn pairs<S: Strategy<Value = Value>>(
    policy: impl Fn() -> S,
) -> impl Strategy<Value = (Value, Value)> {
    const PARTS: [&str; 17] = [
        "",
        "/default",
        "/hide",
        "/all_tools",
        "/tools/s",
        "/tools/s/require",
        "/tools/s/deny_if",
        "/tools/s/require/0/conditions/0",
        "/tools/s/deny_if/0/conditions/0",
        "/tools/s/limits",
        "/tools/t/limits",
        "/tools/s/limits/0/max",
        "/tools/s/limits/0/window",
        "/tools/s/limits/0/scope",
        "/tools/s/limits/0/increment",
        "/all_tools/limits/0/max",
        "/all_tools/limits/0/window",
    ];
    (policy(), policy(), any::<Index>()).prop_map(|(old, other, choice)| {
        let parts: Vec<&str> = PARTS
            .into_iter()
            .filter(|part| {
                old.pointer(part)
                    .zip(other.pointer(part))
                    .is_some_and(|(a, b)| a != b)
            })
            .collect();
        let mut new = old.clone();
        if !parts.is_empty() {
            let part = choice.get(&parts);
            *new.pointer_mut(part).unwrap() = other.pointer(part).unwrap().clone();
        }
        (old, new)
    })
}

/// The differences, with each witness replayed call by call.
fn differences(allows: &Policy, denies: &Policy) -> Differences {
    let differences = newly_allowed(allows, denies, &[], &mut Solver::thorough());
    for witness in differences
        .differences
        .iter()
        .map(|difference| &difference.witness)
    {
        let (mut lenient, mut strict) = (Engine::new(allows), Engine::new(denies));
        let calls: Vec<&Step> = witness
            .steps()
            .flat_map(|step| (0..step.repeat).map(move |_| step))
            .collect();
        assert!(calls.is_sorted_by_key(|step| step.at));
        for (index, step) in calls.iter().enumerate() {
            assert_eq!(lenient.decide(&step.call(), Outcome::Ok), Decision::Allow);
            assert_eq!(
                strict.decide(&step.call(), Outcome::Ok) == Decision::Allow,
                index + 1 < calls.len()
            );
        }
    }
    differences
}

#[test]
fn conditions_are_compared_exactly() {
    let domain: Vec<JsonBuf> = arguments().iter().map(JsonBuf::from).collect();
    check(150, pairs(policy_with_conditions), |(old, new)| {
        let (before, after) = (from_value(&old), from_value(&new));
        for (allows, denies) in [(&after, &before), (&before, &after)] {
            let found = differences(allows, denies);
            assert_eq!(found.gaps, [], "{old}\n{new}");
            for tool in ["s", "t", "u", "any_other_tool"]
                .into_iter()
                .filter(|tool| {
                    found
                        .differences
                        .iter()
                        .all(|shown| shown.witness.last.tool != *tool)
                })
            {
                let passes = |policy, args: &JsonBuf| {
                    matches!(screen(policy, tool, Some(args.view())), Screen::Passed(_))
                };
                let is_named =
                    tool == "any_other_tool" || allows.mentions(tool) || denies.mentions(tool);
                assert_eq!(
                    domain
                        .iter()
                        .find(|args| is_named && passes(allows, args) && !passes(denies, args)),
                    None,
                    "{tool}\n{old}\n{new}"
                );
            }
        }
    });
}

/// Conditions under and, or and not, as JSON that `formula` and `holds` both read.
fn trees() -> impl Strategy<Value = Value> {
    crate::testing::condition().prop_recursive(3, 8, 3, |inner| {
        (select(vec!["all", "any", "none"]), vec(inner, 0..4))
            .prop_map(|(join, parts)| json!({ "join": join, "parts": parts }))
    })
}

fn formula(tree: &Value) -> Formula {
    let Some(parts) = tree["parts"].as_array() else {
        let tool = json!({ "require": [{ "conditions": [tree] }] });
        let policy =
            from_value(&json!({ "version": "1", "default": "deny", "tools": { "t": tool } }));
        return Formula::passing(policy.tools.first());
    };
    let parts = parts.iter().map(formula);
    match tree["join"].as_str() {
        Some("all") => Formula::all(parts),
        Some("any") => Formula::any(parts),
        _ => !Formula::any(parts),
    }
}

/// For each of `domain`, whether it meets `tree`. Only single conditions go through `Formula`.
fn truth(tree: &Value, domain: &[JsonBuf]) -> Vec<bool> {
    let Some(parts) = tree["parts"].as_array() else {
        let condition = formula(tree);
        return domain
            .iter()
            .map(|args| condition.holds(args.view()))
            .collect();
    };
    let parts: Vec<Vec<bool>> = parts.iter().map(|part| truth(part, domain)).collect();
    let join = |at: usize| match tree["join"].as_str() {
        Some("all") => parts.iter().all(|part| part[at]),
        Some("any") => parts.iter().any(|part| part[at]),
        _ => !parts.iter().any(|part| part[at]),
    };
    (0..domain.len()).map(join).collect()
}

#[test]
fn an_allowed_call_is_found_for_any_formula_that_has_one() {
    let domain: Vec<JsonBuf> = arguments().iter().map(JsonBuf::from).collect();
    check(120, (policy_with_conditions(), trees()), |(rules, tree)| {
        let policy = from_value(&rules);
        let is_allowed =
            |args: &JsonBuf| matches!(screen(&policy, "s", Some(args.view())), Screen::Passed(_));
        match allowed_call(&policy, "s", &formula(&tree), &mut Solver::thorough()).unwrap() {
            Some(steps) => {
                let args = &steps.last().unwrap().args;
                assert!(is_allowed(args) && truth(&tree, std::slice::from_ref(args))[0]);
            }
            None => {
                let mut judged = domain.iter().zip(truth(&tree, &domain));
                assert_eq!(
                    judged.find(|(args, meets)| *meets && is_allowed(args)),
                    None
                );
            }
        }
    });
}

#[test]
fn a_call_that_fits_only_after_a_refund_is_still_an_allowed_call() {
    let budget = json!({ "limits": [{ "counter": "c", "window": "day", "max": 10, "increment_from": "args.n" }] });
    let policy =
        from_value(&json!({ "version": "1", "default": "deny", "tools": { "t": budget } }));
    let huge = formula(&json!({ "path": "args.n", "op": "gte", "value": 100 }));
    let steps = allowed_call(&policy, "t", &huge, &mut Solver::thorough())
        .unwrap()
        .unwrap();
    let calls: Vec<&str> = steps.iter().map(|step| step.args.view().raw()).collect();
    assert_eq!(calls, [r#"{"n":-90}"#, r#"{"n":100}"#]);
}

#[test]
fn patterns_are_compared_exactly() {
    let pattern = || {
        let pieces = vec![
            "a", "b", "a", "b", " ", ".", "[ab]", "a*", "b?", "(a|b )", "|", "^", "$", r"\b",
            r"\B", "(?m:^)", "(?m:$)", ".{0,2}", r"\n",
        ];
        proptest::collection::vec(proptest::sample::select(pieces), 1..5)
            .prop_map(|pieces| pieces.concat())
    };
    let mut texts = vec![String::new()];
    for from in 0..341 {
        texts.extend(["a", "b", " ", "\n"].map(|last| format!("{}{last}", texts[from])));
    }
    let domain: Vec<JsonBuf> = texts
        .iter()
        .map(|text| JsonBuf::from(&json!({ "x": text })))
        .collect();
    let policy = |wanted: &str, avoided: &str| {
        let entry = |pattern| json!([{ "conditions": [{ "path": "args.x", "op": "regex", "value": pattern }] }]);
        from_value(
            &json!({ "version": "1", "default": "deny", "tools": { "t": { "require": entry(wanted), "deny_if": entry(avoided) } } }),
        )
    };
    check(
        300,
        (pattern(), pattern(), pattern()),
        |(first, second, third)| {
            let (allows, denies) = (policy(&first, &third), policy(&second, &third));
            let (found, passes) = (differences(&allows, &denies), |policy, args: &JsonBuf| {
                screen(policy, "t", Some(args.view())) == Screen::Passed(Some(0))
            });
            assert_eq!(found.gaps, []);
            assert!(
                !found.proves_none()
                    || !domain
                        .iter()
                        .any(|args| passes(&allows, args) && !passes(&denies, args))
            );
        },
    );
}

/// Whether some sequence of up to `depth` more calls gets past `strict`.
fn search(lenient: &Engine, strict: &Engine, moves: &[Step], now: i64, depth: usize) -> bool {
    moves.iter().any(|step| {
        let step = Step {
            at: Instant(now + step.at.0),
            ..step.clone()
        };
        let (mut lenient, mut strict) = (lenient.clone(), strict.clone());
        lenient.decide(&step.call(), Outcome::Ok) == Decision::Allow
            && (strict.decide(&step.call(), Outcome::Ok) != Decision::Allow
                || (depth > 1 && search(&lenient, &strict, moves, step.at.0, depth - 1)))
    })
}

/// The share of questions that were left open.
fn compare_limits(cases: u32, amounts: &[i64], depth: usize) -> f64 {
    let mut moves = Vec::new();
    for (tool, amount) in ["s", "t", "u"].into_iter().flat_map(|tool| {
        amounts
            .iter()
            .take(if tool == "u" { 1 } else { 9 })
            .map(move |amount| (tool, amount))
    }) {
        for (grant, gap) in [("a", 0), ("b", 0), ("a", 60_000)] {
            moves.push(Step {
                grant: grant.to_owned(),
                at: Instant(gap),
                ..Step::new(tool, JsonBuf::from(&json!({ "n": amount })))
            });
        }
    }
    let (asked, open) = (Cell::new(0), Cell::new(0));
    check(
        cases,
        pairs(|| policy_with_limits(amounts.len() > 1)),
        |(old, new)| {
            let (before, after) = (from_value(&old), from_value(&new));
            for (allows, denies) in [(&after, &before), (&before, &after)] {
                let found = differences(allows, denies);
                asked.set(asked.get() + 1);
                open.set(
                    open.get() + u32::from(found.differences.is_empty() && !found.gaps.is_empty()),
                );
                assert!(
                    !(found.proves_none()
                        && search(&Engine::new(allows), &Engine::new(denies), &moves, 0, depth)),
                    "{old}\n{new}"
                );
            }
        },
    );
    f64::from(open.get()) / f64::from(asked.get())
}

#[test]
fn counting_limits_are_compared_exactly() {
    assert_eq!(compare_limits(120, &[1], 5), 0.0);
}

#[test]
fn weighted_limits_are_never_compared_wrongly_and_seldom_left_open() {
    let open = compare_limits(80, &[1, 3, -2], 3);
    assert!(open < 0.02, "{open}");
}

/// Policies with every window and scope, and with costs and maxima at the edge of what a counter holds.
fn policy_with_extreme_limits() -> impl Strategy<Value = Value> {
    let limits = |is_weighted: bool| {
        let mut costs = vec![json!(1), json!(1), json!(2), json!(1_i64 << 62)];
        if is_weighted {
            costs.extend([json!("args.n"), json!("args.n")]);
        }
        let limit = (
            select(vec!["minute", "hour", "day"]),
            select(vec!["grant", "grant", "policy", "server", "global"]),
            select(vec![1, 2, 3, 1 << 62, i64::MAX - 1, i64::MAX]),
            select(costs),
        );
        vec(limit, 0..=2).prop_map(|limits| {
            let named = limits.into_iter().zip(["p", "q"]);
            Value::from_iter(named.map(|((window, scope, max, cost), counter)| {
                let key = if cost.is_string() { "increment_from" } else { "increment" };
                json!({ "counter": counter, "window": window, "max": max, "scope": scope, key: cost })
            }))
        })
    };
    let tool = move || {
        let least = select(vec![-1e300, 0.0, 0.5, 1.0]);
        (least, limits(true)).prop_map(|(least, limits)| {
            let guard =
                json!({ "conditions": [{ "path": "args.n", "op": "gte", "value": least }] });
            json!({ "require": [guard], "limits": limits })
        })
    };
    crate::testing::policy(tool, prop_oneof![Just(json!([])), limits(false)])
}

/// A few calls to build sequences from. The time of each is the gap before it.
fn extreme_moves() -> impl Strategy<Value = Vec<Step>> {
    let step = (
        select(vec!["s", "s", "t", "u"]),
        select(vec![
            0.0, 0.5, 1.0, 1.99, 3.0, -0.5, -2.0, 5e18, 1e19, -1e19,
        ]),
        select(vec!["a", "a", "b"]),
        select(vec![
            0, 0, 0, 60_000, 3_540_000, 3_600_000, 86_340_000, 86_400_000,
        ]),
    );
    let step = step.prop_map(|(tool, amount, grant, gap)| Step {
        grant: grant.to_owned(),
        at: Instant(gap),
        ..Step::new(tool, JsonBuf::from(&json!({ "n": amount })))
    });
    vec(step, 6)
}

#[test]
fn no_proof_about_limits_fails_at_the_end_of_a_window_or_of_the_numbers() {
    let proofs = Cell::new(0);
    check(
        60,
        (pairs(policy_with_extreme_limits), extreme_moves()),
        |((old, new), moves)| {
            let (before, after) = (from_value(&old), from_value(&new));
            for (allows, denies) in [(&after, &before), (&before, &after)] {
                if newly_allowed(allows, denies, &[], &mut Solver::quick()).proves_none() {
                    proofs.set(proofs.get() + 1);
                    assert!(
                        !search(&Engine::new(allows), &Engine::new(denies), &moves, 0, 4),
                        "{old}\n{new}"
                    );
                }
            }
        },
    );
    assert!(proofs.get() > 30);
}

#[test]
fn a_limit_that_cannot_deny_bounds_nothing() {
    let policy = |max: i64, increment: i64| {
        let limit = json!({ "counter": "c", "window": "day", "max": max, "increment": increment });
        from_value(
            &json!({ "version": "1", "default": "deny", "tools": { "t": { "limits": [limit] } } }),
        )
    };
    let (endless, five) = (policy(i64::MAX, 1 << 62), policy(5, 1));
    assert_eq!(
        differences(&endless, &five).differences[0].witness.calls(),
        6
    );
    assert!(differences(&five, &endless).proves_none());
}

#[test]
fn reordering_changes_nothing() {
    fn reversed(value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().rev().map(reversed).collect(),
            Value::Object(members) => members
                .iter()
                .rev()
                .map(|(key, item)| {
                    (
                        key,
                        if key == "value" {
                            item.clone()
                        } else {
                            reversed(item)
                        },
                    )
                })
                .collect(),
            other => other.clone(),
        }
    }
    check(
        400,
        prop_oneof![policy_with_conditions(), policy_with_limits(true)],
        |policy| {
            let (old, new) = (from_value(&policy), from_value(&reversed(&policy)));
            assert!(
                differences(&old, &new).proves_none() && differences(&new, &old).proves_none(),
                "{policy}"
            );
        },
    );
}

#[test]
fn a_slice_allows_its_share_of_every_allowed_sequence() {
    let call = (
        select(vec!["s", "t", "u"]),
        select(vec![1, 1, 2, 3, -2, -9]),
    );
    check(
        400,
        (policy_with_limits(true), vec(call, 0..12)),
        |(rules, calls)| {
            let policy = from_value(&rules);
            for kept in ["s", "t", "u"] {
                let slice = Policy::new(Slicer::new(&policy).slice(&[kept]));
                let (mut whole, mut part) = (Engine::new(&policy), Engine::new(&slice));
                for (tool, amount) in &calls {
                    let step = Step::new(tool, JsonBuf::from(&json!({ "n": amount })));
                    if whole.decide(&step.call(), Outcome::Ok) == Decision::Allow && *tool == kept {
                        assert_eq!(
                            part.decide(&step.call(), Outcome::Ok),
                            Decision::Allow,
                            "{rules}"
                        );
                    }
                }
            }
        },
    );
}

#[test]
fn a_budget_is_proved_to_keep_its_total_and_nine_tenths_can_be_spent() {
    assert_eq!(Budget::within(1, None), None);
    let path = ArgPath::of(["n".to_owned()]);
    let measure = Measure::new(&["t"], Window::Day, Some(&path), |_| None);
    for total in (2..40).chain([1000, 123_456_789]) {
        let Budget { amount, calls } = Budget::within(total, None).unwrap();
        let tool = json!({
            "require": [{ "conditions": [{ "path": "args.n", "op": "gte", "value": 0 }] }],
            "limits": [
                { "counter": "amount", "window": "day", "max": amount, "increment_from": "args.n" },
                { "counter": "calls", "window": "day", "max": calls },
            ],
        });
        let policy =
            from_value(&json!({ "version": "1", "default": "deny", "tools": { "t": tool } }));
        let excess = measure.exceeding(&policy, total as f64, &mut Solver::thorough());
        assert!(matches!(excess, Ok(None)), "{total}");
        let all = Step::new("t", JsonBuf::from(&json!({ "n": amount as f64 + 0.99 })));
        assert!(measure.total(&repeated(&policy, &all, Window::Day)) >= 0.9 * total as f64);
    }
}
