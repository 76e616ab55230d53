//! Proofs against brute force and a search of the counters' states, and the rules that are written against their promises.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::claim::{Selection, Total};
use super::prover::Breach;
use super::statement::{Check, Statement};
use super::*;
use crate::analysis::{Solver, Step, newly_allowed};
use crate::engine::{Engine, Screen, screen};
use crate::load::from_value;
use crate::model::{
    ArgPath, Catalog, CatalogTool, Decision, Glob, Instant, Outcome, Policy, Test, Window,
};
use crate::risk::Classifier;
use crate::schema::ItemPath;
use crate::testing::{arguments, check, condition, policy_with_conditions};
use crate::text::Source;
use crate::text::json::JsonBuf;

fn guarantee(tools: &str, claim: Claim) -> Guarantee {
    let tools = vec![Glob::new(tools).unwrap()].into();
    let selection = Selection {
        tools,
        ..Selection::default()
    };
    Guarantee {
        name: String::new(),
        selection,
        claim,
        unless_asked: false,
    }
}

fn with_tool(rules: Value) -> Policy {
    from_value(&json!({ "version": "1", "default": "deny", "tools": { "s": rules } }))
}

fn test_of(condition: &Value) -> Test {
    let policy = with_tool(json!({ "require": [{ "conditions": [condition] }] }));
    policy.tools[0].require[0].conditions[0].test.clone()
}

fn catalog(schema: Value) -> Catalog {
    let tool = CatalogTool {
        name: "s".to_owned(),
        input_schema: schema,
        ..CatalogTool::default()
    };
    Catalog::new(vec![tool])
}

fn allows(policy: &Policy, args: &Value) -> bool {
    matches!(
        screen(policy, "s", Some(JsonBuf::from(args).view())),
        Screen::Passed(_)
    )
}

/// By the definition, with no formula.
fn breaks(claim: &Claim, classifier: Classifier, args: &Value) -> bool {
    let args = JsonBuf::from(args).view().build();
    let applied = claim.on(classifier.described("s")).unwrap();
    let mut broken = applied.iter().map(|(_, one)| one.reading(&args).is_some());
    if matches!(claim, Claim::Never(_)) {
        broken.all(|one| one)
    } else {
        broken.any(|one| one)
    }
}

#[test]
fn never_and_always_agree_with_brute_force() {
    let mut domain = arguments();
    let odd = json!(["b", "ab", 0, 3, { "c": 1 }, { "c": "a" }, {}, "01", "1.0", "2_0", " 2", "1e1", "yes", "null", true, "{\"c\":1}", "[\"a\"]"]);
    for item in odd.as_array().unwrap() {
        domain.extend([
            json!({ "a": [item] }),
            json!({ "a": ["a", 1, item], "b": 1 }),
            json!({ "a": item, "b": 1 }),
            json!({ "a": { "c": item }, "b": item }),
        ]);
    }
    let paths = select(vec![
        "args.a",
        "args.b",
        "args.b",
        "args.a.c",
        "args.a[]",
        "args.a[].c",
    ]);
    let schemas = json!([{}, { "default": 1 }, { "default": "a" }, { "type": "number" }, { "type": ["boolean", "null"], "default": true }, { "type": ["string", "array"] }]);
    let schemas = select(schemas.as_array().unwrap().clone());
    let (proved, unknown) = (Cell::new(0), Cell::new(0));
    let cases = (
        policy_with_conditions(),
        vec((paths, condition()), 1..3),
        any::<bool>(),
        schemas,
        any::<bool>(),
    );
    check(300, cases, |(rules, written, is_never, b, is_required)| {
        let policy = &from_value(&rules);
        let statement = |(path, condition): &(&str, Value)| Statement {
            paths: vec![ItemPath::parse(path).unwrap()],
            check: Check::Test(test_of(condition)),
            default: None,
        };
        let statements = Vec::from_iter(written.iter().map(statement));
        let claim = if is_never {
            Claim::Never(statements)
        } else {
            Claim::Always(statements)
        };
        let required = if is_required {
            json!(["a", "b"])
        } else {
            json!([])
        };
        let catalog = catalog(json!({ "properties": { "a": {}, "b": b }, "required": required }));
        let classifier = Classifier {
            catalog: Some(&catalog),
            overrides: &[],
        };
        match prove(
            Subject { policy, classifier },
            &guarantee("s", claim.clone()),
        )
        .status
        {
            Status::Proved | Status::Uncovered => {
                proved.set(proved.get() + 1);
                let mut allowed = domain.iter().filter(|args| allows(policy, args));
                assert_eq!(allowed.find(|args| breaks(&claim, classifier, args)), None);
            }
            Status::Broken(breach) => {
                let args = breach.witness.last().unwrap().args.view().build();
                assert!(allows(policy, &args) && breaks(&claim, classifier, &args));
            }
            Status::Unknown { .. } => unknown.set(unknown.get() + 1),
        }
    });
    assert!(
        proved.get() > 50 && unknown.get() * 20 < proved.get(),
        "{proved:?} {unknown:?}"
    );
}

#[test]
fn written_rules_keep_their_guarantees_and_deny_no_plain_call_that_does() {
    let conditions = vec![
        "path = 'args.path', op = 'under', value = ['/srv/app', 'docs']",
        "path = ['args.path', 'args.source'], op = 'glob', value = ['**/.env*', '*.md']",
        "path = 'args.branch', op = 'in', value = ['main', 'dev']",
        "path = 'args.branch', op = 'glob', value = 'agent/*'",
        "path = 'args.force', op = 'eq', value = true",
        "path = 'args.count', op = 'gt', value = 5",
        "path = 'args.count', op = 'in', value = [1, 9]",
        "path = 'args.url', op = 'host', value = ['a.test', '*.b.test']",
        "path = 'args.env', op = 'neq', value = 'prod'",
    ];
    let schema = json!({
        "properties": {
            "path": { "type": "string" }, "branch": { "type": "string" }, "url": { "type": "string" },
            "force": { "type": "boolean", "default": false }, "count": { "type": "integer", "default": 1 },
            "env": { "type": ["string", "null"], "default": "dev" },
        },
        "required": ["path", "branch", "url"],
    });
    let catalog = catalog(schema);
    let classifier = Classifier {
        catalog: Some(&catalog),
        overrides: &[],
    };
    let own = json!([
        {},
        { "require": [{ "conditions": [{ "path": "args.path", "op": "regex", "value": "^/" }] }] },
        { "deny_if": [{ "conditions": [{ "path": "args.branch", "op": "eq", "value": "main" }] }] },
        { "deny_if": [{ "conditions": [{ "path": "args.count", "op": "gt", "value": 7 }, { "path": "args.env", "op": "eq", "value": "prod" }] }] },
    ]);
    let one_of = |values: Value| select(values.as_array().unwrap().clone());
    let call = (
        one_of(json!([
            "/srv/app/My File.md",
            "/srv/app/[id].tsx",
            "/srv/app/.env",
            "docs/a.md",
            "/etc/hosts"
        ])),
        one_of(json!(["main", "dev", "agent/x", "maintenance"])),
        one_of(json!([
            "https://a.test/",
            "https://x.b.test:8443/?q",
            "https://c.test"
        ])),
        one_of(
            json!([{}, { "force": true }, { "force": false, "count": 9 }, { "count": 3, "env": "prod" }, { "env": "dev" }]),
        ),
    );
    let claims = vec(
        (
            select(vec!["never", "never", "always"]),
            proptest::sample::subsequence(conditions, 1..3),
        ),
        1..3,
    );
    let written_for = Cell::new(0);
    check(
        40,
        (one_of(own), claims, vec(call, 30)),
        |(own, claims, calls)| {
            let table = |(index, (sense, conditions)): (usize, &(&str, Vec<&str>))| {
                format!(
                    "[[guarantee]]\nname = 'g{index}'\n{sense} = [{{ {} }}]\n",
                    conditions.join(" }, { ")
                )
            };
            let text = String::from_iter(claims.iter().enumerate().map(table));
            let all = read(&Source::new("guarantees.toml", &text)).unwrap();
            let all = Vec::from_iter(&all);
            let old = &with_tool(own);
            let new = match repair(
                Subject {
                    policy: old,
                    classifier,
                },
                &all,
            ) {
                Ok(repaired) => repaired.policy,
                Err(error) => {
                    return assert!(
                        error.message.contains("conflict"),
                        "{}\n{text}",
                        error.message
                    );
                }
            };
            let subject = Subject {
                policy: &new,
                classifier,
            };
            assert!(
                all.iter()
                    .all(|one| !is_broken(subject, &one.guarantee, None)),
                "{text}"
            );
            assert!(newly_allowed(&new, old, &[], &mut Solver::thorough()).proves_none());
            assert_eq!(*repair(subject, &all).unwrap().policy, *new, "{text}");
            for (path, branch, url, mut args) in calls.into_iter().filter(|_| new.hide.is_empty()) {
                (args["path"], args["branch"], args["url"]) = (path, branch, url);
                let keeps_all = all
                    .iter()
                    .all(|one| !breaks(&one.guarantee.claim, classifier, &args));
                assert_eq!(
                    allows(&new, &args),
                    allows(old, &args) && keeps_all,
                    "{args}\n{text}"
                );
            }
            written_for.set(written_for.get() + usize::from(new.hide.is_empty()));
        },
    );
    assert!(written_for.get() > 25, "{written_for:?}");
}

/// The most that grant `a` can add up in the first minute or hour, over every sequence of up to `depth` of these calls.
fn most(engine: &Engine, moves: &[(Step, f64)], now: i64, end: i64, depth: usize) -> f64 {
    let after = |(step, adds): &(Step, f64)| {
        let step = Step {
            at: Instant(now + step.at.0),
            ..step.clone()
        };
        let mut engine = engine.clone();
        if step.at.0 >= end || engine.decide(&step.call(), Outcome::Ok) != Decision::Allow {
            return 0.0;
        }
        adds + if depth > 1 {
            most(&engine, moves, step.at.0, end, depth - 1)
        } else {
            0.0
        }
    };
    moves.iter().map(after).fold(0.0, f64::max)
}

/// What a call to `s` or `t` adds, written out plainly.
fn adds(step: &Step, is_sum: bool) -> f64 {
    let args: Value = serde_json::from_str(step.args.view().raw()).unwrap();
    let amount = args["n"]
        .as_f64()
        .or(args["n"].as_str().and_then(|text| text.trim().parse().ok()));
    if is_sum {
        // What is no number may be any.
        amount
            .unwrap_or(if args["n"].is_null() { 0.0 } else { f64::MAX })
            .max(0.0)
    } else {
        1.0
    }
}

#[test]
fn at_most_agrees_with_a_search_of_the_states() {
    let bound = |op, value: Value| json!({ "path": "args.n", "op": op, "value": value });
    let guards = vec![
        json!([]),
        json!([bound("gte", json!(1))]),
        json!([bound("gte", json!(1)), bound("lte", json!(2))]),
        json!([bound("gt", json!(0)), bound("lt", json!(1.5))]),
        json!([bound("in", json!([1, 2]))]),
        json!([bound("regex", json!("^[0-2]$"))]),
    ];
    let tool = move || {
        (select(guards.clone()), crate::testing::limits(true, 2))
            .prop_map(|(conditions, limits)| json!({ "require": [{ "conditions": conditions }], "limits": limits }))
    };
    let call = (
        select(vec!["s", "s", "t"]),
        select(
            json!([1, 2, 1.99, 0.99, 1.49, 3.5, -2, "2", "7"])
                .as_array()
                .unwrap()
                .clone(),
        ),
        select(vec![("a", 0), ("a", 0), ("a", 60_000), ("b", 0)]),
    );
    let claims = (
        select(vec!["s", "{s,t}"]),
        select(vec![0.0, 1.0, 2.0, 2.5, 3.0, 4.0, 6.0]),
        select(vec![Window::Minute, Window::Minute, Window::Hour]),
        any::<bool>(),
    );
    let cases = (
        crate::testing::policy(tool, crate::testing::limits(false, 1)),
        claims,
        vec(call, 6),
    );
    let (settled, unknown) = (Cell::new(0), Cell::new(0));
    check(
        200,
        cases,
        |(rules, (tools, max, window, is_sum), calls)| {
            let policy = from_value(&rules);
            let of = ArgPath::parse("args.n").filter(|_| is_sum);
            let counts = |step: &Step| {
                if tools.contains(&step.tool) {
                    adds(step, is_sum)
                } else {
                    0.0
                }
            };
            let total = Total {
                max,
                window,
                of,
                default: Some(0.0),
                is_pooled: false,
            };
            let subject = Subject {
                policy: &policy,
                classifier: Classifier::default(),
            };
            let status = prove(subject, &guarantee(tools, Claim::AtMost(total))).status;
            let counter = if matches!(status, Status::Unknown { .. }) {
                &unknown
            } else {
                &settled
            };
            counter.set(counter.get() + 1);
            match status {
                Status::Proved => {
                    let moves = calls.iter().map(|(tool, amount, (grant, gap))| {
                        let step = Step {
                            grant: (*grant).to_owned(),
                            at: Instant(*gap),
                            ..Step::new(tool, JsonBuf::from(&json!({ "n": amount })))
                        };
                        let added = if *grant == "a" { counts(&step) } else { 0.0 };
                        (step, added)
                    });
                    let reached = most(
                        &Engine::new(&policy),
                        &moves.collect::<Vec<_>>(),
                        0,
                        window.millis(),
                        5,
                    );
                    assert!(reached <= max + 1e-9, "{reached} {rules}");
                }
                Status::Broken(Breach { witness, .. }) => {
                    let mut engine = Engine::new(&policy);
                    for step in &witness {
                        engine.play(&step.call(), step.repeat, Outcome::Ok, |decision, _| {
                            assert_eq!(decision, Decision::Allow)
                        });
                    }
                    let last = witness.last().unwrap();
                    let together = witness.iter().filter(|step| {
                        step.grant == last.grant && window.end(step.at) == window.end(last.at)
                    });
                    assert!(
                        together
                            .map(|step| counts(step) * step.repeat as f64)
                            .sum::<f64>()
                            > max,
                        "{rules}"
                    );
                }
                Status::Uncovered | Status::Unknown { .. } => {}
            }
        },
    );
    assert!(unknown.get() * 25 < settled.get(), "{unknown:?}");
}
