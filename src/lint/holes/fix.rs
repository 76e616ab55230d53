//! Changes that close a hole. One is applied only if the analysis proves it safe.

use serde_json::json;

use crate::lint::facts::Facts;
use crate::lint::tool_facts::ToolFacts;
use crate::model::{
    ArgPath, Condition, ConditionId, Entry, EntryKind, Formula, Place, RuleId, Test, Tool, ToolKey,
};
use crate::text::diagnostic::Edit;
use crate::text::json::edit::snippet;

pub enum Fix {
    /// A new entry.
    Add {
        kind: EntryKind,
        conditions: Vec<Condition>,
    },
    /// Another `value` for a condition. The operator stays.
    Rewrite { id: ConditionId, test: Test },
    /// Another condition in the place of one.
    Replace {
        id: ConditionId,
        condition: Condition,
    },
}

impl Fix {
    /// Denies the calls in which the argument at `path` meets `test`.
    pub fn deny(path: &ArgPath, test: Test) -> Self {
        Self::Add {
            kind: EntryKind::DenyIf,
            conditions: vec![Condition {
                path: path.clone(),
                test,
            }],
        }
    }

    /// Completes a help text: "Add `…`" or "Write `…`".
    pub fn advice(&self) -> String {
        match self {
            Self::Add { kind, conditions } => format!(
                "Add `{}`",
                snippet(kind.key(), &json!([entry_json(conditions)]))
            ),
            Self::Replace { condition, .. } => format!(
                "Write `{}, {}`",
                snippet("op", &json!(condition.test.operator())),
                snippet("value", &value_json(&condition.test))
            ),
            Self::Rewrite { test, .. } => {
                format!("Write `{}`", snippet("value", &value_json(test)))
            }
        }
    }

    fn applied_to(&self, tool: Option<&Tool>) -> Tool {
        let mut tool = tool.cloned().unwrap_or_default();
        match self {
            Self::Add { kind, conditions } => {
                tool.list_mut(*kind).push(Entry::new(conditions.clone()))
            }
            Self::Rewrite { id, test }
            | Self::Replace {
                id,
                condition: Condition { test, .. },
            } => {
                if let RuleId::Entry { kind, index, .. } = id.entry {
                    tool.list_mut(kind)[index].conditions[id.index].test = test.clone();
                }
            }
        }
        tool
    }
}

fn value_json(test: &Test) -> serde_json::Value {
    (&test.value()).into()
}

fn entry_json(conditions: &[Condition]) -> serde_json::Value {
    let conditions = conditions.to_vec();
    (&Entry::new(conditions)).into()
}

impl Facts<'_> {
    /// The edit for `fix`, if it is proved to deny every call in `hazard`, to allow nothing new, and to keep every allowed call in `meant`.
    pub fn safe_fix(
        &self,
        tool: &ToolFacts,
        fix: &Fix,
        hazard: &Formula,
        meant: &Formula,
    ) -> Option<Edit> {
        let before = Formula::passing(tool.rules);
        let fixed = fix.applied_to(tool.rules);
        let after = Formula::passing(Some(&fixed));
        let mut faults = vec![
            after.and(hazard.clone()),
            before.and(meant.clone()).and(!after.clone()),
        ];
        // A new entry can only deny.
        if !matches!(fix, Fix::Add { .. }) {
            if tool.asks() {
                return None;
            }
            faults.push(after.and(!before));
        }
        let is_safe = faults
            .iter()
            .all(|fault| self.ask(|solver| fault.is_possible(solver)) == Some(false));
        if !is_safe || self.ask(|solver| after.is_possible(solver)) != Some(true) {
            return None;
        }
        match fix {
            Fix::Add { kind, conditions } => {
                let key = match kind {
                    EntryKind::Require => ToolKey::Require,
                    EntryKind::DenyIf => ToolKey::DenyIf,
                };
                self.add_to(tool, key, entry_json(conditions))
            }
            Fix::Replace { id, condition } => Some(Edit {
                span: self.loaded.json_at(Place::Condition(*id))?.span(),
                text: format!(
                    "{{{}, {}, {}}}",
                    snippet("path", &json!(condition.path.to_string())),
                    snippet("op", &json!(condition.test.operator())),
                    snippet("value", &value_json(&condition.test))
                ),
            }),
            Fix::Rewrite { id, test } => Some(Edit {
                span: self.loaded.json_at(Place::ConditionValue(*id))?.span(),
                text: value_json(test).to_string(),
            }),
        }
    }
}
