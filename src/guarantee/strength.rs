//! Whether one guarantee promises all that another does, whatever the policy.

use super::claim::{Claim, Guarantee, Selection, Total};
use super::statement::{Check, Statement};
use crate::analysis::Solver;
use crate::model::{ArgPath, Formula, Glob, Keyword, Test};
use crate::schema::ItemPath;
use crate::text::words::json_string;

impl Guarantee {
    /// False also where it could not be shown.
    pub fn implies(&self, other: &Self) -> bool {
        (self.unless_asked == other.unless_asked
            || (other.unless_asked && !matches!(other.claim, Claim::Callable(true))))
            && claim_implies(&self.claim, &other.claim)
            && includes(&self.selection, &other.selection)
    }

    pub fn promise(&self) -> String {
        let unless = if self.unless_asked {
            ", unless a person is asked"
        } else {
            ""
        };
        self.claim.described() + unless
    }

    /// All but the name, on one line.
    pub fn described(&self) -> String {
        let Selection {
            tools,
            categories,
            except,
            except_args,
        } = &self.selection;
        let sources = |globs: &[Glob]| globs.iter().map(|glob| json_string(&glob.source)).collect();
        let categories = categories.iter().map(|one| one.name().to_owned());
        let lists: [(&str, Vec<String>); 4] = [
            ("tools", sources(tools)),
            ("categories", categories.collect()),
            ("except", sources(except)),
            (
                "except_args",
                except_args.iter().map(ItemPath::to_string).collect(),
            ),
        ];
        let mut parts = Vec::new();
        for (key, items) in lists {
            if !items.is_empty() {
                parts.push(format!("{key} {}", items.join(", ")));
            }
        }
        parts.push(self.promise());
        parts.join("; ")
    }
}

impl Claim {
    pub fn described(&self) -> String {
        let statements = self.statements().iter().map(Statement::to_string);
        let statements = statements.collect::<Vec<_>>().join(" and ");
        match self {
            Claim::Never(_) => format!("never {statements}"),
            Claim::Always(_) => format!("always {statements}"),
            Claim::Callable(true) => "callable".to_owned(),
            Claim::Callable(false) => "not callable".to_owned(),
            Claim::AtMost(Total {
                max,
                window,
                of,
                default,
                is_pooled,
            }) => {
                let what = of
                    .as_ref()
                    .map_or("calls".to_owned(), |path| format!("of {path}"));
                let default = default.map(|amount| format!(" (default {amount})"));
                let whose = if *is_pooled { " for all callers" } else { "" };
                format!(
                    "at most {max} {what}{} per {}{whose}",
                    default.unwrap_or_default(),
                    window.name()
                )
            }
        }
    }
}

fn claim_implies(strong: &Claim, weak: &Claim) -> bool {
    match (strong, weak) {
        (Claim::Callable(strong), Claim::Callable(weak)) => strong == weak,
        (Claim::Callable(false), _) => true,
        // A further path makes a statement stronger under either.
        (Claim::Always(strong), Claim::Always(weak)) => weak.iter().all(|weak| {
            let covers = |path| {
                strong
                    .iter()
                    .any(|strong| strong.paths.contains(path) && follows(strong, weak))
            };
            weak.paths.iter().all(covers)
        }),
        (Claim::Never(strong), Claim::Never(weak)) => strong.iter().all(|strong| {
            let is_within =
                |weak: &Statement| weak.paths.iter().all(|path| strong.paths.contains(path));
            weak.iter()
                .any(|weak| is_within(weak) && follows(weak, strong))
        }),
        (Claim::AtMost(strong), Claim::AtMost(weak)) => {
            // A sum can fall again, so only a count over a long window bounds the shorter ones.
            let spans = strong.window == weak.window
                || (strong.of.is_none() && strong.window > weak.window);
            (&strong.of, strong.default) == (&weak.of, weak.default)
                && strong.max <= weak.max
                && strong.is_pooled >= weak.is_pooled
                && spans
        }
        _ => false,
    }
}

/// Whether a value that meets `given` meets `wanted`.
fn follows(given: &Statement, wanted: &Statement) -> bool {
    if given.default != wanted.default {
        return false;
    }
    match (&given.check, &wanted.check) {
        (Check::ReadOnlySql, Check::ReadOnlySql) => true,
        (Check::Test(given), Check::Test(wanted)) if given == wanted => true,
        // `exists` does not see a schema's default, as the others do.
        (Check::Test(Test::Exists(_)), _) | (_, Check::Test(Test::Exists(_))) => false,
        (Check::Test(given), Check::Test(wanted)) => is_within(meets(given), meets(wanted)),
        (Check::Glob(given), Check::Glob(wanted)) => {
            given == wanted || is_within(any_of(given), any_of(wanted))
        }
        (Check::Under(given), Check::Under(wanted)) => given.iter().all(|given| {
            wanted
                .iter()
                .any(|wanted| given.source == wanted.source || wanted.holds(&given.source))
        }),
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
    let excepts_no_more = wide
        .except_args
        .iter()
        .all(|path| narrow.except_args.contains(path));
    has_categories && excepts_no_more && is_within(names(narrow), names(wide))
}

fn names(selection: &Selection) -> Formula {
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

fn any_of(globs: &[Glob]) -> Formula {
    Formula::any(
        globs
            .iter()
            .map(|glob| meets(&Test::Regex(glob.pattern.clone()))),
    )
}

fn is_within(inner: Formula, outer: Formula) -> bool {
    let outside = Formula::all([inner, !outer]);
    matches!(outside.solve(&mut Solver::thorough()), Ok(None))
}
