//! What a `.policy.toml` says.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::glob::PathGlob;
use super::names::{CATALOG, LOGS, is_called};
use crate::finding::Rule;
use crate::model::{Client, Glob};
use crate::risk::Category;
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
    pub(super) index: ServerIndex,
}

/// Finds the tables that may be about a path, so that no run tries each table on each file.
#[derive(Default)]
pub(super) struct ServerIndex {
    /// The numbers of the tables, by the part of each glob before its first wildcard.
    by_prefix: HashMap<PathBuf, Vec<usize>>,
    /// The tables for every policy.
    general: Vec<usize>,
    catalogs: HashSet<PathBuf>,
}

impl ServerIndex {
    pub fn of(servers: &[Server]) -> Self {
        let mut index = Self::default();
        for server in servers {
            for glob in server
                .policies
                .iter()
                .chain(&server.traces)
                .chain(&server.guarantees)
            {
                // An absolute glob may name a path however that is spelt from the root.
                let prefix = Some(glob.prefix()).filter(|prefix| prefix.is_relative());
                index
                    .by_prefix
                    .entry(prefix.unwrap_or_default())
                    .or_default()
                    .push(server.number);
            }
            if server.policies.is_empty() {
                index.general.push(server.number);
            }
            index.catalogs.extend(server.catalog.clone());
        }
        index
    }
}

pub struct Server {
    /// Its place among the configuration's tables.
    pub number: usize,
    /// What the agent's client calls it. With a name, there is exactly one policy.
    pub name: Option<String>,
    /// With none, the settings are for every policy.
    pub policies: Vec<PathGlob>,
    pub catalog: Option<PathBuf>,
    pub traces: Vec<PathGlob>,
    pub guarantees: Vec<PathGlob>,
    pub categories: Vec<(Glob, Category)>,
    pub exports: Vec<Export>,
}

/// A server that the hook guards. Its paths are absolute.
pub struct Guarded<'a> {
    pub name: &'a str,
    pub policy: PathBuf,
    /// A folder.
    pub log: PathBuf,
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
            (Some(glob), Some(tool)) => glob.names(tool),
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

    pub fn guarded(&self) -> impl Iterator<Item = Guarded<'_>> {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
        self.servers.iter().filter_map(|server| {
            let name = server.name.as_deref()?;
            let folder = utf8_percent_encode(
                name,
                if name.starts_with('.') {
                    NON_ALPHANUMERIC
                } else {
                    ESCAPED
                },
            );
            let policy = paths::absolute(&self.root.join(&server.policies.first()?.text));
            Some(Guarded {
                name,
                policy,
                log: self.root.join(LOGS).join(folder.to_string()),
            })
        })
    }

    pub fn policy_globs(&self) -> impl Iterator<Item = &PathGlob> {
        self.servers.iter().flat_map(|server| &server.policies)
    }

    pub fn is_catalog(&self, path: &Path) -> bool {
        is_called(path, CATALOG) || self.index.catalogs.contains(path)
    }

    /// In order, the tables with a glob that may name `path` or a folder that holds it.
    pub(super) fn servers_near(&self, path: &Path) -> impl Iterator<Item = &Server> {
        let mut numbers = BTreeSet::<usize>::new();
        if !self.index.by_prefix.is_empty() {
            for prefix in self.relative(path).ancestors().chain([Path::new("")]) {
                numbers.extend(self.index.by_prefix.get(prefix).into_iter().flatten());
            }
        }
        numbers.into_iter().map(|number| &self.servers[number])
    }

    /// Those that name the policy, and then those for every policy.
    pub fn servers_of<'a>(&'a self, policy: &'a Path) -> impl Iterator<Item = &'a Server> {
        let named = self
            .servers_near(policy)
            .filter(|server| self.names(&server.policies, policy));
        named.chain(
            self.index
                .general
                .iter()
                .map(|number| &self.servers[*number]),
        )
    }

    pub(super) fn catalog_of(&self, policy: &Path) -> Result<Option<PathBuf>> {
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
        let help = "Fix the glob, or remove it. It is relative to the configuration, `*` stops at a `/`, and what git ignores is left out.";
        Diagnostic::error(
            format!("the glob {} matches no {noun}", quote(&glob.text)),
            help,
        )
        .label(&self.source, glob.span, "here")
        .into()
    }
}
