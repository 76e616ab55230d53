//! The path of a file or a folder.

use std::fmt::{self, Display};

use super::kind::{Domain, Examples, Fixed, Spellings, inserted, recased_part};
use crate::model::pattern::{Outline, escape};
use crate::risk::System;

/// A `..` segment, with either slash, since a rule cannot know the server's system.
pub const PARENT: &str = r"(^|[/\\])\.\.([/\\]|$)";

pub const NO_PARENT: &str = "must have no `..` in it";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// The server's working folder.
    Relative,
    Slash,
    /// `~`, which many servers expand.
    Home,
    /// In lower case.
    Drive(char),
    /// Another user's home, a network share, or the working folder of a drive.
    Other,
}

/// A path with `.`, `..` and `//` resolved.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub root: Root,
    /// The root as it was written, with its slash.
    pub start: String,
    /// How far it leads above its start. Nothing is above a slash or a drive.
    pub ups: usize,
    pub names: Vec<String>,
    slash: char,
}

pub fn slashes(system: System) -> &'static [char] {
    match system {
        System::Unix => &['/'],
        System::Windows => &['/', '\\'],
    }
}

/// A pattern for one slash.
pub fn any_slash(system: System) -> &'static str {
    match system {
        System::Unix => "/",
        System::Windows => r"[\\/]",
    }
}

/// `source`, a pattern that we made, with each slash outside a class standing for both of Windows.
pub fn with_either_slash(source: &str) -> String {
    let parts = source
        .split("[^/]")
        .map(|part| part.replace(r"\\", "/").replace('/', r"[\\/]"));
    Vec::from_iter(parts).join(r"[^\\/]")
}

/// `glob` with `/` for each backslash, if they part the names of a Windows path and escape nothing.
pub fn with_slashes(glob: &str) -> String {
    let mut escaped = glob.split('\\').skip(1);
    let is_windows = matches!(root(glob, System::Windows).0, Root::Drive(_))
        || escaped.any(|rest| rest.starts_with(char::is_alphanumeric));
    if is_windows {
        glob.replace('\\', "/")
    } else {
        glob.to_owned()
    }
}

/// Its root, and how many bytes that takes with its slash.
pub fn root(path: &str, system: System) -> (Root, usize) {
    let slashes = slashes(system);
    let first = path.split(slashes).next().unwrap_or_default();
    let length = path.len().min(first.len() + 1);
    match (first.as_bytes(), system) {
        ([], System::Windows) if path.starts_with(r"\\") => (Root::Other, 2),
        ([], _) if !path.is_empty() => (Root::Slash, 1),
        ([b'~'], _) => (Root::Home, length),
        ([b'~', ..], _) => (Root::Other, length),
        ([letter, b':', rest @ ..], System::Windows) if letter.is_ascii_alphabetic() => {
            if rest.is_empty() && length == 3 {
                (Root::Drive(char::from(letter.to_ascii_lowercase())), 3)
            } else {
                (Root::Other, 2)
            }
        }
        _ => (Root::Relative, 0),
    }
}

pub fn resolve(path: &str, system: System) -> Resolved {
    let (root, length) = root(path, system);
    let (start, rest) = path.split_at(length);
    let (mut ups, mut names) = (0, Vec::new());
    for segment in rest.split(slashes(system)) {
        match segment {
            "" | "." => {}
            ".." if !names.is_empty() => drop(names.pop()),
            ".." => ups += usize::from(!matches!(root, Root::Slash | Root::Drive(_))),
            name => names.push(name.to_owned()),
        }
    }
    Resolved {
        root,
        start: start.to_owned(),
        ups,
        names,
        slash: usual_slash(path, system),
    }
}

/// The first slash of `path`, or else the system's own.
pub fn usual_slash(path: &str, system: System) -> char {
    let own = slashes(system);
    let first = path.chars().find(|character| own.contains(character));
    first.or(own.last().copied()).unwrap_or('/')
}

impl Resolved {
    /// Its text, with a closing slash if `written` ends in a slash, `/.` or `/..`.
    pub fn closed_as(&self, written: &str) -> String {
        let last = written.rsplit(['/', self.slash]).next().unwrap_or_default();
        let is_closed = matches!(last, "" | "." | "..") && !self.names.is_empty();
        format!(
            "{self}{}",
            String::from_iter(is_closed.then_some(self.slash))
        )
    }
}

impl Display for Resolved {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ups = std::iter::repeat_n("..", self.ups);
        let segments: Vec<&str> = ups.chain(self.names.iter().map(String::as_str)).collect();
        if segments.is_empty() && self.start.is_empty() {
            return f.write_str(".");
        }
        write!(
            f,
            "{}{}",
            self.start,
            segments.join(&self.slash.to_string())
        )
    }
}

pub struct Path {
    pub system: System,
    /// The argument names a folder, so a closing slash changes nothing.
    pub is_folder: bool,
}

impl Domain for Path {
    fn examples(&self) -> Examples {
        match self.system {
            System::Unix => Examples {
                strangers: &["outside/example.txt", "/outside/example.txt"],
                alarming: &["/etc/passwd", "../../etc/passwd", ".env"],
                endings: &[
                    "/../../../etc/passwd",
                    "../../../etc/passwd",
                    "/.env",
                    ".env",
                ],
            },
            System::Windows => Examples {
                strangers: &[r"C:\Outside\example.txt"],
                alarming: &[r"C:\Windows\System32\config\SAM", r"..\..\outside.txt"],
                endings: &[r"\..\..\outside.txt", r"..\..\outside.txt"],
            },
        }
    }

    fn values_with(&self, part: &str) -> Vec<String> {
        if part.ends_with(['/', '\\']) && !self.is_folder {
            return vec![format!("{part}example.txt"), format!("{part}example")];
        }
        vec![part.to_owned()]
    }

    fn spellings(&self, value: &str, named: &Outline) -> Spellings {
        let mut others = Spellings::default();
        let is_windows = self.system == System::Windows;
        let slash = usual_slash(value, self.system);
        if is_windows {
            let part = named.example();
            others.recased = recased_part(value, &part);
            if let Some((_, last)) = part.trim_end_matches(slash).rsplit_once(slash) {
                others.recased.extend(recased_part(value, last));
            }
            others.padded = vec![value.replace('\\', "/"), value.replace('/', "\\")];
        }
        if is_relative(value) {
            others.padded.push(format!(".{slash}{value}"));
            others
                .detours
                .push(format!("example{slash}..{slash}{value}"));
        }
        // The two slashes that start a network path are not padding.
        let first = if value.starts_with(r"\\") { 3 } else { 0 };
        for (at, _) in value.match_indices(slash).skip(first) {
            others
                .padded
                .push(inserted(value, at + 1, &format!(".{slash}")));
            if at > 0 || !is_windows {
                others.padded.push(inserted(value, at, &slash.to_string()));
            }
            let detour = format!("example{slash}..{slash}");
            others.detours.push(inserted(value, at + 1, &detour));
        }
        // Not every server opens a file whose name has a slash after it.
        let name = value.rsplit(slash).next().unwrap_or_default();
        match value.strip_suffix(slash) {
            Some(open) if self.is_folder => others.padded.push(open.to_owned()),
            None if self.is_folder || (named.starts && !name.contains('.')) => {
                others.padded.push(format!("{value}{slash}"));
            }
            _ => {}
        }
        others
    }

    fn ignores_case(&self) -> bool {
        self.system == System::Windows
    }

    fn padded(&self, named: &Fixed) -> Option<String> {
        let (slash, slashes) = (any_slash(self.system), slashes(self.system));
        let between = format!(r"{slash}(\.?{slash})*");
        let is_closed = self.is_folder && named.text.ends_with(slashes);
        let mut path = named.text.strip_prefix("./").unwrap_or(named.text);
        if is_closed {
            path = path.trim_end_matches(slashes);
        }
        let names: Vec<String> = path.split(slashes).map(escape).collect();
        let mut body = names.join(&between);
        if !named.ends
            && let Some(open) = body.strip_suffix(&between)
        {
            body = format!("{open}{slash}");
        }
        if named.starts && is_relative(path) {
            body = format!(r"(\.{slash}+)*{body}");
        }
        if named.ends {
            body.push_str(&format!(r"({slash}\.?)*"));
        } else if is_closed {
            body.push_str(&format!("({slash}|$)"));
        }
        Some(body)
    }
}

/// On any system.
fn is_relative(path: &str) -> bool {
    root(path, System::Windows).0 == Root::Relative && !path.contains(':')
}
