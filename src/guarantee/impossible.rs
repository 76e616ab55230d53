//! Guarantees that cannot be what their author meant, and would hold only because they miss it.

use foldhash::HashSet;

use super::claim::{Claim, Guarantee};
use super::file::Written;
use super::prover::Subject;
use super::select::{Selected, known_tools, select};
use super::statement::{Check, Statement};
use crate::analysis::{Solver, may_be_callable};
use crate::model::{CatalogTool, Formula, Glob};
use crate::schema::{ItemPath, Lookup, Segment};
use crate::text::Span;
use crate::text::diagnostic::Diagnostic;
use crate::text::json::Kind;
use crate::text::words::{list, near_miss, quote};

/// What a guarantee selects in one policy.
struct InPolicy<'a> {
    subject: Subject<'a>,
    known: Vec<&'a str>,
    selected: Vec<Selected>,
}

/// The error, if the guarantee or a part of it checks nothing in any of `subjects`.
pub fn impossible(written: &Written, subjects: &[Subject]) -> Option<Diagnostic> {
    let guarantee = &written.guarantee;
    let mut scopes = Vec::new();
    for subject in subjects {
        let Subject { policy, classifier } = *subject;
        // Where the selection is unknown, so is the proof, which fails the run.
        let selected = select(policy, classifier, guarantee, &mut Solver::thorough()).ok()?;
        scopes.push(InPolicy {
            subject: *subject,
            known: known_tools(policy, classifier),
            selected,
        });
    }
    let review = Review { written, scopes };
    review
        .wildcard_in_value()
        .or_else(|| review.repeated_operator())
        .or_else(|| review.misspelt_tool())
        .or_else(|| review.no_tool())
        .or_else(|| review.misspelt_glob())
        .or_else(|| review.missing_argument())
        .or_else(|| review.wrong_kind())
        .or_else(|| review.arguments_apart())
        .or_else(|| review.contradiction())
}

struct Review<'a> {
    written: &'a Written,
    scopes: Vec<InPolicy<'a>>,
}

impl Review<'_> {
    fn error(&self, place: Span, cause: &str, help: String) -> Diagnostic {
        let name = quote(&self.written.guarantee.name);
        let message = format!("the guarantee {name} checks nothing {cause}");
        Diagnostic::error(message, help).label(&self.written.source, place, "here")
    }

    fn known(&self) -> impl Iterator<Item = &str> {
        self.scopes
            .iter()
            .flat_map(|scope| scope.known.iter().copied())
    }

    fn selected(&self) -> impl Iterator<Item = &Selected> {
        self.scopes.iter().flat_map(|scope| &scope.selected)
    }

    /// Each statement, with the place of each of its paths.
    fn statements(&self) -> impl Iterator<Item = (&Statement, &[Span])> {
        let mut places = self.written.paths.as_slice();
        self.written
            .guarantee
            .claim
            .statements()
            .iter()
            .map(move |statement| {
                let (own, rest) = places.split_at(statement.paths.len());
                places = rest;
                (statement, own)
            })
    }

    fn wildcard_in_value(&self) -> Option<Diagnostic> {
        self.statements().find_map(|(statement, places)| {
            let Check::Test(test) = &statement.check else {
                return None;
            };
            let text = test.texts().find(|text| text.contains('*'))?;
            let cause = format!(
                "for {}: to `{}`, a `*` is no wildcard",
                quote(text),
                test.operator()
            );
            let help =
                "Write `op = \"glob\"`, which takes a list too. There, `[*]` is a plain star.";
            Some(self.error(places[0], &cause, help.to_owned()))
        })
    }

    fn repeated_operator(&self) -> Option<Diagnostic> {
        let all = Vec::from_iter(self.statements());
        let (statement, places) = all.iter().enumerate().find_map(|(index, later)| {
            let repeats = |(earlier, _): &(&Statement, _)| {
                earlier.check.operator() == later.0.check.operator()
                    && earlier
                        .paths
                        .iter()
                        .any(|path| later.0.paths.contains(path))
            };
            all[..index].iter().any(repeats).then_some(later)
        })?;
        let cause = format!(
            "unless one value meets both of its `{}` conditions",
            statement.check.operator()
        );
        let help = "`never` forbids a call that meets all of its conditions at once. For \"either\", write one condition with a list as its value, or two guarantees.";
        matches!(self.written.guarantee.claim, Claim::Never(_))
            .then(|| self.error(places[0], &cause, help.to_owned()))
    }

    /// Whether a tool of this name exists. Where there is a catalog, it alone says so.
    fn exists(&self, glob: &Glob) -> bool {
        self.scopes
            .iter()
            .any(|scope| match scope.subject.classifier.catalog {
                Some(catalog) if catalog.get(&glob.source).is_some() => true,
                Some(catalog) => catalog.tools().iter().any(|tool| glob.names(&tool.name)),
                None if scope.subject.policy.mentions(&glob.source) => true,
                None => scope.known.iter().any(|tool| glob.names(tool)),
            })
    }

    /// A name, or one alternative between braces.
    fn misspelt_tool(&self) -> Option<Diagnostic> {
        let Guarantee {
            selection, claim, ..
        } = &self.written.guarantee;
        let has_catalogs = self
            .scopes
            .iter()
            .all(|scope| scope.subject.classifier.catalog.is_some());
        let mut names = Vec::new();
        for (glob, place) in selection.tools.iter().zip(&self.written.tools) {
            let alternatives = Glob::spelt_out(&glob.source);
            let is_literal = alternatives.len() > 1 && self.known().any(|tool| tool == glob.source);
            if !is_literal && (glob.is_outright() || alternatives.len() > 1) {
                names.extend(
                    alternatives
                        .iter()
                        .filter_map(|one| Some((Glob::new(one).ok()?, place))),
                );
            }
        }
        let selected = HashSet::from_iter(self.selected().map(|tool| tool.name.as_str()));
        for (glob, place) in names {
            if self.exists(&glob) {
                continue;
            }
            let others = self.known().filter(|name| !selected.contains(name));
            let help = match near_miss(&glob.source, others) {
                Some(near) => format!("Did you mean {}?", quote(near.word)),
                // Otherwise a tool that must stay callable could be dropped from the policy unnoticed.
                None if matches!(claim, Claim::Callable(true)) => {
                    "Add the tool to the policy, or take it out of the guarantee.".to_owned()
                }
                None if has_catalogs => {
                    "Write the name as the catalog has it, or take it out.".to_owned()
                }
                None => continue,
            };
            let cause = format!("for {}: there is no such tool", quote(&glob.source));
            return Some(self.error(*place, &cause, help));
        }
        None
    }

    fn no_tool(&self) -> Option<Diagnostic> {
        if self.selected().next().is_some() {
            return None;
        }
        let globs = &self.written.guarantee.selection.tools;
        let cause = "as it selects no tool";
        for (glob, place) in globs.iter().zip(&self.written.tools) {
            if !self.known().any(|tool| glob.names(tool))
                && let Some(near) = self.near_glob(&glob.source)
            {
                return Some(self.error(*place, cause, format!("Did you mean {}?", quote(&near))));
            }
        }
        let mut known: Vec<&str> = self.known().collect();
        known.sort_unstable();
        known.dedup();
        let help = if known.is_empty() {
            "The policy names no tool. Put the server's `tools.json` beside it.".to_owned()
        } else {
            format!(
                "`tools`, `categories` and `except` together leave none of {}.\nA tool is known from the policy or its catalog, and `policy classify` shows its category.",
                list(known, "and")
            )
        };
        Some(self.error(self.written.name, cause, help))
    }

    /// One glob among several. It may be there for tools to come, so only a clear typo counts.
    fn misspelt_glob(&self) -> Option<Diagnostic> {
        let selection = &self.written.guarantee.selection;
        for (glob, place) in selection.tools.iter().zip(&self.written.tools) {
            if glob.is_outright() || self.known().any(|tool| glob.names(tool)) {
                continue;
            }
            if let Some(near) = self.near_glob(&glob.source)
                && is_typo(&glob.source, &near)
                && selection.tools.iter().all(|other| other.source != near)
            {
                let cause = format!("for {}: no tool matches it", quote(&glob.source));
                return Some(self.error(*place, &cause, format!("Did you mean {}?", quote(&near))));
            }
        }
        None
    }

    /// `delete_*` for `delte_*`, and `*_file` for `*_flie`.
    fn near_glob(&self, glob: &str) -> Option<String> {
        let mut candidates = Vec::new();
        for tool in self.known() {
            for (at, _) in tool.match_indices(['_', '-', '.']) {
                candidates.push(format!("{}*", &tool[..=at]));
                candidates.push(format!("*{}", &tool[at..]));
            }
            candidates.push(tool.to_owned());
        }
        Some(
            near_miss(glob, candidates.iter().map(String::as_str))?
                .word
                .to_owned(),
        )
    }

    fn missing_argument(&self) -> Option<Diagnostic> {
        let paths = self.written.guarantee.claim.paths();
        // A list of paths may name one for tools to come, so there only a clear typo counts.
        let is_one_of_several = |path: &ItemPath| {
            self.statements()
                .any(|(one, _)| one.paths.len() > 1 && one.paths.contains(path))
        };
        for (path, place) in paths.iter().zip(&self.written.paths) {
            let answers: Vec<Takes> = self
                .scopes
                .iter()
                .flat_map(|scope| scope.presence(path))
                .collect();
            if answers.contains(&Takes::Present) {
                continue;
            }
            let mut others = Vec::new();
            for answer in &answers {
                if let Takes::Absent { instead } = answer {
                    others.extend(instead.iter().map(String::as_str));
                }
            }
            others.sort_unstable();
            others.dedup();
            others.retain(|other| {
                paths
                    .iter()
                    .all(|own| own.outer().to_string() != *other || own.outer() == path.outer())
            });
            let text = path.to_string();
            let help = match near_miss(&text, others.iter().copied()) {
                Some(near) => format!("Did you mean {}?", quote(near.word)),
                None if answers.contains(&Takes::Open) || is_one_of_several(path) => continue,
                None if others.is_empty() => {
                    "Select other tools, or bring the catalog up to date.".to_owned()
                }
                None => format!("The catalog gives them {}.", list(others, "and")),
            };
            let cause = format!("for {}: no selected tool has that argument", quote(&text));
            return Some(self.error(*place, &cause, help));
        }
        None
    }

    /// A statement that cannot read the argument of one of its callable tools, such as a `glob` on a list.
    fn wrong_kind(&self) -> Option<Diagnostic> {
        for scope in &self.scopes {
            let Subject { policy, classifier } = scope.subject;
            for tool in &scope.selected {
                for (statement, places) in self.statements() {
                    let taken = statement.taken_by(classifier.described(&tool.name));
                    let mut unread = taken.iter().filter(|(_, declared)| {
                        !declared
                            .kinds
                            .iter()
                            .any(|kind| statement.check.reads(*kind))
                    });
                    if let Some((path, kind)) =
                        unread.find_map(|(path, declared)| Some((path, declared.kinds.first()?)))
                        && may_be_callable(
                            policy.without_questions(),
                            &tool.name,
                            &mut Solver::quick(),
                        )
                    {
                        let help = match kind {
                            Kind::Array => format!("Add {} to `path`, which takes a list.", quote(&format!("{path}[]"))),
                            _ => "Give that tool a guarantee of its own, with an operator that reads such a value, and except it here.".to_owned(),
                        };
                        let (name, tool) = (quote(&path.to_string()), quote(&tool.name));
                        let cause = format!(
                            "for {name} of {tool}: it is {}, which the condition cannot read",
                            kind.described()
                        );
                        return Some(self.error(places[0], &cause, help));
                    }
                }
            }
        }
        None
    }

    fn arguments_apart(&self) -> Option<Diagnostic> {
        let claim = &self.written.guarantee.claim;
        for scope in &self.scopes {
            if scope
                .selected
                .iter()
                .any(|tool| claim.applies_to(scope.subject.classifier.described(&tool.name)))
            {
                return None;
            }
        }
        if !matches!(claim, Claim::Never(statements) if statements.len() > 1) {
            let help = "Select other tools, or bring the catalog up to date.";
            return Some(self.error(
                self.written.name,
                "as no selected tool has any of its arguments",
                help.to_owned(),
            ));
        }
        let cause = "as no selected tool has all of its arguments";
        Some(self.error(self.written.name, cause, ONE_EACH.to_owned()))
    }

    /// A `never` that no values can meet, such as one for an amount above 10 and below 5.
    fn contradiction(&self) -> Option<Diagnostic> {
        let Claim::Never(statements) = &self.written.guarantee.claim else {
            return None;
        };
        let met = statements
            .iter()
            .map(|Statement { paths, check, .. }| match check {
                Check::Test(test) if !paths.iter().any(ItemPath::has_items) => Formula::any(
                    paths
                        .iter()
                        .map(|path| Formula::test(&path.outer(), test.clone())),
                ),
                _ => Formula::always(),
            });
        let (cause, help) = match statements.len() {
            1 => (
                "as no text matches its pattern",
                "Look for a `^` or `$` in the middle of it.",
            ),
            _ => ("as no call can meet all of its conditions", ONE_EACH),
        };
        let is_impossible = Formula::all(met).is_possible(&mut Solver::thorough()) == Ok(false);
        is_impossible.then(|| self.error(self.written.name, cause, help.to_owned()))
    }
}

/// Whether two letters are swapped, or one inside the word is left out or added. Another word, such as `patch_*` for `watch_*`, is no typo.
fn is_typo(written: &str, meant: &str) -> bool {
    let (written, meant): (Vec<char>, Vec<char>) =
        (written.chars().collect(), meant.chars().collect());
    let same = written
        .iter()
        .zip(&meant)
        .take_while(|(a, b)| a == b)
        .count();
    match (&written[same..], &meant[same..]) {
        _ if same == 0 => false,
        ([a, b, rest @ ..], [c, d, others @ ..]) if a == d && b == c => rest == others,
        (rest, others) => rest.get(1..) == Some(others) || others.get(1..) == Some(rest),
    }
}

const ONE_EACH: &str = "`never` forbids a call that meets all of the conditions at once. To forbid each, give it a guarantee of its own, or use `in`.";

/// Whether a tool has an argument.
#[derive(PartialEq, Eq)]
enum Takes {
    Present,
    /// Its schema does not say.
    Open,
    /// With the paths that the schema has in its place.
    Absent {
        instead: Vec<String>,
    },
}

impl InPolicy<'_> {
    /// What is known of the selected tools.
    fn presence(&self, path: &ItemPath) -> Vec<Takes> {
        let Subject { policy, classifier } = self.subject;
        let mut answers = Vec::new();
        for tool in &self.selected {
            if let Some(entry) = classifier.entry(&tool.name) {
                answers.push(presence_in(entry, path));
            } else if let Some(index) = policy.standing(&tool.name).listed
                && policy.tools[index]
                    .conditions()
                    .any(|condition| condition.path == path.outer())
            {
                answers.push(Takes::Present);
            }
        }
        // With no schema to go by, the guarantee is taken at its word.
        if answers.is_empty() && !self.selected.is_empty() {
            answers.push(Takes::Present);
        }
        answers
    }
}

fn presence_in(tool: &CatalogTool, path: &ItemPath) -> Takes {
    let (depth, parent) = match tool.lookup(path) {
        Lookup::Yes(_) => return Takes::Present,
        Lookup::Maybe if tool.takes_no_arguments() => (0, tool.root()),
        Lookup::Maybe => return Takes::Open,
        Lookup::No { depth, parent } => (depth, parent),
    };
    let segments = path.segments();
    let with = |others: &[Segment]| {
        ItemPath::from_segments([&segments[..depth], others, &segments[depth + 1..]].concat())
            .to_string()
    };
    let instead = match &segments[depth] {
        Segment::Items => vec![with(&[])],
        key if parent.items().is_some() && !parent.may_be(Kind::Object) => {
            vec![with(&[Segment::Items, key.clone()])]
        }
        Segment::Key(_) => {
            let keys = parent.keys().into_iter();
            keys.map(|key| with(&[Segment::Key(key.to_owned())]))
                .collect()
        }
    };
    Takes::Absent { instead }
}
