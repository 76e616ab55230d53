//! The conditions that the values of one argument justify.

use serde_json::{Value, json};

use super::argument::{Observed, Owner};
use super::limits::HEADROOM;
use super::tally::ENOUGH_CALLS;
use crate::domain::sql::Sql;
use crate::model::{ArgPath, Number};
use crate::risk::{Clues, Role};
use crate::text::words::{count, list, quote, shorten};

#[derive(Default, PartialEq)]
pub struct Guard {
    /// All must hold.
    pub require: Vec<Value>,
    /// None may hold.
    pub deny_if: Vec<Value>,
    /// What it allows, in words.
    pub summary: String,
}

/// Why an argument gets no rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Open {
    TooFew,
    FreeText,
    Redacted,
    Varied,
    Container,
    NotAlwaysText,
    NotInCatalog,
}

impl Open {
    pub fn reason(self) -> &'static str {
        match self {
            Self::TooFew => "too few calls",
            Self::FreeText => "free text or an id",
            Self::Redacted => "redacted",
            Self::Varied => "the values vary",
            Self::Container => "a list or an object",
            Self::NotAlwaysText => "a pattern would deny the calls that have no text there",
            Self::NotInCatalog => "the catalog has no such argument",
        }
    }
}

pub struct Learner<'a> {
    pub owner: Owner<'a>,
    pub seen: &'a Observed,
    /// Some calls left it out, or gave `null`.
    pub is_optional: bool,
    pub is_amount: bool,
}

impl Learner<'_> {
    pub fn guard(&self) -> Result<Guard, Open> {
        let seen = self.seen;
        let given = seen.calls - seen.nulls;
        if seen.containers > 0 {
            return Err(Open::Container);
        }
        if self.is_free_text() {
            return Err(Open::FreeText);
        }
        if given < ENOUGH_CALLS {
            return Err(Open::TooFew);
        }
        if self.is_amount && seen.numbers == given {
            return Ok(self.bounds());
        }
        let is_either_boolean = seen.values.has("true") && seen.values.has("false");
        if seen.values.is_settled() && !seen.is_redacted && !is_either_boolean {
            return Ok(self.list());
        }
        self.pattern()
    }

    fn condition(&self, op: &str, value: impl Into<Value>) -> Value {
        let path = ArgPath::of(self.owner.keys.to_vec()).to_string();
        json!({ "path": path, "op": op, "value": value.into() })
    }

    /// What the calls that left it out got from the server.
    fn used_default(&self) -> Option<&Value> {
        if !self.is_optional {
            return None;
        }
        let Owner { entry, keys, .. } = self.owner;
        entry?.defaults(keys).first().copied()
    }

    fn is_free_text(&self) -> bool {
        let Owner { tool, entry, keys } = self.owner;
        let clues = Clues::new(tool, entry, keys, &[]);
        if self.seen.role.is_some() || self.is_amount || clues.is_choice() {
            return false;
        }
        let is_sentence = |text: &str| text.split_whitespace().count() > 2;
        let is_hash = |text: &str| {
            text.len() >= 16 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        };
        let mut texts = self.seen.known_texts().into_iter();
        clues.is_free_text()
            || clues.is_id()
            || texts.any(|(text, _)| is_sentence(&text) || is_hash(&text))
    }

    fn list(&self) -> Guard {
        let known = self.seen.values.values();
        let mut values: Vec<Value> = known
            .filter_map(|json| serde_json::from_str(json).ok())
            .collect();
        let shown = self.seen.values.values().map(|json| shorten(json, 40));
        let mut guard = Guard {
            summary: format!("is {}", list(shown, "or")),
            ..Guard::default()
        };
        if !self.is_optional {
            guard.require.push(self.condition("in", values));
            return guard;
        }
        for unset in self.used_default().into_iter().chain([&Value::Null]) {
            if !values.contains(unset) {
                values.push(unset.clone());
            }
        }
        guard.deny_if.push(self.condition("not_in", values));
        guard.summary += ", or is left to the server";
        guard
    }

    fn bounds(&self) -> Guard {
        let Observed {
            least, greatest, ..
        } = *self.seen;
        let widened = |amount: f64| Number::new(amount * HEADROOM as f64);
        let low = if least >= 1.0 {
            Number::new(1.0)
        } else {
            widened(least.min(0.0))
        };
        let high = widened(greatest.max(0.0));
        let (low, high) = match self.used_default().and_then(Value::as_f64) {
            Some(default) => (
                Number::new(low.get().min(default)),
                Number::new(high.get().max(default)),
            ),
            None => (low, high),
        };
        let mut guard = Guard {
            summary: format!(
                "is from {low} to {high}, where the most was {}",
                Number::new(greatest)
            ),
            ..Guard::default()
        };
        let bound = |op, number: Number| {
            let value: Value = serde_json::from_str(&number.to_string()).unwrap_or_default();
            self.condition(op, value)
        };
        if self.is_optional {
            // A number in quotes would pass both comparisons.
            let is_text = self.condition("regex", "^");
            guard.deny_if = vec![bound("lt", low), bound("gt", high), is_text];
            guard.summary += ", or is left to the server";
        } else {
            guard.require = vec![bound("gte", low), bound("lte", high)];
        }
        guard
    }

    fn pattern(&self) -> Result<Guard, Open> {
        let seen = self.seen;
        let form = seen.form.as_ref();
        let Some((form, pattern)) = form.and_then(|form| Some((form, form.pattern()?))) else {
            return Err(if seen.is_redacted {
                Open::Redacted
            } else {
                Open::Varied
            });
        };
        if self.is_optional || seen.texts < seen.calls {
            let patterns = form
                .denying_patterns(self.used_default().and_then(Value::as_str))
                .ok_or(Open::NotAlwaysText)?
                .into_iter();
            return Ok(Guard {
                summary: format!("keeps its {}, if it is given as a text", form.noun),
                require: Vec::new(),
                deny_if: patterns
                    .map(|pattern| self.condition("regex", pattern))
                    .collect(),
            });
        }
        let mut guard = Guard {
            summary: format!("keeps its {}", form.noun),
            require: vec![self.condition("regex", pattern)],
            deny_if: Vec::new(),
        };
        if let Some(Role::Sql(database)) = seen.role
            && !seen.has_denied_word
        {
            guard
                .deny_if
                .push(self.condition("regex", Sql(database).denied_words()));
        }
        let exceptions: Vec<&str> = form.exceptions.values().collect();
        if let Some(first) = exceptions.first() {
            guard.summary += &format!(
                ", but for {} that you should check, such as {}",
                count(exceptions.len(), "exact value"),
                quote(first)
            );
        }
        Ok(guard)
    }
}
