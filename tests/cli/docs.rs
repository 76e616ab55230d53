//! The manual against the binary.

use crate::support::*;

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{name}"))
        .unwrap()
        .replace("\r\n", "\n")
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
    let docs = std::fs::read_dir(format!("{ROOT}/docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().to_str().unwrap()));
    let mut checked = 0;
    for text in docs.chain(["README.md".to_owned()]).map(|name| page(&name)) {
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
fn each_recipe_lints_clean_and_passes_its_trace() {
    let text = page("docs/recipes.md");
    let recipes: Vec<&str> = text.split("\n## ").skip(1).collect();
    assert_eq!(recipes.len(), 6);
    for recipe in recipes {
        let [(_, _, tool), (_, _, trace)] = blocks(recipe)[..] else {
            panic!("no rules and trace in {recipe}")
        };
        assert!(trace.contains(r#""expect":"allow""#) && trace.contains(r#""expect":"deny""#));
        let dir = Dir::new();
        let tools = serde_json::from_str(&format!("{{{tool}}}")).unwrap();
        dir.json("policy.json", &policy(tools))
            .write("traces/recipe.jsonl", trace);
        dir.run("lint --fail-on note").exits(0);
        dir.run("test").exits(0);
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
