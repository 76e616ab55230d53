//! A file for each rule, holding its check and its explanation.

mod prelude;

use super::rule::{Group, Rule};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::{near_miss, quote};
use crate::workspace::KnownRule;

/// Declares each rule's module, and lists its `RULE` in `ALL`.
///
/// The name and the `if` are for rustfmt, which finds modules inside no macro but one of this shape.
macro_rules! cfg_if {
    (if #[cfg(all())] { $($visibility:vis mod $rule:ident;)* }) => {
        $($visibility mod $rule;)*

        pub static ALL: &[Rule] = &[$($rule::RULE),*];
    };
}

// One line for each rule, in the order of the rules page.
cfg_if! {
    if #[cfg(all())] {
        mod invalid_json;
        mod duplicate_key;
        mod unknown_key;
        mod schema;
        mod invalid_regex;
        mod execute_without_limits;
        mod write_without_limits;
        mod destructive_unguarded;
        mod financial_unguarded;
        mod financial_without_cap;
        mod loose_limit;
        pub mod execute_without_conditions;
        mod freeform_argument;
        mod exposes_secrets;
        mod default_allow;
        mod unclassified_tool;
        mod wildcard_name;
        mod unknown_tool;
        mod unknown_argument;
        mod type_mismatch;
        mod hidden_and_listed;
        mod denies_everything;
        mod shared_counter;
        mod increment_unguarded;
        mod empty_require;
        mod unanchored_allowlist;
        mod imprecise_number;
        pub mod unused_ignore;
        mod unsatisfiable;
        mod redundant_rule;
        mod deny_bypass;
        mod path_escape;
        mod loose_boundary;
        mod command_chaining;
        mod sql_write;
        mod deny_omitted;
        mod dead_rule;
        mod budget_overrun;
        mod deny_respelled;
        mod unguarded_sibling;
    }
}

pub fn named(name: &str) -> Option<&'static Rule> {
    ALL.iter().find(|rule| rule.name == name)
}

/// As `named`, for a name that the user typed.
pub fn find(name: &str) -> Result<&'static Rule> {
    if let Some(rule) = named(name) {
        return Ok(rule);
    }
    let guess = match near_miss(name, names()) {
        Some(near) => format!("Did you mean `{}`? ", near.word),
        None => String::new(),
    };
    fail(
        format!("there is no rule {}", quote(name)),
        format!("{guess}`policy explain` lists the rules."),
    )
}

pub fn names() -> Vec<&'static str> {
    ALL.iter().map(|rule| rule.name).collect()
}

/// What a configuration is checked against.
pub fn known_rules() -> Vec<KnownRule> {
    let known = |rule: &Rule| KnownRule {
        name: rule.name,
        level: rule.level,
        is_validity: rule.group == Group::Validity,
    };
    ALL.iter().map(known).collect()
}

const PAGE_OPENING: &str = "\
# Lint rules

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
pub fn page() -> String {
    let mut page = PAGE_OPENING.to_owned();
    page.push_str("| Rule | Level | Finds |\n|---|---|---|\n");
    for Rule {
        name, level, finds, ..
    } in ALL
    {
        page.push_str(&format!(
            "| [`{name}`](#{name}) | {} | {finds} |\n",
            level.name()
        ));
    }
    let groups = [
        (Group::Validity, "Validity"),
        (Group::Risk, "Risk"),
        (Group::Mistakes, "Mistakes"),
        (Group::Analysis, "Proved by analysis"),
        (Group::Holes, "Holes"),
    ];
    for (group, title) in groups {
        page.push_str(&format!("\n## {title}\n"));
        for rule in ALL.iter().filter(|rule| rule.group == group) {
            page.push_str(&format!("\n### {}\n\n{}", rule.name, rule.explanation()));
        }
    }
    page
}
