//! Which policies `policy diff --base` compares, and which traces `policy test` finds.

use std::fs;
use std::os::unix::fs::symlink;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

const GATE: &str = "diff --base main --fail-on wider";

/// A policy that allows `run_job` this many times a minute.
fn rate(max: i64) -> Value {
    policy(json!({ "run_job": { "limits": [limit("runs", max, "minute")] } }))
}

/// A branch off a `main` that has a strict `prod`, a loose `dev`, and what `prepare` adds.
fn branch(prepare: impl FnOnce(&Dir)) -> Dir {
    let dir = Dir::new();
    dir.json("prod/policy.json", &rate(1))
        .json("dev/policy.json", &rate(9));
    prepare(&dir);
    dir.git("init -q -b main")
        .git("add .")
        .git("commit -qm first")
        .git("checkout -qb work");
    dir
}

#[test]
fn moved_policies_are_paired_by_path_before_content() {
    for [prod, dev] in [
        ["envs/prod/policy.json", "envs/dev/policy.json"],
        ["prod.json", "dev.json"],
        ["production/rules", "development/rules"],
    ] {
        let dir = branch(|_| {});
        dir.git("rm -rq prod dev")
            .json(prod, &rate(1))
            .json(dev, &rate(9));
        dir.run(GATE).exits(0).says(prod).says(dev);
        dir.json(prod, &rate(9)).json(dev, &rate(1));
        dir.run(GATE).exits(1);
        dir.run(&format!("{GATE} prod")).exits(1);
    }
}

#[test]
fn a_pairing_in_doubt_fails_only_where_it_matters() {
    let dir = branch(|_| {});
    dir.git("rm -rq prod dev").run(GATE).exits(0);
    dir.json("live/policy.json", &rate(1)).run(GATE).exits(0);
    dir.json("live/policy.json", &rate(9))
        .run(GATE)
        .exits(1)
        .says("have been `dev/policy.json` or `prod/policy.json`,")
        .says("may allow more than `prod/policy.json`");
}

#[test]
fn a_changed_file_is_a_policy_by_its_content() {
    let dir = branch(|dir| {
        dir.write(".policy.toml", "exclude = [")
            .json("odd.json", &rate(1));
    });
    dir.write(".policy.toml", "exclude = [\"new\"]")
        .write("broken.json", "{")
        .json("package.json", &json!({ "version": "1", "name": "a" }));
    dir.run("diff --base main --approve Samples")
        .exits(0)
        .says("`main`: `dev/policy.json`, `prod/policy.json`.");
    dir.json("odd.json", &rate(2)).run(GATE).exits(1);
    dir.write("odd.json", "{").run(GATE).exits(2);
    dir.json("odd.json", &rate(1))
        .json("new/policy.json", &rate(1))
        .run(GATE)
        .exits(1);
    let invalid = json!({ "version": "1", "default": "allow", "extra": 1 });
    dir.json("new/policy.json", &invalid).run(GATE).exits(2);
}

#[test]
fn a_server_pointed_at_another_policy_is_compared_with_its_old_one() {
    let table = |policy: &str, traces: &str| {
        format!("[[server]]\npolicy = \"{policy}/policy.json\"\ntraces = \"{traces}\"\n")
    };
    let one = |policy| table(policy, "a");
    let two = |first, second| table(first, "a") + &table(second, "b");
    for (before, after, code) in [
        (one("prod"), one("dev"), 1),
        (one("prod"), table("dev", "b"), 1),
        (two("prod", "dev"), two("dev", "prod"), 1),
        (two("prod", "dev"), two("dev", "dev"), 1),
        (one("dev"), one("prod"), 0),
        (one("prod"), two("prod", "dev"), 0),
        (two("prod", "dev"), table("dev", "b") + &one("prod"), 0),
        (one("*"), table("*", "b"), 0),
    ] {
        let dir = branch(|dir| {
            dir.write(".policy.toml", &before);
        });
        dir.write(".policy.toml", after).run(GATE).exits(code);
    }
    let dir = branch(|dir| {
        dir.write(".policy.toml", one("*")).write("envs/README", "");
    });
    dir.git("mv prod dev envs")
        .write(".policy.toml", one("envs/*"));
    dir.run(GATE).exits(0);
}

#[test]
fn a_link_to_a_folder_above_it_adds_no_policy() {
    let dir = branch(|_| {});
    symlink("..", dir.path("dev/top")).unwrap();
    dir.run(GATE).exits(0);
    dir.git("add .").git("commit -qm link").git("rm -q dev/top");
    dir.run("diff --base HEAD --fail-on any").exits(0);
}

#[test]
fn a_move_may_leave_a_link_behind() {
    let dir = branch(|_| {});
    dir.git("mv prod live");
    symlink("live", dir.path("prod")).unwrap();
    dir.run(GATE).exits(0);
    dir.json("live/policy.json", &rate(2)).run(GATE).exits(1);
}

#[test]
fn a_named_folder_reaches_through_its_links() {
    let dir = branch(|dir| {
        dir.json("store/odd.json", &rate(1));
        symlink("../store", dir.path("prod/more")).unwrap();
    });
    let gate = format!("{GATE} prod");
    dir.json("dev/policy.json", &rate(10)).run(&gate).exits(0);
    dir.json("store/odd.json", &rate(2)).run(&gate).exits(1);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_read_from_git() {
    let dir = branch(|_| {});
    dir.git("sparse-checkout set dev")
        .run("diff --base main --fail-on any")
        .exits(0);
    dir.git("sparse-checkout disable")
        .json("prod/policy.json", &rate(2))
        .git("commit -qam wider")
        .git("sparse-checkout set dev");
    dir.run(GATE).exits(1);
}

#[test]
fn the_variables_of_a_hook_do_not_move_the_top() {
    let dir = branch(|dir| {
        dir.json("policy.json", &rate(9));
    });
    dir.json("prod/policy.json", &rate(9));
    dir.run_with(
        &["diff", "--base", "main", "--fail-on", "wider", "."],
        |command| {
            command
                .current_dir(dir.path("prod"))
                .env("GIT_DIR", dir.path(".git"));
        },
    )
    .exits(1);
}

#[test]
fn an_ambiguous_revision_is_an_error() {
    let dir = branch(|_| {});
    dir.git("tag main")
        .git("config core.warnAmbiguousRefs false");
    dir.run(GATE).exits(2).says("ambiguous");
    dir.run("diff --base main~0").exits(2).says("ambiguous");
    dir.run("diff --base refs/heads/main").exits(0);
}

#[test]
fn a_test_without_paths_replays_the_traces_of_every_policy() {
    let call = |expect| json!([{ "tool": "run_job", "expect": expect }]);
    let dir = Dir::new();
    for policy in ["policy.json", "pay/policy.json", "p/gh.json", "q/gl.json"] {
        dir.json(policy, &rate(1));
    }
    dir.write(
        ".policy.toml",
        "[[server]]\npolicy = \"p/gh.json\"\ntraces = \"p/logs\"",
    )
    .write("p/.policy.toml", "[rules]")
    .write(
        "q/.policy.toml",
        "[[server]]\npolicy = \"gl.json\"\ntraces = \"logs\"",
    );
    let traces = [
        "traces/a.jsonl",
        "pay/traces/a.jsonl",
        "p/logs/a.jsonl",
        "q/logs/a.jsonl",
    ];
    for trace in traces {
        dir.lines(trace, call("allow"));
    }
    dir.run("test").exits(0);
    for trace in traces {
        dir.lines(trace, call("deny")).run("test").exits(1);
        dir.lines(trace, call("allow"));
    }
    dir.write("p/gh.json", "{").run("lint").says("p/gh.json");
}

#[test]
fn traces_belong_to_the_only_policy_beside_them() {
    let call = |tool| json!([{ "tool": tool, "expect": "allow" }]);
    let dir = Dir::new();
    dir.json("gh.policy.json", &rate(1))
        .lines("traces/a.jsonl", call("run_job"));
    dir.run("test").exits(0);
    dir.json("policy.json", &rate(1))
        .json("pay/live.policy.json", &policy(json!({ "refund": {} })));
    dir.lines("pay/traces/a.jsonl", call("refund"))
        .run("test")
        .exits(0);
    dir.lines("pay/traces/a.jsonl", call("run_job"))
        .run("test")
        .exits(1);
}

#[derive(Clone, Debug)]
enum Edit {
    Move(&'static str),
    /// The file goes elsewhere, and a link takes its place.
    Link,
    Exclude,
    Configure,
    NearerConfiguration,
    DeleteTheOther,
    Commit,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let all = vec![
        Edit::Move("envs/prod/policy.json"),
        Edit::Move("live/rules.json"),
        Edit::Move("gateway.conf"),
        Edit::Link,
        Edit::Exclude,
        Edit::Configure,
        Edit::NearerConfiguration,
        Edit::DeleteTheOther,
        Edit::Commit,
    ];
    prop::collection::vec(prop::sample::select(all), 0..5)
}

/// Returns where the policy of `prod` ends up.
fn apply(dir: &Dir, edits: &[Edit]) -> &'static str {
    let mut place = "prod/policy.json";
    for (step, edit) in edits.iter().enumerate() {
        match edit {
            Edit::Move(to) => {
                let text = dir.read(place);
                fs::remove_file(dir.path(place)).unwrap();
                dir.write(to, text);
                place = to;
            }
            Edit::Link => {
                let target = format!("store{step}");
                fs::rename(dir.path(place), dir.path(&target)).unwrap();
                let up = "../".repeat(place.matches('/').count());
                symlink(up + &target, dir.path(place)).unwrap();
            }
            Edit::Exclude => {
                dir.write(".policy.toml", "exclude = [\"**\"]");
            }
            Edit::Configure => {
                dir.write(
                    "ci/.policy.toml",
                    format!("[[server]]\npolicy = \"../{place}\""),
                );
            }
            Edit::NearerConfiguration => {
                fs::write(
                    dir.path(place).with_file_name(".policy.toml"),
                    "exclude = [\"*\"]",
                )
                .unwrap();
            }
            Edit::DeleteTheOther => {
                dir.git("rm -rqf --ignore-unmatch dev");
            }
            Edit::Commit => {
                dir.git("add -A").git("commit -q --allow-empty -m step");
            }
        }
    }
    place
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_edits_hide_a_widening(edits in edits()) {
        let dir = branch(|_| {});
        let place = apply(&dir, &edits);
        // It takes the rules of `dev`, so that content alone would mistake the one for the other.
        let ran = dir.json(place, &rate(9)).run(GATE);
        prop_assert!(ran.code == 1 || ran.err.contains("matches no policy"), "{ran:?}");
    }
}

#[test]
fn without_a_policy_test_points_to_init() {
    Dir::new().run("test").exits(2).says("`policy init`");
}
