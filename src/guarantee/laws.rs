//! Guarantees against brute force, a search of the counters' states, and other people's readers of paths, URLs and globs.

use std::cell::Cell;
use std::path::{Component, Path};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::claim::{Guarantee, Selection};
use super::prove::Breach;
use super::statement::{Applied, Check, Declared, Sense, Statement};
use super::violation::{Side, Violation};
use super::*;
use crate::analysis::{Solver, Step};
use crate::domain::folder::Folder;
use crate::domain::hosts::Hosts;
use crate::engine::{Engine, Screen, screen};
use crate::load::from_value;
use crate::model::{
    ArgPath, Catalog, CatalogTool, Decision, Glob, Instant, Outcome, Policy, Test, Window,
};
use crate::risk::Classifier;
use crate::schema::ItemPath;
use crate::testing::{arguments, check, condition, policy_with_conditions};
use crate::text::json::JsonBuf;

fn guarantee(tools: &str, claim: Claim) -> Guarantee {
    let tools = vec![Glob::new(tools).unwrap()];
    let selection = Selection {
        tools,
        ..Selection::default()
    };
    Guarantee {
        name: String::new(),
        selection,
        claim,
    }
}

fn with_tool(rules: Value) -> Policy {
    from_value(&json!({ "version": "1", "default": "deny", "tools": { "s": rules } }))
}

fn test_of(condition: &Value) -> Test {
    let policy = with_tool(json!({ "require": [{ "conditions": [condition] }] }));
    policy.tools[0].require[0].conditions[0].test.clone()
}

fn statement(path: &str, check: Check) -> Statement {
    Statement {
        path: ItemPath::parse(path).unwrap(),
        check,
    }
}

/// The values at `path`, written out plainly. None stands for one that is missing.
fn values_at(path: &str, args: &Value, default_of_b: Option<&Value>) -> Option<Vec<Option<Value>>> {
    let member = |value: &Value, key: &str| {
        value
            .as_object()
            .and_then(|members| members.get(key))
            .cloned()
    };
    let a = member(args, "a");
    Some(match path {
        "args.a" => vec![a],
        "args.a.c" => vec![a.and_then(|a| member(&a, "c"))],
        "args.b" => vec![member(args, "b").or(default_of_b.cloned())],
        "args.a[]" => a?.as_array()?.iter().cloned().map(Some).collect(),
        _ => a?
            .as_array()?
            .iter()
            .map(|item| member(item, "c"))
            .collect(),
    })
}

#[test]
fn never_and_always_agree_with_brute_force() {
    let mut domain = arguments();
    for item in [
        json!("b"),
        json!("ab"),
        json!(0),
        json!(3),
        json!({ "c": 1 }),
        json!({ "c": "a" }),
        json!({}),
    ] {
        domain.extend([
            json!({ "a": [item] }),
            json!({ "a": ["a", 1, item], "b": 1 }),
        ]);
    }
    let domain: Vec<(JsonBuf, Value)> = domain
        .into_iter()
        .map(|args| (JsonBuf::from(&args), args))
        .collect();
    let paths = select(vec![
        "args.a",
        "args.b",
        "args.a.c",
        "args.a[]",
        "args.a[]",
        "args.a[].c",
    ]);
    let defaults = select(vec![Value::Null, json!(1), json!("a")]);
    let (proved, unknown) = (Cell::new(0), Cell::new(0));
    let cases = (
        policy_with_conditions(),
        vec((paths, condition()), 1..3),
        any::<bool>(),
        defaults,
    );
    check(250, cases, |(rules, written, is_never, default)| {
        let policy = from_value(&rules);
        let tests: Vec<(&str, Test)> = written
            .iter()
            .map(|(path, condition)| (*path, test_of(condition)))
            .collect();
        let statements = tests
            .iter()
            .map(|(path, test)| statement(path, Check::Test(test.clone())))
            .collect();
        let claim = if is_never {
            Claim::Never(statements)
        } else {
            Claim::Always(statements)
        };
        let schema = json!({ "properties": { "a": {}, "b": { "default": default } } });
        let catalog = Catalog::new(vec![CatalogTool {
            name: "s".to_owned(),
            input_schema: schema,
            ..CatalogTool::default()
        }]);
        let classifier = Classifier {
            catalog: Some(&catalog),
            overrides: &[],
        };
        let breaks = |raw: &JsonBuf, args: &Value| {
            let meets = |(path, test): &(&str, Test)| {
                let default = Some(&default)
                    .filter(|default| !default.is_null() && !matches!(test, Test::Exists(_)));
                let holds = |value: &Option<Value>| {
                    test.holds(
                        value
                            .as_ref()
                            .map(JsonBuf::from)
                            .as_ref()
                            .map(JsonBuf::view),
                    )
                };
                values_at(path, args, default).is_some_and(|values| {
                    if is_never {
                        values.iter().any(holds)
                    } else {
                        values.iter().all(holds)
                    }
                })
            };
            matches!(screen(&policy, "s", Some(raw.view())), Screen::Passed(_))
                && tests.iter().all(meets) == is_never
        };
        match prove(&policy, classifier, &guarantee("s", claim), None).status {
            Status::Proved => {
                proved.set(proved.get() + 1);
                assert_eq!(domain.iter().find(|(raw, args)| breaks(raw, args)), None);
            }
            Status::Broken(breach) => {
                let raw = &breach.witness.last().unwrap().args;
                assert!(breaks(
                    raw,
                    &serde_json::from_str(raw.view().raw()).unwrap()
                ));
            }
            Status::Unknown { .. } => unknown.set(unknown.get() + 1),
        }
    });
    assert!(
        proved.get() > 50 && unknown.get() * 20 < proved.get(),
        "{proved:?} {unknown:?}"
    );
}

/// Each formula for `check` on `text` errs only on its own side of `truth`.
fn assert_bracketed(check: &Check, text: &str, truth: bool, level: usize) {
    let statement = statement("args.a", check.clone());
    let args = JsonBuf::from(&json!({ "a": text }));
    for sense in [Sense::Never, Sense::Always] {
        let applied = Applied {
            statement: &statement,
            sense,
            declared: Declared::of(&statement.path, None),
        };
        let holds = |side| {
            let constants = lists::Constants::of([].into_iter());
            let violation = Violation {
                applied: &applied,
                side,
                constants: &constants,
            };
            violation
                .formula(&mut Solver::quick())
                .unwrap()
                .holds(args.view())
        };
        let violates = truth == (sense == Sense::Never);
        assert!(
            !violates || holds(Side::Possible { level }),
            "{text:?} {sense:?} is missed"
        );
        if holds(Side::Sure { level }) {
            assert!(
                violates && applied.is_violated_by(Some(args.view()), 0),
                "{text:?} {sense:?} is no violation"
            );
        }
    }
}

#[test]
#[cfg(unix)]
fn under_agrees_with_the_standard_library() {
    let resolved = |path: &str| {
        let mut kept = Vec::new();
        for component in Path::new(path).components() {
            match (component, kept.last()) {
                (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
                (Component::ParentDir, Some(Component::Normal(_))) => drop(kept.pop()),
                _ => kept.push(component),
            }
        }
        kept.iter().collect::<std::path::PathBuf>()
    };
    let pieces = vec(
        select(vec![
            "/", "/", "/", "a/", "b/", "../", "a", "b", "..", ".", "\\", "\n",
        ]),
        0..12,
    );
    let folders = select(vec!["/a", "/a/b/", "/", "a", "./a/b", "/a/../b"]);
    check(
        1500,
        (folders, pieces, 0..3_usize),
        |(folder, pieces, level)| {
            let path = pieces.concat();
            let truth = resolved(&path).starts_with(resolved(folder));
            let folder = Folder::new(folder).unwrap();
            assert_eq!(folder.holds(&path), truth);
            assert_bracketed(&Check::Under(folder), &path, truth, level);
        },
    );
}

#[test]
fn under_a_drive_takes_either_slash_and_any_case() {
    let folder = Folder::new(r"C:\Work").unwrap();
    let cases = [
        (r"c:/work\a", true),
        (r"C:\x\..\WORK", true),
        (r"C:\Work\../a", false),
        (r"C:\Work2", false),
        (r"D:\Work", false),
        ("C:Work", false),
    ];
    for (path, truth) in cases {
        assert_eq!(folder.holds(path), truth, "{path}");
        assert_bracketed(&Check::Under(folder.clone()), path, truth, 1);
    }
}

#[test]
fn host_agrees_with_the_url_crate() {
    let starts = select(vec![
        "https://",
        "https://",
        "HTTP://",
        "https:",
        "https:///",
        "ws://",
        " https://",
    ]);
    let pieces = "a.test a.test A.TEST b.test www. x . @ : :80 / \\ ? # \t %2e %61 。 127.0.0.1 0x7f.1 10.0.0.1 [::1] [0::1]";
    let pieces = vec(select(pieces.split(' ').collect::<Vec<_>>()), 1..5);
    let lists = select(vec![
        vec!["a.test"],
        vec!["*.a.test", "b.test"],
        vec!["127.0.0.1", "[::1]"],
    ]);
    check(
        2500,
        (lists, starts, pieces, 0..3_usize),
        |(names, start, pieces, level)| {
            let text = format!("{start}{}", pieces.concat());
            // What no parser takes is fetched from nowhere, so either answer is harmless.
            let Ok(url) = url::Url::parse(&text) else {
                return;
            };
            let host = url.host_str().unwrap();
            let host = host.strip_suffix('.').unwrap_or(host);
            let truth = names.iter().any(|name| {
                name.strip_prefix('*')
                    .map_or(host == *name, |end| host.ends_with(end))
            });
            assert_bracketed(
                &Check::Host(Hosts::new(names).unwrap()),
                &text,
                truth,
                level,
            );
        },
    );
}

#[test]
fn a_glob_agrees_with_globset() {
    let pieces = vec(
        select(vec![
            "a", "b", "/", ".", "*", "?", "[ab]", "[!a]", "[]a-]", "{a,b/}", "\\*",
        ]),
        1..5,
    );
    let around = select(vec![("", ""), ("**/", ""), ("", "/**"), ("a/**/", "")]);
    check(
        1000,
        (pieces, around, "[ab/.*\\]-]{0,5}"),
        |(pieces, (before, after), text)| {
            let middle = pieces.concat();
            if !middle.contains("**") {
                let source = format!("{before}{middle}{after}");
                let theirs = globset::GlobBuilder::new(&source)
                    .backslash_escape(true)
                    .build()
                    .unwrap();
                let theirs = regex_automata::meta::Regex::builder()
                    .syntax(regex_automata::util::syntax::Config::new().utf8(false))
                    .build(theirs.regex())
                    .unwrap();
                assert_eq!(
                    Glob::new(&source).unwrap().pattern.is_match(&text),
                    theirs.is_match(&text),
                    "{source}"
                );
            }
        },
    );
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
        amount.unwrap_or(0.0).max(0.0)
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
            let status = prove(
                &policy,
                Classifier::default(),
                &guarantee(tools, Claim::AtMost { max, window, of }),
                None,
            )
            .status;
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
                Status::Unknown { .. } => {}
            }
        },
    );
    assert!(unknown.get() * 25 < settled.get(), "{unknown:?}");
}
