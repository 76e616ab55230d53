//! Files as people save them, and the limits on their size.

use crate::support::*;

fn variants(text: &str) -> Vec<Vec<u8>> {
    let big_endian = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_be_bytes)
        .collect();
    let plain = [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.trim_end().to_owned(),
    ];
    plain
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(&text.replace('\n', "\r\n")), big_endian])
        .chain([
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ])
        .collect()
}

#[test]
fn each_file_reads_the_same_in_any_encoding_and_with_any_line_ends() {
    let dir = Dir::with_tools(json!({ "créer_😀": {}, "get_a": {} }));
    dir.json(
        "tools.json",
        &json!([{ "name": "créer_😀" }, { "name": "get_a" }]),
    )
    .write(
        ".policy.toml",
        "[[server]]\ncategories = { \"créer_😀\" = \"execute\" }\n",
    );
    dir.lines(
        "traces/a.jsonl",
        json!([{ "tool": "get_a", "expect": "allow" }, { "tool": "créer_😀", "expect": "deny" }]),
    );
    let results = || {
        [
            dir.run("lint --format json").exits(1).out,
            dir.run("test --format json").exits(1).out,
        ]
    };
    let clean = results();
    for name in [
        "policy.json",
        "tools.json",
        ".policy.toml",
        "traces/a.jsonl",
    ] {
        let text = dir.read(name);
        for variant in variants(&text) {
            dir.write(name, variant);
            assert_eq!(results(), clean, "{name}");
        }
    }
}

#[test]
fn a_trace_may_be_laid_out_and_spelt_in_several_ways() {
    let call = json!({ "tool": "run_case", "args": { "env": "dev" }, "expect": "Allow", "at": "2026-01-05 09:00:00" });
    let lone =
        r#"{"tool":"get_status","args":{"x":"\ud83d"},"repeat":2.0,"expect":"allow"}"#.to_owned();
    for text in [
        format!("{call:#}{call:#}"),
        format!("{:#}", json!([call, call])),
        format!("// a\n\n{call}\n  # b\n{call}"),
        lone,
    ] {
        assert_eq!(
            Dir::with_tools(runner())
                .write("traces/A.JSON", text)
                .run("test --format json")
                .exits(0)
                .json()["passed"],
            2
        );
    }
    let piped = Dir::with_tools(runner()).run_with(&["test", "-"], |command| {
        command.write_stdin(call.to_string());
    });
    piped.exits(0);
}

#[test]
fn what_a_paste_or_a_merge_leaves_is_named_in_every_kind_of_file() {
    let forms = [
        ("```\n", "code fence"),
        ("<<<<<<< HEAD\n", "merge conflict"),
        ("\u{a0}", "no-break space"),
    ];
    for (start, cause) in forms {
        for name in [
            "policy.json",
            "tools.json",
            ".policy.toml",
            "traces/a.jsonl",
        ] {
            let dir = Dir::with_tools(runner());
            dir.json("tools.json", &json!([{ "name": "get_status" }]))
                .write(".policy.toml", "exclude = []\n");
            dir.lines(
                "traces/a.jsonl",
                json!([{ "tool": "get_status", "expect": "allow" }]),
            );
            dir.write(name, format!("{start}{}", dir.read(name)))
                .run("test")
                .exits(2)
                .says(cause)
                .says(name);
        }
    }
}

#[test]
fn another_encoding_is_an_error_and_not_a_misreading() {
    let dir = Dir::with_tools(runner());
    dir.write(
        "traces/a.jsonl",
        b"{\"tool\":\"caf\xe9\",\"expect\":\"deny\"}\n",
    )
    .run("test")
    .exits(2)
    .says("not valid UTF-8")
    .says("a.jsonl:1:13");
    dir.write("policy.json", b"{\"description\":\"caf\xe9\"}")
        .run("lint")
        .exits(1)
        .says("not valid UTF-8");
}

#[test]
fn malformed_utf16_is_an_error_but_a_real_replacement_character_is_text() {
    let dir = Dir::with_tools(runner());
    let valid = utf16("{\"tool\":\"get_status\",\"name\":\"\u{fffd}\"}\n");
    let at = valid.iter().position(|byte| *byte == 0xFD).unwrap();
    let mut lone_surrogate = valid.clone();
    lone_surrogate[at..at + 2].copy_from_slice(&0xD800_u16.to_le_bytes());
    for (bytes, cause) in [
        (&lone_surrogate[..], "not valid UTF-16"),
        (&valid[..=at], "middle of a UTF-16 character"),
    ] {
        dir.write("traces/a.jsonl", bytes)
            .run("test --update")
            .exits(2)
            .says(cause)
            .says("a.jsonl:1:30");
        assert_eq!(std::fs::read(dir.path("traces/a.jsonl")).unwrap(), bytes);
    }
    dir.write("traces/a.jsonl", &valid)
        .run("test --update")
        .exits(0);
    assert_eq!(
        std::fs::read(dir.path("traces/a.jsonl")).unwrap(),
        utf16("{\"tool\":\"get_status\",\"name\":\"\u{fffd}\",\"expect\":\"allow\"}\n")
    );
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let dir = Dir::with_tools(runner());
    let nested = |depth: usize| {
        format!(
            "{{\"tool\":\"get_status\",\"expect\":\"allow\",\"args\":{{\"a\":{}{}}}}}",
            "[".repeat(depth - 2),
            "]".repeat(depth - 2)
        )
    };
    dir.write("traces/a.jsonl", nested(128))
        .run("test")
        .exits(0);
    dir.write("traces/a.jsonl", nested(129))
        .run("test")
        .exits(2)
        .says("128 levels");
    dir.write("traces/a.jsonl", format!("#{}", "x".repeat(65 << 20)))
        .run("test")
        .exits(2)
        .says("64 MiB");
    dir.write("policy.json", " ".repeat((16 << 20) + 1))
        .run("lint")
        .exits(2)
        .says("16 MiB");
    for pattern in [r"\pL{1000}".repeat(50), "(".repeat(5000)] {
        assert_eq!(
            dir.json(
                "policy.json",
                &policy(json!({ "get_a": { "require": when("x", "regex", json!(pattern)) } }))
            )
            .rules(),
            ["invalid-regex"]
        );
    }
}

#[test]
fn a_folder_in_a_files_place_is_an_error() {
    let dir = Dir::with_tools(runner());
    dir.write("sub/policy.json/x", "")
        .run("lint")
        .exits(2)
        .says("is a folder");
    dir.write("traces/a.jsonl/x", "")
        .run("test")
        .exits(2)
        .says("is a folder");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive_a_fix_and_a_broken_link_is_an_error() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let dir = Dir::new();
    dir.json("real.json", &policy(json!({ "create_a": {} })));
    std::fs::set_permissions(dir.path("real.json"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.json", dir.path("policy.json")).unwrap();
    dir.run("lint --fix").exits(0);
    assert!(dir.path("policy.json").is_symlink() && dir.read("real.json").contains("limits"));
    assert_eq!(
        dir.path("real.json")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    symlink("nowhere", dir.path("lost.policy.json")).unwrap();
    dir.run("lint").exits(2).says("broken link");
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_file_whole() {
    let dir = Dir::with_tools(
        (0..100)
            .map(|number| (format!("create_{number}"), json!({})))
            .collect(),
    );
    dir.write("traces/a.jsonl", "{\"tool\":\"create_1\"}\n".repeat(1000));
    for (line, name) in [
        ("lint --fix", "policy.json"),
        ("test --update", "traces/a.jsonl"),
    ] {
        let (before, script) = (
            dir.read(name),
            format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {line}"),
        );
        let output = std::process::Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_policy")])
            .current_dir(dir.path(""))
            .env_remove("GITHUB_ACTIONS")
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), dir.read(name)),
            (Some(2), before),
            "{output:?}"
        );
        assert_eq!(
            dir.path("").read_dir().unwrap().count()
                + dir.path("traces").read_dir().unwrap().count(),
            3
        );
    }
}

#[test]
fn a_rule_that_stops_looking_fails_even_if_what_it_found_is_ignored() {
    let names: Vec<String> = (0..20_010).map(|number| format!("t*{number}")).collect();
    let dir = Dir::new();
    dir.json(
        "policy.json",
        &json!({ "version": "1", "default": "deny", "hide": names, "tools": { "get_a": {} } }),
    );
    dir.write(
        ".policy.toml",
        "[[ignore]]\nrule = \"wildcard-name\"\nreason = \"Literal.\"",
    );
    dir.run("lint").exits(1).says("stopped after 20,000");
}

#[test]
fn a_hook_passes_over_untracked_files_until_they_are_staged() {
    let dir = Dir::new();
    let call = r#"{"tool":"get_status","expect":"allow"}"#;
    dir.json("a/policy.json", &policy(json!({ "get_status": {} })))
        .write("a/traces/good.jsonl", call);
    dir.run("lint --tracked")
        .exits(2)
        .says("needs a git repository");
    dir.git("init -q").git("add .");
    for (command, file) in [
        ("lint", "a/draft.policy.json"),
        ("lint", "a/tools.json"),
        ("lint", ".policy.toml"),
        ("test", "a/traces/new/draft.jsonl"),
        ("test", "a/guarantees.toml"),
    ] {
        let hook = format!("{command} --tracked");
        dir.write(file, "{ broken");
        assert_ne!(dir.run(command).code, 0, "{file}");
        dir.run(&hook).exits(0);
        dir.run_in("a", &hook).exits(0);
        dir.git(&format!("add {file}"));
        assert_ne!(dir.run(&hook).code, 0, "{file}");
        dir.git(&format!("rm -qf {file}"));
    }
    dir.write("draft.policy.json", "{ broken");
    dir.run("lint --tracked draft.policy.json").exits(1);
}

#[test]
fn a_hook_reads_the_index_that_git_gives_it() {
    let dir = Dir::new();
    dir.json("a/policy.json", &policy(json!({ "get_status": {} })));
    dir.git("init -q").git("add .");
    std::fs::copy(dir.path(".git/index"), dir.path(".git/next")).unwrap();
    dir.write("a/draft.policy.json", "{").git("add .");
    for (index, code) in [(".git/next", 0), (".git/index", 1)] {
        let hook = dir.run_with(&["lint", "--tracked"], |command| {
            command
                .current_dir(dir.path("a"))
                .env("GIT_INDEX_FILE", index);
        });
        hook.exits(code);
    }
}
