//! What a change to the configuration loosens. Settings are compared as they apply to each policy, so moving them is no change.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::loosened::{Kind, Loosened};
use super::sides::Sides;
use crate::commands::diff::pair::Pair;
use crate::files;
use crate::finding;
use crate::guarantee::known_tools;
use crate::model::{Keyword, Policy};
use crate::risk::{Category, Classifier};
use crate::text::diagnostic::{Result, Severity};
use crate::text::words::{list, quote};
use crate::workspace::{Config, Guarantees, Ignore, SPECIAL, Setting};

pub fn loosened(sides: &mut Sides) -> Result<Vec<Loosened>> {
    let mut found = Vec::new();
    // The configurations whose exclusions were compared by way of a policy.
    let mut compared = BTreeSet::new();
    for pair in sides.pairs {
        let Some(loaded) = &pair.new else { continue };
        let new = sides.new_setting(&pair.path)?;
        compared.extend(new.config.iter().map(|config| config.path.clone()));
        for origin in pair.origins() {
            for mut one in of_policy(sides, pair, &loaded.policy, origin, &new)? {
                one.policies.push(files::name_of(&pair.path));
                found.push(one);
            }
        }
    }
    for path in sides.changed.clone() {
        let absolute = sides.then.absolute(&path);
        let is_compared = compared.contains(&absolute);
        if !sides.is_config(&path) || !(is_compared || sides.is_about(&path, None)) {
            continue;
        }
        if sides.was_file(&path)
            && let Err(error) = sides.then.read_config(&path)
        {
            found.push(Loosened::unreadable_before(&path, &error));
        }
        if !sides.is_file_now(&path) {
            continue;
        }
        let old = sides.then.config_of(&absolute)?;
        match sides.versions.workspace_with(&path).read_config(&path) {
            Ok(new) => {
                if !is_compared {
                    found.extend(exclusions(sides, old.as_ref(), &new));
                }
                if sides.is_about(&path, None) {
                    found.extend(idle_ignores(sides, old.as_deref(), &new));
                }
            }
            Err(error) => found.push(Loosened::unreadable_now(&path, &error)),
        }
    }
    Ok(found)
}

fn of_policy(
    sides: &mut Sides,
    pair: &Pair,
    policy: &Policy,
    origin: &Path,
    new: &Setting,
) -> Result<Vec<Loosened>> {
    let old = sides.then.setting_without_catalog(origin)?;
    let Some(config) = new.config.as_ref().or(old.config.as_ref()) else {
        return Ok(Vec::new());
    };
    let mut found = levels(&old, new, config);
    found.extend(ignores(&old, new, config));
    for export in old.exports.iter().filter(|old| !new.exports.contains(old)) {
        let summary = format!(
            "{} is no longer checked as {}'s rules for {}.",
            quote(&files::name_of(&sides.then.tree.relative(&export.file))),
            export.client.title(),
            quote(&export.server)
        );
        found.push(Loosened::new(Kind::Export, &config.source.name, summary));
    }
    let overrides = Overrides {
        before: Classifier {
            catalog: new.catalog.as_deref(),
            overrides: old.classifier().overrides,
        },
        after: new.classifier(),
        guarantees: sides.then.guarantees_of(origin),
    };
    found.extend(overrides.loosened(policy, &config.source.name));

    if let Some(config) = &new.config {
        let added = exclusions(sides, old.config.as_ref(), config);
        let excludes = |config: &Config, path| config.excludes(&sides.then.absolute(path));
        let was_excluded = old.config.is_some_and(|old| excludes(&old, origin));
        if added.is_empty() && !pair.is_added() && !was_excluded && excludes(config, &pair.path) {
            let name = quote(&files::name_of(&pair.path));
            let summary = format!("{name} is now excluded from searches.");
            found.push(Loosened::new(Kind::Exclusion, &config.source.name, summary));
        }
        found.extend(added);
    }
    Ok(found)
}

fn levels(old: &Setting, new: &Setting, config: &Config) -> Vec<Loosened> {
    let mut found = Vec::new();
    for rule in finding::all() {
        let (before, after) = (old.level(rule), new.level(rule));
        if after < before {
            let (name, before) = (rule.name, before.map_or("off", Severity::name));
            let summary = match after.map(Severity::name) {
                Some(after) => format!("The rule `{name}` is lowered from {before} to {after}."),
                None => format!("The rule `{name}` is turned off. Its level was {before}."),
            };
            found.push(Loosened::new(Kind::Rule, &config.source.name, summary));
        }
    }
    found
}

fn ignores(old: &Setting, new: &Setting, config: &Config) -> Vec<Loosened> {
    let mut found = Vec::new();
    for ignore in new.ignores() {
        let was_off = old.level(ignore.rule).is_none();
        if !was_off && !old.ignores().any(|old| includes(old, ignore)) {
            found.push(new_ignore(config, ignore));
        }
    }
    found
}

/// New ignores for policies that do not exist yet. The change that adds one would show no new ignore.
fn idle_ignores(sides: &Sides, old: Option<&Config>, new: &Config) -> Vec<Loosened> {
    let mut found = Vec::new();
    for ignore in new.ignores.iter().filter(|one| !one.policies.is_empty()) {
        let covers = |pair: &Pair| new.covers(&ignore.policies, &sides.then.absolute(&pair.path));
        let had_it = |old: &Ignore| {
            let mut globs = ignore.policies.iter();
            let has_policies = old.policies.is_empty()
                || globs.all(|glob| old.policies.iter().any(|own| own.text == glob.text));
            has_policies && includes(old, ignore)
        };
        if !sides.pairs.iter().any(covers) && !old.is_some_and(|old| old.ignores.iter().any(had_it))
        {
            found.push(new_ignore(new, ignore));
        }
    }
    found
}

fn new_ignore(config: &Config, ignore: &Ignore) -> Loosened {
    let mut scope = match &ignore.tool {
        Some(glob) => quote(&glob.source),
        None => "every tool".to_owned(),
    };
    if !ignore.policies.is_empty() {
        let globs = ignore.policies.iter().map(|glob| &glob.text);
        scope += &format!(" in {}", list(globs, "and"));
    }
    let summary = format!(
        "The rule `{}` is now ignored for {scope}.",
        ignore.rule.name
    );
    Loosened::at(Kind::Ignore, &config.source, ignore.span, summary)
}

/// Whether `wide` is for the rule and all the tools of `narrow`. No glob is every tool.
fn includes(wide: &Ignore, narrow: &Ignore) -> bool {
    if wide.rule != narrow.rule {
        return false;
    }
    let Some(wide) = &wide.tool else { return true };
    let Some(narrow) = &narrow.tool else {
        return false;
    };
    let (wide_text, text) = (wide.source.as_str(), narrow.source.as_str());
    let prefix = wide_text.strip_suffix('*');
    wide_text == text
        || (!text.contains(SPECIAL) && wide.names(text))
        || prefix.is_some_and(|prefix| !prefix.contains(SPECIAL) && text.starts_with(prefix))
}

fn exclusions(sides: &Sides, old: Option<&Arc<Config>>, new: &Config) -> Vec<Loosened> {
    let mut found = Vec::new();
    for glob in &new.exclude {
        let was_excluded = old.is_some_and(|old| {
            let has_moved = !sides.is_file_now(&sides.then.tree.relative(&old.path));
            let is_same = old.exclude.iter().any(|own| {
                old.root.join(&own.text) == new.root.join(&glob.text)
                    || (has_moved && own.text == glob.text)
            });
            let stem = glob.stem(&sides.versions.now.tree, &new.root);
            is_same || old.excludes_all_in(&stem)
        });
        if !was_excluded {
            let summary = format!("{} is now excluded from searches.", quote(&glob.text));
            found.push(Loosened::at(
                Kind::Exclusion,
                &new.source,
                glob.span,
                summary,
            ));
        }
    }
    found
}

/// Both classifiers have the new catalog, so that they differ only in their overrides.
struct Overrides<'a> {
    before: Classifier<'a>,
    after: Classifier<'a>,
    /// Those of the merge base.
    guarantees: Guarantees,
}

impl Overrides<'_> {
    fn loosened(&self, policy: &Policy, file: &str) -> Vec<Loosened> {
        let is_overridden = |tool: &&str| {
            let mut all = self.before.overrides.iter().chain(self.after.overrides);
            all.any(|(glob, _)| glob.names(tool))
        };
        let mut tools = known_tools(policy, self.after);
        tools.retain(is_overridden);
        let mut lowered = tools.clone();
        lowered.retain(|tool| self.is_lowered(tool));

        let mut summaries = Vec::new();
        for (glob, category) in self.after.overrides {
            let mut old = self.before.overrides.iter();
            if old.any(|old| old.0 == *glob && old.1 == *category) {
                continue;
            }
            let is_covered = |tool: &&str| glob.names(tool);
            let own: Vec<&str> = lowered.extract_if(.., |tool| is_covered(tool)).collect();
            let mut covered = tools.iter().copied().filter(is_covered);
            if own.is_empty() && covered.any(|tool| self.was_set_or_is_raised(tool)) {
                continue;
            }
            let (name, category) = (quote(&glob.source), category.name());
            let mut summary = format!("A new override gives {name} the category {category}.");
            for tool in own {
                let before = self.before.classify(tool).category.name();
                summary += &format!(" {} was {before}.", quote(tool));
            }
            summaries.push(summary);
        }
        // Taking an override away, or putting another first, can lower a tool too.
        for tool in lowered {
            let (before, after) = self.categories(tool);
            summaries.push(format!(
                "The category of {} goes from {} to {}.",
                quote(tool),
                before.name(),
                after.name()
            ));
        }
        let entry = |summary| Loosened::new(Kind::Category, file, summary);
        summaries.into_iter().map(entry).collect()
    }

    fn categories(&self, tool: &str) -> (Category, Category) {
        let (before, after) = (self.before.classify(tool), self.after.classify(tool));
        (before.category, after.category)
    }

    /// A riskier category counts too, if it takes the tool out of a guarantee.
    fn is_lowered(&self, tool: &str) -> bool {
        let (before, after) = self.categories(tool);
        let leaves_guarantee = self.guarantees.written.iter().any(|written| {
            let categories = &written.guarantee.selection.categories;
            categories.contains(&before) && !categories.contains(&after)
        });
        after < before || leaves_guarantee
    }

    fn was_set_or_is_raised(&self, tool: &str) -> bool {
        let (before, after) = self.categories(tool);
        after > before || !self.before.classify(tool).guessed
    }
}
