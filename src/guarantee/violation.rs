//! The calls that break one statement on one tool: following its paths into a call, through defaults, lists and JSON in a text.

use super::judge::{Judge, Reach};
use super::lists::Constants;
use super::statement::{Sense, Statement};
use crate::analysis::{Answer, Solver};
use crate::domain::requests::Spliced;
use crate::domain::{Built, Reading, embedded};
use crate::model::{ArgPath, Formula, Test, Value};
use crate::risk::{Described, Role};
use crate::schema::{Declared, ItemPath, Presence, Segment};
use crate::text::json::Kind;
use crate::text::words::{list, quote};

/// A statement as it applies to one tool. One argument is enough to break it.
pub struct Applied {
    pub arguments: Vec<Argument>,
    /// The schema names none of several paths, so a call must give at least one.
    needs_one: bool,
}

/// One path of a statement.
pub struct Argument {
    pub path: ItemPath,
    pub declared: Declared,
    pub judge: Judge,
    /// Leaving it out is harmless.
    pub only_if_sent: bool,
}

/// The ways to give no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    LeftOut,
    Null,
    /// The text `null`.
    NullText,
}

impl Statement {
    /// The paths that `tool` may take, each with what its schema says.
    pub fn taken_by(&self, tool: Described) -> Vec<(ItemPath, Declared)> {
        let declared = |path: &ItemPath| (path.clone(), Declared::of(path, tool.entry));
        let mut taken = Vec::from_iter(self.paths.iter().map(declared));
        // A list that it cannot read whole is no matter if it speaks of the items too.
        taken.retain(|(path, declared)| {
            let has_items = self.paths.contains(&path.joined(Segment::Items));
            declared.presence != Presence::Lacking
                && !(has_items && declared.kinds == [Kind::Array])
        });
        taken
    }

    pub fn on(&self, tool: Described, sense: Sense) -> Built<Applied> {
        let taken = self.taken_by(tool);
        let is_named = |declared: &Declared| declared.presence == Presence::Named;
        let needs_one = taken.len() > 1 && !taken.iter().any(|(_, declared)| is_named(declared));
        let mut arguments = Vec::new();
        for (path, declared) in &taken {
            let mut declared = declared.clone();
            // Where the tool takes one value or a list of them, each item counts as such a value.
            if declared.kinds.contains(&Kind::Array) && !self.check.reads(Kind::Array) {
                declared.kinds.retain(|kind| *kind != Kind::Array);
                arguments.push(self.argument(
                    tool,
                    sense,
                    &path.joined(Segment::Items),
                    None,
                    true,
                )?);
            }
            // No server chooses a further recipient.
            let is_further_address =
                *path != taken[0].0 && matches!(tool.role(path, &[]), Some(Role::Mail { .. }));
            let only_if_sent = (taken.len() > 1 && !is_named(&declared))
                || (is_further_address && declared.has_no_default());
            arguments.push(self.argument(tool, sense, path, Some(declared), only_if_sent)?);
        }
        let needs_one = needs_one && self.default.is_none();
        Ok(Applied {
            arguments,
            needs_one,
        })
    }

    /// The same condition on another argument of `tool`, if a call gives that.
    pub fn on_other(&self, tool: Described, sense: Sense, path: &ItemPath) -> Built<Applied> {
        let arguments = vec![self.argument(tool, sense, path, None, true)?];
        Ok(Applied {
            arguments,
            needs_one: false,
        })
    }

    fn argument(
        &self,
        tool: Described,
        sense: Sense,
        path: &ItemPath,
        declared: Option<Declared>,
        only_if_sent: bool,
    ) -> Built<Argument> {
        let mut declared = declared.unwrap_or_else(|| Declared::of(path, tool.entry));
        let last_key = path
            .segments()
            .iter()
            .rposition(|one| *one != Segment::Items)
            .unwrap_or(0);
        if let (Some(default), Some(level)) = (&self.default, declared.levels.get_mut(last_key)) {
            level.keeps_null = false;
            let is_item = last_key + 1 < path.segments().len() && default.kind() != Kind::Array;
            let whole = if is_item {
                Value::Array(vec![default.clone()])
            } else {
                default.clone()
            };
            if level.defaults.is_empty() {
                level.defaults.push(whole.to_json());
            }
        }
        Ok(Argument {
            judge: Judge::new(&self.check, sense, tool, path, &declared)?,
            path: path.clone(),
            declared,
            only_if_sent,
        })
    }
}

impl Applied {
    /// The arguments that `tool` puts into one URL with an argument of `statements`. Any of them may send the request elsewhere.
    pub fn spliced(tool: Described, statements: &[(usize, Self)]) -> Built<Self> {
        let checked = Vec::from_iter(
            statements
                .iter()
                .flat_map(|(_, one)| &one.arguments)
                .map(|one| &one.path),
        );
        let mut arguments = Vec::new();
        for slot in tool.is_hosted().then(|| tool.slots()).into_iter().flatten() {
            if let (Some(role), [_]) = (slot.role, slot.path.segments())
                && let Some(texts) = Spliced::of(role, checked.contains(&&slot.path))?
            {
                arguments.push(Argument {
                    declared: Declared::of(&slot.path, tool.entry),
                    path: slot.path,
                    judge: Judge::against(texts),
                    only_if_sent: true,
                });
            }
        }
        if !arguments.iter().any(|one| checked.contains(&&one.path)) {
            arguments.clear();
        }
        Ok(Self {
            arguments,
            needs_one: false,
        })
    }

    /// None if a call with `args` keeps the statement. This is the definition, and each witness is checked against it.
    pub fn reading(&self, args: &Value) -> Option<Reading> {
        let own = self.arguments.iter().find_map(|one| one.reading(args, 0));
        own.or_else(|| {
            let paths = self
                .arguments
                .iter()
                .map(|one| one.path.outer().to_string());
            let why = format!(
                "The call gives no {}, so the server chooses.",
                list(paths, "or")
            );
            self.none_given()
                .holds(args.to_json().view())
                .then_some(Reading::Because(why))
        })
    }

    /// One for each argument. Where a call must give one of them, that is asked of the first.
    pub fn apart(self) -> Vec<Self> {
        let mut arguments = self.arguments;
        if let Some(first) = arguments.first_mut().filter(|_| self.needs_one) {
            first.only_if_sent = false;
        }
        let alone = |argument| Self {
            arguments: vec![argument],
            needs_one: false,
        };
        arguments.into_iter().map(alone).collect()
    }

    fn none_given(&self) -> Formula {
        let missing = self
            .arguments
            .iter()
            .map(|one| !Formula::present(&one.path.outer()));
        if self.needs_one {
            Formula::all(missing)
        } else {
            Formula::never()
        }
    }

    pub fn formula(
        &self,
        reach: Reach,
        constants: &Constants,
        solver: &mut Solver,
    ) -> Answer<Formula> {
        let mut ways = Vec::new();
        for argument in &self.arguments {
            let search = Search {
                argument,
                reach,
                constants,
            };
            ways.push(search.at(&ArgPath::of([]), 0, solver.next_question())?);
        }
        ways.extend(reach.has_left_out().then(|| self.none_given()));
        Ok(Formula::any(ways))
    }

    /// Whether a higher level can come closer.
    pub fn has_levels(&self) -> bool {
        self.arguments.iter().any(|one| !one.judge.texts.is_empty())
    }
}

impl Reach {
    fn has_left_out(self) -> bool {
        matches!(self, Self::Likely { .. } | Self::Possible { .. })
    }
}

impl Argument {
    /// `exists` asks what was sent, so no default stands in for an argument.
    fn is_about_presence(&self) -> bool {
        matches!(self.judge.test, Some(Test::Exists(_)))
    }

    /// Whether a text that stands `depth` segments along the path may be parsed as a list or an object.
    pub fn parses(&self, depth: usize) -> bool {
        depth > 0 && (depth < self.path.segments().len() || self.judge.reads_containers)
    }

    pub fn null_is_left_out(&self, depth: usize) -> bool {
        self.declared.levels[depth].takes_null != Some(false) && !self.is_about_presence()
    }

    pub fn parses_null(&self, depth: usize) -> bool {
        self.declared.levels[depth].takes_null == Some(true) && !self.is_about_presence()
    }

    /// `value` stands `depth` segments along the path.
    fn reading(&self, value: &Value, depth: usize) -> Option<Reading> {
        if let Some(parsed) =
            embedded::parsed(value).filter(|one| one.kind().is_container() && self.parses(depth))
            && self.reading(&parsed, depth).is_some()
        {
            return Some(Reading::of_json(&value.to_string(), &parsed.to_string()));
        }
        match (self.path.segments().get(depth), value) {
            (None, _) => self.judge.reading(value),
            (Some(Segment::Items), Value::Array(items)) => {
                items.iter().find_map(|item| self.reading(item, depth + 1))
            }
            (Some(Segment::Items), _) => self.needs_a_list().then_some(Reading::AsWritten),
            (Some(Segment::Key(key)), _) => match value.get(key) {
                None => self.left_out(depth, Missing::LeftOut),
                Some(Value::Null) if self.null_is_left_out(depth) => {
                    self.left_out(depth, Missing::Null)
                }
                Some(given) => self.reading(given, depth + 1).or_else(|| {
                    let is_null =
                        self.parses_null(depth) && embedded::parsed(given) == Some(Value::Null);
                    self.left_out(depth, Missing::NullText).filter(|_| is_null)
                }),
            },
        }
    }

    fn needs_a_list(&self) -> bool {
        self.judge.sense == Sense::Always && !self.only_if_sent
    }

    /// Of a call that has no value for the key at `depth`.
    pub fn left_out(&self, depth: usize, missing: Missing) -> Option<Reading> {
        let segments = self.path.segments();
        let in_no_list = segments[depth..]
            .iter()
            .take_while(|one| **one != Segment::Items)
            .count();
        if self.only_if_sent {
            return None;
        }
        if self.is_about_presence() {
            let is_of_items = depth + in_no_list < segments.len();
            let breaks = if is_of_items {
                self.needs_a_list()
            } else {
                self.judge.breaks_as_written(None)
            };
            return breaks.then_some(Reading::AsWritten);
        }
        let name = quote(&ItemPath::from_segments(segments[..=depth].to_vec()).to_string());
        let how = match missing {
            Missing::LeftOut => "is left out",
            Missing::Null => "is null",
            Missing::NullText => "may be read as null",
        };
        let levels = &self.declared.levels;
        if levels[depth].is_required
            && levels[depth].defaults.is_empty()
            && missing == Missing::LeftOut
        {
            // The server refuses the call, so nothing forbidden happens. But nothing that is demanded was sent.
            return (self.judge.sense == Sense::Always).then_some(Reading::AsWritten);
        }
        if missing != Missing::LeftOut && levels[depth].keeps_null {
            // The server's code gets the null, and not the default. As a flag, that is false.
            let is_flag = self.declared.kinds == [Kind::Bool] && depth + 1 == segments.len();
            if !is_flag || self.judge.breaks_as_written(Some(&Value::Bool(false))) {
                return Some(Reading::Because(format!(
                    "{name} {how}, which the server need not replace by the default."
                )));
            }
        }
        let Some(at) = (depth..depth + in_no_list).find(|at| !levels[*at].defaults.is_empty())
        else {
            return Some(Reading::Because(format!(
                "{name} {how}, so the server chooses. If you know what it takes, add that as the condition's `default`."
            )));
        };
        let mut defaults = levels[at]
            .defaults
            .iter()
            .map(|default| default.view().build::<Value>());
        let default = defaults.find(|default| self.reading(default, at + 1).is_some())?;
        Some(Reading::Because(format!(
            "{name} {how}, so the default {} counts.",
            quote(&default.to_string())
        )))
    }
}

/// `Argument::reading` as a formula.
struct Search<'a> {
    argument: &'a Argument,
    reach: Reach,
    constants: &'a Constants,
}

impl Search<'_> {
    /// For the value at `path`, which is given, and stands `depth` segments along.
    fn at(&self, path: &ArgPath, depth: usize, solver: &mut Solver) -> Answer<Formula> {
        let own = match self.argument.path.segments().get(depth) {
            None => self.argument.judge.formula(path, self.reach)?,
            Some(Segment::Key(key)) => self.member(
                &ArgPath::of(path.keys().iter().chain([key]).cloned()),
                depth,
                solver,
            )?,
            Some(Segment::Items) => {
                let of_item = self.at(&Constants::item_path(), depth + 1, solver)?;
                let no_list = self.argument.needs_a_list() && self.reach.has_left_out();
                let some_item = self.constants.some_item(path, &of_item, solver)?;
                Formula::any(
                    [some_item]
                        .into_iter()
                        .chain(no_list.then(|| self.constants.no_list(path))),
                )
            }
        };
        let in_a_text = match self.reach {
            _ if !self.argument.parses(depth) => Formula::never(),
            Reach::Possible { .. } => Formula::matching(path, embedded::CONTAINER)?,
            Reach::Respelt => {
                let args = own.and(Formula::container(path)).solve(solver)?;
                let value = args.and_then(|args| Some(path.find(args.view())?.build()));
                Formula::among(path, value.iter().flat_map(embedded::spellings))
            }
            _ => Formula::never(),
        };
        Ok(Formula::any([own, in_a_text]))
    }

    fn member(&self, path: &ArgPath, depth: usize, solver: &mut Solver) -> Answer<Formula> {
        let argument = self.argument;
        let mut gone = vec![(Formula::absent(path), Missing::LeftOut)];
        if argument.null_is_left_out(depth) {
            gone.push((Formula::null(path), Missing::Null));
        }
        let is_given = !Formula::any(gone.iter().map(|(calls, _)| calls.clone()));
        let mut ways = vec![self.at(path, depth + 1, solver)?.and(is_given)];
        if argument.parses_null(depth) {
            gone.push((Formula::matching(path, embedded::NULL)?, Missing::NullText));
        }
        for (calls, how) in gone.into_iter().filter(|_| self.reach.has_left_out()) {
            ways.extend(argument.left_out(depth, how).map(|_| calls));
        }
        Ok(Formula::any(ways))
    }
}
