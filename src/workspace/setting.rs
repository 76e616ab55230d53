//! What goes with a policy: its configuration, catalog, categories and ignores.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::{Config, Export, Ignore};
use super::lookup::Workspace;
use super::names::{CATALOG, POLICY, sibling};
use crate::builtin;
use crate::finding::{Rule, Severity};
use crate::model::{Catalog, Glob};
use crate::risk::{Category, Classifier};
use crate::text::diagnostic::Result;

/// What a policy is read with.
#[derive(Default)]
pub struct Setting {
    pub config: Option<Arc<Config>>,
    pub catalog: Option<Arc<Catalog>>,
    pub(super) overrides: Vec<(Glob, Category)>,
    /// The indexes of the configuration's ignores that apply.
    pub(super) ignores: Vec<usize>,
    pub exports: Vec<Export>,
}

impl Setting {
    /// None is "off".
    pub fn level(&self, rule: &Rule) -> Option<Severity> {
        self.config
            .as_ref()
            .map_or(Some(rule.level), |config| config.level(rule))
    }

    pub fn ignores(&self) -> impl Iterator<Item = &Ignore> {
        let configs = self.config.iter();
        configs.flat_map(|config| self.ignores.iter().map(|index| &config.ignores[*index]))
    }

    pub fn classifier(&self) -> Classifier<'_> {
        Classifier {
            catalog: self.catalog.as_deref(),
            overrides: &self.overrides,
        }
    }
}

impl Workspace {
    /// `catalog` is the one that the user named.
    pub fn setting(&mut self, policy: &Path, catalog: Option<&Path>) -> Result<Setting> {
        if self.is_builtin(policy)? {
            return Ok(Setting {
                catalog: Some(Arc::new(builtin::catalog()?)),
                ..self.setting_without_catalog(policy)?
            });
        }
        let catalog = match catalog {
            Some(named) => Some(named.to_owned()),
            None => self.catalog_path(policy)?,
        };
        Ok(Setting {
            catalog: catalog.map(|path| self.catalog(&path)).transpose()?,
            ..self.setting_without_catalog(policy)?
        })
    }

    pub fn setting_without_catalog(&mut self, policy: &Path) -> Result<Setting> {
        let mut setting = Setting::default();
        let policy = self.absolute(policy);
        setting.config = self.config_of(&policy)?;
        if let Some(config) = &setting.config {
            for server in config.servers_of(&policy) {
                setting.overrides.extend_from_slice(&server.categories);
            }
            for (index, ignore) in config.ignores.iter().enumerate() {
                if config.applies(ignore, &policy) {
                    setting.ignores.push(index);
                }
            }
        }
        if self.is_builtin(&policy)? {
            setting.overrides.splice(..0, builtin::categories());
        }
        let outer = self.configs_naming(&policy)?;
        for config in setting.config.iter().chain(&outer) {
            for export in config
                .servers_of(&policy)
                .flat_map(|server| &server.exports)
            {
                if !setting.exports.contains(export) {
                    setting.exports.push(export.clone());
                }
            }
        }
        Ok(setting)
    }

    /// Whether it is for the client's own tools.
    fn is_builtin(&mut self, policy: &Path) -> Result<bool> {
        let policy = self.absolute(policy);
        let is_so = |config: &Arc<Config>| {
            config
                .servers_of(&policy)
                .any(|server| server.name.as_deref() == Some(builtin::NAME))
        };
        Ok(self.configs_around(&policy)?.iter().any(is_so))
    }

    /// The configured catalog of a policy, or else the one beside it.
    pub fn catalog_path(&mut self, policy: &Path) -> Result<Option<PathBuf>> {
        if self.is_builtin(policy)? {
            return Ok(None);
        }
        let absolute = self.absolute(policy);
        let nearest = self.config_of(&absolute)?;
        for config in nearest.into_iter().chain(self.configs_naming(&absolute)?) {
            if let Some(configured) = config.catalog_of(&absolute)? {
                return Ok(Some(self.tree.relative(&configured)));
            }
        }
        Ok(sibling(policy, POLICY, CATALOG).filter(|path| self.tree.exists(path)))
    }

    /// For tools that have no policy yet, or whose policy would be at `policy`. `catalog` need not exist.
    pub fn overrides(
        &mut self,
        catalog: Option<&Path>,
        policy: &Path,
    ) -> Result<Vec<(Glob, Category)>> {
        let catalog = catalog.map(|path| self.absolute(path));
        let mut policy = self.absolute(policy);
        let Some(config) = self.config_of(catalog.as_ref().unwrap_or(&policy))? else {
            return Ok(Vec::new());
        };
        if let Some(catalog) = &catalog
            && let Some(beside) = sibling(catalog, CATALOG, POLICY)
        {
            policy = beside;
        }
        let mut overrides = Vec::new();
        for server in &config.servers {
            let fits = match (&server.catalog, &catalog) {
                (Some(own), Some(given)) => own == given,
                _ => config.servers.len() == 1,
            };
            if fits {
                overrides.extend_from_slice(&server.categories);
            }
        }
        for server in config.servers_of(&policy) {
            overrides.extend_from_slice(&server.categories);
        }
        Ok(overrides)
    }
}
