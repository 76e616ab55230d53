//! Bash is the judge: each program that it starts on a line was judged, unless the line is a script.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Action, Places, of_line};
use crate::testing;
use crate::text::words::shell_word;

const STUBS: [&str; 3] = ["aa", "bb", "cc"];
/// In each of these, `@` stands for a line that is run, and `%` for one in single quotes.
#[rustfmt::skip]
const RUNNING: &[&str] = &[
    "@; @", "@ && @", "@ || @", "@ | @", "@\n@", "{ @; } & wait", "( @ )", "{ @; }", "! { @; }", "aa $( @ )", "aa \"x$( @ )\"", "aa <( @ ); wait",
    "X=$( @ ) aa", "X=$( @ )", "aa ${X:-$( @ )}", "aa \"${X:-$( @ )}\"", "aa $(( $( @ ) + 0 ))", "if @; then @; else @; fi", "for x in 1 $( @ ); do @; done",
    "while @; do break; done", "case $( @ ) in *) @;; esac", "f() { @; }; f", "function f { @; }; f", "[[ -z $( @ ) ]]", "[ -z \"$( @ )\" ]",
    "aa <<END\n$( @ )\nEND\n:", "aa <<< \"$( @ )\"", "aa > \"out$( @ )\"", "export X=$( @ )", "x=(1 $( @ ))", "time { @; }",
    "bash -c %", "sh -ec %", "eval %", "trap % EXIT", "echo % | bash", "bash <<< %", "env -i PATH=\"$PATH\" bash -c %", "echo 1 | xargs sh -c %",
    "find . -maxdepth 0 -exec sh -c % \\;", "echo % > s; . ./s", "source <(echo %)",
];
#[rustfmt::skip]
const SIMPLE: &[&str] = &[
    "aa", "bb x", "cc 'a b'", "\"b\"b", "c\\c", "b''b", "$'cc'", "A=1 bb", "env bb", "env -u X A=1 cc", "command bb", "exec cc", "nice -n 1 bb", "nohup cc",
    "timeout -s KILL 9 bb", "echo 1 | xargs -n 1 cc", "echo bb | xargs env", "find . -maxdepth 0 -exec cc {} +", "X=bb; $X", "{bb,x}", "`echo cc`", "aa `bb`",
    "2>err bb", "> out cc x", "aa \\\nbb", "b\\\nb", "time -p cc", "builtin command bb",
];
/// The same, where the line is only text.
const MENTIONING: &[&str] = &[
    "aa %",
    "echo %",
    "aa --message % | aa",
    "X=% aa",
    "aa <<'TEXT'\n@\nTEXT",
    "aa <<< %",
    "if aa %; then aa; fi",
];
/// Put anywhere, these make lines on which a parser may disagree with bash.
#[rustfmt::skip]
const NOISE: &[&str] = &[
    "'", "\"", "\\", "`", "$", "#", " #", "\n", "\\\n", ";", "(", ")", "{", "}", "[", "]", " ", "\t", "\r", "<<END ", "\nEND\n", "$(", "${", "&", "|", "<", "=", "!", "; bb ", "\ncc\n",
];

fn filled(template: &str, lines: &[String]) -> String {
    let mut lines = lines.iter().cycle().cloned();
    let each = template.chars().map(|character| match character {
        '@' => lines.next().unwrap_or_default(),
        '%' => shell_word(&lines.next().unwrap_or_default()).into_owned(),
        plain => plain.to_string(),
    });
    each.collect()
}

fn line() -> impl Strategy<Value = String> {
    let simple = select(SIMPLE).prop_map(str::to_owned);
    simple.prop_recursive(3, 8, 2, |inner| {
        (select(RUNNING), vec(inner, 1..3)).prop_map(|(template, lines)| filled(template, &lines))
    })
}

/// The programs that were judged. None for a script.
fn judged(line: &str, places: &Places) -> Option<Vec<String>> {
    let mut programs = Vec::new();
    for action in of_line(line, places) {
        match action {
            Action::Script(_) => return None,
            Action::Shell { command, .. } => {
                programs.extend(command.split(' ').next().map(str::to_owned))
            }
            _ => {}
        }
    }
    Some(programs)
}

#[test]
fn each_program_that_bash_starts_was_judged() {
    let folder = tempfile::tempdir().unwrap();
    let (stubs, work, started) = (
        folder.path().join("stubs"),
        folder.path().join("work"),
        folder.path().join("started"),
    );
    fs::create_dir(&stubs).unwrap();
    fs::create_dir(&work).unwrap();
    for name in STUBS {
        fs::write(
            stubs.join(name),
            format!("#!/bin/sh\necho {name} >> '{}'\n", started.display()),
        )
        .unwrap();
        fs::set_permissions(stubs.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    // Nothing else is on the path, so a garbled line can do no harm.
    for name in [
        "bash", "sh", "env", "nice", "nohup", "timeout", "xargs", "find",
    ] {
        let real = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .map(|folder| folder.join(name))
            .find(|path| path.exists());
        real.inspect(|real| std::os::unix::fs::symlink(real, stubs.join(name)).unwrap());
    }
    let (places, split) = (Places::new(&work), std::cell::Cell::new(0));
    testing::check(
        1500,
        (
            line(),
            vec((any::<prop::sample::Index>(), select(NOISE)), 0..3),
        ),
        |(mut line, noise)| {
            for (at, text) in noise {
                line.insert_str(at.index(line.len() + 1), text);
            }
            // A garbled loop may never end.
            let may_not_end =
                line.matches("while").count() > line.matches("do break; done").count();
            let Some(judged) = judged(&line, &places).filter(|_| !may_not_end) else {
                return;
            };
            split.set(split.get() + 1);
            fs::write(&started, "").unwrap();
            let mut bash = Command::new(stubs.join("bash"));
            bash.args(["-c", &line])
                .env_clear()
                .env("PATH", &stubs)
                .env("FUNCNEST", "8")
                .current_dir(&work)
                .stdin(Stdio::null());
            // This waits until all that it started have closed its output.
            assert_cmd::Command::from_std(bash)
                .timeout(std::time::Duration::from_secs(20))
                .output()
                .unwrap();
            for program in fs::read_to_string(&started).unwrap().lines() {
                assert!(
                    judged.iter().any(|own| own == program),
                    "{program} ran in {line:?}, and only {judged:?} were judged"
                );
            }
        },
    );
    assert!(split.get() > 300, "{}", split.get());
}

#[test]
fn text_that_only_mentions_a_command_is_not_one() {
    let folder = tempfile::tempdir().unwrap();
    let places = Places::new(folder.path());
    testing::check(500, (select(MENTIONING), line()), |(template, inner)| {
        let line = filled(template, &[inner]);
        let judged = judged(&line, &places).unwrap_or_else(|| panic!("{line:?} is a script"));
        assert!(
            judged
                .iter()
                .all(|own| matches!(&**own, "aa" | "echo" | "env")),
            "{line:?}: {judged:?}"
        );
    });
}
