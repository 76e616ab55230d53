//! What the configuration says about linting one policy.

use super::rule::Rule;
use crate::model::Glob;
use crate::risk::Classifier;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::workspace::{RuleLevel, Setting};

/// An ignore that applies to the file being linted.
pub struct ActiveIgnore<'a> {
    /// Its place among all ignores of the configuration.
    pub number: usize,
    pub rule: &'static str,
    pub tool: Option<&'a Glob>,
}

impl ActiveIgnore<'_> {
    pub fn covers(&self, finding: &Diagnostic) -> bool {
        if self.rule != finding.rule {
            return false;
        }
        match (self.tool, &finding.tool) {
            (None, _) => true,
            (Some(glob), Some(tool)) => glob.names(tool),
            (Some(_), None) => false,
        }
    }
}

#[derive(Default)]
pub struct Settings<'a> {
    pub classifier: Classifier<'a>,
    pub levels: &'a [RuleLevel],
    pub ignores: Vec<ActiveIgnore<'a>>,
    /// The rules that `--rule` names. With none, all are reported.
    pub only: &'a [String],
}

impl<'a> Settings<'a> {
    pub fn of(setting: &'a Setting) -> Self {
        let mut settings = Self {
            classifier: setting.classifier(),
            ..Self::default()
        };
        if let Some(config) = &setting.config {
            settings.levels = &config.levels;
            for &number in &setting.ignores {
                let ignore = &config.ignores[number];
                settings.ignores.push(ActiveIgnore {
                    number,
                    rule: ignore.rule,
                    tool: ignore.tool.as_ref(),
                });
            }
        }
        settings
    }

    pub fn reports(&self, rule: &Rule) -> bool {
        self.only.is_empty() || self.names(rule)
    }

    fn names(&self, rule: &Rule) -> bool {
        self.only.iter().any(|name| name == rule.name)
    }

    /// None if the rule is off. One that `--rule` names is never off, or the run would check nothing.
    pub fn level(&self, rule: &Rule) -> Option<Severity> {
        match self.configured_level(rule) {
            None if self.names(rule) => Some(rule.level),
            level => level,
        }
    }

    fn configured_level(&self, rule: &Rule) -> Option<Severity> {
        self.levels
            .iter()
            .find(|level| level.rule == rule.name)
            .map_or(Some(rule.level), |level| level.severity)
    }
}
