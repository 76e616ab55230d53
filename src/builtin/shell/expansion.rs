//! The paths that a word names, once its variables, braces and globs are expanded.

use std::path::PathBuf;

use super::state::Shell;
use crate::builtin::places;
use crate::builtin::word::{Word, unescaped};
use crate::model::Glob;
use crate::paths;

impl Shell<'_> {
    /// In each folder that the shell may be in, the globs that `word` is once its braces are spelt out. None if it is computed.
    pub(super) fn globs(&self, word: &Word) -> Option<Vec<(PathBuf, String)>> {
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
    pub(super) fn paths(&mut self, word: &Word) -> Option<Vec<PathBuf>> {
        let values = self
            .variables
            .values_of(word, |name| self.variables.is_settled(name, self.line));
        values
            .iter()
            .map(|value| self.own_paths(value))
            .collect::<Option<Vec<_>>>()
            .map(|all| all.concat())
    }

    /// As `paths`. A variable that is not known, and that opens a path, is taken for the present folder or the repository's top.
    pub(super) fn likely_paths(&mut self, word: &Word) -> Vec<PathBuf> {
        let mut all = Vec::new();
        for word in self.variables.values_of(word, |_| true) {
            if let Some(paths) = self.own_paths(&word) {
                all.extend(paths);
                continue;
            }
            let here = &self.places.folder;
            let top = paths::repository_of(here).unwrap_or(here).to_string_lossy();
            for folder in [".", &top] {
                if let Some(guess) = word.starting_in(folder) {
                    all.extend(self.own_paths(&guess).unwrap_or_default());
                }
            }
        }
        all
    }

    fn own_paths(&mut self, word: &Word) -> Option<Vec<PathBuf>> {
        let has_dot_files = word.is_glob()
            && ["dotglob", "GLOBIGNORE", "globdots"]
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
}
