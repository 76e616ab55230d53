//! `export`, `init --from`, and `exports` under lint.

use crate::support::*;

fn project() -> Dir {
    let dir = Dir::new();
    let tools = json!({ "get_a": {}, "get_b": { "limits": [limit("b", 5, "minute")] } });
    dir.json(
        "policy.json",
        &json!({ "version": "1", "default": "deny", "hide": ["run.case"], "tools": tools }),
    );
    let hints = json!({ "readOnlyHint": true });
    dir.json("tools.json", &json!([{ "name": "get_a" }, { "name": "get_b", "annotations": hints }, { "name": "run.case" }]));
    dir
}

fn check(client: &str, text: &str) -> Ran {
    project()
        .write("file", text)
        .run(&format!("export --to {client} --server s --check file"))
}

#[test]
fn claude_code_gets_each_name_and_needs_a_catalog_for_them() {
    let dir = project();
    let ran = dir
        .run("export --to claude-code --server s")
        .exits(0)
        .says("adds later asks");
    let lists = json!({ "allow": ["mcp__s__get_a"], "ask": ["mcp__s__get_b"], "deny": ["mcp__s__run_case"] });
    assert_eq!(ran.json(), json!({ "permissions": lists }));
    std::fs::remove_file(dir.path("tools.json")).unwrap();
    dir.run("export --to claude-code --server s")
        .exits(2)
        .says("no catalog");
}

#[test]
fn claude_code_is_read_as_it_decides() {
    let claude = |lists: Value| check("claude-code", &json!({ "permissions": lists }).to_string());
    claude(json!({ "deny": ["mcp__s__run.case"] }))
        .exits(1)
        .says("matches nothing");
    claude(json!({ "allow": ["mcp__s__get_b"], "deny": ["mcp__s"] })).exits(0);
    claude(json!({ "allow": ["mcp__*"], "deny": ["*run_case"] })).exits(0);
    claude(json!({ "allow": ["mcp__s__new_*"], "deny": ["*run_case"] }))
        .exits(1)
        .says("does not list");
    claude(json!({ "deny": ["mcp__s__run_case(env:prod)"] })).exits(1);
    claude(json!({ "deny": ["*run_case"], "defaultMode": "bypassPermissions" })).exits(1);
}

#[test]
fn codex_is_read_as_it_decides() {
    let codex = |body: &str| check("codex", &format!("[mcp_servers.s]\n{body}\n"));
    codex("enabled_tools = []").exits(0);
    codex("enabled_tools = ['get_*']").exits(0).says("no globs");
    codex("enabled_tools = ['get_b']")
        .exits(1)
        .says("`get_b` runs unasked");
    codex("enabled_tools = ['get_b']\ntools.get_b.approval_mode = 'prompt'").exits(0);
    codex("enabled_tools = 3").exits(2).says("file:2");
}

#[test]
fn opencode_is_read_as_it_decides() {
    check("opencode", "{}").exits(1);
    check("opencode", r#"{"permission": "deny"}"#).exits(0);
    check(
        "opencode",
        r#"{"permission": {"*": "allow", "s_*": "deny"}}"#,
    )
    .exits(0);
    check(
        "opencode",
        "{\"permission\": {\"s_*\": \"deny\",\n\"*_get_?\": \"allow\"}}",
    )
    .exits(1)
    .says("file:2");
}

#[test]
fn a_glob_is_checked_for_names_of_every_length() {
    let with_denials = |denied: &[&str]| {
        let mut rules = json!({ "s_*": "deny", "s_x*": "allow" });
        for glob in denied {
            rules[*glob] = json!("deny");
        }
        check("opencode", &json!({ "permission": rules }).to_string())
    };
    // Only a name such as `xabc` is left to run.
    with_denials(&["s_x", "s_x?", "s_x??", "s_x????*"])
        .exits(1)
        .says("does not list");
    with_denials(&["s_x", "s_x?", "s_x??", "s_x???*"]).exits(0);
}

#[test]
fn merging_keeps_comments_line_ends_and_the_mark() {
    let dir = project();
    dir.write(
        "a",
        "\u{feff}{\r\n\t\"permission\": {\r\n\t\t\"bash\": \"ask\" // why\r\n\t}\r\n}",
    );
    dir.run("export --to opencode --server s -o a").exits(0);
    assert_eq!(
        dir.read("a"),
        "\u{feff}{\r\n\t\"permission\": {\r\n\t\t\"bash\": \"ask\", // why\r\n\t\t\"s_*\": \"deny\",\r\n\t\t\"s_get_a\": \"allow\",\r\n\t\t\"s_get_b\": \"ask\"\r\n\t}\r\n}"
    );
    dir.write("b", "[mcp_servers.s]\r\ncommand = 'x' # why\r\n");
    dir.run("export --to codex --server s -o b").exits(0);
    assert_eq!(
        dir.read("b"),
        "[mcp_servers.s]\r\ncommand = 'x' # why\r\ndefault_tools_approval_mode = \"prompt\"\r\nenabled_tools = [\"get_a\", \"get_b\"]\r\n\r\n[mcp_servers.s.tools.get_a]\r\napproval_mode = \"approve\"\r\n"
    );
    dir.run("export --to codex --server s -o b")
        .exits(0)
        .says("up to date");
}

#[test]
fn a_merge_that_cannot_hold_leaves_the_file_alone() {
    for (client, text, cause) in [
        (
            "claude-code",
            r#"{"permissions": {"deny": ["mcp__*"]}}"#,
            "mcp__*",
        ),
        ("claude-code", r#"{"permissions": {"deny": [1]}}"#, "file:1"),
        (
            "opencode",
            r#"{"permission": {"s_*": "deny", "*": "allow"}}"#,
            "would defeat",
        ),
        ("opencode", r#"{"mcp": {"s": {}, "s_2": {}}}"#, "`s_2`"),
        ("codex", "[mcp_servers", "file:1"),
    ] {
        let dir = project();
        dir.write("file", text)
            .run(&format!("export --to {client} --server s -o file"))
            .exits(2)
            .says(cause);
        assert_eq!(dir.read("file"), text);
    }
}

#[test]
fn lint_checks_the_configured_exports() {
    let dir = project();
    dir.write(
        ".policy.toml",
        "[[server]]\nexports = [{ to = 'opencode', server = 's', file = 'opencode.json' }]",
    );
    dir.run("lint").exits(2).says("opencode.json");
    dir.write("opencode.json", "{}");
    for format in ["human", "json", "sarif", "junit", "github"] {
        dir.run(&format!("lint --format {format}"))
            .exits(1)
            .says("export-wider");
    }
    dir.run("export --to opencode --server s -o opencode.json")
        .exits(0);
    dir.run("lint").exits(0);
}

#[test]
fn init_reads_a_clients_file_and_names_what_it_leaves() {
    let dir = Dir::new();
    let lists = json!({
        "allow": ["Bash(ls)", "mcp__s__get_a", "mcp__s__list_*", "mcp__t"],
        "ask": ["mcp__s__send"],
        "deny": ["mcp__s__drop", "mcp__s__get_a(id:1)"],
    });
    dir.json("settings.json", &json!({ "permissions": lists }));
    assert_eq!(dir.run("init --from settings.json").exits(2).out, "s\nt\n");
    dir.run("init --from settings.json --server x").exits(2);
    let ran = dir.run("init --from settings.json --server s").exits(0);
    let policy = ran.says("list_*").says("(id:1)").says("built-in").json();
    assert_eq!(
        (&policy["default"], &policy["hide"]),
        (&json!("deny"), &json!(["drop"]))
    );
    assert_eq!(policy["tools"]["get_a"], json!({}));
    assert_eq!(
        policy["tools"]["send"]["deny_if"][0]["conditions"],
        json!([])
    );
}

#[test]
fn comments_inside_a_replaced_or_removed_rule_stay() {
    let dir = project();
    let merged = |client: &str, text: &str| {
        dir.write("file", text);
        dir.run(&format!("export --to {client} --server s -o file"))
            .exits(0);
        dir.read("file")
    };
    let codex = "[mcp_servers.s]\r\nenabled_tools = [ # a, b\r\n\t'old', # c\r\n\t'x#y',\r\n\t'get_b' # d\r\n]\r\n";
    let text = merged("codex", codex);
    let list = "[ # a, b\r\n\t# c\r\n\t'get_b', # d\r\n\t\"get_a\",\r\n]\r\n";
    assert!(text.contains(list), "{text}");

    let text = merged(
        "opencode",
        "{\"permission\": {\"s_a\": { // a\n\"//\": /* b */ \"ask\"}}}",
    );
    assert!(
        text.contains("// a\n/* b */") && !text.contains("s_a"),
        "{text}"
    );

    dir.json(
        "policy.json",
        &json!({ "version": "1", "default": "allow" }),
    );
    let text = merged("codex", codex);
    assert!(
        text.contains("\n# a, b\r\n# c\r\n# d\r\n") && !text.contains("get_b"),
        "{text}"
    );
    for inline in [
        "enabled_tools = [], url = 'x'",
        "url = 'x', enabled_tools = []",
    ] {
        let text = merged("codex", &format!("mcp_servers.s = {{ {inline} }}"));
        assert!(
            text.contains("url = 'x'") && !text.contains("enabled_tools"),
            "{text}"
        );
    }
}

#[test]
fn many_modes_go_into_any_form_of_codex_table() {
    let dir = Dir::with_tools(json!({ "get_a": {}, "get_b": {}, "get_c": {} }));
    for start in [
        "mcp_servers.s = { url = 'x', tools = {} }",
        "[mcp_servers.s]\nurl = 'x'\ntools = { get_b = { approval_mode = 'prompt' } }",
        "[mcp_servers.s]\nurl = 'x'\n[mcp_servers.s.tools.get_c]",
    ] {
        dir.write("config.toml", start)
            .run("export --to codex --server s -o config.toml")
            .exits(0);
        let config: toml::Table = dir.read("config.toml").parse().unwrap();
        for tool in ["get_a", "get_b", "get_c"] {
            assert_eq!(
                config["mcp_servers"]["s"]["tools"][tool]["approval_mode"].as_str(),
                Some("approve"),
                "{start}"
            );
        }
    }
    // Codex would load the first, and reject it for the lack of a command.
    dir.run("export --to codex --server s -o new/config.toml")
        .exits(2)
        .says("`command` or `url`");
    dir.run("export --to codex --server s -o piece.toml")
        .exits(0)
        .says("`command` or `url`");
}

#[test]
fn an_opencode_agent_may_be_stricter_but_not_wider() {
    let file = |access: &str| {
        let agents = json!({ "build": { "permission": { "*": access } } });
        json!({ "permission": { "s_*": "deny" }, "agent": agents }).to_string()
    };
    for (access, checked, merged) in [("deny", 0, 0), ("allow", 1, 2)] {
        check("opencode", &file(access)).exits(checked);
        project()
            .write("file", file(access))
            .run("export --to opencode --server s -o file")
            .exits(merged);
    }
}

#[test]
fn a_codex_server_that_is_off_passes() {
    check("codex", "[mcp_servers.s]\nenabled = false").exits(0);
    check("codex", "[mcp_servers.s]\nenabled = true").exits(1);
}

#[test]
fn a_catalog_of_bare_names_does_not_show_that_codex_asks() {
    let dir = project();
    dir.write("file", "[mcp_servers.s]\nenabled_tools = ['get_b']");
    for (tool, code) in [
        (json!({ "name": "get_b" }), 1),
        (
            json!({ "name": "get_b", "inputSchema": { "type": "object" } }),
            0,
        ),
    ] {
        dir.json("tools.json", &json!([tool]));
        dir.run("export --to codex --server s --check file")
            .exits(code);
    }
}

#[test]
fn init_says_when_the_file_will_fail_its_check() {
    for (access, code) in [("allow", 0), ("ask", 1)] {
        let dir = Dir::new();
        dir.json(
            "file",
            &json!({ "permission": { "s_*": "deny", "s_get_a": access } }),
        );
        let ran = dir
            .run("init --from file --server s -o policy.json")
            .exits(0);
        assert_eq!(ran.err.contains("does not yet pass"), code == 1, "{ran:?}");
        dir.run("export --to opencode --server s --check file")
            .exits(code);
    }
}

#[test]
fn a_removed_export_is_a_loosened_check() {
    let dir = project();
    let config =
        "[[server]]\nexports = [{ to = 'opencode', server = 's', file = 'opencode.json' }]";
    dir.write(".policy.toml", config);
    dir.git("init -q").git("add .").git("commit -qm first");
    dir.write(".policy.toml", format!("# A comment.\n{config}"));
    assert!(!dir.run("diff --base HEAD").exits(0).out.contains("loosens"));
    dir.write(".policy.toml", "");
    dir.run("diff --base HEAD")
        .says("`opencode.json` is no longer checked");
}

#[test]
fn the_findings_on_a_clients_file_are_explained() {
    for rule in ["export-wider", "export-dead-rule"] {
        Dir::new()
            .run(&format!("explain {rule}"))
            .exits(0)
            .says("policy export -o");
    }
}

#[test]
fn claude_codes_modes_and_hooks_answer_its_prompts() {
    let with = |mode: &str, asks: Value, hooks: Value| {
        let lists = json!({ "defaultMode": mode, "ask": asks, "deny": ["mcp__s__run_case"] });
        check(
            "claude-code",
            &json!({ "permissions": lists, "hooks": hooks }).to_string(),
        )
    };
    let hook = |event: &str, matcher: &str| json!({ event: [{ "matcher": matcher, "hooks": [] }] });
    let (none, asks) = (|| json!([]), || json!(["mcp__s__get_b"]));
    with("auto", none(), json!({}))
        .exits(1)
        .says("a model agrees")
        .says("cannot overrule");
    with("auto", json!(["mcp__s"]), json!({})).exits(0);
    with("plan", none(), hook("PreToolUse", "*"))
        .exits(1)
        .says("Write the policy's rules");
    with("plan", asks(), hook("PreToolUse", "*")).exits(0);
    for (matcher, code) in [
        ("", 1),
        ("Bash|mcp__.*", 1),
        ("get_.*", 1),
        ("^(Bash|Edit.*)$", 0),
        ("mcp__t__.*", 0),
    ] {
        with("default", asks(), hook("PermissionRequest", matcher)).exits(code);
    }

    let text = json!({ "permissions": { "defaultMode": "dontAsk" } }).to_string();
    check("claude-code", &text).exits(0);
    project()
        .write("file", text)
        .run("export --to claude-code --server s -o file")
        .exits(0);
}

#[test]
fn a_file_that_claude_code_drops_is_neither_passed_nor_written() {
    for (mut file, key) in [
        (
            json!({ "permissions": { "defaultMode": "ask" } }),
            "defaultMode",
        ),
        (
            json!({ "permissions": { "disableBypassPermissionsMode": true } }),
            "disableBypass",
        ),
        (json!({ "model": null }), "`model`"),
        (json!({ "statusLine": { "command": "date" } }), "required"),
        (
            json!({ "hooks": { "PreToolUse": [{ "command": "true" }] } }),
            "required",
        ),
    ] {
        file["permissions"]["deny"] = json!(["mcp__s"]);
        for option in ["--check", "-o"] {
            let ran = project()
                .json("file", &file)
                .run(&format!("export --to claude-code --server s {option} file"));
            ran.exits(2).says(key).says("ignores the whole file");
        }
    }
    check(
        "claude-code",
        r#"{"later": 1, "permissions": {"deny": ["mcp__s"]}}"#,
    )
    .exits(0);
}

#[test]
fn codex_may_answer_its_own_prompts() {
    let server =
        "[mcp_servers.s]\nenabled_tools = ['get_b']\ndefault_tools_approval_mode = 'prompt'";
    let never = "approval_policy = 'never'";
    let full = "sandbox_mode = 'danger-full-access'";
    for (top, code) in [
        (format!("{never}\n{full}"), 1),
        (
            format!("{never}\ndefault_permissions = ':danger-full-access'"),
            1,
        ),
        (format!("{full}\nprofile = 'p'\n[profiles.p]\n{never}"), 1),
        ("approvals_reviewer = 'auto_review'".to_owned(), 1),
        ("[[hooks.PermissionRequest]]\nhooks = []".to_owned(), 1),
        (format!("{never}\nsandbox_mode = 'read-only'"), 0),
        (
            format!("{full}\napprovals_reviewer = 'user'\n[profiles.p]\n{never}"),
            0,
        ),
    ] {
        check("codex", &format!("{top}\n{server}")).exits(code);
    }
}

#[test]
fn opencodes_other_keys_are_read_or_named() {
    let denied = json!({ "s_*": "deny" });
    for (file, code) in [
        (json!({ "tools": { "s*": false } }), 0),
        (
            json!({ "tools": { "s*": false }, "permission": { "*": "ask" } }),
            1,
        ),
        (
            json!({ "tools": { "s_*": true }, "permission": { "*": "allow", "s_*": "deny" } }),
            1,
        ),
        (
            json!({ "tools": { "s_get_b": true }, "permission": denied }),
            0,
        ),
        (
            json!({ "permission": denied, "agent": { "a": { "tools": { "s_get_b": true } } } }),
            1,
        ),
        (
            json!({ "permission": denied, "agent": { "a": { "permission": "allow", "disable": true } } }),
            0,
        ),
        (
            json!({ "permission": denied, "mode": { "a": { "permission": "allow" } } }),
            1,
        ),
        (
            json!({ "permission": { "s_*": "deny", "s_get_b *": { "* *": "allow" } } }),
            1,
        ),
        (json!({ "mcp": { "s": { "enabled": false } } }), 0),
        (
            json!({ "permission": denied, "agents": { "a": { "permissions": [] } } }),
            2,
        ),
        (
            json!({ "permission": { "s_*": "deny", "{env:TOOL}": "allow" } }),
            2,
        ),
    ] {
        assert_eq!(check("opencode", &file.to_string()).code, code, "{file}");
    }
    let dir = project();
    dir.json(
        "file",
        &json!({ "tools": { "s_get_a": false, "bash": false } }),
    );
    dir.run("export --to opencode --server s -o file").exits(0);
    let file: Value = dir.read("file").parse().unwrap();
    assert_eq!(file["tools"], json!({ "bash": false }));
}

#[test]
fn one_rule_gets_one_finding() {
    let ran = check("claude-code", r#"{"permissions": {"allow": ["mcp__s"]}}"#);
    assert_eq!(ran.err.matches("export-wider").count(), 1, "{ran:?}");
    ran.says("get_b").says("run_case");
}

#[test]
fn another_clients_file_or_another_server_is_an_error() {
    let dir = project();
    let refuses = |line: &str, cause| dir.run(&format!("export {line}")).exits(2).says(cause);
    refuses(
        "--to opencode --server s -o .claude/settings.json",
        "a file of Claude Code",
    );
    refuses(
        "--to claude-code --server s -o opencode.jsonc",
        "a file of OpenCode",
    );
    refuses("--to codex --server s -o .codex/config.toml", "`command`");
    dir.json(".mcp.json", &json!({ "mcpServers": { "ledger1": {} } }));
    refuses(
        "--to claude-code --server Legder1 -o .claude/settings.json",
        "only `ledger1`",
    );
    assert!(!dir.path(".claude").exists() && !dir.path(".codex").exists());
    dir.run("export --to claude-code --server ledger2 -o .claude/settings.json")
        .exits(0);

    dir.json(
        "opencode.json",
        &json!({ "mcp": { "t": {} }, "permission": "deny" }),
    );
    refuses("--to opencode --server s --check opencode.json", "only `t`");
}

#[test]
fn an_export_opens_none_of_opencodes_own_permissions() {
    let dir = Dir::new();
    dir.json(
        "policy.json",
        &json!({ "version": "1", "default": "allow" }),
    );
    let export = |file: Value| {
        dir.json("file", &file)
            .run("export --to opencode --server doom -o file")
    };
    export(json!({})).exits(2).says("`doom_loop`");
    export(json!({ "permission": { "doom_loop": "ask" } })).exits(0);
}

#[test]
fn init_writes_no_policy_for_no_tools() {
    let dir = Dir::new();
    dir.json("file", &json!({ "permissions": { "allow": ["mcp__s"] } }));
    dir.run("init --from file --server s")
        .exits(2)
        .says("catalog");
}
