//! What the values of one argument were like.

use std::slice;

use super::forms::Form;
use super::tally::{LONGEST_VALUE, Tally};
use crate::domain::sql::Sql;
use crate::model::{CatalogTool, Pattern};
use crate::risk::{Clues, Role};
use crate::text::json::{Json, Kind};
use crate::text::words::json_string;
use crate::trace::redact::MARK;

/// Whose argument it is.
pub struct Owner<'a> {
    pub tool: &'a str,
    pub entry: Option<&'a CatalogTool>,
    pub keys: &'a [String],
}

#[derive(Clone, Default)]
pub struct Observed {
    /// The calls that had it, even as `null`. The next four count those of a kind.
    pub calls: u64,
    pub nulls: u64,
    pub texts: u64,
    pub numbers: u64,
    pub containers: u64,
    /// The texts, numbers and booleans, as JSON.
    pub values: Tally,
    pub least: f64,
    pub greatest: f64,
    pub is_redacted: bool,
    /// It is SQL, and had a word that the rule for reading only would deny.
    pub has_denied_word: bool,
    pub role: Option<Role>,
    pub form: Option<Form>,
}

impl Observed {
    pub fn add(&mut self, owner: &Owner, value: Json, calls: u64) {
        self.calls += calls;
        match value.kind() {
            Kind::Null => self.nulls += calls,
            Kind::Array | Kind::Object => self.containers += calls,
            Kind::Bool => self.values.add(value.raw(), calls),
            Kind::Number => {
                let number = value.as_f64().unwrap_or_default();
                if self.numbers == 0 {
                    (self.least, self.greatest) = (number, number);
                }
                self.least = self.least.min(number);
                self.greatest = self.greatest.max(number);
                self.numbers += calls;
                self.values.add(value.raw(), calls);
            }
            Kind::String => {
                let text = value.as_str().unwrap_or_default();
                self.judge_role(owner, &text);
                self.add_text(&text, calls);
            }
        }
    }

    /// As if the texts of `other`, which are few, had been given here too.
    pub fn with_texts_of(&self, other: &Self) -> Self {
        let mut both = self.clone();
        for (text, calls) in other.known_texts() {
            both.calls += calls;
            both.add_text(&text, calls);
        }
        both
    }

    fn add_text(&mut self, text: &str, calls: u64) {
        self.texts += calls;
        self.is_redacted |= text.contains(MARK);
        self.add_to_form(text, calls);
        if !self.values.has_overflowed() {
            self.values.add(&json_string(text), calls);
        }
    }

    fn add_to_form(&mut self, text: &str, calls: u64) {
        if let Some(form) = &mut self.form {
            form.add(text, calls);
        }
        if let Some(Role::Sql(database)) = self.role {
            let denied = Pattern::new(Sql(database).denied_words());
            self.has_denied_word |= denied.is_ok_and(|denied| denied.is_match(text));
        }
    }

    pub fn known_texts(&self) -> Vec<(String, u64)> {
        let counts = self.values.counts();
        counts
            .filter_map(|(json, calls)| Some((serde_json::from_str(json).ok()?, calls)))
            .collect()
    }

    /// Each new text is a clue, for as long as the earlier ones are known and can be put in the form too.
    fn judge_role(&mut self, owner: &Owner, text: &str) {
        if self.role.is_some() || self.values.has_overflowed() {
            return;
        }
        if self.values.has(&json_string(text)) {
            return;
        }
        let sample: String = text.chars().take(LONGEST_VALUE).collect();
        let samples = slice::from_ref(&sample);
        let clues = Clues::new(owner.tool, owner.entry, owner.keys, samples);
        self.role = clues.required_to_match(true).role();
        self.form = self.role.and_then(|role| Form::of(role, text));
        for (earlier, calls) in self.known_texts() {
            self.add_to_form(&earlier, calls);
        }
    }
}
