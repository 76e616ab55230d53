//! The job of `policy explain`.

use crate::finding::{self, Rule};
use crate::text::diagnostic::{Result, rule_named};

#[derive(clap::Args)]
pub struct Options {
    /// The rule's name
    rule: Option<String>,
    /// Print every rule, as Markdown
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub fn run(options: &Options) -> Result<String> {
    let line = |rule: &Rule| {
        format!(
            "{:<27} {:<8} {}\n",
            rule.name,
            rule.level.name(),
            rule.finds
        )
    };
    Ok(match &options.rule {
        Some(name) => format!("# {name}\n\n{}", rule_named(name)?.explanation()),
        None if options.all => page(),
        None => finding::all().map(line).collect(),
    })
}

const PAGE_OPENING: &str = "\
# Rules

Each finding starts with the name of its rule, as in `warning[empty-require]`. Look that name up here, or in the terminal:

```console
$ policy explain empty-require
# empty-require

Level: warning. A `require` entry has no conditions.
…
```

[Linting](lint.md) defines the terms, and says how to change a level or ignore a finding. `policy explain --all` generates this page.

";

/// `docs/rules.md`.
fn page() -> String {
    let mut table = "| Rule | Level | Finds |\n|---|---|---|\n".to_owned();
    let mut sections = String::new();
    let mut group = None;
    for rule in finding::all() {
        let Rule { name, finds, .. } = rule;
        table += &format!(
            "| [`{name}`](#{name}) | {} | {finds} |\n",
            rule.level.name()
        );
        if group.replace(rule.group) != Some(rule.group) {
            sections += &format!("\n## {}\n", rule.group.title());
        }
        sections += &format!("\n### {name}\n\n{}", rule.explanation());
    }
    [PAGE_OPENING, &table, &sections].concat()
}
