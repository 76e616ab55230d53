//! The tools that a guarantee speaks of.

use foldhash::HashSet;

use super::claim::{Claim, Guarantee, Selection};
use crate::analysis::{Answer, Solver};
use crate::model::{ArgPath, Choices, Effect, Formula, Glob, Keyword, Policy, Test, Value};
use crate::risk::{Category, Classifier};

#[derive(Clone, Debug)]
pub struct Selected {
    pub name: String,
    /// It stands for any tool that the server may add.
    pub is_new: bool,
}

/// The names under `tools` and `hide`, then the rest of the catalog's.
pub fn known_tools<'a>(policy: &'a Policy, classifier: Classifier<'a>) -> Vec<&'a str> {
    let offered = classifier
        .catalog
        .iter()
        .flat_map(|catalog| catalog.tools());
    let mut names: Vec<&str> = policy
        .tool_names()
        .chain(offered.map(|tool| tool.name.as_str()))
        .collect();
    let mut seen = HashSet::default();
    names.retain(|name| seen.insert(*name));
    names
}

/// The known tools that the guarantee selects, whatever arguments they take, and one that stands for new tools.
pub fn select(
    policy: &Policy,
    classifier: Classifier,
    guarantee: &Guarantee,
    solver: &mut Solver,
) -> Answer<Vec<Selected>> {
    let selection = &guarantee.selection;
    let known = known_tools(policy, classifier);
    let mut selected = Vec::from_iter(
        known
            .iter()
            .filter_map(|name| select_known(selection, classifier, name)),
    );
    // That a tool which does not exist could be called says nothing.
    let counts_new =
        policy.default == Effect::Allow && !matches!(guarantee.claim, Claim::Callable(true));
    if counts_new && let Some(name) = new_name(selection, &known, solver)? {
        selected.push(Selected { name, is_new: true });
    }
    Ok(selected)
}

/// As `select`, for a caller who asks about one tool only. It may give others too.
pub fn select_one(
    policy: &Policy,
    classifier: Classifier,
    guarantee: &Guarantee,
    name: &str,
    solver: &mut Solver,
) -> Answer<Vec<Selected>> {
    if policy.mentions(name) || classifier.entry(name).is_some() {
        return Ok(Vec::from_iter(select_known(
            &guarantee.selection,
            classifier,
            name,
        )));
    }
    select(policy, classifier, guarantee, solver)
}

fn select_known(selection: &Selection, classifier: Classifier, name: &str) -> Option<Selected> {
    let categories = &selection.categories;
    let is_selected = selection.covers(name)
        && (categories.is_empty() || categories.contains(&classifier.classify(name).category));
    is_selected.then(|| Selected {
        name: name.to_owned(),
        is_new: false,
    })
}

impl Guarantee {
    /// Whether it says that this tool can be called.
    pub fn wants_callable(&self, name: &str, classifier: Classifier) -> bool {
        matches!(self.claim, Claim::Callable(true))
            && select_known(&self.selection, classifier, name).is_some()
    }
}

impl Selection {
    /// Whether `tools` and `except` leave this name in.
    pub(super) fn covers(&self, name: &str) -> bool {
        (self.tools.is_empty() || self.tools.name(name)) && !self.except.name(name)
    }
}

/// A name that the selection covers and no known tool has. A new tool may be of any category, whatever its name.
fn new_name(selection: &Selection, known: &[&str], solver: &mut Solver) -> Answer<Option<String>> {
    let verb = match selection.categories.first() {
        Some(Category::Destructive) => "delete",
        Some(Category::Financial) => "pay",
        Some(category) => category.name(),
        None => "any",
    };
    let mut natural: Vec<String> = selection
        .tools
        .iter()
        .map(|glob| glob.source.replace('*', "new_tool"))
        .collect();
    natural.insert(0, format!("{verb}_new_tool"));
    natural.retain(|name| {
        !name.contains(['?', '[', '{']) && selection.covers(name) && !known.contains(&name.as_str())
    });
    if let Some(name) = natural.into_iter().next() {
        return Ok(Some(name));
    }
    let path = ArgPath::of(["name".to_owned()]);
    let any_of = |globs: &[Glob]| {
        Formula::any(
            globs
                .iter()
                .map(|glob| Formula::test(&path, Test::Regex(glob.pattern.clone()))),
        )
    };
    let taken = known
        .iter()
        .map(|name| Value::Text((*name).to_owned()))
        .collect();
    let covered = if selection.tools.is_empty() {
        Formula::text(&path)
    } else {
        any_of(&selection.tools)
    };
    let free = Formula::all([
        covered,
        !any_of(&selection.except),
        !Formula::test(&path, Test::In(Choices::new(taken))),
    ]);
    let Some(args) = free.solve(solver)? else {
        return Ok(None);
    };
    Ok(path
        .find(args.view())
        .and_then(|name| name.as_str())
        .map(String::from))
}
