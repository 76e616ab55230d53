//! What the simple commands of one line do: the programs that they start, and the files that they name.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;

use super::action::Action;
use super::operands::{self, Changes};
use super::places::{self, MOST_ENTRIES, Places, names_of};
use super::programs::{self, Runs};
use super::variables::Variables;
use super::word::{Word, unescaped};
use crate::model::Glob;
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
const MOST_FOLDERS: usize = 16;
const MOST_WRAPPERS: usize = 32;

/// Where the shell may be, at some point of the line.
#[derive(Clone, PartialEq, Eq)]
pub struct Folders {
    known: BTreeSet<PathBuf>,
    /// It may be somewhere else too.
    pub is_open: bool,
}

impl Folders {
    pub fn add(&mut self, other: Self) {
        self.is_open |= other.is_open || self.known.len() + other.known.len() > MOST_FOLDERS;
        self.known.extend(
            other
                .known
                .into_iter()
                .take(MOST_FOLDERS.saturating_sub(self.known.len())),
        );
    }
}

pub struct Shell<'a> {
    line: &'a str,
    places: &'a Places,
    pub folders: Folders,
    /// All that it has been in, for `cd -` and `popd`.
    visited: Folders,
    pub actions: Vec<Action>,
    /// The files, and the line as a script, are each judged once.
    seen: HashSet<Action>,
    /// What the present command prints may become another's words.
    pub is_captured: bool,
    /// Lines that a command hands to another shell, each with where that starts.
    pub inner_lines: Vec<(String, Folders)>,
    glob_budget: usize,
    pub variables: Variables,
}

impl<'a> Shell<'a> {
    pub fn new(line: &'a str, places: &'a Places) -> Self {
        let folders = Folders {
            known: BTreeSet::from([places.folder.clone()]),
            is_open: line.contains("CDPATH"),
        };
        Self {
            line,
            places,
            visited: folders.clone(),
            folders,
            actions: Vec::new(),
            seen: HashSet::default(),
            is_captured: false,
            inner_lines: Vec::new(),
            glob_budget: MOST_ENTRIES,
            variables: Variables::default(),
        }
    }

    fn once(&mut self, action: Action) {
        if self.seen.insert(action.clone()) {
            self.actions.push(action);
        }
    }

    /// Something on the line cannot be told before it runs.
    pub fn give_up(&mut self) {
        if self.seen.insert(Action::Script(String::new())) {
            self.actions.push(Action::Script(self.line.to_owned()));
        }
    }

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
                self.variables.bind(name, &[value]);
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
        self.actions.push(Action::Shell {
            command: shown.join(" "),
            is_literal: words.iter().all(Word::is_literal),
        });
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
                    self.folders = outer.unwrap_or(self.folders.clone());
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
        paths
            .iter()
            .any(|path| self.seen.contains(&Action::Write(places::resolved(path))))
    }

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

    /// As `paths`. A variable that is not known, and that opens a path, is taken for the present folder or the repository's top.
    fn likely_paths(&mut self, word: &Word) -> Vec<PathBuf> {
        let top = paths::repository_of(&self.places.folder)
            .unwrap_or(&self.places.folder)
            .to_string_lossy()
            .into_owned();
        let mut all = Vec::new();
        for word in self.variables.values_of(word, |_| true) {
            let guesses = || {
                [".", &top]
                    .into_iter()
                    .filter_map(|folder| word.starting_in(folder))
            };
            match self.own_paths(&word) {
                Some(paths) => all.extend(paths),
                None => guesses()
                    .for_each(|guess| all.extend(self.own_paths(&guess).unwrap_or_default())),
            }
        }
        all
    }

    fn change(&mut self, change: Changes) {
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
                    let is_folder = target.is_dir()
                        || self
                            .seen
                            .contains(&Action::Write(places::resolved(&target)));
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

    /// In each folder that the shell may be in, the globs that `word` is once its braces are spelt out. None if it is computed.
    fn globs(&self, word: &Word) -> Option<Vec<(PathBuf, String)>> {
        let mut all = Vec::new();
        for folder in &self.folders.known {
            let value = |name: &str| {
                let path = match name {
                    // These make a name unique, and lead nowhere else.
                    "" | "RANDOM" => PathBuf::from("0"),
                    _ if name.starts_with("(mktemp")
                        && !name.contains(['/', 'X', '$'])
                        && !name.contains(" -p") =>
                    {
                        std::env::temp_dir().join("tmp.0")
                    }
                    _ if self.line.contains(&format!("{name}=")) => return None,
                    "HOME" => self.places.home.clone()?,
                    "PWD" | "(pwd)" if !self.folders.is_open => folder.clone(),
                    "TMPDIR" | "TMPDIR:-/tmp" => std::env::temp_dir(),
                    _ => return None,
                };
                Some(path.to_string_lossy().into_owned())
            };
            let glob = word.glob(value)?;
            let spelt = if word.has_braces() {
                Glob::spelt_out(&glob)
            } else {
                vec![glob]
            };
            all.extend(spelt.into_iter().map(|glob| (folder.clone(), glob)));
        }
        Some(all)
    }

    /// The absolute paths that `word` may name. None if it is computed from more than the line's own variables.
    fn paths(&mut self, word: &Word) -> Option<Vec<PathBuf>> {
        let values = self
            .variables
            .values_of(word, |name| self.variables.is_settled(name, self.line));
        values
            .iter()
            .map(|value| self.own_paths(value))
            .collect::<Option<Vec<_>>>()
            .map(|all| all.concat())
    }

    fn own_paths(&mut self, word: &Word) -> Option<Vec<PathBuf>> {
        let has_dot_files = ["dotglob", "GLOBIGNORE", "globdots"]
            .iter()
            .any(|setting| self.line.contains(setting));
        let mut paths = Vec::new();
        for (folder, glob) in self
            .globs(word)?
            .into_iter()
            .filter(|(_, glob)| !glob.is_empty())
        {
            let matching = match word.is_glob() {
                true => places::expand(&folder, &glob, has_dot_files, &mut self.glob_budget),
                false => Some(Vec::new()),
            };
            match matching {
                Some(none) if none.is_empty() => paths.push(folder.join(unescaped(&glob))),
                Some(matching) => paths.extend(matching),
                None => self.give_up(),
            }
        }
        Some(paths)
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
        let is_there = |path: &PathBuf| {
            path.is_dir() || self.seen.contains(&Action::Write(places::resolved(path)))
        };
        // A `cd` that fails leaves the shell where it was.
        if targets.iter().all(is_there) && operands.len() < 2 {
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

/// The files of a patch in the format of Codex. One that is moved is read too.
pub fn of_patch(patch: &str, places: &Places) -> Vec<Action> {
    let (mut actions, mut last) = (Vec::new(), Vec::new());
    for (header, path) in patch
        .lines()
        .filter_map(|line| line.trim().strip_prefix("*** ")?.split_once(':'))
    {
        if header == "Move to" {
            actions.extend(last.drain(..).map(Action::Read));
        } else if !header.ends_with(" File") {
            continue;
        }
        last = places.of_file(path.trim());
        actions.extend(last.iter().cloned().map(Action::Write));
    }
    actions
}
