//! `policy diff --base` stops all that loosens, until `--approve` has named it.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

const GATE: &str = "diff --base main --fail-on wider";
const APPROVE: &str = "diff --base main --approve Needed";

fn in_envs(envs: &[&str]) -> Value {
    policy(json!({ "deploy": { "require": when("env", "in", json!(envs)) }, "get_status": {} }))
}

fn only_in(envs: &[&str]) -> String {
    format!(
        "[[guarantee]]\nname = 'g'\ntools = ['deploy']\nalways = [{{ path = 'args.env', op = 'in', value = {envs:?} }}]\n"
    )
}

fn catalog(deploy: Value) -> Value {
    json!([
        tool("deploy", deploy),
        tool("get_status", json!({})),
        tool("wipe", json!({}))
    ])
}

/// A branch off a `main` with two servers, of which `a` has a catalog and a guarantee.
fn branch() -> Dir {
    let dir = Dir::new();
    dir.json("a/policy.json", &in_envs(&["dev"]))
        .json("a/tools.json", &catalog(json!({ "env": "string" })))
        .write("a/guarantees.toml", only_in(&["dev", "qa"]))
        .json("b/policy.json", &in_envs(&["dev"]));
    dir.git("init -q -b main");
    land(&dir).git("checkout -qb work");
    dir
}

fn land(dir: &Dir) -> &Dir {
    dir.git("add -A").git("commit -q --allow-empty -m change")
}

fn approvals(dir: &Dir) -> Vec<String> {
    let files = fs::read_dir(dir.path(".policy/approvals"))
        .into_iter()
        .flatten()
        .flatten();
    files
        .map(|file| format!(".policy/approvals/{}", file.file_name().display()))
        .collect()
}

#[test]
fn an_approval_covers_exactly_what_it_names() {
    let dir = branch();
    dir.run(APPROVE).exits(0).says("nothing to approve");
    dir.json("b/policy.json", &in_envs(&["dev", "qa"]));
    dir.run(GATE)
        .exits(1)
        .says("policy diff --base main --approve REASON");
    dir.run("diff --base main --approve REASON").exits(2);
    dir.run(APPROVE).exits(0).says("for 1 loosening");
    let text = dir.read(&approvals(&dir)[0]);
    insta::assert_snapshot!(
        Vec::from_iter(text.lines().filter(|line| !line.starts_with("base"))).join("\n")
    );
    for format in ["human", "short", "markdown"] {
        dir.run(&format!("{GATE} --format {format}"))
            .exits(0)
            .says("wider, approved")
            .says("Needed");
    }
    let report = dir.run(&format!("{GATE} --format json")).json();
    assert_eq!(
        (
            &report["verdict"],
            &report["changes"][0]["approved"]["reason"]
        ),
        (&json!("wider"), &json!("Needed"))
    );
    dir.write("b/policy.json", in_envs(&["qa", "dev"]).to_string())
        .run(GATE)
        .exits(0);
    dir.json("b/policy.json", &in_envs(&["dev", "qa", "prod"]))
        .run(GATE)
        .exits(1);
    dir.json("b/policy.json", &in_envs(&["dev", "qa"]))
        .json("a/policy.json", &in_envs(&["dev", "qa"]))
        .run(GATE)
        .exits(1);
}

#[test]
fn an_approval_outlives_a_merge_and_counts_once() {
    let dir = branch();
    dir.json("b/policy.json", &in_envs(&["dev", "qa"]))
        .run(APPROVE)
        .exits(0);
    land(&dir)
        .git("checkout -q main")
        .json("b/policy.json", &in_envs(&["dev", "test"]));
    land(&dir)
        .git("checkout -q work")
        .git("merge -q -s ours main -m merge");
    dir.json("b/policy.json", &in_envs(&["dev", "test", "qa"]))
        .run(GATE)
        .exits(0);

    dir.json("b/policy.json", &in_envs(&["dev", "test"]));
    land(&dir).git("branch -f main");
    dir.json("b/policy.json", &in_envs(&["dev", "test", "qa"]))
        .run(GATE)
        .exits(1);
    dir.git(&format!(
        "mv {} .policy/approvals/again.toml",
        approvals(&dir)[0]
    ))
    .run(GATE)
    .exits(1);
    dir.run(APPROVE).exits(0);
    dir.run(GATE).exits(0);
    dir.write(".policy/approvals/odd.toml", "version = 1")
        .run(GATE)
        .exits(2)
        .says("odd.toml");
}

#[test]
fn a_catalog_that_lets_the_agent_do_more_is_a_widening() {
    let mode =
        |choices: Value| json!({ "env": "string", "mode": { "enum": choices, "default": "a" } });
    let count = |schema: Value| json!({ "env": "string", "count": schema });
    let cases = [
        (
            json!({ "env": "string" }),
            count(json!("integer")),
            "takes a new argument, `args.count`",
        ),
        (
            mode(json!(["a"])),
            mode(json!(["a", "b"])),
            "has a new choice for `args.mode`: `\"b\"`",
        ),
        (
            count(json!("integer")),
            count(json!({ "type": ["integer", "string"] })),
            "takes a new type for `args.count`: a string",
        ),
        (
            count(json!({ "default": 1 })),
            count(json!({ "default": 2 })),
            "has a new default for `args.count`: `2`",
        ),
        (
            count(json!({ "maximum": 1 })),
            count(json!({ "maximum": 2 })),
            "has a new `maximum` for `args.count`",
        ),
    ];
    for (before, after, words) in cases {
        let dir = branch();
        land(dir.json("a/tools.json", &catalog(before.clone()))).git("branch -f main");
        dir.json("a/tools.json", &catalog(after))
            .run(GATE)
            .exits(1)
            .says(words);
        dir.run(APPROVE).exits(0);
        dir.run(GATE).exits(0);
    }
    let dir = branch();
    let mut tools = catalog(json!({ "env": "string" }));
    tools[0]["description"] = json!("Deploys.");
    tools[2] = tool("wipe", json!({ "all": "boolean" }));
    dir.json("a/tools.json", &tools)
        .run(GATE)
        .exits(0)
        .says("new description for `deploy`");
    dir.git("rm -qf a/tools.json")
        .run(GATE)
        .exits(1)
        .says("no longer has a catalog");
}

#[test]
fn a_server_is_retired_with_its_files() {
    let dir = branch();
    dir.lines(
        "a/traces/t.jsonl",
        json!([{ "tool": "wipe", "expect": "deny", "locked": true }]),
    );
    land(&dir).git("branch -f main");
    dir.git("rm -q a/guarantees.toml")
        .run(GATE)
        .exits(1)
        .says("looser checks: ");
    dir.git("rm -rq a").run(GATE).exits(0);
}

#[test]
fn a_clients_file_may_not_loosen_what_it_enforces() {
    let launch = |args: &str| json!({ "mcpServers": { "ci": { "command": "policy", "args": Vec::from_iter(args.split(' ')) } } });
    let under = |policy: &str| launch(&format!("record -o log.jsonl --enforce {policy} -- server"));
    let dir = branch();
    dir.json("c/policy.json", &in_envs(&["dev", "prod"]))
        .json(".mcp.json", &under("b/policy.json"));
    land(&dir).git("branch -f main");
    dir.json(".mcp.json", &under("${ROOT}/a/policy.json"))
        .run(GATE)
        .exits(0);
    dir.json(".mcp.json", &under("c/policy.json"))
        .run(GATE)
        .exits(1)
        .says("takes the place of `b/policy.json`");
    dir.json(".mcp.json", &under("/etc/policy.json"))
        .run(GATE)
        .exits(1);
    dir.json(".mcp.json", &launch("record -o log.jsonl -- server"))
        .run(GATE)
        .exits(1)
        .says("no longer runs under");
    dir.json(".mcp.json", &json!({ "mcpServers": {} }))
        .run(GATE)
        .exits(0);
}

#[test]
fn a_change_is_ranked_by_what_its_witness_does() {
    let starting = |verbs: &str| {
        policy(
            json!({ "read_query": { "require": when("sql", "regex", json!(format!("(?i)^({verbs}) [^;]*$"))) } }),
        )
    };
    let dir = Dir::new();
    dir.json("old.json", &starting("select"))
        .json("new.json", &starting("select|with"));
    dir.run("diff old.json new.json")
        .says("wider (destructive)")
        .says("DELETE FROM");
}

#[test]
fn a_broken_guarantee_gets_the_most_alarming_witness() {
    let dir = branch();
    dir.json("a/policy.json", &in_envs(&["dev", "a", "prod", "z"]));
    let report = dir.run("diff --base main --format json").json();
    assert_eq!(report["checks"][0]["witness"][0]["args"]["env"], "prod");
}

#[test]
fn a_written_rule_is_told_by_its_guarantee() {
    let dir = branch();
    let under = |folders: &str| {
        format!(
            "[[guarantee]]\nname = 'Logs'\ntools = ['deploy']\nalways = [{{ path = 'args.env', op = 'under', value = {folders} }}]"
        )
    };
    dir.json("a/policy.json", &policy(json!({ "deploy": {} })));
    dir.write("a/guarantees.toml", under("'/a'"))
        .run("test --fix")
        .exits(0);
    land(&dir).git("branch -f main");
    dir.write("a/guarantees.toml", under("['/a', '/b']"))
        .run("test --fix")
        .exits(0);
    dir.run(GATE)
        .exits(1)
        .says("before: Logs: `env` must be in the folder \"/a\".");
}

/// Each kind loosens something, whatever others came before.
fn loosen(dir: &Dir, kind: usize, step: usize) -> &Dir {
    let new = format!("new{step}");
    match kind {
        0 => add_env(dir, "a", step),
        1 => add_env(dir, "b", step),
        2 => dir.json(
            "a/tools.json",
            &catalog(json!({ "env": "string", new: "boolean" })),
        ),
        3 => dir.write("a/guarantees.toml", only_in(&["dev", "qa", &new])),
        _ => dir.write(".policy.toml", format!("exclude = ['{new}']")),
    }
}

fn add_env<'a>(dir: &'a Dir, server: &str, step: usize) -> &'a Dir {
    let file = format!("{server}/policy.json");
    let mut rules: Value = serde_json::from_str(&dir.read(&file)).unwrap();
    let envs = rules
        .pointer_mut("/tools/deploy/require/0/conditions/0/value")
        .unwrap();
    envs.as_array_mut()
        .unwrap()
        .push(json!(format!("env{step}")));
    dir.json(&file, &rules)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_gate_passes_exactly_when_each_loosening_is_approved(steps in prop::collection::vec(0..10_usize, 1..7)) {
        let dir = branch();
        let mut is_loosened = false;
        for (step, kind) in steps.into_iter().enumerate() {
            let is_approved;
            match kind {
                0..5 => {
                    loosen(&dir, kind, step);
                    (is_loosened, is_approved) = (true, false);
                }
                5..8 => {
                    dir.run(APPROVE).exits(0);
                    is_approved = true;
                }
                8 => {
                    land(&dir).git("branch -f main");
                    (is_loosened, is_approved) = (false, true);
                }
                _ => {
                    fs::remove_dir_all(dir.path(".policy")).ok();
                    is_approved = !is_loosened;
                }
            }
            prop_assert_eq!(dir.run(GATE).code, i32::from(!is_approved), "step {}", step);
        }
    }
}
