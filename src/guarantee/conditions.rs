//! Reading the conditions of `never` and `always`.

use std::ops::Range;

use serde::Deserialize;
use toml::{Spanned, Value as Toml};

use super::statement::{Check, Sense, Statement};
use crate::domain::folder::Folder;
use crate::domain::hosts::Hosts;
use crate::domain::path;
use crate::load::{PatternBudget, likely_path, synonym};
use crate::model::{Choices, Comparison, Glob, Keyword, Pattern, Test, Value};
use crate::schema::ItemPath;
use crate::text::diagnostic::{Error, Result};
use crate::text::json::Build;
use crate::text::toml::{Strings, TomlFile};
use crate::text::words::{grouped, json_string, quote};

/// In bytes, for a folder, a glob or a host.
const LONGEST_TEXT: usize = 1000;
const MOST_HOSTS: usize = 1000;
/// In a list of paths, of folders or of globs.
const MOST_ITEMS: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RawCondition {
    pub path: Spanned<Strings>,
    op: Spanned<Toml>,
    value: Spanned<Toml>,
    default: Option<Spanned<Toml>>,
}

pub struct ConditionReader<'a> {
    file: TomlFile<'a>,
    /// A file's patterns and globs together have the limit of a policy's.
    patterns: PatternBudget,
}

impl<'a> ConditionReader<'a> {
    pub fn new(file: TomlFile<'a>) -> Self {
        let patterns = PatternBudget::default();
        Self { file, patterns }
    }

    pub fn statement(&mut self, raw: &RawCondition, sense: Sense) -> Result<Statement> {
        let Strings(written) = raw.path.get_ref();
        if !(1..=MOST_ITEMS).contains(&written.len()) {
            let cause = format!("`path` must be one path, or a list of 1 to {MOST_ITEMS}");
            return Err(self.file.error(
                raw.path.span(),
                &cause,
                "Write it as in `path = \"args.name\"`.",
            ));
        }
        let paths = written
            .iter()
            .map(|path| self.path(path))
            .collect::<Result<_>>()?;
        let operators = [&["under", "host", "glob", "sql"][..], &Test::OPERATORS].concat();
        let value = &raw.value;
        let check = match self.word(&raw.op, "operator", &operators)? {
            "under" => Check::Under(self.folders(value)?),
            "host" => Check::Host(self.hosts(value)?),
            "glob" => {
                let globs = self
                    .texts("glob", value, MOST_ITEMS, "\"**/.env*\"")?
                    .into_iter();
                Check::Glob(
                    globs
                        .map(|glob| self.glob(&path::with_slashes(glob), value.span()))
                        .collect::<Result<_>>()?,
                )
            }
            "sql" if sense == Sense::Never => {
                let help = "Write it under `always`, which then forbids every write.";
                return Err(self.file.error(
                    raw.op.span(),
                    "under `never`, `sql` would forbid reading",
                    help,
                ));
            }
            "sql" => {
                self.word(value, "kind of statement", &[Check::READ_ONLY])?;
                Check::ReadOnlySql
            }
            operator => Check::Test(self.test(operator, value)?),
        };
        let default = raw
            .default
            .as_ref()
            .map(|default| self.value(default))
            .transpose()?;
        Ok(Statement {
            paths,
            check,
            default,
        })
    }

    /// As `TomlFile::word`, and it knows what people write in a word's place.
    pub fn word(
        &self,
        value: &Spanned<Toml>,
        noun: &str,
        words: &[&'static str],
    ) -> Result<&'static str> {
        self.file.word(value, noun, words).map_err(|mut error| {
            if let Some(meant) = synonym(value.get_ref().as_str().unwrap_or_default(), words) {
                error.help = format!("Did you mean `{meant}`?");
            }
            error
        })
    }

    pub fn path(&self, text: &Spanned<String>) -> Result<ItemPath> {
        let written = text.get_ref();
        ItemPath::parse(written).ok_or_else(|| {
            let likely = likely_path(written);
            let help = match ItemPath::parse(&likely) {
                Some(_) => format!("Write `{}`.", json_string(&likely)),
                None => format!(
                    "A path has at most {} steps. `[]` stands for a list's items, as in `args.files[].path`, and takes no index.",
                    ItemPath::MOST_SEGMENTS
                ),
            };
            let cause = format!("{} is not `args.` and dot-separated keys", quote(written));
            self.file.error(text.span(), &cause, &help)
        })
    }

    pub fn glob(&mut self, text: &str, place: Range<usize>) -> Result<Glob> {
        self.check_length(text, place.clone())?;
        let glob = Glob::new(text).map_err(|why| {
            let help = "Close each `[` and `{`; `[[]` is a plain bracket.";
            self.file
                .error(place.clone(), &format!("this is no glob: {why}"), help)
        })?;
        self.pattern(glob.pattern.source(), place)?;
        Ok(glob)
    }

    fn pattern(&mut self, source: &str, place: Range<usize>) -> Result<Pattern> {
        let pattern = self.patterns.admit(source);
        pattern.map_err(|refusal| self.file.error(place, &refusal.cause, refusal.help))
    }

    /// One text, or a list of at most `most`.
    fn texts<'v>(
        &self,
        operator: &str,
        value: &'v Spanned<Toml>,
        most: usize,
        example: &str,
    ) -> Result<Vec<&'v str>> {
        let items = match value.get_ref() {
            Toml::Array(items) => items.as_slice(),
            one => std::slice::from_ref(one),
        };
        let texts: Option<Vec<&str>> = items.iter().map(Toml::as_str).collect();
        let Some(texts) = texts.filter(|texts| (1..=most).contains(&texts.len())) else {
            let kind = format!("a string, or a list of 1 to {}", grouped(most));
            return Err(self.wrong_kind(operator, value, &kind, example));
        };
        for text in &texts {
            self.check_length(text, value.span())?;
        }
        Ok(texts)
    }

    fn folders(&self, value: &Spanned<Toml>) -> Result<Vec<Folder>> {
        let texts = self.texts("under", value, MOST_ITEMS, "\"/workspace\"")?;
        let folders: Result<_, _> = texts.into_iter().map(Folder::new).collect();
        folders.map_err(|why| {
            let help = "Write a folder, as in `value = \"/workspace\"`.";
            self.file
                .error(value.span(), &format!("this is no folder: {why}"), help)
        })
    }

    fn hosts(&self, value: &Spanned<Toml>) -> Result<Hosts> {
        let names = self.texts("host", value, MOST_HOSTS, "[\"example.com\"]")?;
        Hosts::new(names.iter().copied()).map_err(|index| {
            let help =
                "Write `example.com` or `*.example.com`, in ASCII, with no scheme, port or path.";
            self.file.error(
                value.span(),
                &format!("{} is no host", quote(names[index])),
                help,
            )
        })
    }

    fn value(&self, written: &Spanned<Toml>) -> Result<Value> {
        let cause = "an argument is never a date, `nan` or `inf`";
        json_value(written.get_ref())
            .ok_or_else(|| self.file.error(written.span(), cause, "Put it in quotes."))
    }

    fn test(&mut self, operator: &str, written: &Spanned<Toml>) -> Result<Test> {
        let value = self.value(written)?;
        if let Some(comparison) = Comparison::named(operator) {
            return match value {
                Value::Number(bound) => Ok(Test::Compare(comparison, bound)),
                _ => Err(self.wrong_kind(operator, written, "a number", "100")),
            };
        }
        Ok(match (operator, value) {
            ("eq", value) => Test::Eq(value),
            ("neq", value) => Test::Neq(value),
            ("contains", value) => Test::Contains(value),
            ("regex", _) => {
                Test::Regex(self.pattern(self.string(operator, written)?, written.span())?)
            }
            ("exists", Value::Bool(wanted)) => Test::Exists(wanted),
            ("exists", _) => return Err(self.wrong_kind(operator, written, "a boolean", "true")),
            ("in", Value::Array(items)) if !items.is_empty() => Test::In(Choices::new(items)),
            ("not_in", Value::Array(items)) if !items.is_empty() => {
                Test::NotIn(Choices::new(items))
            }
            _ => {
                return Err(self.wrong_kind(
                    operator,
                    written,
                    "a list that is not empty",
                    "[\"a\", \"b\"]",
                ));
            }
        })
    }

    fn string<'v>(&self, operator: &str, value: &'v Spanned<Toml>) -> Result<&'v str> {
        let text = value.get_ref().as_str();
        text.ok_or_else(|| self.wrong_kind(operator, value, "one string", "\"…\""))
    }

    fn wrong_kind(
        &self,
        operator: &str,
        value: &Spanned<Toml>,
        kind: &str,
        example: &str,
    ) -> Error {
        let cause = format!("the value of `{operator}` must be {kind}");
        self.file.error(
            value.span(),
            &cause,
            &format!("Write it as in `value = {example}`."),
        )
    }

    fn check_length(&self, text: &str, place: Range<usize>) -> Result<()> {
        if text.len() > LONGEST_TEXT {
            let cause = format!("this is longer than {} bytes", grouped(LONGEST_TEXT));
            return Err(self.file.error(place, &cause, "Shorten it."));
        }
        Ok(())
    }
}

/// None if JSON cannot hold it.
fn json_value(value: &Toml) -> Option<Value> {
    Some(match value {
        Toml::String(text) => Value::Text(text.clone()),
        Toml::Integer(number) => Value::number(*number as f64),
        Toml::Float(number) if number.is_finite() => Value::number(*number),
        Toml::Float(_) | Toml::Datetime(_) => return None,
        Toml::Boolean(flag) => Value::Bool(*flag),
        Toml::Array(items) => Value::Array(items.iter().map(json_value).collect::<Option<_>>()?),
        Toml::Table(table) => {
            let members = table
                .iter()
                .map(|(key, value)| Some((key.clone(), json_value(value)?)));
            Value::object(members.collect::<Option<_>>()?)
        }
    })
}
