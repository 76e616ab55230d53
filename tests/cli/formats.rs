//! The formats for pipelines.

use crate::support::*;

const HOSTILE: &str = "run\n::error::x ##[group]<&\"]]>\u{1b}[31m%0A\u{ffff}";

fn hostile() -> Dir {
    let dir = Dir::with_tools(
        json!({ "create_a": {}, HOSTILE: { "deny_if": when("x", "eq", json!(HOSTILE)) } }),
    );
    dir.lines(
        "traces/::a,b.jsonl"
            .replace("::", if cfg!(unix) { "::" } else { "" })
            .as_str(),
        json!([{ "name": HOSTILE, "tool": HOSTILE, "args": { "x": HOSTILE }, "expect": "allow" }]),
    );
    dir
}

#[test]
fn every_format_has_the_same_exit_code_and_none_lets_a_file_command_the_runner() {
    let dir = hostile();
    dir.json("old.json", &policy(json!({})));
    let reports = [
        "human", "short", "json", "markdown", "github", "sarif", "junit",
    ]
    .into_iter()
    .flat_map(|format| {
        dir.run(&format!("test missing --format {format}")).exits(2);
        ["lint", "test", "diff old.json policy.json --fail-on any"]
            .into_iter()
            .filter(move |job| {
                !job.starts_with("diff") || !["github", "sarif", "junit"].contains(&format)
            })
            .map(move |job| format!("{job} --format {format}"))
    });
    for line in reports {
        let ran = dir.run(&line).exits(1);
        let text = ran.out + &ran.err;
        let is_ours = |text: &str| {
            line.ends_with("github")
                && (text.starts_with("::error file=") || text.starts_with("::warning file="))
        };
        assert!(
            !text.contains("##[")
                && !text.contains('\u{1b}')
                && text
                    .lines()
                    .all(|text| is_ours(text) || !text.trim().starts_with("::")),
            "{line}:\n{text}"
        );
    }
    assert_eq!(
        dir.run("test --format json").json()["failures"][0]["tool"],
        HOSTILE
    );
}

#[test]
fn under_github_actions_annotations_come_errors_first_with_the_log_and_a_summary() {
    let dir = Dir::new();
    dir.json(
        "a,b/policy.json",
        &policy(json!({ "create_a": {}, "run_100%": {} })),
    )
    .write("summary.md", "before\n")
    .git("init -q");
    let ran = dir.run_with(&["lint"], |command| {
        command
            .current_dir(dir.path("a,b"))
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_STEP_SUMMARY", dir.path("summary.md"));
    });
    let annotations: String = ran
        .exits(1)
        .says("╭─[policy.json:5:5]")
        .out
        .lines()
        .filter(|line| line.starts_with("::"))
        .flat_map(|line| [line, "\n"])
        .collect();
    insta::assert_snapshot!(annotations + &dir.read("summary.md"));
}

#[test]
fn sarif_is_valid_and_its_fingerprints_survive_moved_lines() {
    let schema = serde_json::from_str(
        &std::fs::read_to_string(format!("{ROOT}/tests/data/sarif-schema-2.1.0.json")).unwrap(),
    )
    .unwrap();
    let (validator, dir) = (
        jsonschema::options()
            .should_validate_formats(true)
            .build(&schema)
            .unwrap(),
        hostile(),
    );
    dir.write("a é#/policy.json", "").git("init -q");
    for job in ["lint", "test --coverage", "test missing", "lint -"] {
        let log = dir.run(&format!("{job} --format sarif")).json();
        assert_eq!(
            validator
                .iter_errors(&log)
                .map(|error| error.to_string())
                .collect::<Vec<_>>(),
            [""; 0]
        );
        assert_eq!(
            log["runs"][0]["invocations"][0]["executionSuccessful"],
            job != "test missing"
        );
        assert_eq!(log["runs"][0].get("automationDetails"), None);
    }
    let empty =
        dir.run_in("a é#", "lint --format sarif").json()["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
            .take();
    assert_eq!(
        (
            &empty["artifactLocation"]["uri"],
            &empty["region"]["startLine"]
        ),
        (&json!("a%20%C3%A9%23/policy.json"), &json!(1))
    );

    let prints = |tools| {
        let results = dir
            .json("policy.json", &policy(tools))
            .run("lint policy.json --format sarif")
            .json()["runs"][0]["results"]
            .take();
        results
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result["partialFingerprints"].clone())
            .collect::<Vec<_>>()
    };
    let (before, after) = (
        prints(json!({ "run_a": {}, "run_b": {} })),
        prints(json!({ "get_c": {}, "run_b": {}, "run_a": {} })),
    );
    assert!(before[0] == after[1] && before[1] == after[0] && before[0] != before[1]);
    let keys: Vec<_> = before[0].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["policyFinding/v1"]);
}

#[test]
fn junit_parses_and_has_a_suite_for_each_file_and_no_case_for_each_call() {
    let dir = hostile();
    dir.write(
        "traces/many.jsonl",
        "{\"tool\":\"create_a\",\"expect\":\"allow\"}\n".repeat(5000),
    )
    .write("traces/broken.jsonl", "{");
    let count = |job: &str| {
        let text = dir.run(&format!("{job} --format junit")).out;
        let document = roxmltree::Document::parse(&text).unwrap();
        ["testsuite", "testcase", "failure", "error"].map(|tag| {
            document
                .descendants()
                .filter(|node| node.has_tag_name(tag))
                .count()
        })
    };
    assert_eq!(
        (count("test"), count("lint --fail-on error")),
        ([3, 3, 1, 1], [1, 2, 1, 0])
    );
}

#[test]
fn output_goes_to_a_file_that_is_no_input_and_the_terminal_keeps_the_human_report() {
    let dir = Dir::with_tools(json!({ "run_a": {} }));
    dir.run("lint --format sarif --output out/report")
        .exits(1)
        .says("error[execute-without-limits]");
    assert!(dir.read("out/report").contains("\"2.1.0\""));
    dir.run("lint --format json --output policy.json")
        .exits(2)
        .says("is an input");
    assert!(dir.read("policy.json").contains("\"tools\""));
}

#[test]
fn a_report_replaces_an_earlier_report_and_no_record_outside_the_run() {
    let dir = Dir::with_tools(json!({ "run_a": {} }));
    let call = "{\"tool\":\"run_a\",\"expect\":\"allow\"}\n";
    dir.write("traces/a.jsonl", call);
    let writers = [
        "lint -o",
        "test -o",
        "test --lcov",
        "diff policy.json policy.json -o",
    ];
    let records = [
        ("b.jsonl", format!("oops\n{call}").into_bytes()),
        ("notes.jsonl", b"# To be written.\n".into()),
        ("calls.txt", utf16(&format!("# Monday\n{call}"))),
        ("calls.json", format!("[\n{call}]").into()),
        ("prod.json", dir.read("policy.json").into()),
        ("broken.json", b"{ \"version\": \"1\", ".into()),
        ("list.json", b"[{\"name\": \"run_a\"}]".into()),
        ("ci.conf", b"# CI\n[[server]]\n".into()),
    ];
    for (name, content) in records {
        let path = format!("other/{name}");
        dir.write(&path, &content);
        for writer in writers {
            dir.run(&format!("{writer} {path}"))
                .exits(2)
                .says("would replace");
        }
        assert_eq!(std::fs::read(dir.path(&path)).unwrap(), content);
    }
    dir.run("lint -o new/../policy.json").exits(2);
    for format in [
        "json", "sarif", "junit", "markdown", "github", "short", "human",
    ] {
        dir.run(&format!("lint --format {format} -o report"))
            .exits(1);
        dir.run(&format!("test --format {format} -o report"))
            .exits(0);
    }
    dir.run("test --lcov report").exits(0);
    for _ in 0..2 {
        dir.run("diff policy.json policy.json -o report.json")
            .exits(0);
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let dir = Dir::with_tools(json!({ "run_a": {} }));
    assert!(
        !dir.run("lint").out.contains('\u{1b}')
            && dir.run("lint --color always").out.contains('\u{1b}')
    );
}

#[test]
fn a_diff_written_to_a_file_has_no_colour_and_no_annotations() {
    let dir = Dir::with_tools(json!({ "run_a": {} }));
    dir.json("old.json", &policy(json!({})));
    let args = ["diff", "old.json", "policy.json", "-o", "report.txt"];
    let ran = dir.run_with(&args, |command| {
        command
            .env("CLICOLOR_FORCE", "1")
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_STEP_SUMMARY", "summary.md");
    });
    assert!(ran.exits(0).out.starts_with('\u{1b}'));
    assert_eq!(
        dir.read("report.txt"),
        dir.run("diff old.json policy.json").out
    );
    assert!(!dir.path("summary.md").exists());
}

#[test]
fn only_the_summary_follows_a_failure() {
    let dir = Dir::with_tools(json!({ "run_case": {}, "zzz": {} }));
    dir.lines(
        "traces/a.jsonl",
        json!([{ "tool": "zzz", "expect": "deny" }]),
    )
    .lines("traces/b.jsonl", json!([{ "tool": "zzz" }]));
    for (command, aside) in [("lint", "note["), ("test", "No expectation in")] {
        let out = dir.run(&format!("{command} --format short")).exits(1).out;
        let (before, after) = out.split_once("error[").unwrap();
        assert!(
            before.contains(aside) && after.lines().count() == 2,
            "{out}"
        );
    }
}
