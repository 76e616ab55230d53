//! From the summed-up traffic to each tool's rules, with what they rest on.

use std::collections::BTreeMap;
use std::mem::discriminant;

use serde_json::{Value, json};

use super::argument::{Observed, Owner};
use super::guard::{Guard, Learner, Open};
use super::limits;
use super::tally::ENOUGH_CALLS;
use super::traffic::{ToolUse, Traffic};
use crate::model::ArgPath;
use crate::risk::{Classifier, Clues};
use crate::text::words::{count, list, quote};

pub struct LearntTool {
    pub name: String,
    pub calls: u64,
    /// Its entry in the policy.
    pub rules: Value,
    /// A line for each rule, and for what got none.
    pub notes: Vec<String>,
}

pub fn tools(traffic: &Traffic, classifier: Classifier) -> Vec<LearntTool> {
    let mut lenders = Vec::new();
    for (name, used) in &traffic.tools {
        let common = used
            .arguments
            .values()
            .filter(|seen| seen.calls >= ENOUGH_CALLS);
        lenders.extend(common.map(|seen| (name.as_str(), seen)));
    }
    // The riskiest tool is likely to have the tightest rule.
    lenders.sort_by_cached_key(|(name, _)| classifier.classify(name).category);
    lenders.reverse();
    let mut learnt = Vec::new();
    for (name, used) in &traffic.tools {
        let draft = Draft {
            traffic,
            lenders: &lenders,
            classifier,
            name,
            used,
            tool: LearntTool {
                name: name.clone(),
                calls: used.calls,
                rules: json!({}),
                notes: Vec::new(),
            },
        };
        learnt.push(draft.finish());
    }
    learnt
}

struct Draft<'a> {
    traffic: &'a Traffic,
    /// The arguments that were seen often enough for a rule, each with its tool, the best to borrow from first.
    lenders: &'a [(&'a str, &'a Observed)],
    classifier: Classifier<'a>,
    name: &'a str,
    used: &'a ToolUse,
    tool: LearntTool,
}

impl<'a> Draft<'a> {
    fn finish(mut self) -> LearntTool {
        let mut budgeted = Vec::new();
        if self.used.calls_without_arguments == 0 {
            budgeted = self.guard_arguments();
            self.forbid_unused_arguments();
        } else {
            let calls = count(self.used.calls_without_arguments, "call");
            self.note(format!(
                "no argument rule: the arguments of {calls} were not recorded"
            ));
        }
        let category = self.classifier.classify(self.name).category;
        let length = self.traffic.longest_trace;
        let entry = self.classifier.entry(self.name);
        let limits = limits::of_tool(self.name, entry, category, self.used, &budgeted, length);
        if limits.is_empty() {
            self.note("no limit: too few calls".to_owned());
        }
        for limit in limits {
            self.push("limits", limit.json);
            self.note(format!("at most {}", limit.note));
        }
        self.tool
    }

    fn note(&mut self, note: String) {
        self.tool.notes.push(note);
    }

    fn push(&mut self, key: &str, item: Value) {
        match &mut self.tool.rules[key] {
            Value::Array(items) => items.push(item),
            absent => *absent = json!([item]),
        }
    }

    /// Returns the amounts that can have a budget.
    fn guard_arguments(&mut self) -> Vec<&'a Vec<String>> {
        let mut budgeted = Vec::new();
        let mut open = BTreeMap::<Open, Vec<String>>::new();
        for (keys, seen) in &self.used.arguments {
            let path = ArgPath::of(keys.clone()).to_string();
            let (guard, basis) = match self.guard(keys, seen) {
                Ok(guard) => (guard, count(seen.calls, "call")),
                Err(reason) => match self.borrowed_guard(keys, seen) {
                    Some(borrowed) if reason == Open::TooFew => borrowed,
                    _ => {
                        open.entry(reason).or_default().push(path);
                        continue;
                    }
                },
            };
            let is_always_a_number = seen.numbers == self.used.calls;
            if self.used.amounts.contains_key(keys) && is_always_a_number && seen.least >= 1.0 {
                budgeted.push(keys);
            }
            self.note(format!("{} {} ({basis})", quote(&path), guard.summary));
            if !guard.require.is_empty() {
                self.push("require", json!({ "conditions": guard.require }));
            }
            for condition in guard.deny_if {
                self.push("deny_if", json!({ "conditions": [condition] }));
            }
        }
        for (reason, paths) in open {
            self.note(format!(
                "no rule for {}: {}",
                list(paths, "and"),
                reason.reason()
            ));
        }
        if self.used.has_unread_arguments {
            self.note("no rule for keys that are empty, have a dot, or are too long, too deep or too many".to_owned());
        }
        budgeted
    }

    fn guard(&self, keys: &[String], seen: &Observed) -> Result<Guard, Open> {
        let entry = self.classifier.entry(self.name);
        if entry.is_some_and(|entry| entry.lacks(keys)) {
            return Err(Open::NotInCatalog);
        }
        let own = self.used.arguments.get(keys);
        let subject = Learner {
            owner: Owner {
                tool: self.name,
                entry,
                keys,
            },
            seen,
            is_optional: own.is_none_or(|own| own.calls - own.nulls < self.used.calls),
            is_amount: self.used.amounts.contains_key(keys),
        };
        subject.guard()
    }

    /// A rarely used tool that is left open would undo the rule of its sibling.
    /// So it gets that rule, if its own values fit.
    fn borrowed_guard(&self, keys: &[String], seen: &Observed) -> Option<(Guard, String)> {
        let role = discriminant(&seen.role?);
        if seen.texts < seen.calls || seen.texts >= ENOUGH_CALLS || seen.values.has_overflowed() {
            return None;
        }
        let (name, calls, guard) = self.lenders.iter().find_map(|(name, sibling)| {
            sibling.role.filter(|own| discriminant(own) == role)?;
            let guard = self.guard(keys, sibling).ok()?;
            let fits = self.guard(keys, &sibling.with_texts_of(seen)).as_ref() == Ok(&guard);
            fits.then_some((name, sibling.calls, guard))
        })?;
        let (own, theirs) = (count(seen.calls, "call"), count(calls, "call"));
        Some((guard, format!("{own}, and {theirs} of {}", quote(name))))
    }

    /// An unused `cc` would be a way round the rule on `to`.
    fn forbid_unused_arguments(&mut self) {
        let Some(entry) = self.classifier.entry(self.name) else {
            return;
        };
        if self.used.calls < ENOUGH_CALLS || self.used.has_unread_arguments {
            return;
        }
        for (key, property) in entry.root().members() {
            let keys = vec![key.to_owned()];
            let path = format!("args.{key}");
            if !property.is_required
                && !self.used.arguments.contains_key(&keys)
                && ArgPath::parse(&path).is_some_and(|path| path.keys() == keys)
                && Clues::new(self.name, Some(entry), &keys, &[])
                    .role()
                    .is_some()
            {
                let calls = count(self.used.calls, "call");
                self.note(format!("{} is never given ({calls})", quote(&path)));
                let condition = json!({ "path": path, "op": "exists", "value": true });
                self.push("deny_if", json!({ "conditions": [condition] }));
            }
        }
    }
}
