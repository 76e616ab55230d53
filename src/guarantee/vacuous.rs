//! Guarantees that would hold only because they miss what they were meant for.

use super::claim::{Claim, Guarantee, Selection};
use super::file::Written;
use super::prove::{Status, applies, prove};
use super::select::{Selected, known_tools, select};
use super::statement::{Check, Declared, Statement};
use crate::analysis::Solver;
use crate::model::{CatalogTool, Effect, Policy, Test};
use crate::risk::Classifier;
use crate::schema::{ItemPath, Lookup, Segment};
use crate::text::Span;
use crate::text::diagnostic::Diagnostic;
use crate::text::json::Kind;
use crate::text::words::{list, near_miss, quote};

/// A policy that a guarantee is for.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub policy: &'a Policy,
    pub classifier: Classifier<'a>,
}

/// What a guarantee selects in one policy.
struct Reach<'a> {
    subject: Subject<'a>,
    known: Vec<&'a str>,
    selected: Vec<Selected>,
}

/// The error, if the guarantee or a part of it checks nothing in any of `subjects`.
pub fn checks_nothing(written: &Written, subjects: &[Subject]) -> Option<Diagnostic> {
    let guarantee = &written.guarantee;
    let mut reaches = Vec::new();
    for subject in subjects {
        let Subject { policy, classifier } = *subject;
        // Where the selection is unknown, so is the proof, which fails the run.
        let selected = select(policy, classifier, guarantee, &mut Solver::thorough()).ok()?;
        reaches.push(Reach {
            subject: *subject,
            known: known_tools(policy, classifier),
            selected,
        });
    }
    let search = Search { written, reaches };
    search
        .misspelt_tool()
        .or_else(|| search.no_tool())
        .or_else(|| search.misspelt_glob())
        .or_else(|| search.missing_argument())
        .or_else(|| search.wrong_kind())
        .or_else(|| search.arguments_apart())
        .or_else(|| search.contradiction())
}

struct Search<'a> {
    written: &'a Written,
    reaches: Vec<Reach<'a>>,
}

impl Search<'_> {
    fn error(&self, place: Span, cause: &str, help: String) -> Diagnostic {
        let name = quote(&self.written.guarantee.name);
        let message = format!("the guarantee {name} checks nothing {cause}");
        Diagnostic::error(message, help).label(&self.written.source, place, "here")
    }

    fn known(&self) -> impl Iterator<Item = &str> {
        self.reaches
            .iter()
            .flat_map(|reach| reach.known.iter().copied())
    }

    fn selected(&self) -> impl Iterator<Item = &Selected> {
        self.reaches.iter().flat_map(|reach| &reach.selected)
    }

    fn misspelt_tool(&self) -> Option<Diagnostic> {
        let Guarantee {
            selection, claim, ..
        } = &self.written.guarantee;
        for (glob, place) in selection.tools.iter().zip(&self.written.tools) {
            if !glob.is_outright() || self.known().any(|tool| glob.names(tool)) {
                continue;
            }
            let others = self
                .known()
                .filter(|name| self.selected().all(|tool| tool.name != *name));
            let help = match near_miss(&glob.source, others) {
                Some(near) => format!("Did you mean {}?", quote(near.word)),
                // Otherwise a tool that must stay callable could be dropped from the policy unnoticed.
                None if matches!(claim, Claim::Callable(true)) => {
                    "Add the tool to the policy, or take it out of the guarantee.".to_owned()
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

    /// One glob among several. It may be there for tools to come, so only a clear slip counts.
    fn misspelt_glob(&self) -> Option<Diagnostic> {
        let selection = &self.written.guarantee.selection;
        for (glob, place) in selection.tools.iter().zip(&self.written.tools) {
            if glob.is_outright() || self.known().any(|tool| glob.names(tool)) {
                continue;
            }
            if let Some(near) = self.near_glob(&glob.source)
                && is_slip(&glob.source, &near)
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
        for (path, place) in paths.iter().zip(&self.written.paths) {
            let answers: Vec<Presence> = self
                .reaches
                .iter()
                .flat_map(|reach| reach.presence(path))
                .collect();
            if answers.contains(&Presence::Present) {
                continue;
            }
            let mut others = Vec::new();
            for answer in &answers {
                if let Presence::Absent { instead } = answer {
                    others.extend(instead.iter().map(String::as_str));
                }
            }
            others.sort_unstable();
            others.dedup();
            let text = path.to_string();
            let help = match near_miss(&text, others.iter().copied()) {
                Some(near) => format!("Did you mean {}?", quote(near.word)),
                None if answers.contains(&Presence::Open) => continue,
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

    /// A statement that no value of the argument's kind can break, such as a `glob` on a list.
    fn wrong_kind(&self) -> Option<Diagnostic> {
        let claim = &self.written.guarantee.claim;
        for (statement, place) in claim.statements().iter().zip(&self.written.paths) {
            let mut takers = Vec::new();
            for reach in &self.reaches {
                for tool in reach.selected.iter().filter(|tool| !tool.is_new) {
                    takers.push(Declared::of(
                        &statement.path,
                        reach.subject.classifier.entry(&tool.name),
                    ));
                }
            }
            takers.retain(|declared| !declared.is_lacking);
            let is_blind = |kind: &Kind| statement.check.is_blind_to(*kind, claim.sense());
            let is_missed = |declared: &Declared| {
                !declared.kinds.is_empty() && declared.kinds.iter().all(is_blind)
            };
            if let Some(kind) = takers.first().and_then(|declared| declared.kinds.first())
                && takers.iter().all(is_missed)
                && self.is_proved()
            {
                let path = &statement.path;
                let help = match kind {
                    Kind::Array => format!("Did you mean {}?", quote(&format!("{path}[]"))),
                    _ => "Use an operator that reads such a value.".to_owned(),
                };
                let cause = format!(
                    "for {}: it is {}, which the condition cannot read",
                    quote(&path.to_string()),
                    kind.described()
                );
                return Some(self.error(*place, &cause, help));
            }
        }
        None
    }

    /// If not, a call that does not fit the schema breaks it, and the run fails on that.
    fn is_proved(&self) -> bool {
        self.reaches.iter().all(|reach| {
            let Subject { policy, classifier } = reach.subject;
            matches!(
                prove(policy, classifier, &self.written.guarantee, None).status,
                Status::Proved
            )
        })
    }

    fn arguments_apart(&self) -> Option<Diagnostic> {
        let claim = &self.written.guarantee.claim;
        for reach in &self.reaches {
            if reach
                .selected
                .iter()
                .any(|tool| applies(claim, tool, reach.subject.classifier))
            {
                return None;
            }
        }
        let cause = "as no selected tool has all of its arguments";
        Some(self.error(self.written.name, cause, ONE_EACH.to_owned()))
    }

    /// A `never` that holds even where all is allowed, such as one for `main` and `master` at once.
    fn contradiction(&self) -> Option<Diagnostic> {
        let claim = &self.written.guarantee.claim;
        let is_pattern =
            |statement: &Statement| matches!(statement.check, Check::Test(Test::Regex(_)));
        if !matches!(claim, Claim::Never(statements) if statements.len() > 1 || statements.iter().any(is_pattern))
        {
            return None;
        }
        let open = self.reaches.first()?.subject.policy.with(|rules| {
            rules.default = Effect::Allow;
            rules.hide.clear();
            rules.tools.clear();
            rules.all_tools.clear();
        });
        let of_any_tool = Guarantee {
            selection: Selection::default(),
            ..self.written.guarantee.clone()
        };
        let classifier = Classifier {
            catalog: None,
            overrides: &[],
        };
        match prove(&open, classifier, &of_any_tool, None).status {
            Status::Proved if claim.statements().len() == 1 => {
                let help = "Look for a `^` or `$` in the middle of it.".to_owned();
                Some(self.error(self.written.name, "as no text matches its pattern", help))
            }
            Status::Proved => {
                let cause = "as no call can meet all of its conditions";
                Some(self.error(self.written.name, cause, ONE_EACH.to_owned()))
            }
            Status::Broken(_) | Status::Unknown { .. } => None,
        }
    }
}

/// Whether two letters are swapped, or one inside the word is left out or added. Another word, such as `patch_*` for `watch_*`, is no slip.
fn is_slip(written: &str, meant: &str) -> bool {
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
enum Presence {
    Present,
    /// Its schema does not say.
    Open,
    /// With the paths that the schema has in its place.
    Absent {
        instead: Vec<String>,
    },
}

impl Reach<'_> {
    /// What is known of the selected tools.
    fn presence(&self, path: &ItemPath) -> Vec<Presence> {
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
                answers.push(Presence::Present);
            }
        }
        // With no schema to go by, the guarantee is taken at its word.
        if answers.is_empty() && !self.selected.is_empty() {
            answers.push(Presence::Present);
        }
        answers
    }
}

fn presence_in(tool: &CatalogTool, path: &ItemPath) -> Presence {
    let (depth, parent) = match tool.lookup(path) {
        Lookup::Yes(_) => return Presence::Present,
        Lookup::Maybe if tool.takes_no_arguments() => (0, tool.root()),
        Lookup::Maybe => return Presence::Open,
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
    Presence::Absent { instead }
}
