//! What a `.policy.toml` says.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::glob::PathGlob;
use super::names::{CATALOG, is_called};
use crate::model::{Client, Glob};
use crate::risk::{Category, self};
use crate::finding::Rule;
use crate::text::diagnostic::{Diagnostic, Error, Result, Severity};
use crate::text::words::quote;
use crate::text::{Source, Span};
use crate::{files, paths};

pub struct Config {
    pub source: Arc<Source>,
    /// Absolute, as are all paths here.
    pub path: PathBuf,
    pub root: PathBuf,
    pub exclude: Vec<PathGlob>,
    /// Where it is not the rule's own. None is "off".
    pub(super) levels: Vec<(&'static Rule, Option<Severity>)>,
    pub servers: Vec<Server>,
    pub ignores: Vec<Ignore>,
}

pub struct Server {
    /// With none, the settings are for every policy.
    pub policies: Vec<PathGlob>,
    pub catalog: Option<PathBuf>,
    pub traces: Vec<PathGlob>,
    pub guarantees: Vec<PathGlob>,
    pub categories: Vec<(Glob, Category)>,
    pub exports: Vec<Export>,
}

/// A client's file that must be no wider than the policy.
#[derive(Clone, PartialEq, Eq)]
pub struct Export {
    pub client: Client,
    /// The server's name in that file.
    pub server: String,
    pub file: PathBuf,
}

pub struct Ignore {
    pub rule: &'static Rule,
    pub span: Span,
    pub tool: Option<Glob>,
    pub policies: Vec<PathGlob>,
}

impl Ignore {
    pub fn covers(&self, finding: &Diagnostic) -> bool {
        let is_its_tool = match (&self.tool, &finding.tool) {
            (None, _) => true,
            (Some(glob), Some(tool)) => risk::names(glob, tool),
            (Some(_), None) => false,
        };
        finding.rule == Some(self.rule) && is_its_tool
    }
}

impl Config {
    /// None is "off".
    pub fn level(&self, rule: &Rule) -> Option<Severity> {
        let configured = self.levels.iter().find(|(own, _)| *own == rule);
        configured.map_or(Some(rule.level), |(_, level)| *level)
    }

    pub fn relative(&self, path: &Path) -> PathBuf {
        paths::relative(path, &self.root)
    }

    /// Whether one of `globs` names `path`.
    pub fn names(&self, globs: &[PathGlob], path: &Path) -> bool {
        if globs.is_empty() {
            return false;
        }
        let path = self.relative(path);
        globs.iter().any(|glob| glob.names(&self.root, &path))
    }

    /// Whether one of `globs` names `path` or a folder that holds it.
    pub fn covers(&self, globs: &[PathGlob], path: &Path) -> bool {
        if globs.is_empty() {
            return false;
        }
        let path = self.relative(path);
        globs.iter().any(|glob| glob.covers(&self.root, &path))
    }

    pub fn applies(&self, ignore: &Ignore, policy: &Path) -> bool {
        ignore.policies.is_empty() || self.covers(&ignore.policies, policy)
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.covers(&self.exclude, path)
    }

    pub fn excludes_all_in(&self, folder: &Path) -> bool {
        self.exclude
            .iter()
            .any(|glob| glob.covers_all_in(&self.root, &self.relative(folder)))
    }

    pub fn policy_globs(&self) -> impl Iterator<Item = &PathGlob> {
        self.servers.iter().flat_map(|server| &server.policies)
    }

    pub fn is_catalog(&self, path: &Path) -> bool {
        let is_its_catalog = |server: &Server| server.catalog.as_deref() == Some(path);
        is_called(path, CATALOG) || self.servers.iter().any(is_its_catalog)
    }

    /// Those that name the policy, and then those for every policy.
    pub fn servers_of<'a>(&'a self, policy: &'a Path) -> impl Iterator<Item = &'a Server> {
        let servers = self.servers.iter();
        let named = servers
            .clone()
            .filter(move |server| self.names(&server.policies, policy));
        let general = servers.filter(|server| server.policies.is_empty());
        named.chain(general)
    }

    pub fn catalog_of(&self, policy: &Path) -> Result<Option<PathBuf>> {
        let mut servers = self
            .servers_of(policy)
            .filter(|server| server.catalog.is_some());
        let Some(first) = servers.next() else {
            return Ok(None);
        };
        for other in servers {
            if other.catalog != first.catalog
                && let Some(glob) = other.policies.first()
            {
                let name = files::name_of(&self.relative(policy));
                let message = format!("{} is configured with two catalogs", quote(&name));
                let error = Diagnostic::error(message, "Narrow one of the two `policy` globs.");
                return Err(error
                    .label(&self.source, glob.span, "the second match")
                    .into());
            }
        }
        Ok(first.catalog.clone())
    }

    pub fn unmatched(&self, glob: &PathGlob, noun: &str) -> Error {
        let help = "Mend the glob, or remove it. It is relative to the configuration, `*` stops at a `/`, and what git ignores is left out.";
        Diagnostic::error(
            format!("the glob {} matches no {noun}", quote(&glob.text)),
            help,
        )
        .label(&self.source, glob.span, "here")
        .into()
    }
}
