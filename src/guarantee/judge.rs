//! Whether one value breaks one condition, as a server reads it. `reading` says so of a given value, and `formula` of all values.

use super::statement::{Check, Sense};
use crate::domain::folder::{Folder, Outside};
use crate::domain::git_ref::Branches;
use crate::domain::hosts::{Hosts, OffHosts, ToHosts};
use crate::domain::mail::Addresses;
use crate::domain::places::{Forbidden, Straying};
use crate::domain::requests::{Leaving, Reaching};
use crate::domain::sql::Sql;
use crate::domain::{self, AnyCase, Built, Reading, Unwanted, path, scalar};
use crate::model::pattern::{Parts, escape};
use crate::model::{ArgPath, Comparison, Formula, Glob, Pattern, Test, Value};
use crate::risk::{Described, Removal, Role, System};
use crate::schema::{Declared, ItemPath};
use crate::text::json::Kind;

/// With more numbers in a list than this, any number in quotes may be one of them.
const MOST_NUMBERS: usize = 32;

/// Which of the breaking calls a formula is for, from the most convincing to all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// A few alarming values that break it as they are written.
    Examples,
    /// Any value that does so, and is of the kind that the condition is about.
    Plain,
    /// Also a few that break it as the server reads them.
    Respelt,
    /// Also many more, and arguments that are left out. Not all need break it.
    Likely { level: usize },
    /// Every call that breaks it, for a proof. With a higher level, fewer that do not.
    Possible { level: usize },
}

pub struct Judge {
    /// What is asked of a value as it is written.
    pub test: Option<Test>,
    pub sense: Sense,
    /// The texts that break it once the server has resolved them.
    pub texts: Vec<Box<dyn Unwanted>>,
    pub role: Option<Role>,
    pub reads_numbers: bool,
    pub reads_flags: bool,
    /// It is about a whole list or object, which may come as a text.
    pub reads_containers: bool,
    takes_containers: bool,
    /// The values that it names are the ones that break it.
    pub is_forbidding: bool,
    named: Vec<String>,
}

impl Judge {
    pub fn new(
        check: &Check,
        sense: Sense,
        tool: Described,
        path: &ItemPath,
        declared: &Declared,
    ) -> Built<Self> {
        let named = check.examples();
        let role = role(check, tool, path, &named);
        let test = match check {
            Check::Test(test) => Some(test.clone()),
            Check::Glob(_) => Some(Test::Regex(pattern(check, role)?)),
            Check::Under(_) if role.is_none() => Some(Test::Regex(pattern(check, role)?)),
            _ => (sense == Sense::Always).then(|| Test::Regex(Pattern::any())),
        };
        let constants = test.as_ref().map_or(&[][..], Test::constants);
        // The schema says what is expected, or else the condition does.
        let expects = |kind: Kind| match declared.kinds.as_slice() {
            [] => constants.iter().any(|one| one.kind() == kind),
            kinds => {
                kinds.contains(&kind) && check.reads(kind) && !matches!(test, Some(Test::Exists(_)))
            }
        };
        Ok(Self {
            reads_numbers: matches!(test, Some(Test::Compare(..))) || expects(Kind::Number),
            reads_flags: expects(Kind::Bool),
            reads_containers: expects(Kind::Array) || expects(Kind::Object),
            takes_containers: declared.takes_containers(),
            is_forbidding: check.forbids(sense),
            texts: texts(check, sense, role, tool, path, &named)?,
            test,
            sense,
            role,
            named,
        })
    }

    /// For an argument that no condition is about, and that must be none of `texts`.
    pub fn against(texts: impl Unwanted + 'static) -> Self {
        Self {
            test: None,
            sense: Sense::Never,
            texts: vec![Box::new(texts)],
            role: None,
            reads_numbers: false,
            reads_flags: false,
            reads_containers: false,
            takes_containers: false,
            is_forbidding: true,
            named: Vec::new(),
        }
    }

    /// None stands for an argument that is missing.
    pub fn breaks_as_written(&self, value: Option<&Value>) -> bool {
        let json = value.map(Value::to_json);
        let holds = |test: &Test| test.holds(json.as_ref().map(|json| json.view()));
        self.test
            .as_ref()
            .is_some_and(|test| holds(test) == (self.sense == Sense::Never))
    }

    /// None if `value` keeps the condition.
    pub fn reading(&self, value: &Value) -> Option<Reading> {
        if value.kind().is_container() && !self.takes_containers {
            return None;
        }
        let number = scalar::as_number(value).filter(|_| self.reads_numbers);
        // A comparison holds for no text, so it goes by the number alone.
        let is_compared = number.is_some() && matches!(self.test, Some(Test::Compare(..)));
        if !is_compared && self.breaks_as_written(Some(value)) {
            return Some(Reading::AsWritten);
        }
        let flag = scalar::as_boolean(value).filter(|_| self.reads_flags);
        let mut converted = number
            .map(Value::number)
            .into_iter()
            .chain(flag.map(Value::Bool));
        if let Some(read) = converted.find(|read| self.breaks_as_written(Some(read))) {
            return Some(Reading::of_json(&value.to_string(), &read.to_string()));
        }
        let text = value.as_text()?;
        self.texts.iter().find_map(|texts| texts.reading(text))
    }

    /// For an argument that is given.
    pub fn formula(&self, at: &ArgPath, reach: Reach) -> Built<Formula> {
        let written = self.written(at)?;
        let natural = match self.test {
            Some(Test::Compare(..)) => Formula::number(at),
            Some(Test::Regex(_)) => Formula::text(at),
            _ => Formula::always(),
        };
        let (level, is_for_proof) = match reach {
            Reach::Examples => {
                return Ok(self.examples(at, |reading| *reading == Reading::AsWritten));
            }
            Reach::Plain => return Ok(written.and(natural)),
            Reach::Respelt => {
                return Ok(Formula::any([
                    self.examples(at, |_| true),
                    written.and(natural),
                ]));
            }
            Reach::Likely { level } => (level, false),
            Reach::Possible { level } => (level, true),
        };
        let mut ways = Vec::new();
        for texts in &self.texts {
            let suspects = texts.suspects(at, level)?;
            ways.push(if is_for_proof {
                suspects.possible
            } else {
                suspects.likely
            });
        }
        ways.push(written);
        for flag in [true, false] {
            if self.reads_flags && self.breaks_as_written(Some(&Value::Bool(flag))) {
                ways.push(scalar::spells_flag(at, flag)?);
            }
            if self.reads_numbers && self.breaks_as_written(Some(&Value::number(f64::from(flag)))) {
                ways.push(scalar::is_flag(at, flag));
            }
        }
        if self.reads_numbers
            && let Some(breaking) = self.in_quotes(at)?
        {
            ways.push(scalar::decimal(at)?.and(breaking));
            ways.extend(is_for_proof.then_some(scalar::odd_number(at)?));
        }
        Ok(Formula::any(ways))
    }

    fn written(&self, at: &ArgPath) -> Built<Formula> {
        let Some(test) = &self.test else {
            return Ok(Formula::never());
        };
        let met = Formula::test(at, test.clone());
        let mut parts = vec![if self.sense == Sense::Never {
            met
        } else {
            !met
        }];
        if !self.takes_containers && (!self.is_forbidding || matches!(test, Test::Contains(_))) {
            parts.push(!Formula::container(at));
        }
        if self.sense == Sense::Always && matches!(test, Test::Compare(..)) {
            parts.extend([
                !scalar::decimal(at)?,
                !scalar::is_flag(at, true),
                !scalar::is_flag(at, false),
            ]);
        }
        Ok(Formula::all(parts))
    }

    /// Which decimals in quotes break it. None if no number does that is not caught as it is written.
    fn in_quotes(&self, at: &ArgPath) -> Built<Option<Formula>> {
        let compared = |comparison, bound| scalar::decimal_compared(at, comparison, bound);
        let numbers = self.numbers();
        Ok(match &self.test {
            Some(Test::Compare(comparison, bound)) if self.sense == Sense::Never => {
                Some(compared(*comparison, bound.get())?)
            }
            Some(Test::Compare(comparison, bound)) => {
                Some(compared(comparison.opposite(), bound.get())?)
            }
            _ if !self.is_forbidding || numbers.is_empty() => None,
            _ if numbers.len() > MOST_NUMBERS => Some(Formula::always()),
            _ => {
                let equal = |number: f64| {
                    Ok(compared(Comparison::Lte, number)?.and(compared(Comparison::Gte, number)?))
                };
                Some(Formula::any(
                    numbers.into_iter().map(equal).collect::<Built<Vec<_>>>()?,
                ))
            }
        })
    }

    /// Those that it names, and those on either side of its bound.
    fn numbers(&self) -> Vec<f64> {
        match &self.test {
            Some(Test::Compare(_, bound)) => {
                Vec::from([1.0, 0.0, -1.0].map(|step| bound.get() + step))
            }
            Some(test) => test
                .constants()
                .iter()
                .filter_map(scalar::as_number)
                .collect(),
            None => Vec::new(),
        }
    }

    fn examples(&self, at: &ArgPath, is_wanted: fn(&Reading) -> bool) -> Formula {
        let mut texts = Vec::new();
        if let Some(role) = self
            .role
            .filter(|_| matches!(self.test, Some(Test::Regex(_))) && !self.is_forbidding)
        {
            let domain::Examples {
                alarming, endings, ..
            } = domain::of(role).examples();
            texts.extend(alarming.iter().map(|text| (*text).to_owned()));
            for allowed in self.named.iter().take(4).filter(|_| self.texts.is_empty()) {
                texts.extend(endings.iter().map(|ending| format!("{allowed}{ending}")));
            }
        }
        texts.extend(self.texts.iter().flat_map(|texts| texts.examples()));
        let mut values = Vec::from_iter(texts.into_iter().map(Value::Text));
        let numbers = self
            .numbers()
            .into_iter()
            .take(MOST_NUMBERS)
            .filter(|_| self.reads_numbers);
        let flags = [true, false].into_iter().filter(|_| self.reads_flags);
        let mut respelt = Vec::new();
        for value in numbers.map(Value::number).chain(flags.map(Value::Bool)) {
            respelt.extend(
                self.breaks_as_written(Some(&value))
                    .then(|| scalar::spellings(&value))
                    .into_iter()
                    .flatten(),
            );
        }
        // A respelt number is no first choice, even where a gateway takes it for the number.
        if is_wanted(&Reading::Because(String::new())) {
            values.append(&mut respelt);
        }
        values.retain(|value| self.reading(value).as_ref().is_some_and(is_wanted));
        Formula::among(at, values)
    }
}

/// The operator tells the role where it can. Otherwise the tool's definition does.
fn role(check: &Check, tool: Described, path: &ItemPath, named: &[String]) -> Option<Role> {
    let clues = tool.clues(path, named);
    let system = if tool.is_on_windows {
        System::Windows
    } else {
        clues.system()
    };
    let role = match check {
        Check::Under(_) => Some(Role::Path(system)).filter(|_| !clues.is_resolved()),
        Check::Host(_) if tool.role(path, &[]) == Some(Role::Host) => Some(Role::Host),
        Check::Host(_) => Some(Role::Url),
        Check::ReadOnlySql => Some(Role::Sql(clues.database())),
        Check::Test(_) | Check::Glob(_) => tool
            .role(path, named)
            .or(clues.may_be_path().then_some(Role::Path(system))),
    };
    role.map(|role| match role {
        Role::Path(_) => Role::Path(system),
        other => other,
    })
}

/// For all the texts that `check` names.
fn pattern(check: &Check, role: Option<Role>) -> Built<Pattern> {
    let source = Parts::union(&parts(check));
    match (check, role) {
        (Check::Glob(_), Some(Role::Path(System::Windows))) => {
            Pattern::new(&format!("(?i){}", path::with_either_slash(&source)))
        }
        _ => Pattern::new(&source),
    }
}

/// The patterns for the texts that `check` names.
pub fn parts(check: &Check) -> Vec<Parts> {
    match check {
        Check::Glob(globs) => globs.iter().map(Glob::parts).collect(),
        Check::Under(folders) => folders.iter().map(Folder::resolved_parts).collect(),
        Check::Test(Test::Regex(pattern)) => vec![Parts::floating(pattern.source())],
        Check::Test(Test::Contains(Value::Text(part))) => vec![Parts::floating(&escape(part))],
        Check::Test(test) => test.texts().map(|text| Parts::of_texts([text])).collect(),
        _ => Vec::new(),
    }
}

fn texts(
    check: &Check,
    sense: Sense,
    role: Option<Role>,
    tool: Described,
    at: &ItemPath,
    named: &[String],
) -> Built<Vec<Box<dyn Unwanted>>> {
    fn one(texts: impl Unwanted + 'static) -> Built<Vec<Box<dyn Unwanted>>> {
        Ok(vec![Box::new(texts)])
    }
    let Some(role) = role else {
        return Ok(Vec::new());
    };
    let is_forbidden = check.forbids(sense);
    let removal = || {
        tool.usage(at)
            .removal(tool.clues(at, named).speaks_of_trees())
    };
    let mut parts = parts(check);
    let is_listed = matches!(check, Check::Test(test) if !test.constants().is_empty());
    match (check, role) {
        (Check::Under(folders), Role::Path(system)) if is_forbidden => {
            let each = folders
                .iter()
                .map(|folder| one(Forbidden::under(&folder.on(system), removal())?));
            Ok(each
                .collect::<Built<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect())
        }
        (Check::Under(folders), Role::Path(system)) => one(Outside(
            folders.iter().map(|folder| folder.on(system)).collect(),
        )),
        (Check::Host(hosts), _) if is_forbidden => one(ToHosts {
            hosts: hosts.clone(),
            is_bare: role == Role::Host,
        }),
        (Check::Host(hosts), Role::Host) => one(OffHosts(hosts.with_bare())),
        (Check::Host(hosts), _) => one(OffHosts(hosts.clone())),
        (Check::ReadOnlySql, Role::Sql(database)) => one(Sql(database)),
        // Whoever lists the values that are allowed means them as they are written.
        _ if parts.is_empty() || (is_listed && !is_forbidden) => Ok(Vec::new()),
        (_, Role::Path(system)) if is_forbidden => {
            if let Check::Test(test) = check
                && is_listed
            {
                parts = test
                    .texts()
                    .map(|text| Parts::of_texts([path::resolve(text, system).to_string()]))
                    .collect();
            }
            forbidden_paths(parts, system, removal())
        }
        (_, Role::Path(system)) => one(Straying::new(pattern(check, Some(role))?, system)),
        (_, Role::Url) if is_forbidden => one(Reaching::new(&parts)?),
        (_, Role::Url) => one(Leaving::new(&parts)?),
        (_, Role::Mail { .. }) => one(Addresses::new(&parts, is_forbidden)?),
        (_, Role::GitRef) => one(Branches::new(parts, is_forbidden)?),
        (Check::Test(test), Role::Host) if is_listed => match Hosts::new(test.texts()) {
            Ok(hosts) => one(ToHosts {
                hosts,
                is_bare: true,
            }),
            Err(_) => Ok(Vec::new()),
        },
        _ if is_forbidden && (domain::of(role).ignores_case() || tool.is_hosted()) => one(AnyCase(
            Pattern::new(&format!("(?i){}", Parts::union(&parts)))?,
        )),
        _ => Ok(Vec::new()),
    }
}

/// Those that start at the top and the others are resolved differently, so they are held apart.
fn forbidden_paths(
    mut parts: Vec<Parts>,
    system: System,
    removal: Removal,
) -> Built<Vec<Box<dyn Unwanted>>> {
    for one in parts.iter_mut().filter(|one| one.start == "^") {
        one.body = one.body.trim_start_matches(r"\./").to_owned();
    }
    let (absolute, others): (Vec<Parts>, Vec<Parts>) =
        parts.into_iter().partition(Parts::starts_with_slash);
    let mut all: Vec<Box<dyn Unwanted>> = Vec::new();
    for group in [absolute, others]
        .into_iter()
        .filter(|group| !group.is_empty())
    {
        all.push(Box::new(Forbidden::new(group, system, removal)?));
    }
    Ok(all)
}
