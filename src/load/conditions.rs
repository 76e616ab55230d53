//! The entries of `require` and `deny_if`.

use std::sync::Arc;

use super::reader::Reader;
use super::shapes::{CONDITION, ENTRY};
use crate::finding::INVALID_REGEX;
use crate::model::{
    ArgPath, Choices, Comparison, Condition, Entry, Keyword, Number, Pattern, Test,
};
use crate::text::diagnostic::Diagnostic;
use crate::text::json::{Json, Kind};
use crate::text::words::{json_string, shorten};

impl<'a> Reader<'a> {
    pub fn entry(&mut self, json: Json<'a>) -> Option<Entry> {
        let fields = self.fields(json, &ENTRY)?;
        let conditions = self.items(fields.get("conditions"), "conditions", Self::condition);
        let flag = |json| {
            self.of_kind(json, Kind::Bool, "`ask`", "`\"ask\": true`")?
                .as_bool()
        };
        Some(Entry {
            asks: fields.get("ask").and_then(flag).unwrap_or(false),
            conditions,
            on_deny: self.text(&fields, "on_deny"),
        })
    }

    fn condition(&mut self, json: Json<'a>) -> Option<Condition> {
        let fields = self.fields(json, &CONDITION)?;
        let path = fields.get("path").and_then(|path| self.path(path, "path"));
        let operator = self.word(fields.get("op")?, "op", &Test::OPERATORS)?;
        let test = self.test(operator, fields.get("value")?);
        Some(Condition {
            path: path?,
            test: test?,
        })
    }

    pub fn path(&mut self, json: Json<'a>, key: &str) -> Option<ArgPath> {
        let text = json.as_str().unwrap_or_default();
        if let Some(path) = ArgPath::parse(&text) {
            return Some(path);
        }
        let found = shorten(json.raw(), 60);
        let message = format!("`{key}` must be `args.` and dot-separated keys, not {found}");
        let help = format!("Write `\"{key}\": {}`.", json_string(&likely_path(&text)));
        self.invalid(json, message, help)
    }

    fn test(&mut self, operator: &str, value: Json<'a>) -> Option<Test> {
        Some(match operator {
            "eq" => Test::Eq(value.build()),
            "neq" => Test::Neq(value.build()),
            "contains" => Test::Contains(value.build()),
            "exists" => Test::Exists(self.operand(operator, value, Kind::Bool)?.as_bool()?),
            "regex" => {
                let source = self.operand(operator, value, Kind::String)?;
                Test::Regex(self.pattern(source)?)
            }
            "in" => Test::In(self.choices(operator, value)?),
            "not_in" => Test::NotIn(self.choices(operator, value)?),
            _ => {
                let comparison = Comparison::named(operator)?;
                let bound = self.operand(operator, value, Kind::Number)?.as_f64()?;
                Test::Compare(comparison, Number::new(bound))
            }
        })
    }

    fn choices(&mut self, operator: &str, value: Json<'a>) -> Option<Arc<Choices>> {
        let list = self.operand(operator, value, Kind::Array)?;
        Some(Choices::new(list.items().map(Json::build).collect()))
    }

    fn operand(&mut self, operator: &str, value: Json<'a>, kind: Kind) -> Option<Json<'a>> {
        if value.kind() == kind {
            return Some(value);
        }
        let text = value.as_str().unwrap_or_default();
        let example = match kind {
            Kind::Array => format!("[{}]", shorten(value.raw(), 60)),
            Kind::Number => {
                Number::spelt(text.trim()).map_or("100".to_owned(), |number| number.to_string())
            }
            Kind::Bool => (text != "false").to_string(),
            _ => "\"^…$\"".to_owned(),
        };
        self.wrong_kind(
            value,
            kind,
            &format!("the value of `{operator}`"),
            &format!("`\"value\": {example}`"),
        )
    }

    fn pattern(&mut self, json: Json) -> Option<Pattern> {
        if self.patterns.is_exceeded() {
            self.problems.count_silently();
            return None;
        }
        match self.patterns.admit(&json.as_str()?) {
            Ok(pattern) => Some(pattern),
            Err(refusal) => {
                let problem = Diagnostic::new(INVALID_REGEX, refusal.cause).help(refusal.help);
                self.problems
                    .report(json.span(), "in this pattern", problem);
                None
            }
        }
    }
}

/// The path that a malformed one probably means: `args.amount` for `$.params.amount`.
pub fn likely_path(text: &str) -> String {
    const PREFIXES: [&str; 6] = ["$", "args", "arg", "arguments", "params", "input"];
    let keys: Vec<&str> = text
        .split('.')
        .filter(|key| !key.is_empty())
        .skip_while(|key| PREFIXES.contains(&&*key.to_lowercase()))
        .collect();
    if keys.is_empty() {
        return "args.name".to_owned();
    }
    format!("args.{}", shorten(&keys.join("."), 80))
}
