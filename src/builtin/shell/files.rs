//! The files that a command's operands and redirects read and write.

use std::path::{Component, Path, PathBuf};

use super::state::Shell;
use crate::builtin::action::Action;
use crate::builtin::operands::{self, Changes};
use crate::builtin::places::{self, names_of};
use crate::builtin::word::Word;

/// Below `/dev`, these hold nothing.
const STREAMS: [&str; 9] = [
    "null", "stdin", "stdout", "stderr", "tty", "fd", "zero", "random", "urandom",
];
/// A shell runs what these variables hold.
const RUN_VARIABLES: [&str; 8] = [
    "BASH_ENV",
    "ENV=/",
    "PS0",
    "PS4",
    "PROMPT_COMMAND",
    "BASH_FUNC_",
    "BASH_CMDS",
    "BASH_ALIASES",
];
/// These take a variable's name, whose subscript may hold a substitution.
const NAMING: [&str; 12] = [
    "let", "declare", "typeset", "local", "export", "readonly", "unset", "read", "printf", "test",
    "[", "wait",
];

impl Shell<'_> {
    /// Each that names something that exists is read, as is what follows its `=` or `@`.
    pub fn operands(&mut self, program: &str, words: &[Word]) {
        let prints = matches!(program, "echo" | "printf") && !self.is_captured;
        let may_name = matches!(program, "" | "env" | "sudo")
            || (NAMING.contains(&program)
                && (program != "printf" || words.iter().any(|word| word.text().starts_with("-v"))));
        if may_name
            && words.iter().any(|word| {
                RUN_VARIABLES
                    .iter()
                    .any(|name| word.text().starts_with(name))
                    || word.has_substitution_in_subscript()
            })
        {
            self.give_up();
        }
        if prints || matches!(program, "test" | "[") {
            return;
        }
        let only_folders = operands::reads_no_content(program, words) && !self.is_captured;
        for word in operands::read(program, words) {
            for word in [
                Some(word.clone()),
                word.after('='),
                word.after('@'),
                word.after(':'),
            ]
            .into_iter()
            .flatten()
            {
                let mut paths = self.likely_paths(&word);
                // A folder on the way may be made by this very line.
                paths.retain(|path| {
                    path.symlink_metadata().is_ok()
                        || (path.components().any(|part| part == Component::ParentDir)
                            && places::resolved(path).exists())
                });
                self.touch(
                    paths
                        .into_iter()
                        .filter(|path| !only_folders || path.is_dir()),
                    Action::Read,
                    names_of,
                );
            }
        }
    }

    pub(super) fn change(&mut self, change: Changes) {
        let mut paths = |word: &Word| self.likely_paths(word);
        match change {
            Changes::Content(word) => {
                let paths = paths(&word);
                self.touch(paths, Action::Write, names_of);
            }
            Changes::Existing(word) => {
                let paths = paths(word).into_iter().filter(|path| path.exists());
                self.touch(paths, Action::Write, names_of);
            }
            Changes::Entry(word) => {
                let paths = paths(word);
                self.touch(paths, Action::Write, |path| vec![places::entry(path)]);
            }
            Changes::Copy {
                sources,
                target,
                follows_link,
            } => {
                let sources = Vec::from_iter(sources.into_iter().flat_map(&mut paths));
                for target in paths(&target) {
                    let is_folder = self.is_folder(&target);
                    let within = sources
                        .iter()
                        .filter(|_| is_folder)
                        .filter_map(|source| Some(target.join(source.file_name()?)));
                    let within = Vec::from_iter(within);
                    self.touch(
                        if within.is_empty() {
                            vec![target]
                        } else {
                            within
                        },
                        Action::Write,
                        if follows_link {
                            names_of
                        } else {
                            |path| vec![places::entry(path)]
                        },
                    );
                }
            }
        }
    }

    pub fn redirect(&mut self, target: &Word, action: fn(PathBuf) -> Action) {
        let is_write = matches!(action(PathBuf::new()), Action::Write(_));
        let values = self.variables.values_of(target, |_| true);
        let is_relative = values.iter().any(|value| {
            self.globs(value)
                .is_none_or(|globs| globs.iter().any(|(_, glob)| !glob.starts_with('/')))
        });
        match self.paths(target) {
            Some(paths) => {
                self.touch(paths, action, names_of);
                if is_write && is_relative && self.folders.is_open {
                    self.give_up();
                }
            }
            None if is_write => self.give_up(),
            None => {
                let paths = self.likely_paths(target);
                self.touch(paths, action, names_of);
            }
        }
    }

    fn touch(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        action: fn(PathBuf) -> Action,
        names: fn(&Path) -> Vec<PathBuf>,
    ) {
        let is_stream = |path: &PathBuf| {
            let below = Vec::from_iter(
                path.strip_prefix("/dev")
                    .iter()
                    .flat_map(|rest| rest.iter()),
            );
            below.len() <= 2
                && below
                    .first()
                    .is_some_and(|first| STREAMS.iter().any(|own| first == own))
        };
        for name in paths
            .into_iter()
            .filter(|path| !is_stream(path))
            .flat_map(|path| names(&path))
        {
            self.once(action(name));
        }
    }
}
