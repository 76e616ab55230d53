//! The tools that `classify` and `init` are asked about.

use std::path::Path;

use foldhash::HashSet;

use super::lookup::Workspace;
use super::setting::Setting;
use crate::files;
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;

pub struct ChosenTools {
    /// In the order given, each once.
    pub names: Vec<String>,
    pub setting: Setting,
}

impl Workspace {
    /// The tools in `names`, or else all of the catalog. `policy` is where their policy is, or would be.
    pub fn choose_tools(
        &mut self,
        names: &[String],
        catalog: Option<&Path>,
        policy: &Path,
    ) -> Result<ChosenTools> {
        let catalog_path = match catalog {
            None if names.is_empty() => self.catalog_path(policy)?,
            given => given.map(Path::to_owned),
        };
        let catalog = match &catalog_path {
            Some(path) => Some(self.catalog(path)?),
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
        let overrides = self.overrides(catalog_path.as_deref(), policy)?;
        let setting = Setting {
            catalog,
            overrides,
            ..Setting::default()
        };
        Ok(ChosenTools { names, setting })
    }
}

impl ChosenTools {
    /// One for each tool that the catalog lacks, if there is a catalog.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let is_missing = |name: &&String| {
            self.setting
                .catalog
                .as_ref()
                .is_some_and(|all| all.get(name).is_none())
        };
        let missing = self.names.iter().filter(is_missing);
        missing.map(|name| {
            format!(
                "{} is not in the catalog, so only its name is judged.",
                quote(name)
            )
        })
    }
}

/// A tool's name may hold dots too, so any other extension counts only if the file is there.
fn is_file_name(name: &str) -> bool {
    let path = Path::new(name);
    path.extension()
        .is_some_and(|extension| extension == "json" || extension == "jsonl" || path.is_file())
}
