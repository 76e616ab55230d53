//! How a tool's new input schema lets a call do more than its old one did.

use std::collections::VecDeque;
use std::fmt::{self, Display};

use foldhash::HashSet;
use serde_json::Value;

use super::path::{ItemPath, Segment};
use super::property::Property;
use crate::model::CatalogTool;
use crate::text::json::Kind;
use crate::text::words::{list, quote};

/// The most arguments of one tool that are compared.
const MOST_ARGUMENTS: usize = 10_000;
const UPPER_BOUNDS: [&str; 4] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];
const LOWER_BOUNDS: [&str; 2] = ["minimum", "exclusiveMinimum"];

pub struct Opened {
    /// Empty for the arguments as a whole.
    pub path: ItemPath,
    pub how: How,
}

pub enum How {
    Added,
    /// It takes these values too.
    Choices(Vec<Value>),
    /// It took one of a list of values, and now takes any.
    AnyValue,
    /// With the types that it has gained. None stands for any.
    Types(Option<Vec<&'static str>>),
    /// What now stands for it when it is left out.
    Default(Vec<Value>),
    Optional,
    /// This keyword is looser, or gone.
    Bound(&'static str, Option<Value>),
    OtherKeys,
    TooLarge,
}

impl CatalogTool {
    /// The outer arguments come first. What a schema refers to from several places is told once.
    pub fn opened_since(&self, old: &Self) -> Vec<Opened> {
        let mut found = Vec::new();
        if self.input_schema == old.input_schema {
            return found;
        }
        let mut seen = HashSet::default();
        let mut ahead = VecDeque::from([(ItemPath::of(&[]), Some(old.root()), self.root())]);
        while let Some((path, before, after)) = ahead.pop_front() {
            let mut add = |path: &ItemPath, how| {
                found.push(Opened {
                    path: path.clone(),
                    how,
                })
            };
            let Some(before) = before else {
                add(&path, How::Added);
                continue;
            };
            if !seen.insert((before.identity(), after.identity())) {
                continue;
            }
            if seen.len() > MOST_ARGUMENTS {
                add(&ItemPath::of(&[]), How::TooLarge);
                break;
            }
            for how in after.opened_since(&before) {
                add(&path, how);
            }
            if path.segments().is_empty()
                && old.takes_no_arguments()
                && self.root().keys().is_empty()
                && !self.takes_no_arguments()
            {
                add(&path, How::OtherKeys);
            }
            for (key, member) in after.members() {
                let path = path.joined(Segment::Key(key.to_owned()));
                if before.requires(key)
                    && !after.requires(key)
                    && member.defaults().next().is_none()
                {
                    add(&path, How::Optional);
                }
                ahead.push_back((path, before.member(key), member));
            }
            match (before.items(), after.items()) {
                (Some(before), Some(after)) => {
                    ahead.push_back((path.joined(Segment::Items), Some(before), after))
                }
                (Some(_), None) if after.may_be(Kind::Array) => {
                    add(&path.joined(Segment::Items), How::Types(None))
                }
                _ => {}
            }
        }
        found
    }
}

impl Property<'_> {
    fn opened_since(&self, old: &Self) -> Vec<How> {
        let mut found = Vec::new();
        match (old.choices(), self.choices()) {
            (Some(before), Some(mut after)) => {
                after.retain(|value| !before.contains(value));
                found.extend((!after.is_empty()).then(|| How::Choices(sorted(after))));
            }
            (Some(_), None) => found.push(How::AnyValue),
            // A list of values says more than any type.
            (None, Some(_)) if old.declared_kinds().is_none() => {}
            (None, _) => found.extend(self.types_since(old)),
        }
        let defaults = sorted(self.defaults());
        if defaults != sorted(old.defaults()) {
            found.push(How::Default(defaults));
        }
        for keyword in UPPER_BOUNDS
            .into_iter()
            .chain(LOWER_BOUNDS)
            .chain(["pattern"])
        {
            let is_looser = match (old.number(keyword), self.number(keyword)) {
                (Some(before), Some(after)) if UPPER_BOUNDS.contains(&keyword) => after > before,
                (Some(before), Some(after)) => after < before,
                _ => old
                    .keyword(keyword)
                    .is_some_and(|before| Some(before) != self.keyword(keyword)),
            };
            found.extend(is_looser.then(|| How::Bound(keyword, self.keyword(keyword).cloned())));
        }
        if old.may_be(Kind::Object)
            && self.may_take_others()
            && !old.may_take_others()
            && (self.provides_for_others() || self.keyword("properties").is_none())
        {
            found.push(How::OtherKeys);
        }
        found
    }

    fn types_since(&self, old: &Self) -> Option<How> {
        let before = old.kinds();
        let mut gained = Vec::from_iter(
            self.kinds()
                .into_iter()
                .filter(|kind| !before.contains(kind))
                .map(Kind::described),
        );
        gained.extend((old.is_integer() && self.has_type("number")).then_some("a fraction"));
        gained.sort_unstable();
        gained.dedup();
        match self.declared_kinds() {
            _ if old.declared_kinds().is_none() => None,
            None if self.choices().is_none() => Some(How::Types(None)),
            _ => (!gained.is_empty()).then_some(How::Types(Some(gained))),
        }
    }
}

fn sorted<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<Value> {
    let mut values = Vec::from_iter(values.into_iter().cloned());
    values.sort_by_cached_key(Value::to_string);
    values.dedup();
    values
}

/// Completes a sentence about the tool: "takes a new argument, `args.force`".
impl Display for Opened {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = quote(&self.path.to_string());
        let all = |values: &[Value]| {
            Vec::from_iter(values.iter().map(|value| format!("`{value}`"))).join(", ")
        };
        match &self.how {
            How::Added => write!(f, "takes a new argument, {name}"),
            How::Choices(values) => write!(f, "has a new choice for {name}: {}", all(values)),
            How::AnyValue => write!(f, "takes any value for {name}, which had a list of choices"),
            How::Types(Some(types)) => {
                write!(f, "takes a new type for {name}: {}", types.join(", "))
            }
            How::Types(None) => write!(f, "takes any type for {name}"),
            How::Default(values) if values.is_empty() => {
                write!(f, "no longer says what the default of {name} is")
            }
            How::Default(values) => write!(f, "has a new default for {name}: {}", all(values)),
            How::Optional => write!(f, "no longer requires {name}"),
            How::Bound(keyword, Some(value)) => {
                write!(f, "has a new `{keyword}` for {name}: `{value}`")
            }
            How::Bound(keyword, None) => {
                write!(f, "no longer has a {} for {name}", list([keyword], "or"))
            }
            How::OtherKeys => write!(f, "takes keys in {name} that it does not name"),
            How::TooLarge => write!(f, "has a new schema that is too large to compare"),
        }
    }
}
