//! The six tools, and their catalog.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::places::Places;
use crate::load;
use crate::model::{Catalog, Glob};
use crate::risk::Category;
use crate::text::Source;
use crate::text::diagnostic::Result;
use crate::text::json::JsonBuf;

/// The server's name in a configuration.
pub const NAME: &str = "builtin";

/// Paths are absolute, with their links resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Shell { command: String, is_literal: bool },
    Script(String),
    Read(PathBuf),
    Write(PathBuf),
    Fetch(String),
    Other(String),
}

impl Action {
    /// Its tool and its arguments, for a policy of the project at `root`.
    pub fn call(&self, root: &Path, places: &Places) -> (&'static str, JsonBuf) {
        let (tool, args) = match self {
            Self::Shell {
                command,
                is_literal,
            } => (
                "shell",
                json!({ "command": command, "literal": is_literal }),
            ),
            Self::Script(text) => ("script", json!({ "text": text })),
            Self::Read(path) => ("read", json!({ "path": places.name(path, root) })),
            Self::Write(path) => ("write", json!({ "path": places.name(path, root) })),
            Self::Fetch(url) => ("fetch", json!({ "url": url })),
            Self::Other(name) => ("other", json!({ "name": name })),
        };
        (tool, JsonBuf::from(&args))
    }
}

pub fn catalog() -> Result<Catalog> {
    let mut tools = load::catalog::read(&Source::new(
        "the built-in catalog",
        include_str!("tools.json"),
    ))?
    .into_tools();
    for tool in &mut tools {
        tool.is_resolved = tool.name != "fetch";
    }
    Ok(Catalog::new(tools))
}

/// They are known, so none is guessed.
pub fn categories() -> impl Iterator<Item = (Glob, Category)> {
    let all = [
        ("{shell,script}", Category::Execute),
        ("{read,fetch}", Category::Read),
        ("write", Category::Write),
        ("other", Category::Other),
    ];
    all.into_iter()
        .filter_map(|(names, category)| Some((Glob::new(names).ok()?, category)))
}
