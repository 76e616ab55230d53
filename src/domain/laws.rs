//! Each kind's patterns against its own definition, and that against other people's readers of paths, URLs, numbers and globs.

use std::path::{Component, Path, PathBuf};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::folder::{Folder, Outside};
use super::git_ref::Branches;
use super::hosts::{Hosts, OffHosts, ToHosts};
use super::mail::Addresses;
use super::places::{Forbidden, Straying};
use super::{Unwanted, scalar};
use crate::model::{ArgPath, Comparison, Formula, Glob, Keyword, Pattern, Value};
use crate::risk::{Removal, System};
use crate::testing::check;

fn at() -> ArgPath {
    ArgPath::of(["a".to_owned()])
}

fn has(formula: &Formula, text: &str) -> bool {
    formula.holds(
        at().set_in(Value::Null, Value::Text(text.to_owned()))
            .to_json()
            .view(),
    )
}

/// Whether `text` is unwanted. If so, no proof may pass over it.
fn is_unwanted(texts: &dyn Unwanted, text: &str, level: usize) -> bool {
    let is_unwanted = texts.reading(text).is_some();
    assert!(
        !is_unwanted || has(&texts.suspects(&at(), level).unwrap().possible, text),
        "{text:?} is missed"
    );
    is_unwanted
}

fn texts_of(pieces: &'static str, most: usize) -> impl Strategy<Value = String> {
    vec(select(Vec::from_iter(pieces.split('|'))), 0..most).prop_map(|pieces| pieces.concat())
}

const PATH: &str = "/|/|/|a/|b/|../|./|a|b|..|.|~|\\|\n";

fn resolved(path: &str) -> PathBuf {
    let mut kept = Vec::new();
    for component in Path::new(path).components() {
        match (component, kept.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(kept.pop()),
            _ => kept.push(component),
        }
    }
    kept.iter().collect()
}

#[test]
#[cfg(unix)]
fn a_folder_agrees_with_the_standard_library() {
    let folders = select(vec!["/a", "/a/b/", "/", "a", "./a/b", "/a/../b", "~/a"]);
    check(
        1000,
        (folders, texts_of(PATH, 10), 0..3_usize),
        |(name, path, level)| {
            let folder = Folder::new(name).unwrap();
            let is_outside = is_unwanted(&Outside(vec![folder.clone()]), &path, level);
            let may_be_inside = is_unwanted(
                &Forbidden::under(&folder, Removal::None).unwrap(),
                &path,
                level,
            );
            let may_hold_it = is_unwanted(
                &Forbidden::under(&folder, Removal::Named).unwrap(),
                &path,
                level,
            );
            if !path.contains('~') && !name.contains('~') {
                assert_eq!(is_outside, !resolved(&path).starts_with(resolved(name)));
                assert!(may_be_inside || is_outside);
                let is_above = path.starts_with('/') && resolved(name).starts_with(resolved(&path));
                assert!(may_hold_it || !is_above);
            }
        },
    );
}

#[test]
#[cfg(unix)]
fn a_glob_is_matched_against_the_resolved_path() {
    let globs = select(vec![
        "/a/**", "/a/*/b", "*.b", "**/a/**", "a/b", "b*", "~/a/*", "[ab]/?",
    ]);
    check(
        1500,
        (globs, texts_of(PATH, 9), 0..2_usize),
        |(glob, path, level)| {
            let glob = Glob::new(glob).unwrap();
            let parts = glob.parts();
            let pattern = Pattern::new(&parts.source()).unwrap();
            assert_eq!(pattern.is_match(&path), glob.pattern.is_match(&path));
            let is_forbidden = is_unwanted(
                &Forbidden::new(vec![parts], System::Unix, Removal::None).unwrap(),
                &path,
                level,
            );
            let strays = is_unwanted(&Straying::new(pattern.clone(), System::Unix), &path, level);
            let real = resolved(&path).to_string_lossy().into_owned();
            if !path.contains('~') && !real.is_empty() {
                assert!(is_forbidden || !pattern.is_match(&real));
                assert!(
                    strays
                        || !pattern.is_match(&path)
                        || pattern.is_match(&real)
                        || pattern.is_match(&format!("{real}/"))
                );
            }
        },
    );
}

#[test]
fn on_windows_either_slash_and_any_case_will_do() {
    let folder = Folder::new(r"C:\Work").unwrap();
    let (outside, inside) = (
        Outside(vec![folder.clone()]),
        Forbidden::under(&folder, Removal::None).unwrap(),
    );
    for (path, is_outside, may_be_inside) in [
        (r"c:/work\a", false, true),
        (r"C:\x\..\WORK", false, true),
        (r"C:\Work\../a", true, false),
        (r"C:\Work2", true, false),
        (r"D:\Work", true, false),
        (r"C:\Work. \a", true, true),
        (r"\\?\C:\Work", true, true),
        ("C:Work", true, true),
    ] {
        assert_eq!(
            (
                is_unwanted(&outside, path, 1),
                is_unwanted(&inside, path, 1)
            ),
            (is_outside, may_be_inside),
            "{path}"
        );
    }
}

#[test]
fn a_host_is_what_the_url_crate_reads() {
    let starts = select(vec![
        "https://",
        "https://",
        "HTTP://",
        "https:",
        "https:///",
        "ws://",
        " https://",
        "//",
        "",
    ]);
    let pieces = "a.test|a.test|A.TEST|b.test|www.|x|.|@|:|:80|/|\\|?|#|\t|%2e|%61|。|127.0.0.1|0x7f.1|10.0.0.1|[::1]|[0::1]";
    let lists = select(vec![
        vec!["a.test"],
        vec!["*.a.test", "b.test"],
        vec!["127.0.0.1", "[::1]"],
    ]);
    check(
        2500,
        (lists, starts, texts_of(pieces, 5), 0..3_usize),
        |(names, start, rest, level)| {
            let text = format!("{start}{rest}");
            let hosts = Hosts::new(names.clone()).unwrap();
            let may_lead_there = is_unwanted(
                &ToHosts {
                    hosts: hosts.clone(),
                    is_bare: false,
                },
                &text,
                level,
            );
            // What no parser takes is fetched from nowhere, so either answer is harmless.
            let Some(host) = url::Url::parse(&text)
                .ok()
                .and_then(|url| url.host_str().map(str::to_owned))
            else {
                return;
            };
            let host = host.strip_suffix('.').unwrap_or(&host);
            let is_listed = names.iter().any(|name| {
                name.strip_prefix('*')
                    .map_or(host == *name, |end| host.ends_with(end))
            });
            assert!(may_lead_there || !is_listed);
            assert_eq!(is_unwanted(&OffHosts(hosts), &text, level), !is_listed);
        },
    );
}

#[test]
fn no_spelling_of_a_branch_or_an_address_is_missed() {
    let globs = select(vec!["a", "a/*", "*b", "refs/heads/a", "*@a", "[ab]*@[ab]"]);
    let texts = texts_of("a|b|/|+|:|refs/heads/|heads/|@a|@b|,| |<|>", 7);
    check(
        1500,
        (globs, texts, any::<bool>()),
        |(glob, text, is_forbidden)| {
            let glob = Glob::new(glob).unwrap();
            // A text that fails as it is written is caught before it is resolved.
            if is_forbidden || glob.pattern.is_match(&text) {
                is_unwanted(
                    &Branches::new(vec![glob.parts()], is_forbidden).unwrap(),
                    &text,
                    0,
                );
                is_unwanted(
                    &Addresses::new(&[glob.parts()], is_forbidden).unwrap(),
                    &text,
                    0,
                );
            }
        },
    );
}

#[test]
fn a_number_in_quotes_compares_as_it_parses() {
    let bounds = select(vec![0.0, 1.0, 10.0, 109.0, 0.5, 10.05, -1.0, -0.19]);
    let texts = texts_of("0|0|1|1|5|9|.|-|+| |_|e|x", 6);
    check(
        3000,
        (select(Comparison::ALL), bounds, texts),
        |((_, comparison), bound, text)| {
            let is_decimal = has(&scalar::decimal(&at()).unwrap(), &text);
            match scalar::number(&text) {
                Some(number) if is_decimal => {
                    let compared = scalar::decimal_compared(&at(), comparison, bound).unwrap();
                    assert_eq!(has(&compared, &text), comparison.holds(number, bound));
                }
                // A server takes an underscore only between digits.
                Some(_)
                    if text.contains('_')
                        && !Pattern::new(r"^[^_]*(\d_\d[^_]*)+$")
                            .unwrap()
                            .is_match(&text) => {}
                Some(_) => assert!(has(&scalar::odd_number(&at()).unwrap(), &text)),
                None => assert!(!is_decimal),
            }
        },
    );
}

#[test]
fn a_glob_agrees_with_globset() {
    let pieces = vec(
        select(vec![
            "a", "b", "/", ".", "*", "?", "[ab]", "[!a]", "[]a-]", "{a,b/}", "\\*",
        ]),
        1..5,
    );
    let around = select(vec![("", ""), ("**/", ""), ("", "/**"), ("a/**/", "")]);
    check(
        1000,
        (pieces, around, "[ab/.*\\]-]{0,5}"),
        |(pieces, (before, after), text)| {
            let middle = pieces.concat();
            if !middle.contains("**") {
                let source = format!("{before}{middle}{after}");
                let theirs = globset::GlobBuilder::new(&source)
                    .backslash_escape(true)
                    .build()
                    .unwrap();
                let theirs = regex_automata::meta::Regex::builder()
                    .syntax(regex_automata::util::syntax::Config::new().utf8(false))
                    .build(theirs.regex())
                    .unwrap();
                assert_eq!(
                    Glob::new(&source).unwrap().pattern.is_match(&text),
                    theirs.is_match(&text),
                    "{source}"
                );
            }
        },
    );
}
