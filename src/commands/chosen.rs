//! The tools that `classify` and `init` are asked about.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use crate::model::{Catalog, Glob};
use crate::files;
use crate::risk::{Category, Classifier};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;
use crate::workspace::Workspace;

pub struct ChosenTools {
    /// In the order given, each once.
    pub names: Vec<String>,
    catalog: Option<Arc<Catalog>>,
    overrides: Vec<(Glob, Category)>,
}

impl ChosenTools {
    /// The tools in `names`, or else all of the catalog. `policy` is where their policy is, or would be.
    pub fn new(
        names: &[String],
        catalog: Option<&Path>,
        config: Option<&Path>,
        policy: &Path,
    ) -> Result<Self> {
        let mut workspace = Workspace::open(config)?;
        let catalog_path = match catalog {
            None if names.is_empty() => workspace.catalog_path(policy)?,
            given => given.map(Path::to_owned),
        };
        let catalog = match &catalog_path {
            Some(path) => Some(workspace.catalog(path)?),
            None => None,
        };
        let mut names = names.to_vec();
        if names.is_empty()
            && let Some(catalog) = &catalog
        {
            names.extend(catalog.tools().iter().map(|tool| tool.name.clone()));
        }
        if names.is_empty() {
            let cause = match catalog_path {
                Some(path) => format!("{} lists no tools", quote(&files::name_of(&path))),
                None => "no tools are named".to_owned(),
            };
            return fail(
                cause,
                "Give tool names, or a server's list with `--catalog`; `policy catalog` fetches one.",
            );
        }
        if names.iter().any(|name| name.trim().is_empty()) {
            return fail("a tool's name is blank", "Remove it.");
        }
        let is_offered = |name: &str| catalog.as_ref().is_some_and(|all| all.get(name).is_some());
        if let Some(file) = names
            .iter()
            .find(|name| is_file_name(name) && !is_offered(name))
        {
            return fail(
                format!("{} is a file's name, not a tool's", quote(file)),
                "Give tool names, or a server's list with `--catalog FILE`.",
            );
        }
        let mut seen = HashSet::default();
        names.retain(|name| seen.insert(name.clone()));
        Ok(Self {
            names,
            catalog,
            overrides: workspace.overrides(catalog_path.as_deref(), policy)?,
        })
    }

    /// Empty if there is no catalog.
    pub fn missing_from_catalog(&self) -> Vec<&str> {
        let Some(catalog) = &self.catalog else {
            return Vec::new();
        };
        let names = self.names.iter().map(String::as_str);
        names.filter(|name| catalog.get(name).is_none()).collect()
    }

    pub fn classifier(&self) -> Classifier<'_> {
        Classifier {
            catalog: self.catalog.as_deref(),
            overrides: &self.overrides,
        }
    }
}

/// A tool's name may hold dots too, so any other extension counts only if the file is there.
fn is_file_name(name: &str) -> bool {
    let path = Path::new(name);
    path.extension()
        .is_some_and(|extension| extension == "json" || extension == "jsonl" || path.is_file())
}
