//! The manual against the binary.

use crate::support::*;

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{name}"))
        .unwrap()
        .replace("\r\n", "\n")
}

fn pages() -> Vec<String> {
    let docs = std::fs::read_dir(format!("{ROOT}/docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().to_str().unwrap()));
    docs.chain(["README.md", "CONTRIBUTING.md", "examples/README.md"].map(str::to_owned))
        .collect()
}

/// Each fenced block, with the text before it and its language.
fn blocks(text: &str) -> Vec<(&str, &str, &str)> {
    let parts: Vec<&str> = text.split("```").collect();
    parts
        .chunks_exact(2)
        .map(|pair| {
            pair[1]
                .split_once('\n')
                .map(|(language, body)| (pair[0], language, body))
                .unwrap()
        })
        .collect()
}

/// The rules that check a policy alone, which the list gives first.
fn rule_names() -> Vec<String> {
    let list = Dir::new().run("explain").exits(0).out;
    let names = list.lines().map(|line| line.split(' ').next().unwrap());
    names
        .take_while(|name| *name != "export-wider")
        .map(str::to_owned)
        .collect()
}

#[test]
fn each_rule_finds_its_bad_example_alone_passes_its_good_one_and_its_fix_converges() {
    for rule in rule_names() {
        let (dir, text) = (
            Dir::new(),
            Dir::new().run(&format!("explain {rule}")).exits(0).out,
        );
        let examples = blocks(&text);
        let [beside @ .., (_, _, bad), (_, _, good)] = &examples[..] else {
            panic!("{rule} has no examples")
        };
        for (before, _, content) in beside {
            dir.write(before.rsplit('`').nth(1).unwrap(), content);
        }
        assert!(
            !dir.write("policy.json", good)
                .run("lint")
                .exits(0)
                .out
                .contains(&format!("[{rule}]")),
            "{rule}"
        );
        let mut found = dir.write("policy.json", bad).rules();
        // Short examples leave out the argument rules that this note asks for.
        found.retain(|other| *other == rule || other != "execute-without-conditions");
        assert_eq!(found, [&*rule]);
        insta::assert_snapshot!(format!("rule_{rule}"), dir.run("lint").out);
        dir.run("lint --fix");
        let (fixed, left) = (dir.read("policy.json"), dir.rules());
        assert_eq!(fixed != *bad, text.contains("\n`--fix` "), "{rule}");
        assert!(fixed == *bad || !left.contains(&rule), "{rule}: {left:?}");
    }
}

#[test]
fn the_rules_page_and_the_configuration_schema_list_every_rule() {
    assert!(
        page("docs/rules.md") == Dir::new().run("explain --all").out,
        "run `policy explain --all > docs/rules.md`"
    );
    assert!(
        page("schema/config.schema.json") == Dir::new().run("schema config").out,
        "run `policy schema config > schema/config.schema.json`"
    );
    assert_eq!(
        Dir::new().run("schema config").json()["$defs"]["rule"]["enum"],
        json!([&rule_names()[5..], &["server-without-policy".to_owned()]].concat())
    );
}

#[test]
fn each_console_block_is_what_its_command_prints() {
    let mut checked = 0;
    for text in pages().iter().map(|name| page(name)) {
        for (_, _, body) in blocks(&text)
            .into_iter()
            .filter(|(_, language, _)| *language == "console")
        {
            let (command, shown) = body
                .strip_prefix("$ policy ")
                .unwrap()
                .split_once('\n')
                .unwrap();
            let printed = Dir::new().run_in(ROOT, &command.replace('\'', "")).out;
            // `…` on a line of its own stands for what is left out.
            assert!(
                shown.split("…\n").all(|part| printed.contains(part)),
                "{command} prints:\n{printed}"
            );
            checked += 1;
        }
    }
    assert!(checked >= 2);
}

#[test]
fn each_recipe_is_proved_lints_clean_and_passes_its_trace() {
    let text = page("docs/recipes.md");
    let recipes: Vec<&str> = text.split("\n## ").skip(1).collect();
    assert_eq!(recipes.len(), 7);
    for recipe in recipes {
        let [(_, _, guarantees), (_, _, trace)] = blocks(recipe)[..] else {
            panic!("no guarantees and trace in {recipe}")
        };
        let mut tools = std::collections::BTreeMap::new();
        for line in trace.lines() {
            let call: Value = serde_json::from_str(line).unwrap();
            let mut schema = json!({"type": "object", "additionalProperties": false});
            for (key, value) in call["args"].as_object().unwrap() {
                schema["properties"][key] =
                    json!({"type": if value.is_number() { "number" } else { "string" }});
            }
            schema["required"] = call["args"].as_object().unwrap().keys().cloned().collect();
            tools.insert(
                call["tool"].to_string(),
                json!({"name": call["tool"], "inputSchema": schema}),
            );
        }
        let dir = Dir::new();
        dir.json("tools.json", &tools.into_values().collect())
            .write("guarantees.toml", guarantees)
            .write("traces/recipe.jsonl", trace);
        let said = dir
            .run("init --guarantees guarantees.toml -o policy.json")
            .exits(0)
            .err;
        assert!(!said.contains("with any arguments"), "{said}");
        dir.run("lint").exits(0);
        dir.run("test").exits(0).says("Proved");
    }
}

#[test]
fn the_walkthrough_ends_in_the_github_example() {
    let text = page("docs/walkthrough.md");
    let [(_, _, first), (_, _, settled), ..] =
        Vec::from_iter(blocks(&text).into_iter().filter(|block| block.1 == "toml"))[..]
    else {
        panic!("no guarantees")
    };
    assert_eq!(settled, page("examples/github/guarantees.toml"));
    let dir = Dir::new();
    dir.write("tools.json", page("examples/github/tools.json"))
        .write("guarantees.toml", first);
    dir.run("init --guarantees guarantees.toml -o policy.json")
        .exits(1);
    dir.run("test").exits(1).says("2 unknown");
    dir.write("guarantees.toml", settled)
        .run("test --fix")
        .exits(0)
        .says("Proved 4 guarantees.");
    dir.run("lint").exits(0);
    dir.write("example.json", page("examples/github/policy.json"))
        .run("diff example.json policy.json --fail-on any")
        .exits(0);
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(['`', '\'', ':', ','], "")
    };
    for name in pages() {
        let folder = name.rsplit_once('/').map_or(".", |(folder, _)| folder);
        let text = page(&name);
        let prose = String::from_iter(text.split('`').step_by(2));
        for rest in prose
            .split("](")
            .skip(1)
            .filter(|rest| !rest.starts_with("http"))
        {
            let link = rest.split(')').next().unwrap();
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                name.clone()
            } else {
                format!("{folder}/{file}")
            };
            assert!(
                std::path::Path::new(ROOT).join(&target).exists(),
                "{name}: {link}"
            );
            let has_heading = || {
                page(&target)
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{name}: {link}");
        }
    }
}

#[test]
fn the_fixed_example_denies_each_witness_against_its_draft() {
    let dir = Dir::copy_of(&format!("{ROOT}/examples/workspace"));
    let report = dir
        .run("lint draft.policy.json --format json")
        .exits(1)
        .json();
    assert_eq!(
        strings(&report["findings"], "rule"),
        [
            "path-escape",
            "loose-boundary",
            "command-chaining",
            "sql-write"
        ]
    );
    for finding in report["findings"].as_array().unwrap() {
        let mut call = finding["witness"][0].clone();
        for (policy, decision) in [("draft.policy.json", "allow"), ("policy.json", "deny")] {
            call["expect"] = json!(decision);
            dir.lines("witness.jsonl", json!([call]))
                .run(&format!("test witness.jsonl --policy {policy}"))
                .exits(0);
        }
    }
    dir.run("lint policy.json --fail-on note").exits(0);
    dir.run("test --mutate --min-coverage 100").exits(0);
}

#[test]
fn each_command_has_an_example_in_its_help_and_completes() {
    let dir = Dir::new();
    let help = dir.run("--help").exits(0).out;
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        let own = dir.run(&format!("{command} --help")).exits(0).out;
        assert!(
            own.split_once("Example")
                .unwrap()
                .1
                .contains(&format!("policy {command}"))
        );
        dir.run("completions bash").exits(0).says(command);
    }
}
