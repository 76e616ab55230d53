//! What the configuration and `--rule` say about linting one policy.

use crate::finding::{Rule, Severity};
use crate::workspace::Setting;

pub struct Levels<'a> {
    pub setting: &'a Setting,
    /// The rules that `--rule` names. With none, all are reported.
    pub only: &'a [&'static Rule],
}

impl<'a> Levels<'a> {
    /// Every rule that is on.
    pub fn of(setting: &'a Setting) -> Self {
        Self { setting, only: &[] }
    }

    pub fn reports(&self, rule: &Rule) -> bool {
        self.only.is_empty() || self.only.contains(&rule)
    }

    /// None if the rule is off. One that `--rule` names is never off, or the run would check nothing.
    pub fn level(&self, rule: &Rule) -> Option<Severity> {
        let if_named = self.only.contains(&rule).then_some(rule.level);
        self.setting.level(rule).or(if_named)
    }
}
