//! What is known at some point of a line: where the shell may be, and what it has done.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::builtin::action::Action;
use crate::builtin::places::{self, MOST_ENTRIES, Places};
use crate::builtin::variables::Variables;
use crate::builtin::word::Word;

const MOST_FOLDERS: usize = 16;
/// How often the loops of one line may be walked again.
const MOST_ROUNDS: usize = 64;

/// Where the shell may be, at some point of the line.
#[derive(Clone, PartialEq, Eq)]
pub struct Folders {
    pub(super) known: BTreeSet<PathBuf>,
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
    pub(super) line: &'a str,
    pub(super) places: &'a Places,
    pub folders: Folders,
    /// All that it has been in, for `cd -` and `popd`.
    pub(super) visited: Folders,
    pub actions: Vec<Action>,
    /// The files, and the line as a script, are each judged once.
    pub(super) seen: HashSet<Action>,
    /// What the present command prints may become another's words.
    pub is_captured: bool,
    /// Lines that a command hands to another shell, each with where that starts.
    pub inner_lines: Vec<(String, Folders)>,
    pub(super) glob_budget: usize,
    pub(super) variables: Variables,
    /// A loop is being walked again, so its commands are counted and its variables bound already.
    pub is_repeating: bool,
    rounds_left: usize,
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
            is_repeating: false,
            rounds_left: MOST_ROUNDS,
        }
    }

    pub(super) fn once(&mut self, action: Action) {
        if self.seen.insert(action.clone()) {
            self.actions.push(action);
        }
    }

    pub fn bind(&mut self, name: &str, values: &[Word]) {
        if !self.is_repeating {
            self.variables.bind(name, values);
        }
    }

    /// After a loop's round, moves to a folder of `starts` that no round has `tried`. False if there is none.
    pub fn next_round(&mut self, starts: &mut Folders, tried: &mut BTreeSet<PathBuf>) -> bool {
        let mut ends = self.folders.clone();
        ends.known.retain(|folder| self.is_folder(folder));
        starts.add(ends);
        self.folders = starts.clone();
        let Some(folder) = starts.known.difference(tried).next().cloned() else {
            return false;
        };
        if self.rounds_left == 0 {
            self.give_up();
            return false;
        }
        self.rounds_left -= 1;
        tried.insert(folder.clone());
        self.folders.known = BTreeSet::from([folder]);
        true
    }

    pub(super) fn has_written(&self, path: &Path) -> bool {
        self.seen.contains(&Action::Write(places::resolved(path)))
    }

    /// What the line has written is taken for a folder that it made.
    pub(super) fn is_folder(&self, path: &Path) -> bool {
        path.is_dir() || self.has_written(path)
    }

    /// Something on the line cannot be told before it runs.
    pub fn give_up(&mut self) {
        if self.seen.insert(Action::Script(String::new())) {
            self.actions.push(Action::Script(self.line.to_owned()));
        }
    }
}
