//! A folder, and the paths that are in it or lead out of it.
//!
//! No pattern can resolve `..` to any depth. So these patterns are exact for paths in which `..` undoes at most `depth`
//! nested names, and claim nothing of the others.

use super::kind::{Built, Known};
use super::path::{Root, resolve, root};
use crate::model::pattern::escape;
use crate::model::{ArgPath, Formula};
use crate::risk::System;

/// The greatest depth that any search tries.
pub const DEEPEST: usize = 8;

/// Patterns for the segments of a path, each with the slash that ends it.
pub struct Segments {
    pub slash: String,
    end: String,
    name: String,
    dot: &'static str,
}

impl Segments {
    pub fn of_path(system: System) -> Self {
        let slashes = match system {
            System::Unix => "/",
            System::Windows => r"/\\",
        };
        let end = format!("(?:[{slashes}]|$)");
        Self {
            slash: format!("[{slashes}]"),
            name: format!(r"(?:[^{slashes}.]|\.[^{slashes}.]|\.\.[^{slashes}])[^{slashes}]*{end}"),
            dot: r"\.",
            end,
        }
    }

    /// A URL parser reads `%2e` as a dot here.
    pub fn of_url() -> Self {
        Self {
            slash: "/".to_owned(),
            end: "(?:/|$)".to_owned(),
            name: r"[\w-][\w.-]*(?:/|$)".to_owned(),
            dot: r"(?:\.|%2e)",
        }
    }

    fn up(&self) -> String {
        format!("{0}{0}{1}", self.dot, self.end)
    }

    /// Segments that end where they began.
    fn detour(&self, depth: usize) -> String {
        let stay = format!("{}|{}{}", self.slash, self.dot, self.end);
        let mut detour = format!("(?:{stay})");
        for _ in 0..depth {
            detour = format!("(?:{stay}|{}{detour}*{})", self.name, self.up());
        }
        detour
    }

    /// Segments that lead above where they began.
    pub fn way_out(&self, depth: usize) -> String {
        format!("{}*{}", self.detour(depth), self.up())
    }
}

#[derive(Clone, Debug)]
pub struct Folder {
    /// As it was written.
    pub source: String,
    system: System,
    root: Root,
    names: Vec<String>,
}

impl Folder {
    /// The error says what is wrong with it.
    pub fn new(source: &str) -> Result<Self, &'static str> {
        if source.is_empty() {
            return Err("it is empty");
        }
        if source.contains('*') {
            return Err("it has a `*`, which only `glob` reads");
        }
        let closed = format!("{source}/");
        let system = match root(&closed, System::Windows) {
            (Root::Drive(_), _) => System::Windows,
            _ if source.contains('\\') && !source.starts_with('/') => {
                return Err("it has a backslash and no drive");
            }
            _ => System::Unix,
        };
        let resolved = resolve(&closed, system);
        if resolved.ups > 0 {
            return Err("it leads out of the working folder");
        }
        let (mut root, mut names) = (resolved.root, resolved.names);
        if root == Root::Other {
            // `~ada` is taken at its word, as a name that a relative path starts with.
            names.insert(0, resolved.start.trim_end_matches('/').to_owned());
            root = Root::Relative;
        }
        Ok(Self {
            source: source.to_owned(),
            system,
            root,
            names,
        })
    }

    /// Whether `path` is this folder or lies below it.
    pub fn holds(&self, path: &str) -> bool {
        let mut resolved = resolve(path, self.system);
        if resolved.root == Root::Other && self.is_a_home() {
            resolved = resolve(&format!("./{path}"), self.system);
        }
        let is_same = |(own, name): (&String, &String)| match self.system {
            System::Unix => own == name,
            System::Windows => own.to_lowercase() == name.to_lowercase(),
        };
        resolved.root == self.root
            && resolved.ups == 0
            && resolved.names.len() >= self.names.len()
            && self.names.iter().zip(&resolved.names).all(is_same)
    }

    fn is_a_home(&self) -> bool {
        self.root == Root::Relative && self.source.starts_with('~')
    }

    /// Paths that an agent might send, both under the folder and not.
    pub fn examples(&self) -> Vec<String> {
        let folder = self.source.trim_end_matches(['/', '\\']);
        let endings = [
            "/example.txt",
            "",
            "/../outside.txt",
            "-backup/example.txt",
            "/..",
        ];
        let mut examples = Vec::from(endings.map(|ending| format!("{folder}{ending}")));
        // The folder may be a file, such as `.env`.
        if self.names.last().is_some_and(|name| name.contains('.')) {
            examples.swap(0, 1);
        }
        examples.extend([
            format!("./{folder}/example.txt"),
            format!("/{folder}/example.txt"),
            "~/example.txt".to_owned(),
        ]);
        examples.retain(|example| !example.is_empty());
        examples
    }

    /// The paths at `at` that start as the folder does: at the same root, or at none.
    pub fn same_root(&self, at: &ArgPath) -> Built<Formula> {
        match self.root {
            Root::Relative if !self.is_a_home() => Formula::matching(at, "^(?:[^/~]|$)"),
            Root::Relative => Formula::matching(at, "^(?:[^/]|$)"),
            _ => Formula::matching(at, &self.start()),
        }
    }

    /// The flags, and the root.
    fn start(&self) -> String {
        match self.root {
            Root::Relative | Root::Other => "(?s)^".to_owned(),
            Root::Slash => "(?s)^/".to_owned(),
            Root::Home => "(?s)^~(?:/|$)".to_owned(),
            Root::Drive(letter) => format!(r"(?is)^{letter}:[/\\]"),
        }
    }

    /// The paths at `at` that surely are under the folder, and those that surely are not.
    pub fn known(&self, at: &ArgPath, depth: usize) -> Built<Known> {
        let segments = Segments::of_path(self.system);
        let Segments {
            slash, end, name, ..
        } = &segments;
        let (detour, up) = (segments.detour(depth), segments.up());
        let below = format!("(?:{detour}|{name})*$");
        let is_top = matches!(self.root, Root::Slash | Root::Drive(_));
        // At the top, `..` stays where it is. Elsewhere, a path that has once gone above its start is settled.
        let (start, settled) = if is_top {
            (format!("{}(?:{detour}|{up})*", self.start()), below.clone())
        } else {
            (
                format!("{}{detour}*", self.start()),
                format!("(?:{up}|{below})"),
            )
        };
        let mut under = start.clone();
        let flags = if self.system == System::Windows {
            "(?is)"
        } else {
            "(?s)"
        };
        let mut has_names = format!("{flags}^");
        for own in &self.names {
            under += &format!("{}{end}{detour}*", escape(own));
            has_names += &format!("(?:.*{slash})?{}{end}", escape(own));
        }
        under += &below;
        if self.names.is_empty() && is_top {
            // Nothing leads out of a root, however deep.
            under = self.start();
        }
        let (same_root, under) = (self.same_root(at)?, Formula::matching(at, &under)?);
        Ok(Known {
            met: same_root.and(under.clone()),
            unmet: Formula::any([
                Formula::matching(at, &format!("{start}{settled}"))?.and(!under),
                !same_root,
                // A path without the folder's names, in order, is not under it, however deep.
                !Formula::matching(at, &has_names)?,
            ]),
        })
    }
}
