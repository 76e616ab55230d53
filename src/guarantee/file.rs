//! Reading a guarantees file: serde takes its shape, and then its words and values are checked.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::claim::{Claim, Guarantee, Selection, Total};
use super::conditions::{ConditionReader, RawCondition};
use super::statement::{Sense, Statement};
use crate::model::{Globs, Keyword, Window};
use crate::risk::Category;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::toml::{Strings, Table, TomlFile, span};
use crate::text::words::{grouped, quote};
use crate::text::{Source, Span};

pub const SCHEMA: &str = include_str!("../../schema/guarantees.schema.json");

const MOST_GUARANTEES: usize = 1000;
const MOST_CONDITIONS: usize = 32;

/// A guarantee, and where its file has its parts.
#[derive(Debug)]
pub struct Written {
    pub guarantee: Guarantee,
    pub source: Arc<Source>,
    pub name: Span,
    /// One for each glob of `tools`.
    pub tools: Vec<Span>,
    /// One for each of `Claim::paths`.
    pub paths: Vec<Span>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawFile {
    #[serde(default)]
    guarantee: Vec<Spanned<Table<RawGuarantee>>>,
}

type RawConditions = Spanned<Vec<Table<RawCondition>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawGuarantee {
    name: Spanned<String>,
    tools: Option<Spanned<Strings>>,
    categories: Option<Spanned<Strings>>,
    #[serde(default)]
    except: Strings,
    #[serde(default)]
    except_args: Strings,
    #[serde(default)]
    unless_asked: bool,
    never: Option<RawConditions>,
    always: Option<RawConditions>,
    callable: Option<Spanned<Value>>,
    at_most: Option<Spanned<Table<RawTotal>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawTotal {
    max: Spanned<Value>,
    window: Spanned<Value>,
    of: Option<Spanned<String>>,
    default: Option<Spanned<Value>>,
    per: Option<Spanned<Value>>,
}

/// At least one, in the order of the file.
pub fn read(source: &Arc<Source>) -> Result<Vec<Written>> {
    let file = TomlFile {
        source,
        noun: "guarantees file",
    };
    let raw: RawFile = file.parse()?;
    if raw.guarantee.is_empty() {
        let name = quote(&source.name);
        let message = format!("{name} holds no guarantee, so it checks nothing");
        let help = "Add a `[[guarantee]]` with a `name` and a claim such as `callable = false`, or remove the file.";
        return Err(Diagnostic::error(message, help)
            .in_file(&source.name)
            .into());
    }
    if let Some(extra) = raw.guarantee.get(MOST_GUARANTEES) {
        let cause = format!("it has more than {} guarantees", grouped(MOST_GUARANTEES));
        return Err(file.error(extra.span(), &cause, "Split the file."));
    }
    let mut reader = Reader {
        file,
        conditions: ConditionReader::new(file),
    };
    let mut all: Vec<Written> = Vec::new();
    for table in &raw.guarantee {
        let Table(raw) = table.get_ref();
        let name = file.text(&raw.name)?;
        if let Some(first) = all.iter().find(|first| first.guarantee.name == name) {
            let cause = format!("two guarantees are called {}", quote(name));
            let help = "Rename one, since reports know a guarantee by its name.";
            let error = file.error(raw.name.span(), &cause, help);
            return Err(error.label(source, first.name, "and here").into());
        }
        all.push(reader.guarantee(raw)?);
    }
    Ok(all)
}

struct Reader<'a> {
    file: TomlFile<'a>,
    conditions: ConditionReader<'a>,
}

impl Reader<'_> {
    fn guarantee(&mut self, raw: &RawGuarantee) -> Result<Written> {
        let tools = self.narrowing(raw.tools.as_ref(), "tools")?;
        let mut categories = Vec::new();
        for text in self.narrowing(raw.categories.as_ref(), "categories")? {
            let value = Spanned::new(text.span(), Value::from(text.get_ref().as_str()));
            categories.extend(Category::named(self.file.word(
                &value,
                "category",
                &Category::names(),
            )?));
        }
        let guarantee = Guarantee {
            name: raw.name.get_ref().clone(),
            unless_asked: raw.unless_asked,
            selection: Selection {
                tools: self.globs(tools)?,
                categories,
                except: self.globs(&raw.except.0)?,
                except_args: raw
                    .except_args
                    .0
                    .iter()
                    .map(|path| self.conditions.path(path))
                    .collect::<Result<_>>()?,
            },
            claim: self.claim(raw)?,
        };
        Ok(Written {
            guarantee,
            source: Arc::clone(self.file.source),
            name: span(raw.name.span()),
            tools: tools.iter().map(|text| span(text.span())).collect(),
            paths: raw.path_spans(),
        })
    }

    /// The items of `tools` or `categories`. An empty list could mean all or none, so it is refused.
    fn narrowing<'r>(
        &self,
        list: Option<&'r Spanned<Strings>>,
        key: &str,
    ) -> Result<&'r [Spanned<String>]> {
        let Some(list) = list else {
            return Ok(&[]);
        };
        let Strings(items) = list.get_ref();
        if items.is_empty() {
            let help = format!("Name some, or leave `{key}` out to select all.");
            return Err(self
                .file
                .error(list.span(), &format!("`{key}` is empty"), &help));
        }
        Ok(items)
    }

    fn globs(&mut self, texts: &[Spanned<String>]) -> Result<Globs> {
        let mut globs = Vec::new();
        for text in texts {
            globs.push(self.conditions.glob(self.file.text(text)?, text.span())?);
        }
        Ok(globs.into())
    }

    fn claim(&mut self, raw: &RawGuarantee) -> Result<Claim> {
        if let Some(second) = raw.claim_places().get(1) {
            let cause = "a guarantee makes one claim, and this is a second";
            let help = "Give each of `never`, `always`, `callable` and `at_most` a `[[guarantee]]` of its own.";
            return Err(self.file.error(second.clone(), cause, help));
        }
        if let Some(conditions) = &raw.never {
            Ok(Claim::Never(self.statements(conditions, Sense::Never)?))
        } else if let Some(conditions) = &raw.always {
            Ok(Claim::Always(self.statements(conditions, Sense::Always)?))
        } else if let Some(callable) = &raw.callable {
            let wanted = callable.get_ref().as_bool().ok_or_else(|| {
                let help = "Write `true` or `false`, without quotes.";
                self.file
                    .error(callable.span(), "`callable` must be a boolean", help)
            })?;
            Ok(Claim::Callable(wanted))
        } else if let Some(total) = &raw.at_most {
            self.total(&total.get_ref().0)
        } else {
            let help = "Add one of `never`, `always`, `callable` and `at_most`.";
            Err(self
                .file
                .error(raw.name.span(), "this guarantee claims nothing", help))
        }
    }

    fn statements(&mut self, list: &RawConditions, sense: Sense) -> Result<Vec<Statement>> {
        let conditions = list.get_ref();
        if conditions.is_empty() {
            let help = "Add `{ path = \"args.name\", op = \"eq\", value = \"…\" }`. To forbid every call, write `callable = false` instead.";
            return Err(self
                .file
                .error(list.span(), "this list has no condition", help));
        }
        if conditions.len() > MOST_CONDITIONS {
            let cause = format!("this list has more than {MOST_CONDITIONS} conditions");
            return Err(self.file.error(
                list.span(),
                &cause,
                "Use `in` for many values, or split the guarantee.",
            ));
        }
        conditions
            .iter()
            .map(|Table(raw)| self.conditions.statement(raw, sense))
            .collect()
    }

    fn amount(&self, key: &str, written: &Spanned<Value>) -> Result<f64> {
        let number = match written.get_ref() {
            Value::Integer(whole) => Some(*whole as f64),
            other => other.as_float(),
        };
        number
            .filter(|number| (0.0..=Claim::HIGHEST_MAX).contains(number))
            .ok_or_else(|| {
                let cause = format!(
                    "`{key}` must be a number from 0 to {}",
                    grouped(Claim::HIGHEST_MAX)
                );
                self.file.error(
                    written.span(),
                    &cause,
                    &format!("Write it without quotes, as in `{key} = 1000`."),
                )
            })
    }

    fn total(&self, raw: &RawTotal) -> Result<Claim> {
        let max = self.amount("max", &raw.max)?;
        let per = raw.per.as_ref().map(|per| {
            self.conditions
                .word(per, "value of `per`", &["grant", "all"])
        });
        let window = self
            .conditions
            .word(&raw.window, "window", &Window::names())?;
        let mut of = None;
        if let Some(text) = &raw.of {
            let path = self.conditions.path(text)?;
            if path.has_items() {
                let help = "Name one number, as in `of = \"args.amount\"`.";
                return Err(self
                    .file
                    .error(text.span(), "`of` cannot go into a list", help));
            }
            of = Some(path.outer());
        }
        Ok(Claim::AtMost(Total {
            max,
            window: Window::named(window).unwrap_or(Window::Day),
            of,
            default: raw
                .default
                .as_ref()
                .map(|default| self.amount("default", default))
                .transpose()?,
            is_pooled: per.transpose()? == Some("all"),
        }))
    }
}

impl RawGuarantee {
    /// In the order of the file.
    fn claim_places(&self) -> Vec<Range<usize>> {
        let places = [
            self.never.as_ref().map(Spanned::span),
            self.always.as_ref().map(Spanned::span),
            self.callable.as_ref().map(Spanned::span),
            self.at_most.as_ref().map(Spanned::span),
        ];
        let mut places: Vec<_> = places.into_iter().flatten().collect();
        places.sort_by_key(|place| place.start);
        places
    }

    fn path_spans(&self) -> Vec<Span> {
        let conditions = self
            .never
            .iter()
            .chain(&self.always)
            .flat_map(Spanned::get_ref);
        let amount = self.at_most.iter().flat_map(|total| &total.get_ref().0.of);
        let paths = conditions
            .flat_map(|Table(raw)| &raw.path.get_ref().0)
            .chain(amount);
        paths.map(|path| span(path.span())).collect()
    }
}
