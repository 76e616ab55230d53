//! An export runs a tool unasked only if no rule of the policy could deny a call of it.

use serde_json::Value;

use super::permissions::Access;
use super::target::{Target, spelling};
use super::{check, export, file};
use crate::model::{Catalog, CatalogTool, Client, Effect};
use crate::text::Source;
use crate::{load, testing};

const FILES: [(Client, &str); 6] = [
    (Client::ClaudeCode, "{}"),
    (
        Client::ClaudeCode,
        r#"{"permissions": {"allow": ["Bash", "mcp__a_b"], "deny": ["mcp__a_b__s"]}}"#,
    ),
    (
        Client::Codex,
        "[mcp_servers.'a.b']\r\nenabled_tools = ['x'] # kept\r\ntools.t.approval_mode = 'approve'",
    ),
    (Client::Codex, "mcp_servers = { 'a.b' = { command = 'x' } }"),
    (Client::Opencode, r#"{"permission": "ask"}"#),
    (
        Client::Opencode,
        "{\"permission\": {\n  \"a_b_t\": \"allow\", // kept\n  \"bash\": \"ask\",\n}}",
    ),
];

fn holds(policy: Value) {
    let policy = load::from_value(&policy);
    let offered = ["s", "t", "u.v", "u_v", "*"];
    let tool = |name: &str| CatalogTool {
        name: name.to_owned(),
        ..CatalogTool::default()
    };
    let catalog = Catalog::new(offered.map(tool).into());
    for (client, text) in FILES {
        let target = Target::new(client, "a.b", &policy, Some(&catalog));
        let merged = export::merge(&Source::new("file", text), &target).unwrap();
        assert_eq!(merged.text.contains("kept"), text.contains("kept"));
        assert_eq!(export::merge(&merged, &target).unwrap().text, merged.text);
        assert!(
            check::check(&merged, &target).unwrap().is_empty(),
            "{}",
            merged.text
        );
        let permissions = file::read(client, &merged, "a.b").unwrap();
        for name in offered.into_iter().chain(["later"]) {
            if permissions
                .decider()
                .decide(&spelling(client, name), None)
                .access
                .unwrap()
                == Access::Allow
            {
                let standing = policy.standing(name);
                assert!(standing.hidden.is_none() && policy.all_tools.is_empty());
                match standing.listed.map(|index| &policy.tools[index]) {
                    Some(tool) => {
                        assert!(tool.entries().next().is_none() && tool.limits.is_empty())
                    }
                    None => assert_eq!(policy.default, Effect::Allow),
                }
            }
        }
    }
}

#[test]
fn an_export_is_never_wider_passes_its_check_and_is_stable() {
    testing::check(100, testing::policy_with_conditions(), holds);
    testing::check(100, testing::policy_with_limits(true), holds);
}
