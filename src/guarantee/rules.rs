//! The entries that could keep a statement. More are offered than are needed: the prover then drops those that it can do without.

use super::claim::Guarantee;
use super::statement::{Check, Sense, Statement};
use super::violation::{Argument, Missing};
use crate::domain::openings::{none_of, openings};
use crate::domain::{Built, Denial, embedded};
use crate::model::{
    ArgPath, Choices, Comparison, Condition, Entry, EntryKind, Number, Pattern, Test, Value, any_of,
};
use crate::schema::Segment;
use crate::text::words::{quote, shorten};

/// A `never` with several conditions needs an entry for each mix of the ways to meet them.
const MOST_MIXES: usize = 256;

#[derive(Clone, PartialEq, Eq)]
pub struct Rule {
    pub kind: EntryKind,
    pub entry: Entry,
}

/// How much an entry may deny to hold an argument, the least first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// It may be left out wherever that is safe.
    Optional,
    Required,
    /// It must be left out.
    Absent,
}

impl Strictness {
    pub const ALL: [Self; 3] = [Self::Optional, Self::Required, Self::Absent];
}

/// One condition, as an entry of `require` or of `deny_if`.
#[derive(Clone)]
struct Guard {
    kind: EntryKind,
    condition: Condition,
    /// Tells the agent what would pass. None where the statement does.
    advice: Option<String>,
}

impl Guarantee {
    /// Each `on_deny` of its rules opens with this.
    pub fn mark(&self) -> String {
        format!("{}: ", self.name)
    }

    /// For one argument of a statement that must hold by itself.
    pub(super) fn rules_for(
        &self,
        statement: &Statement,
        argument: &Argument,
        strictness: Strictness,
    ) -> Built<Vec<Rule>> {
        let demand = self.demand(statement, argument);
        let guards = Guards::new(argument, strictness, true).all()?.into_iter();
        Ok(guards
            .map(|guard| {
                self.rule(
                    guard.kind,
                    vec![guard.condition],
                    guard.advice.as_ref().unwrap_or(&demand),
                )
            })
            .collect())
    }

    /// For a `never` whose statements may each be met, but not all at once. None if that takes too many entries.
    pub(super) fn rules_against_all(
        &self,
        statements: &[(&Statement, &[Argument])],
    ) -> Option<Vec<Rule>> {
        let (mut rules, mut demands) = (Vec::new(), Vec::new());
        let mut mixes = vec![Vec::new()];
        for (statement, arguments) in statements {
            let mut denied = Vec::new();
            for argument in *arguments {
                let demand = self.demand(statement, argument);
                for Guard {
                    kind,
                    condition,
                    advice,
                } in Guards::new(argument, Strictness::Optional, false)
                    .all()
                    .ok()?
                {
                    match kind {
                        EntryKind::Require => rules.push(self.rule(
                            kind,
                            vec![condition],
                            advice.as_ref().unwrap_or(&demand),
                        )),
                        EntryKind::DenyIf => denied.push(condition),
                    }
                }
                demands.push(demand.trim_end_matches('.').to_owned());
            }
            let with_each = |mix: &Vec<Condition>| {
                Vec::from_iter(
                    denied
                        .iter()
                        .map(|one| [mix.as_slice(), std::slice::from_ref(one)].concat()),
                )
            };
            mixes = mixes.iter().flat_map(with_each).collect();
            if mixes.len() > MOST_MIXES {
                return None;
            }
        }
        let advice = format!(
            "One of these must hold, with its value written plainly: {}.",
            demands.join("; ")
        );
        rules.extend(
            mixes
                .into_iter()
                .map(|mix| self.rule(EntryKind::DenyIf, mix, &advice)),
        );
        Some(rules)
    }

    pub(super) fn rule(&self, kind: EntryKind, conditions: Vec<Condition>, advice: &str) -> Rule {
        let on_deny = Some(self.mark() + advice);
        Rule {
            kind,
            entry: Entry {
                conditions,
                on_deny,
                asks: self.unless_asked,
            },
        }
    }

    /// "`path` must be in "/srv/app"."
    fn demand(&self, Statement { check, .. }: &Statement, argument: &Argument) -> String {
        let values = match check.value() {
            Value::Array(items)
                if !matches!(
                    check,
                    Check::Test(Test::Eq(_) | Test::Neq(_) | Test::Contains(_))
                ) =>
            {
                items
            }
            one => vec![one],
        };
        let values = shorten(&any_of(&values), 500);
        let what = match check {
            Check::Under(_) => format!("be in the folder {values}"),
            Check::Host(_) => format!("lead to {values}"),
            Check::Glob(_) | Check::Test(Test::Regex(_)) => format!("match {values}"),
            Check::ReadOnlySql => "be one SELECT statement".to_owned(),
            Check::Test(Test::Exists(true)) => "be given".to_owned(),
            Check::Test(Test::Exists(false)) => "be left out".to_owned(),
            Check::Test(Test::Contains(_)) => format!("contain {values}"),
            Check::Test(Test::Compare(comparison, _)) => {
                let allowed = if self.claim.sense() == Sense::Always {
                    *comparison
                } else {
                    comparison.opposite()
                };
                return format!(
                    "{} must be {} {values}.",
                    name(&argument.path.outer()),
                    allowed.in_words()
                );
            }
            Check::Test(_) => format!("be {values}"),
        };
        let not = if check.forbids(self.claim.sense()) {
            " not"
        } else {
            ""
        };
        let items = if argument.path.has_items() {
            "An item of "
        } else {
            ""
        };
        format!("{items}{} must{not} {what}.", name(&argument.path.outer()))
    }
}

/// The guarantee whose mark `message` opens with.
pub fn owner<'a>(
    message: Option<&str>,
    all: impl IntoIterator<Item = &'a Guarantee>,
) -> Option<&'a Guarantee> {
    let marked = all
        .into_iter()
        .filter(|one| message.is_some_and(|text| text.starts_with(&one.mark())));
    marked.max_by_key(|one| one.name.len())
}

/// As the agent knows it.
fn name(path: &ArgPath) -> String {
    quote(&path.keys().join("."))
}

fn regex(source: &str) -> Built<Test> {
    Pattern::new(source).map(Test::Regex)
}

/// Gathers the guards for one argument, the most telling first.
struct Guards<'a> {
    argument: &'a Argument,
    path: ArgPath,
    strictness: Strictness,
    /// A `require` denies no call that is safe and that the server takes.
    may_require: bool,
    guards: Vec<Guard>,
}

impl<'a> Guards<'a> {
    /// `is_alone` says that no other statement can make up for this one.
    fn new(argument: &'a Argument, strictness: Strictness, is_alone: bool) -> Self {
        let path = argument.path.outer();
        let levels = &argument.declared.levels[..path.keys().len()];
        let is_needed = levels
            .iter()
            .all(|level| level.is_required && level.takes_null != Some(true))
            || (0..levels.len()).any(|depth| argument.left_out(depth, Missing::LeftOut).is_some());
        let may_require = is_alone && (is_needed || strictness == Strictness::Required);
        Self {
            argument,
            path,
            strictness,
            may_require,
            guards: Vec::new(),
        }
    }

    fn add(&mut self, kind: EntryKind, test: Test, advice: Option<String>) {
        let condition = Condition {
            path: self.path.clone(),
            test,
        };
        self.guards.push(Guard {
            kind,
            condition,
            advice,
        });
    }

    fn deny(&mut self, test: Test) {
        self.add(EntryKind::DenyIf, test, None);
    }

    fn deny_because(&mut self, test: Test, advice: &str) {
        self.add(
            EntryKind::DenyIf,
            test,
            Some(advice.replace("{}", &name(&self.path))),
        );
    }

    fn all(mut self) -> Built<Vec<Guard>> {
        if self.strictness == Strictness::Absent {
            self.deny_because(Test::Exists(true), "Leave {} out.");
            return Ok(self.guards);
        }
        if self.argument.path.has_items() {
            self.of_items();
        } else {
            self.of_value()?;
        }
        for depth in (0..self.path.keys().len()).rev() {
            self.path = self.path.prefix(depth + 1);
            self.of_missing(depth)?;
        }
        Ok(self.guards)
    }

    /// A policy sees an item only by comparing it with a constant.
    fn of_items(&mut self) {
        let Argument { path, judge, .. } = self.argument;
        if judge.is_forbidding && path.segments()[self.path.keys().len()..] == [Segment::Items] {
            for value in judge.test.iter().flat_map(Test::constants) {
                self.deny(Test::Contains(value.clone()));
            }
        }
    }

    fn of_value(&mut self) -> Built<()> {
        let judge = &self.argument.judge;
        let rules = Vec::from_iter(judge.texts.iter().map(|texts| texts.rule()));
        for rule in &rules {
            match (&rule.require, &rule.unless) {
                (_, Some(unless)) if !self.may_require => self.deny(regex(unless)?),
                (Some(require), _) => self.add(
                    EntryKind::Require,
                    regex(require)?,
                    rule.advice.map(str::to_owned),
                ),
                (None, _) => {}
            }
        }
        let denials = rules.iter().flat_map(|rule| &rule.deny);
        let (named, odd): (Vec<&Denial>, Vec<&Denial>) =
            denials.partition(|one| one.advice.is_none());
        for denial in named {
            self.deny(regex(&denial.pattern)?);
        }
        if let Some(test) = &judge.test {
            self.of_test(test);
        }
        for Denial { pattern, advice } in odd {
            self.deny_because(
                regex(pattern)?,
                &format!("{{}} {}.", advice.unwrap_or_default()),
            );
        }
        if judge.reads_numbers || judge.reads_flags {
            self.deny_because(Test::Regex(Pattern::any()), "Send {} without quotes.");
        }
        if judge.reads_numbers {
            self.deny_because(
                among([true, false].map(Value::Bool), true),
                "Send {} as a number.",
            );
        } else if !self.may_require && !judge.is_forbidding {
            let is_number = Test::Compare(Comparison::Gte, Number::new(f64::MIN));
            self.deny_because(is_number, "Send {} as a text.");
            self.deny_because(
                among([true, false].map(Value::Bool), true),
                "Send {} as a text.",
            );
        }
        Ok(())
    }

    fn of_test(&mut self, test: &Test) {
        let judge = &self.argument.judge;
        let is_kept = |value: &Value| !judge.breaks_as_written(Some(value));
        let allowed = match test {
            Test::Exists(wanted) => Test::Exists(*wanted == (judge.sense == Sense::Always)),
            Test::Compare(comparison, bound) if judge.sense == Sense::Never => {
                Test::Compare(comparison.opposite(), *bound)
            }
            // So many texts spell a flag that it is shorter to allow the other.
            _ if judge.reads_flags
                && test
                    .constants()
                    .iter()
                    .all(|one| matches!(one, Value::Bool(_))) =>
            {
                among(
                    [true, false].map(Value::Bool).into_iter().filter(is_kept),
                    true,
                )
            }
            _ if !test.constants().is_empty() && judge.is_forbidding => {
                return self.deny(among(test.constants().to_vec(), true));
            }
            _ if !test.constants().is_empty() => among(test.constants().to_vec(), true),
            _ if judge.is_forbidding => return self.deny(test.clone()),
            _ => test.clone(),
        };
        let depth = self.path.keys().len() - 1;
        let takes_null = self.argument.null_is_left_out(depth)
            && self.argument.left_out(depth, Missing::Null).is_none();
        match allowed {
            Test::Exists(wanted) => self.deny(Test::Exists(!wanted)),
            _ if self.may_require => self.add(EntryKind::Require, allowed, None),
            Test::Compare(comparison, bound) => {
                self.deny(Test::Compare(comparison.opposite(), bound))
            }
            Test::Eq(_) | Test::In(_) => {
                let values = allowed.constants().iter().cloned();
                self.deny(among(
                    values.chain(takes_null.then_some(Value::Null)),
                    false,
                ));
            }
            // No operator says "does not match", so that must be spelt out.
            Test::Regex(pattern) => {
                if let Some(others) = openings(&pattern)
                    .and_then(|all| none_of(&all))
                    .and_then(|others| regex(&others).ok())
                {
                    self.deny(others);
                }
            }
            _ => {}
        }
    }

    /// Against a missing value for the key at `depth`, or one that hides in a text.
    fn of_missing(&mut self, depth: usize) -> Built<()> {
        let argument = self.argument;
        let breaks = |missing| argument.left_out(depth, missing).is_some();
        if breaks(Missing::LeftOut) {
            self.deny_because(
                Test::Exists(false),
                "Give {}, since the server chooses a value that is left out.",
            );
        } else if breaks(Missing::Null) || !argument.null_is_left_out(depth) {
            self.deny_because(Test::Eq(Value::Null), "{} must not be null.");
        }
        if argument.parses_null(depth) {
            self.deny_because(
                regex(embedded::NULL)?,
                "{} must not be null, in quotes or not.",
            );
        }
        if argument.parses(depth + 1) {
            let takes_text = argument.declared.levels[depth].takes_text;
            self.deny_because(
                regex(if takes_text { embedded::CONTAINER } else { "" })?,
                "Send {} as JSON, and not as a text that holds JSON.",
            );
        }
        Ok(())
    }
}

/// A test that holds for `values`, or for all else.
fn among(values: impl IntoIterator<Item = Value>, is_in: bool) -> Test {
    match (<[Value; 1]>::try_from(Vec::from_iter(values)), is_in) {
        (Ok([only]), true) => Test::Eq(only),
        (Ok([only]), false) => Test::Neq(only),
        (Err(values), true) => Test::In(Choices::new(values)),
        (Err(values), false) => Test::NotIn(Choices::new(values)),
    }
}
