//! The programs that one simple command starts, and where it leaves the shell.

use std::path::{Path, PathBuf};

use super::state::{Folders, Shell};
use crate::builtin::action::Action;
use crate::builtin::patch::of_patch;
use crate::builtin::programs::{self, Runs};
use crate::builtin::word::Word;
use crate::builtin::{operands, places};
use crate::paths;

pub const SYSTEM_FOLDERS: [&str; 7] = [
    "/bin",
    "/sbin",
    "/usr/bin",
    "/usr/sbin",
    "/usr/local/bin",
    "/usr/local/sbin",
    "/opt/homebrew/bin",
];
const MOST_WRAPPERS: usize = 32;

impl Shell<'_> {
    /// `A=1 make` is `env A=1 make`.
    pub fn command(&mut self, assignments: &[Word], words: &[Word]) {
        if !assignments.is_empty() {
            self.judge(&[&[Word::literal("env")], assignments, words].concat());
            self.operands("env", assignments);
        }
        self.run(words, 0);
        let is_declaring = words.first().is_none_or(|first| {
            matches!(&*first.text(), "export" | "local" | "declare" | "readonly")
        });
        for word in assignments.iter().chain(words).filter(|_| is_declaring) {
            if let (Some((name, _)), Some(value)) = (word.text().split_once('='), word.after('=')) {
                self.bind(name, &[value]);
            }
        }
    }

    fn judge(&mut self, words: &[Word]) {
        let shown = Vec::from_iter(
            words
                .iter()
                .map(Word::shown)
                .filter(|word| !word.is_empty()),
        );
        let action = Action::Shell {
            command: shown.join(" "),
            is_literal: words.iter().all(Word::is_literal),
        };
        if self.seen.insert(action.clone()) || !self.is_repeating {
            self.actions.push(action);
        }
    }

    fn run(&mut self, words: &[Word], depth: usize) {
        let [program, operands @ ..] = words else {
            return;
        };
        let path = program.text();
        // `$HOME/bin/tool` is a program that is known.
        let is_known = program.is_literal()
            || (!program.is_glob()
                && !program.has_braces()
                && path.contains('/')
                && self.globs(program).is_some());
        if !is_known || path.contains('=') || depth > MOST_WRAPPERS {
            self.operands("", operands);
            return self.give_up();
        }
        let name = path.rsplit('/').next().unwrap_or_default();
        let is_in_system = |file: &PathBuf| {
            let folders = file
                .parent()
                .into_iter()
                .flat_map(|folder| [paths::absolute(folder), places::resolved(folder)]);
            folders
                .into_iter()
                .any(|folder| SYSTEM_FOLDERS.iter().any(|own| folder == Path::new(own)))
        };
        let is_system = path.contains('/')
            && self
                .paths(program)
                .unwrap_or_default()
                .iter()
                .any(is_in_system);
        let shown = if is_system {
            Word::literal(name)
        } else {
            program.clone()
        };
        self.judge(&[&[shown], operands].concat());

        let is_open = operands.last().is_some_and(|word| word.shown().is_empty());
        let all = programs::runs(
            name,
            &operands[..operands.len() - usize::from(is_open)],
            is_open,
        );
        // Git's own options stand between it and the command that a rule names.
        if let Some(rest) = programs::after_git_options(name, operands) {
            self.judge(&[&[Word::literal(name)], rest].concat());
        }
        self.operands(name, operands);
        for change in operands::changes(name, operands) {
            self.change(change);
        }
        for runs in all {
            match runs {
                Runs::Command(words) => {
                    // Only these run a command in the shell itself, where `cd` lasts.
                    let outer = (!matches!(name, "command" | "builtin" | "time"))
                        .then(|| self.folders.clone());
                    self.run(&words, depth + 1);
                    if let Some(outer) = outer {
                        self.folders = outer;
                    }
                }
                Runs::Line(line) => self.inner_lines.push((line, self.folders.clone())),
                Runs::File(file) if self.is_settled(&file) => {}
                Runs::File(_) | Runs::Unknown => self.give_up(),
            }
        }
        match name {
            "cd" | "pushd" | "popd" => self.change_folder(name, operands),
            "apply_patch" | "applypatch" => of_patch(self.line, self.places)
                .into_iter()
                .for_each(|action| self.once(action)),
            _ if path.contains('/') && self.is_written(program) => self.give_up(),
            _ => {}
        }
    }

    /// Whether a file of commands is one that was there before, and not this line's own text under a name.
    fn is_settled(&mut self, file: &Word) -> bool {
        let is_stream = |path: &PathBuf| {
            [path.clone(), places::resolved(path)]
                .iter()
                .any(|path| path.starts_with("/dev") || path.starts_with("/proc"))
        };
        self.paths(file)
            .is_some_and(|paths| !paths.iter().any(is_stream))
            && !self.is_written(file)
    }

    fn is_written(&mut self, file: &Word) -> bool {
        let paths = self.paths(file).unwrap_or_default();
        paths.iter().any(|path| self.has_written(path))
    }

    fn change_folder(&mut self, program: &str, operands: &[Word]) {
        let target = operands
            .iter()
            .find(|word| word.text() == "-" || !word.text().starts_with('-'));
        let targets = match target {
            None if program == "cd" => self.places.home.clone().map(|home| vec![home]),
            Some(word) if program != "popd" && word.text() != "-" => self.paths(word),
            _ => return self.folders.add(self.visited.clone()),
        };
        let Some(targets) = targets else {
            (self.folders.is_open, self.visited.is_open) = (true, true);
            return;
        };
        // A `cd` that fails leaves the shell where it was.
        if targets.iter().all(|path| self.is_folder(path)) && operands.len() < 2 {
            self.folders.known.clear();
        }
        // It undoes a `..` by the name, unless it is told to follow links first.
        let known = targets.iter().flat_map(|path| {
            [
                Some(paths::absolute(path)),
                (operands.len() > 1).then(|| places::resolved(path)),
            ]
        });
        self.folders.add(Folders {
            known: known.flatten().collect(),
            is_open: false,
        });
        self.visited.add(self.folders.clone());
    }
}
