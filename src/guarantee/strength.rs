//! Whether one guarantee promises all that another does, whatever the policy.

use super::claim::{Claim, Guarantee, Selection};
use super::statement::{Check, Statement};
use crate::analysis::Solver;
use crate::model::{ArgPath, Formula, Glob, Keyword, Test};
use crate::text::words::json_string;

impl Guarantee {
    /// False also where it could not be shown.
    pub fn implies(&self, other: &Self) -> bool {
        claim_implies(&self.claim, &other.claim) && includes(&self.selection, &other.selection)
    }

    /// All but the name, on one line.
    pub fn described(&self) -> String {
        let Selection {
            tools,
            categories,
            except,
        } = &self.selection;
        let sources = |globs: &[Glob]| globs.iter().map(|glob| json_string(&glob.source)).collect();
        let categories = categories.iter().map(|one| one.name().to_owned());
        let lists: [(&str, Vec<String>); 3] = [
            ("tools", sources(tools)),
            ("categories", categories.collect()),
            ("except", sources(except)),
        ];
        let mut parts = Vec::new();
        for (key, items) in lists {
            if !items.is_empty() {
                parts.push(format!("{key} {}", items.join(", ")));
            }
        }
        let statements = self.claim.statements().iter().map(Statement::to_string);
        let statements = statements.collect::<Vec<_>>().join(" and ");
        parts.push(match &self.claim {
            Claim::Never(_) => format!("never {statements}"),
            Claim::Always(_) => format!("always {statements}"),
            Claim::Callable(true) => "callable".to_owned(),
            Claim::Callable(false) => "not callable".to_owned(),
            Claim::AtMost { max, window, .. } => match self.claim.paths().first() {
                Some(path) => format!("at most {max} of {path} per {}", window.name()),
                None => format!("at most {max} calls per {}", window.name()),
            },
        });
        parts.join("; ")
    }
}

fn claim_implies(strong: &Claim, weak: &Claim) -> bool {
    match (strong, weak) {
        (Claim::Callable(strong), Claim::Callable(weak)) => strong == weak,
        (Claim::Callable(false), _) => true,
        (Claim::Always(strong), Claim::Always(weak)) => all_follow(strong, weak),
        (Claim::Never(strong), Claim::Never(weak)) => all_follow(weak, strong),
        (
            Claim::AtMost { max, window, of },
            Claim::AtMost {
                max: weak_max,
                window: weak_window,
                of: weak_of,
            },
        ) => {
            // A sum can fall again, so only a count over a long window bounds the shorter ones.
            let spans = window == weak_window || (of.is_none() && window > weak_window);
            of == weak_of && max <= weak_max && spans
        }
        _ => false,
    }
}

fn all_follow(given: &[Statement], wanted: &[Statement]) -> bool {
    wanted.iter().all(|wanted| {
        let implies =
            |given: &Statement| given.path == wanted.path && follows(&given.check, &wanted.check);
        given.iter().any(implies)
    })
}

fn follows(given: &Check, wanted: &Check) -> bool {
    match (given, wanted) {
        (Check::Test(given), Check::Test(wanted)) if given == wanted => true,
        // `exists` does not see a schema's default, as the others do.
        (Check::Test(Test::Exists(_)), _) | (_, Check::Test(Test::Exists(_))) => false,
        (Check::Test(given), Check::Test(wanted)) => is_within(meets(given), meets(wanted)),
        (Check::Glob(given), Check::Glob(wanted)) => {
            given.source == wanted.source || is_within(matches(given), matches(wanted))
        }
        (Check::Under(given), Check::Under(wanted)) => {
            given.source == wanted.source || wanted.holds(&given.source)
        }
        (Check::Host(given), Check::Host(wanted)) => {
            let wanted = wanted.names();
            given.names().iter().all(|name| wanted.contains(name))
        }
        _ => false,
    }
}

fn includes(wide: &Selection, narrow: &Selection) -> bool {
    let mut categories = narrow.categories.iter();
    let has_categories = wide.categories.is_empty()
        || (!narrow.categories.is_empty() && categories.all(|one| wide.categories.contains(one)));
    has_categories && is_within(names(narrow), names(wide))
}

fn names(selection: &Selection) -> Formula {
    let any_of = |globs: &[Glob]| Formula::any(globs.iter().map(matches));
    let covered = if selection.tools.is_empty() {
        Formula::text(&subject())
    } else {
        any_of(&selection.tools)
    };
    Formula::all([covered, !any_of(&selection.except)])
}

/// The one value that these formulas are about.
fn subject() -> ArgPath {
    ArgPath::of(["value".to_owned()])
}

fn meets(test: &Test) -> Formula {
    Formula::test(&subject(), test.clone())
}

fn matches(glob: &Glob) -> Formula {
    meets(&Test::Regex(glob.pattern.clone()))
}

fn is_within(inner: Formula, outer: Formula) -> bool {
    let outside = Formula::all([inner, !outer]);
    matches!(outside.solve(&mut Solver::thorough()), Ok(None))
}
