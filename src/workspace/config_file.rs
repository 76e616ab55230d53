//! Reading `.policy.toml`: serde takes its shape, and then its words and globs are checked.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::config::{Config, Export, Ignore, Server, ServerIndex};
use super::glob::{PathGlob, SPECIAL};
use crate::finding::{self, Group, Rule};
use crate::model::{Client, Glob, Keyword};
use crate::paths;
use crate::risk::Category;
use crate::text::Source;
use crate::text::diagnostic::{Error, Result, Severity, rule_named};
use crate::text::toml::{Strings, Table, TomlFile, span};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RawConfig {
    exclude: Strings,
    rules: Words,
    server: Vec<Table<RawServer>>,
    ignore: Vec<Spanned<Table<RawIgnore>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RawServer {
    name: Option<Spanned<String>>,
    policy: Strings,
    catalog: Option<Spanned<String>>,
    traces: Strings,
    guarantees: Strings,
    categories: Words,
    exports: Vec<Table<RawExport>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawExport {
    to: Client,
    server: Spanned<String>,
    file: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawIgnore {
    rule: Spanned<String>,
    tool: Option<Spanned<String>>,
    #[serde(default)]
    policy: Strings,
    reason: Option<Spanned<String>>,
}

/// A table whose keys the user chooses, and whose values are words of a closed set.
type Words = BTreeMap<Spanned<String>, Spanned<Value>>;

/// `path` is absolute.
pub fn parse(source: &Arc<Source>, path: &Path) -> Result<Config> {
    let root = path.parent().unwrap_or(path);
    let file = TomlFile {
        source,
        noun: "configuration",
    };
    let raw: RawConfig = file.parse()?;
    let checker = Checker { file, root };
    let exclude = checker.path_globs(&raw.exclude)?;
    let levels = checker.levels(&raw.rules)?;
    let tables = raw.server.iter().enumerate();
    let servers = tables.map(|(number, Table(raw))| checker.server(number, raw));
    let servers = servers.collect::<Result<Vec<_>>>()?;
    checker.check_names(&raw.server)?;
    let ignores = raw.ignore.iter().map(|raw| checker.ignore(raw));
    Ok(Config {
        source: Arc::clone(source),
        path: path.to_owned(),
        root: root.to_owned(),
        exclude,
        levels,
        index: ServerIndex::of(&servers),
        servers,
        ignores: ignores.collect::<Result<_>>()?,
    })
}

fn in_file_order(words: &Words) -> Vec<(&Spanned<String>, &Spanned<Value>)> {
    let mut members: Vec<_> = words.iter().collect();
    members.sort_by_key(|(key, _)| key.span().start);
    members
}

struct Checker<'a> {
    file: TomlFile<'a>,
    root: &'a Path,
}

impl Checker<'_> {
    fn levels(&self, words: &Words) -> Result<Vec<(&'static Rule, Option<Severity>)>> {
        let mut levels = Vec::new();
        for (name, value) in in_file_order(words) {
            let word = self
                .file
                .word(value, "level", &["off", "note", "warning", "error"])?;
            let severity = Severity::ALL.into_iter().find(|known| known.name() == word);
            let rule = self.rule(name)?;
            // Any rule may be given the level that it has.
            if severity != Some(rule.level) {
                self.check_configurable(rule, name.span())?;
                levels.push((rule, severity));
            }
        }
        Ok(levels)
    }

    fn check_names(&self, servers: &[Table<RawServer>]) -> Result<()> {
        const LONGEST: usize = 80;
        let mut seen = BTreeSet::new();
        for Table(raw) in servers {
            let Some(name) = &raw.name else { continue };
            let (cause, help) = match (self.file.text(name)?, raw.policy.0.as_slice()) {
                (text, _) if text.len() > LONGEST => (
                    "this name is longer than 80 bytes",
                    "Write the name that the agent's client has for the server.",
                ),
                // Their logs would be one folder on some disks.
                (text, _) if !seen.insert(text.to_lowercase()) => (
                    "two servers have this name",
                    "Keep one `[[server]]` for each name.",
                ),
                (_, [policy]) if !policy.get_ref().contains(SPECIAL) => continue,
                _ => (
                    "a server with a `name` needs exactly one policy",
                    "Give it `policy = \"github/policy.json\"` or the like, with no wildcard.",
                ),
            };
            return Err(self.file.error(name.span(), cause, help));
        }
        Ok(())
    }

    fn server(&self, number: usize, raw: &RawServer) -> Result<Server> {
        let mut categories = Vec::new();
        for (tool, value) in in_file_order(&raw.categories) {
            let word = self.file.word(value, "category", &Category::names())?;
            let category = Category::named(word).unwrap_or(Category::Other);
            categories.push((self.tool_glob(tool)?, category));
        }
        // A tool's own name beats a pattern, wherever it stands.
        categories.sort_by_key(|(glob, _)| glob.source.contains(SPECIAL));
        let catalog = raw
            .catalog
            .as_ref()
            .map(|text| self.path(text))
            .transpose()?;
        let mut exports = Vec::new();
        for Table(export) in &raw.exports {
            exports.push(Export {
                client: export.to,
                server: self.file.text(&export.server)?.to_owned(),
                file: self.path(&export.file)?,
            });
        }
        Ok(Server {
            number,
            name: raw.name.as_ref().map(|name| name.get_ref().clone()),
            exports,
            policies: self.path_globs(&raw.policy)?,
            catalog,
            traces: self.path_globs(&raw.traces)?,
            guarantees: self.path_globs(&raw.guarantees)?,
            categories,
        })
    }

    fn ignore(&self, table: &Spanned<Table<RawIgnore>>) -> Result<Ignore> {
        let Table(raw) = table.get_ref();
        let rule = self.rule(&raw.rule)?;
        self.check_configurable(rule, raw.rule.span())?;
        let reason = raw.reason.as_ref();
        if reason.is_none_or(|reason| reason.get_ref().trim().is_empty()) {
            return Err(self.file.error(
                reason.map_or(table.span(), Spanned::span),
                "an ignore needs a `reason`",
                "Add `reason = \"…\"`, for whoever reviews it.",
            ));
        }
        let mut tool = None;
        if let Some(text) = &raw.tool {
            self.file.text(text)?;
            tool = Some(self.tool_glob(text)?);
        }
        Ok(Ignore {
            rule,
            span: span(raw.rule.span()),
            tool,
            policies: self.path_globs(&raw.policy)?,
        })
    }

    fn rule(&self, name: &Spanned<String>) -> Result<&'static Rule> {
        rule_named(name.get_ref())
            .map_err(|error| self.file.error(name.span(), &error.message, &error.help))
    }

    fn check_configurable(&self, rule: &Rule, place: Range<usize>) -> Result<()> {
        let (cause, help) = match rule.group {
            _ if rule.is_configurable() => return Ok(()),
            Group::Validity => (
                "is a validity rule, which is always an error",
                "Fix the policy instead.".to_owned(),
            ),
            _ => (
                "is always on, so it can be neither ignored nor given another level",
                format!(
                    "Remove this. `policy explain {}` says what to do about a finding.",
                    rule.name
                ),
            ),
        };
        Err(self
            .file
            .error(place, &format!("`{}` {cause}", rule.name), &help))
    }

    fn path(&self, text: &Spanned<String>) -> Result<PathBuf> {
        let path = self.file.text(text)?.replace('\\', "/");
        Ok(paths::absolute(&self.root.join(path)))
    }

    fn path_globs(&self, Strings(texts): &Strings) -> Result<Vec<PathGlob>> {
        let mut globs = Vec::new();
        for text in texts {
            let glob = PathGlob::new(self.file.text(text)?, span(text.span()));
            globs.push(
                glob.map_err(|error| self.glob_error(text.span(), &error.kind().to_string()))?,
            );
        }
        Ok(globs)
    }

    fn tool_glob(&self, text: &Spanned<String>) -> Result<Glob> {
        Glob::new(text.get_ref()).map_err(|why| self.glob_error(text.span(), &why))
    }

    fn glob_error(&self, place: Range<usize>, why: &str) -> Error {
        self.file.error(
            place,
            &format!("this is no glob: {why}"),
            "Close each `[` and `{`; `[[]` is a plain bracket.",
        )
    }
}

/// `schema/config.schema.json`.
pub fn config_schema() -> String {
    let (configurable, fixed): (Vec<_>, Vec<_>) =
        finding::all().partition(|rule| rule.is_configurable());
    let names = |rules: &[&Rule]| {
        let names = Vec::from_iter(rules.iter().map(|rule| format!("\"{}\"", rule.name)));
        Vec::from_iter(names.chunks(4).map(|line| line.join(", "))).join(",\n        ")
    };
    let level =
        |rule: &&Rule| format!(r#""{}": {{ "const": "{}" }}"#, rule.name, rule.level.name());
    let levels = Vec::from_iter(fixed.iter().map(level)).join(",\n        ");
    include_str!("config_schema.json")
        .replace(r#""RULES""#, &names(&configurable))
        .replace(r#""FIXED_RULES""#, &names(&fixed))
        .replace(r#""FIXED_LEVELS": {}"#, &levels)
}
