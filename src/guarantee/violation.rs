//! The calls that count against a statement, as a formula.

use super::lists::Constants;
use super::statement::{Applied, Check, Sense};
use crate::analysis::{Answer, Solver};
use crate::domain::Known;
use crate::domain::hosts::{HOSTLESS, Hosts};
use crate::model::{ArgPath, Choices, Formula, Test, Value};
use crate::schema::Segment;

/// `under` and `host` cannot be said exactly by patterns, so a formula errs on one side. A higher level errs less, and costs more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// A few natural values, and only calls that give the argument.
    Examples,
    /// Each of its calls is a violation. For finding a witness.
    Sure { level: usize },
    /// Each violation is among its calls. For a proof.
    Possible { level: usize },
}

pub struct Violation<'a> {
    pub applied: &'a Applied<'a>,
    pub side: Side,
    pub constants: &'a Constants,
}

impl Violation<'_> {
    pub fn formula(&self, solver: &mut Solver) -> Answer<Formula> {
        self.at(&ArgPath::of([]), 0, solver)
    }

    /// As `Applied::is_violated_by`, for the value at `path`.
    fn at(&self, path: &ArgPath, depth: usize, solver: &mut Solver) -> Answer<Formula> {
        let applied = self.applied;
        match applied.statement.path.segments().get(depth) {
            None => self.of_value(path),
            Some(Segment::Key(key)) => {
                let path = ArgPath::of(path.keys().iter().chain([key]).cloned());
                let violated = self.at(&path, depth + 1, solver)?;
                let absent = Formula::absent(&path);
                Ok(if self.side == Side::Examples {
                    violated.and(!absent)
                } else if applied.defaults(depth).is_empty() {
                    violated
                } else if applied.is_violated_without(depth) {
                    Formula::any([violated, absent])
                } else {
                    violated.and(!absent)
                })
            }
            Some(Segment::Items) => {
                let of_item = self.at(&Constants::item_path(), depth + 1, solver)?;
                let some_item = self.constants.some_item(path, &of_item, solver)?;
                if applied.sense == Sense::Never || self.side == Side::Examples {
                    return Ok(some_item);
                }
                Ok(Formula::any([some_item, self.constants.no_list(path)]))
            }
        }
    }

    fn of_value(&self, path: &ArgPath) -> Answer<Formula> {
        let check = &self.applied.statement.check;
        let wants_it_met = self.applied.sense == Sense::Never;
        let exactly = |test: Test| {
            let met = Formula::test(path, test);
            Ok(if wants_it_met { met } else { !met })
        };
        let examples = |mut texts: Vec<String>| {
            let is_violation = |text: &String| {
                check.holds(Some(Value::Text(text.clone()).to_json().view())) == wants_it_met
            };
            texts.retain(is_violation);
            Ok(Formula::test(
                path,
                Test::In(Choices::new(texts.into_iter().map(Value::Text).collect())),
            ))
        };
        let known = match (check, self.side) {
            (Check::Test(test), _) => return exactly(test.clone()),
            (Check::Glob(glob), _) => return exactly(Test::Regex(glob.pattern.clone())),
            (Check::Under(folder), Side::Examples) => return examples(folder.examples()),
            (Check::Host(hosts), Side::Examples) => return examples(hosts.examples()),
            (Check::Under(folder), Side::Sure { level } | Side::Possible { level }) => {
                folder.known(path, level)?
            }
            (Check::Host(hosts), Side::Sure { level } | Side::Possible { level }) => {
                of_hosts(path, hosts, level, self.applied.sense)?
            }
        };
        let (violation, harmless) = if wants_it_met {
            (known.met, known.unmet)
        } else {
            (known.unmet, known.met)
        };
        Ok(match self.side {
            Side::Possible { .. } => !harmless,
            _ => violation,
        })
    }
}

fn of_hosts(path: &ArgPath, hosts: &Hosts, level: usize, sense: Sense) -> Answer<Known> {
    let matches = |source: &str| Formula::matching(path, source);
    let mut no_url = matches("^[^:]*$")?;
    if sense == Sense::Never {
        no_url = no_url.and(!hosts.without_scheme(path)?);
    }
    let met = match (sense, level) {
        // These are witnesses. One on the web convinces most, in any spelling; other schemes come after.
        (Sense::Never, 0..=2) => hosts.inside(path, level)?.and(matches("^https?://")?),
        (Sense::Never, 3) => hosts.inside(path, 0)?,
        _ => hosts.inside(path, level)?,
    };
    let unmet = [
        hosts.elsewhere(path)?,
        matches(HOSTLESS)?,
        no_url,
        !Formula::text(path),
    ];
    Ok(Known {
        met,
        unmet: Formula::any(unmet),
    })
}
