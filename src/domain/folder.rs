//! A folder, and the paths that are in it or lead out of it.
//!
//! No pattern can resolve `..` to any depth. So these patterns are exact for paths in which `..` undoes at most `depth`
//! nested names, and claim nothing of the others.

use super::kind::{Built, Known};
use super::openings::{Opening, none_of};
use super::path::{self, Root, resolve, root};
use super::unwanted::{Denial, Reading, Suspects, TextRule, Unwanted};
use crate::model::pattern::{Parts, escape};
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
    pub(super) fn detour(&self, depth: usize) -> String {
        let stay = format!("{}|{}{}", self.slash, self.dot, self.end);
        let mut detour = format!("(?:{stay})");
        for _ in 0..depth {
            detour = format!("(?:{stay}|{}{detour}*{})", self.name, self.up());
        }
        detour
    }

    /// Matches a path that has a `..` segment.
    pub(super) fn parent(&self) -> String {
        format!("(?:^|{}){}", self.slash, self.up())
    }

    /// Matches a path in which each `..` undoes a name, at most `depth` deep.
    pub(super) fn shallow(&self, depth: usize) -> String {
        format!("(?s)^(?:{}|{})*$", self.detour(depth), self.name)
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
    pub system: System,
    pub(super) root: Root,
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

    /// A relative folder is on the system that the server runs on.
    pub fn on(&self, system: System) -> Self {
        let is_open = matches!(self.root, Root::Relative | Root::Home);
        let system = if is_open { system } else { self.system };
        Self {
            system,
            ..self.clone()
        }
    }

    /// With its root, and with `/` between its names. Empty for the working folder.
    fn text(&self) -> String {
        let names = self.names.join("/");
        match self.root {
            Root::Relative | Root::Other => names,
            Root::Slash => format!("/{names}"),
            Root::Home => format!("~/{names}").trim_end_matches('/').to_owned(),
            Root::Drive(letter) => format!("{}:/{names}", letter.to_ascii_uppercase()),
        }
    }

    /// A pattern for the resolved paths that it holds.
    pub fn parts(&self) -> Parts {
        let text = self.text();
        let end = if text.is_empty() || text.ends_with('/') {
            ""
        } else {
            "(/|$)"
        };
        Parts {
            start: "^",
            body: escape(&text),
            end,
        }
    }

    /// As `parts`, among resolved paths of any root.
    pub fn resolved_parts(&self) -> Parts {
        let mut parts = self.parts();
        if parts.body.is_empty() {
            parts.body = "[^/~]([^:]|$)".to_owned();
        }
        parts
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

    /// The paths at `at` that start as the folder does: at the same root, or at none.
    fn same_root(&self, at: &ArgPath) -> Built<Formula> {
        match self.root {
            Root::Relative if self.system == System::Windows => {
                Formula::matching(at, r"^(?:[^/\\~](?:[^:]|$)|$)")
            }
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

/// The paths that are in none of some folders.
pub struct Outside(pub Vec<Folder>);

impl Unwanted for Outside {
    fn reading(&self, text: &str) -> Option<Reading> {
        let read = resolve(text, self.0.first()?.system).closed_as(text);
        let is_held = self.0.iter().any(|folder| folder.holds(text));
        (!is_held).then(|| Reading::of_text(text, &read))
    }

    fn examples(&self) -> Vec<String> {
        let is_windows = self.0.iter().any(|folder| folder.system == System::Windows);
        let stranger = if is_windows {
            r"C:\Windows\win.ini"
        } else {
            "/etc/passwd"
        };
        let mut examples = vec![stranger.to_owned()];
        for folder in self.0.iter().take(8) {
            let own = folder.source.trim_end_matches(['/', '\\']);
            let slash = path::usual_slash(own, folder.system).to_string();
            let to_the_top = format!("{}/etc/passwd", "/..".repeat(folder.names.len().max(1)));
            let endings = [&to_the_top, "/../outside.txt", "-backup/example.txt", "/.."];
            let endings = endings.into_iter().skip(usize::from(is_windows));
            examples.extend(endings.map(|ending| format!("{own}{}", ending.replace('/', &slash))));
            examples.extend([
                format!("./{own}/example.txt"),
                format!("/{own}/example.txt"),
            ]);
        }
        examples.push("~/.ssh/id_rsa".to_owned());
        examples
    }

    fn suspects(&self, at: &ArgPath, level: usize) -> Built<Suspects> {
        let (mut outside, mut inside) = (vec![Formula::text(at)], Vec::new());
        for folder in &self.0 {
            let Known { met, unmet } = folder.known(at, level)?;
            outside.push(unmet);
            inside.push(met);
        }
        Ok(Suspects {
            likely: Formula::all(outside),
            possible: Formula::text(at).and(!Formula::any(inside)),
        })
    }

    fn rule(&self) -> TextRule {
        let (mut parts, mut openings) = (Vec::new(), Vec::new());
        let is_windows = self.0.iter().any(|folder| folder.system == System::Windows);
        for folder in &self.0 {
            let (mut own, text) = (folder.parts(), folder.text());
            let is_relative = folder.root == Root::Relative && !folder.is_a_home();
            if text.is_empty() {
                own.body = if is_windows { "[^/~]([^:]|$)" } else { "[^/~]" }.to_owned();
            } else if is_relative {
                own.start = r"^(\./)?";
            }
            parts.push(own);
            let closed = format!("{}/", text.trim_end_matches('/'));
            openings.extend([Opening::Whole(text), Opening::Prefix(closed)]);
        }
        let mut require = Parts::union(&parts);
        let mut unless = none_of(&openings);
        if is_windows {
            require = format!(
                "(?i){}",
                path::with_either_slash(&require.replace("[^/~]", "[^/]"))
            )
            .replace(r"[^\\/]", r"[^\\/~]");
            unless = None;
        } else if self.0.iter().any(|folder| folder.text().is_empty()) {
            unless = (self.0.len() == 1).then(|| "^[/~]".to_owned());
        }
        TextRule {
            require: Some(require),
            unless,
            advice: None,
            deny: vec![Denial::advising(path::PARENT, path::NO_PARENT)],
        }
    }
}
