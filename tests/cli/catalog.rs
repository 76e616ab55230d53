//! `policy catalog`.

use crate::support::*;

fn catalog(dir: &Dir, options: &str, mode: &str) -> Ran {
    let server = mock_server();
    dir.run_with(
        &["catalog"]
            .into_iter()
            .chain(options.split_whitespace())
            .chain(["--", &server, mode])
            .collect::<Vec<_>>(),
        |_| {},
    )
}

#[test]
fn every_page_is_listed_and_sorted_under_either_protocol() {
    let dir = Dir::new();
    let listed = catalog(&dir, "", "plain").exits(0);
    assert_eq!(
        strings(&listed.json()["tools"], "name"),
        ["delete_project", "get_status", "run_case"]
    );
    assert_eq!(catalog(&dir, "", "stateless").exits(0).out, listed.out);
    assert_eq!(catalog(&dir, "", "blank").exits(0).out, listed.out);
    for _ in 0..2 {
        catalog(&dir, "-o tools.json", "plain").exits(0);
    }
    assert_eq!(dir.read("tools.json"), listed.out);
    catalog(dir.write("notes.json", "{}"), "-o notes.json", "plain")
        .exits(2)
        .says("--force");
}

#[test]
fn check_says_which_tools_came_went_or_changed() {
    let dir = Dir::new();
    let mut tools = catalog(&dir, "", "plain").json()["tools"].take();
    catalog(
        dir.json("tools.json", &tools),
        "--check tools.json",
        "plain",
    )
    .exits(0);
    (
        tools[0]["name"],
        tools[1]["annotations"],
        tools[2]["description"],
    ) = (
        json!("old_tool"),
        json!({ "readOnlyHint": false }),
        json!("Other."),
    );
    insta::assert_snapshot!(
        catalog(
            dir.json("tools.json", &tools),
            "--check tools.json",
            "plain"
        )
        .exits(1)
        .out
    );
}

#[test]
fn a_server_that_misbehaves_gets_a_clear_error_and_is_not_left_running() {
    for (mode, cause) in [
        ("die", "exited with code 3"),
        ("noise", "Listening on stdio"),
        ("hang", "no answer"),
        ("loop", "repeats a page"),
    ] {
        let dir = Dir::new();
        catalog(&dir, if mode == "hang" { "--timeout 2" } else { "" }, mode)
            .exits(2)
            .says(cause)
            .says("mock server starting");
        assert!(
            !std::path::Path::new("/proc")
                .join(dir.read("server.pid"))
                .exists()
        );
    }
    Dir::new()
        .run("catalog -- no-such-server")
        .exits(2)
        .says("cannot start");
}

#[test]
fn dockers_list_of_arguments_is_checked_like_a_schema() {
    let arguments = json!([{ "name": "path", "type": "string", "desc": "Which" }, { "name": "depth", "type": "", "optional": true }, { "name": "all", "type": "boolean" }]);
    let rules = |key: &str, op: &str, value: Value| {
        let dir = Dir::with_tools(json!({ "get_tree": { "require": when(key, op, value) } }));
        dir.json(
            "tools.json",
            &json!([{ "name": "get_tree", "arguments": arguments }]),
        );
        assert!(!dir.run("lint").out.contains("could not be checked"));
        dir.rules()
    };
    assert_eq!(rules("pth", "eq", json!("a")), ["unknown-argument"]);
    assert_eq!(rules("all", "gt", json!(3)), ["type-mismatch"]);
    assert!(rules("path", "gt", json!(3)).is_empty());
    assert!(rules("depth", "gt", json!(3)).is_empty());
}

#[test]
fn lint_says_whose_arguments_the_catalog_could_not_check() {
    let dir =
        Dir::with_tools(json!({ "get_a": { "require": when("id", "eq", json!(1)) }, "get_b": {} }));
    let described = json!({ "name": "get_b", "inputSchema": { "type": "object" } });
    for silent in [
        json!({ "name": "get_a" }),
        json!({ "name": "get_a", "arguments": ["id"] }),
        json!({ "name": "get_a", "inputSchema": { "$ref": "other.json" } }),
    ] {
        dir.json("tools.json", &json!([silent, described]));
        dir.run("lint")
            .exits(0)
            .says("arguments of `get_a` could not be checked");
    }
    dir.json(
        "tools.json",
        &json!([{ "name": "get_a" }, { "name": "get_b" }]),
    );
    dir.run("lint --format json")
        .says("`get_a` and `get_b` could not be checked");
}

#[test]
fn a_schema_for_a_catalog_offers_its_names_and_accepts_the_same_policies() {
    let node = json!({ "properties": { "size": { "type": "integer", "description": "In bytes" }, "a.b": {}, "next": { "$ref": "#" } } });
    let dir = Dir::new();
    dir.json(
        "tools.json",
        &json!([{ "name": "a/b", "description": "Walks a list", "inputSchema": node }]),
    );
    let schema = dir.run("schema --catalog tools.json").exits(0).json();
    assert_eq!(
        schema["properties"]["tools"]["properties"]["a/b"]["description"],
        "Walks a list"
    );
    let offered = schema
        .pointer("/$defs/entries0/items/properties/conditions/items/properties/path/anyOf/0")
        .unwrap();
    assert_eq!(
        offered["enum"].as_array().unwrap()[..3],
        ["args.size", "args.next", "args.next.size"]
    );
    assert_eq!(offered["enumDescriptions"][0], "In bytes");

    let validator = jsonschema::validator_for(&schema).unwrap();
    let rules = json!({ "require": when("other", "eq", json!(1)) });
    assert!(validator.is_valid(&policy(json!({ "a/b": rules, "unlisted": {} }))));
    assert!(!validator.is_valid(&policy(json!({ "a/b": { "requires": [] } }))));
    dir.run("schema trace --catalog tools.json").exits(2);
}
