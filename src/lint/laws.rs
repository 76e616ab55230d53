//! Lint and guarantees agree on what a folder and a host are.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::check::lint;
use super::levels::Levels;
use crate::finding::{LOOSE_BOUNDARY, PATH_ESCAPE, UNANCHORED_ALLOWLIST};
use crate::guarantee::{self, Status, Subject};
use crate::load::from_value;
use crate::risk::Classifier;
use crate::testing::check;
use crate::text::Source;
use crate::workspace::Setting;

/// A rule that requires `start` and then `rest`, beside a denial of each of `denied`.
fn rules(
    start: Vec<&'static str>,
    rest: Vec<&'static str>,
    denied: Vec<&'static str>,
) -> impl Strategy<Value = (String, Vec<&'static str>)> {
    (select(start), select(rest), vec(select(denied), 0..2))
        .prop_map(|(start, rest, denied)| (format!("{start}{rest}"), denied))
}

/// Lint reports a way out exactly where `always` with this `op` and `value` is broken.
fn agree(
    tool: &str,
    key: &str,
    claim: &str,
    rules: impl Strategy<Value = (String, Vec<&'static str>)>,
) {
    let path = format!("args.{key}");
    let text = format!("[[guarantee]]\nname = 'g'\nalways = [{{ path = '{path}', {claim} }}]");
    let written = guarantee::read(&Source::new("guarantees.toml", text)).unwrap();
    let entry =
        |source: &str| json!({ "conditions": [{ "path": path, "op": "regex", "value": source }] });
    let broken = Cell::new(0);
    check(40, rules, |(required, denied)| {
        let denied = Vec::from_iter(denied.iter().map(|source| entry(source)));
        let own = json!({ "require": [entry(&required)], "deny_if": denied });
        let policy = json!({ "version": "1", "default": "deny", "tools": { tool: own } });
        let source = Source::new("policy.json", policy.to_string());
        let findings = lint(&source, &Levels::of(&Setting::default())).findings;
        let ways_out = [PATH_ESCAPE, LOOSE_BOUNDARY, UNANCHORED_ALLOWLIST].map(Some);
        let is_found = findings.iter().any(|one| ways_out.contains(&one.rule));
        let guarantee = &written[0].guarantee;
        let (rules, classifier) = (from_value(&policy), Classifier::default());
        let proof = guarantee::prove(
            Subject {
                policy: &rules,
                classifier,
            },
            guarantee,
        );
        let is_broken = matches!(proof.status, Status::Broken(_));
        broken.set(broken.get() + usize::from(is_broken));
        assert_eq!(is_found, is_broken, "{policy}");
    });
    assert!(broken.get() > 5);
}

#[test]
fn lint_finds_a_way_out_of_a_folder_where_its_guarantee_is_broken() {
    let below = vec![
        "",
        "/",
        "(/|$)",
        "/.+",
        r"/[\w./-]+$",
        r"/[^/]+$",
        r"(/[\w-][\w.-]*)+$",
        r"(/[^/]+)+$",
        r"/\d{4}/\d{2}/\d{2}/\w+/",
        r"/(\w+/){6}",
        r"/.*\.md$",
    ];
    let denied = vec![r"\.\.", r"\.\./", r"/\.\./\.\.", r"\.\.$", "^/etc", "//"];
    let unix = rules(vec!["^/srv/app"], below.clone(), denied.clone());
    let claim = |folder| format!("op = 'under', value = '{folder}'");
    agree("list_directory", "path", &claim("/srv/app"), unix);
    let home = rules(vec!["^~/notes"], below, denied.clone());
    agree("list_directory", "path", &claim("~/notes"), home);
    let below = vec!["", r"\\", r"\\[^\\]+$", r"(\\\w+)+$", r"[\\/]\w+[\\/]"];
    let windows = rules(vec![r"^C:\\Work", r"(?i)^c:\\work"], below, denied);
    agree("list_directory", "path", &claim(r"C:\Work"), windows);
}

#[test]
fn lint_finds_a_way_off_a_host_where_its_guarantee_is_broken() {
    for name in ["example.com", "example.co.uk", "team.github.io"] {
        let before = [
            "",
            r"(www\.)?",
            r"([a-z]+\.)*",
            "[a-z.-]*",
            r"[^/]*\.",
            r"[^/?#]*\.",
            r".*\.",
        ];
        let hosts = [name.replace('.', r"\."), name.to_owned()];
        let after = vec!["", "/", "(/|$)", "[:/]", r"(:\d+)?/", r"\b", "$"];
        let denied = vec(select(vec!["@", r"\\", r"\?"]), 0..2);
        let rules = (
            select(before.to_vec()),
            select(hosts.to_vec()),
            select(after),
            denied,
        )
            .prop_map(|(before, host, after, denied)| {
                (format!("^https://{before}{host}{after}"), denied)
            });
        let claim = format!("op = 'host', value = ['{name}', '*.{name}']");
        agree("fetch_page", "url", &claim, rules);
    }
}
