//! `policy init --builtin`: guarantees for an agent client's own tools, and the policy that keeps them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::clients::{self, OwnRule, Reach};
use crate::guarantee::{self, Subject};
use crate::model::Glob;
use crate::risk::Classifier;
use crate::text::diagnostic::{Result, fail};
use crate::text::words::{count, json_string, quote};
use crate::text::{Source, newline_of};
use crate::workspace::{CONFIG, Workspace, is_conventional, parse_config};
use crate::{builtin, files, load, paths};

const POLICY: &str = "builtin.policy.json";
const GUARANTEES: &str = "builtin.guarantees.toml";
const TABLES: &str = r#"[[server]]
name = "builtin"
policy = "builtin.policy.json"

[[ignore]]
rule = "execute-without-limits"
policy = "builtin.policy.json"
reason = "A coding agent runs commands all day, and one line may be many."

[[ignore]]
rule = "write-without-limits"
policy = "builtin.policy.json"
reason = "One command may write many files."

[[ignore]]
rule = "unclassified-tool"
policy = "builtin.policy.json"
reason = "`other` stands for the client's other tools, such as its plans and subagents."
"#;
const OTHER_NAMES: &str = "that has another name.\n";
/// A condition takes at most 64 values, and a shorter list makes a clearer message.
const MOST_VALUES: usize = 48;

/// Writes into the working folder, and returns what to tell the user. `from` is a settings file of Claude Code.
pub fn for_builtin(from: Option<&Path>) -> Result<Vec<String>> {
    if let Some(taken) = [POLICY, GUARANTEES]
        .into_iter()
        .find(|name| Path::new(name).symlink_metadata().is_ok())
    {
        return fail(
            format!("`{taken}` exists already"),
            "Edit the guarantees and run `policy test --fix`, or remove both files to start afresh.",
        );
    }
    let mut guarantees = include_str!("builtin.guarantees.toml").replace(
        OTHER_NAMES,
        &format!("{OTHER_NAMES}{}", configured_files()?),
    );
    let mut notes = vec![format!(
        "Wrote `{GUARANTEES}`, the `{POLICY}` that keeps them, and the server `builtin` in `{CONFIG}`."
    )];
    if let Some(path) = from {
        let (rules, left) = clients::own_rules(path)?;
        guarantees += &carried_over(&rules);
        notes.push(format!(
            "Carried over {} from {}.",
            count(rules.len(), "rule"),
            quote(&files::name_of(path))
        ));
        notes.extend(left);
    }
    let policy = policy_keeping(&guarantees)?;
    files::edit(Path::new(CONFIG), with_tables)?;
    files::write(Path::new(GUARANTEES), guarantees.as_bytes())?;
    files::write(Path::new(POLICY), policy.as_bytes())?;
    notes.push("To enforce them, run `policy hook --install claude-code` or `policy hook --install codex`.".to_owned());
    Ok(notes)
}

/// Lines for the files that the configuration names, and that their names do not mark as ours.
fn configured_files() -> Result<String> {
    let mut globs = BTreeSet::new();
    for config in Workspace::open(None)?
        .configs_of_project(&paths::here())?
        .iter()
        .filter(|config| config.root == paths::here())
    {
        for server in &config.servers {
            globs.extend(
                server
                    .policies
                    .iter()
                    .chain(&server.guarantees)
                    .map(|glob| glob.text.clone()),
            );
            globs.extend(
                server
                    .catalog
                    .iter()
                    .map(|path| Glob::escape(&files::name_of(&config.relative(path)))),
            );
        }
    }
    globs.retain(|glob| !is_conventional(Path::new(glob)));
    // A condition takes few values, so several go into one.
    let all = Vec::from_iter(globs);
    Ok(all
        .chunks(8)
        .map(|some| {
            format!(
                "  {},\n",
                json_string(&if let [only] = some {
                    only.clone()
                } else {
                    format!("{{{}}}", some.join(","))
                })
            )
        })
        .collect())
}

fn with_tables(old: Option<&Arc<Source>>) -> Result<String> {
    let Some(old) = old.filter(|old| !old.text.trim().is_empty()) else {
        return Ok(TABLES.to_owned());
    };
    let path = paths::absolute(Path::new(CONFIG));
    if let Some(server) = parse_config(old, &path)?
        .guarded()
        .find(|server| server.name == builtin::NAME)
    {
        if server.policy == paths::absolute(Path::new(POLICY)) {
            return Ok(old.text.clone());
        }
        return fail(
            format!("`{CONFIG}` has another policy for the server `builtin`"),
            "Remove its table to start afresh.",
        );
    }
    let gap = if old.text.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let text = old.text.clone() + &format!("{gap}{TABLES}").replace('\n', newline_of(&old.text));
    match parse_config(&Source::new(CONFIG, text.clone()), &path) {
        Ok(_) => Ok(text),
        Err(_) => fail(
            format!("no table can be added to `{CONFIG}`"),
            "Write its servers as `[[server]]`, and its ignores as `[[ignore]]`.",
        ),
    }
}

fn policy_keeping(guarantees: &str) -> Result<String> {
    let (catalog, overrides) = (builtin::catalog()?, Vec::from_iter(builtin::categories()));
    let tools = Map::from_iter(
        catalog
            .tools()
            .iter()
            .map(|tool| (tool.name.clone(), json!({}))),
    );
    let open = json!({ "version": "1", "default": "deny", "tools": Value::from(tools) });
    let loaded = load::policy(&Source::new(POLICY, format!("{open:#}\n")))?;
    let all = guarantee::read(&Source::new(GUARANTEES, guarantees))?;
    let subject = Subject {
        policy: &loaded.policy,
        classifier: Classifier {
            catalog: Some(&catalog),
            overrides: &overrides,
        },
    };
    Ok(loaded.rewritten(&guarantee::repair(subject, &Vec::from_iter(&all))?.policy))
}

/// A guarantee for each kind of rule.
fn carried_over(rules: &[OwnRule]) -> String {
    let mut kinds: Vec<(&OwnRule, Vec<&String>)> = Vec::new();
    for rule in rules {
        let is_alike = |(first, _): &(&OwnRule, _)| {
            (first.reach, first.asks, first.values.is_empty())
                == (rule.reach, rule.asks, rule.values.is_empty())
        };
        let index = kinds.iter().position(is_alike).unwrap_or(kinds.len());
        kinds.extend((index == kinds.len()).then(|| (rule, Vec::new())));
        let values = &mut kinds[index].1;
        values.extend(Vec::from_iter(
            rule.values.iter().filter(|value| !values.contains(value)),
        ));
    }
    let mut text = String::new();
    for (OwnRule { reach, asks, .. }, values) in kinds {
        let (what, tools, argument, operator) = match reach {
            Reach::Commands if values.is_empty() => ("commands", r#""shell", "script""#, "", ""),
            Reach::Commands => ("commands", r#""shell""#, "command", "glob"),
            Reach::Reads => ("reads", r#""read""#, "path", "glob"),
            Reach::Writes => ("writes", r#""write""#, "path", "glob"),
            Reach::Hosts => ("fetches", r#""fetch""#, "url", "host"),
        };
        let mut claims = Vec::from_iter(values.is_empty().then(|| "callable = false".to_owned()));
        for chunk in values.chunks(MOST_VALUES) {
            let lines = String::from_iter(
                chunk
                    .iter()
                    .map(|value| format!("  {},\n", json_string(value))),
            );
            claims.push(format!("never = [{{ path = \"args.{argument}\", op = \"{operator}\", value = [\n{lines}] }}]"));
        }
        for (index, claim) in claims.iter().enumerate() {
            let which = if values.is_empty() { "all" } else { "some" };
            let (verb, asking) = if *asks {
                ("A person agrees to", "unless_asked = true\n")
            } else {
                ("The project forbids", "")
            };
            let part = if index > 0 {
                format!(", part {}", index + 1)
            } else {
                String::new()
            };
            text += &format!(
                "\n[[guarantee]]\nname = \"{verb} {which} {what}{part}\"\ntools = [{tools}]\n{claim}\n{asking}"
            );
        }
    }
    text
}
