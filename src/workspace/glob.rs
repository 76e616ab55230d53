//! A configured glob over paths.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::tree::Tree;
use crate::paths;
use crate::text::Span;
use crate::text::diagnostic::Result;

/// The characters that make a text a pattern.
pub const SPECIAL: [char; 4] = ['*', '?', '[', '{'];

#[derive(Clone)]
pub struct PathGlob {
    pub text: String,
    /// Where the configuration has it.
    pub span: Span,
    /// None for a plain path, since building one costs more than all else in a configuration.
    matcher: Option<GlobMatcher>,
}

impl PathGlob {
    pub fn new(text: &str, span: Span) -> Result<Self, globset::Error> {
        let text = text.replace('\\', "/");
        let text = text.trim_start_matches("./").trim_end_matches('/');
        let text = if text == "." || text.is_empty() {
            "**"
        } else {
            text
        };
        let glob = GlobBuilder::new(text).literal_separator(true).build()?;
        Ok(Self {
            text: text.to_owned(),
            span,
            matcher: text.contains(SPECIAL).then(|| glob.compile_matcher()),
        })
    }

    /// `path` is relative to `root`, the configuration's folder.
    pub fn names(&self, root: &Path, path: &Path) -> bool {
        if Path::new(&self.text).is_absolute() {
            return self.matches(&paths::absolute(&root.join(path)));
        }
        self.matches(path)
    }

    fn matches(&self, path: &Path) -> bool {
        // `**` does not reach out of the folder unless the glob says so.
        let is_within = !path.starts_with("..") || self.text.starts_with("..");
        is_within
            && (path == Path::new(&self.text)
                || self
                    .matcher
                    .as_ref()
                    .is_some_and(|matcher| matcher.is_match(path)))
    }

    /// As `names`, for the path or a folder that holds it.
    pub fn covers(&self, root: &Path, path: &Path) -> bool {
        path.ancestors()
            .any(|part| !part.as_os_str().is_empty() && self.names(root, part))
    }

    /// Whether all that a folder holds is covered, whatever its name.
    pub fn covers_all_in(&self, root: &Path, folder: &Path) -> bool {
        self.covers(root, folder)
            || (self.text.ends_with("**") && self.names(root, &folder.join("any")))
    }

    /// The absolute `prefix`, or the whole glob if a file has that very name.
    pub fn stem(&self, tree: &Tree, root: &Path) -> PathBuf {
        let literal = root.join(&self.text);
        if tree.is_reachable(&literal) {
            return paths::absolute(&literal);
        }
        paths::absolute(&root.join(self.prefix()))
    }

    /// The folders before the first wildcard, or the whole path if there is none.
    pub fn prefix(&self) -> PathBuf {
        let parts = self.text.split_inclusive('/');
        String::from_iter(parts.take_while(|part| !part.contains(SPECIAL))).into()
    }

    /// The absolute paths that the glob may cover.
    pub fn candidates(&self, tree: &Tree, root: &Path) -> Result<Vec<PathBuf>> {
        let stem = self.stem(tree, root);
        if tree.is_dir(&stem) {
            tree.entries(&stem, |_| false)
        } else if tree.exists(&stem) {
            Ok(vec![stem])
        } else {
            Ok(Vec::new())
        }
    }
}
