//! A value for a conjunction of literals.
//!
//! For each kind of JSON value one candidate is built that satisfies the literals if any value of that kind does.
//! The evaluator's own operators then judge the candidate.

use std::collections::BTreeMap;

use super::literal::{Literal, accepts};
use super::{numbers, strings};
use crate::analysis::answer::{Answer, Unknown};
use crate::analysis::solver::Solver;
use crate::model::{Test, Value};
use crate::text::json::{Build, Kind, MAX_DEPTH};

/// What an argument can be.
enum Presence {
    Missing,
    Given(Value),
}

pub fn arguments(literals: &[Literal], solver: &mut Solver) -> Answer<Option<Value>> {
    if literals
        .iter()
        .any(|literal| literal.keys.len() > MAX_DEPTH / 2)
    {
        return Err(Unknown::Depth);
    }
    Ok(members(literals, solver)?.map(Value::object))
}

fn by_key<'a>(literals: &[Literal<'a>]) -> BTreeMap<&'a String, Vec<Literal<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for literal in literals {
        if let Some((key, keys)) = literal.keys.split_first() {
            groups
                .entry(key)
                .or_default()
                .push(Literal { keys, ..*literal });
        }
    }
    groups
}

/// An object's members do not constrain each other, so one that is impossible settles the matter.
fn members(literals: &[Literal], solver: &mut Solver) -> Answer<Option<Vec<(String, Value)>>> {
    let mut members = Vec::new();
    let mut unknown = None;
    for (key, literals) in by_key(literals) {
        match argument(&literals, solver) {
            Ok(Some(Presence::Given(value))) => members.push((key.clone(), value)),
            Ok(Some(Presence::Missing)) => {}
            Ok(None) => return Ok(None),
            Err(why) => unknown = Some(why),
        }
    }
    unknown.map_or(Ok(Some(members)), Err)
}

fn argument(literals: &[Literal], solver: &mut Solver) -> Answer<Option<Presence>> {
    if accepts(literals, None, solver)? {
        return Ok(Some(Presence::Missing));
    }
    Ok(value(literals, solver)?.map(Presence::Given))
}

fn value(literals: &[Literal], solver: &mut Solver) -> Answer<Option<Value>> {
    let mut own = literals.to_vec();
    own.retain(|literal| literal.keys.is_empty());
    if let Some(constants) = own
        .iter()
        .filter_map(pinned)
        .min_by_key(|constants| constants.len())
    {
        for constant in constants {
            if let Some(value) = spelling(constant, literals, solver)? {
                return Ok(Some(value));
            }
        }
        return Ok(None);
    }
    let mut unknown = None;
    for kind in kinds(literals, &own) {
        let candidates = match candidates(kind, literals, &own, solver) {
            Ok(candidates) => candidates,
            Err(why) => {
                unknown = Some(why);
                continue;
            }
        };
        for candidate in candidates {
            if accepts(literals, Some(&candidate), solver).map_err(|why| unknown.unwrap_or(why))? {
                return Ok(Some(candidate));
            }
        }
    }
    unknown.map_or(Ok(None), Err)
}

/// If any value of this kind meets the literals, one of these does. `own` are those on the value itself.
fn candidates(
    kind: Kind,
    literals: &[Literal],
    own: &[Literal],
    solver: &mut Solver,
) -> Answer<Vec<Value>> {
    Ok(match kind {
        Kind::Null => vec![Value::Null],
        Kind::Bool => vec![Value::Bool(true), Value::Bool(false)],
        Kind::Number => Vec::from_iter(numbers::find(own, solver)?),
        Kind::String => Vec::from_iter(strings::find(own, solver)?.map(Value::Text)),
        Kind::Array => array(own),
        Kind::Object => match members(literals, solver)? {
            Some(members) => object(members, literals),
            None => Vec::new(),
        },
    })
}

/// The constants of which a present argument must equal one.
fn pinned<'a>(literal: &Literal<'a>) -> Option<&'a [Value]> {
    match (literal.test, literal.wanted) {
        (Test::Eq(_) | Test::In(_), true) | (Test::Neq(_) | Test::NotIn(_), false) => {
            Some(literal.test.constants())
        }
        _ => None,
    }
}

/// A value equal to `constant` that the literals accept. `5` and `"5"` are equal, and other operators tell them apart.
fn spelling(constant: &Value, literals: &[Literal], solver: &mut Solver) -> Answer<Option<Value>> {
    let mut first = constant.clone();
    if let Value::Object(members) = &mut first {
        for (key, literals) in by_key(literals) {
            let Ok(place) = members.binary_search_by(|(own, _)| own.cmp(key)) else {
                continue;
            };
            let member = &mut members[place].1;
            let Some(value) = spelling(member, &literals, solver)? else {
                return Ok(None);
            };
            *member = value;
        }
    }
    for candidate in [Some(first), constant.twin()].into_iter().flatten() {
        if accepts(literals, Some(&candidate), solver)? {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

/// The kinds that are not plainly ruled out, the most natural first.
fn kinds(literals: &[Literal], own: &[Literal]) -> Vec<Kind> {
    if literals
        .iter()
        .any(|literal| !literal.keys.is_empty() && literal.test.holds(None) != literal.wanted)
    {
        return vec![Kind::Object];
    }
    let mut kinds = vec![
        Kind::String,
        Kind::Number,
        Kind::Bool,
        Kind::Null,
        Kind::Array,
        Kind::Object,
    ];
    for literal in own {
        let natural = match literal.test {
            Test::Compare(..) => Some(Kind::Number),
            test => test
                .constants()
                .first()
                .map(Value::kind)
                .filter(|kind| matches!(kind, Kind::Number | Kind::Bool)),
        };
        kinds.sort_by_key(|kind| Some(*kind) != natural);
        kinds.retain(|kind| match (literal.test, literal.wanted) {
            (Test::Compare(..), true) => *kind == Kind::Number,
            (Test::Regex(_), true) => *kind == Kind::String,
            (Test::Contains(part), true) => {
                *kind == Kind::Array || (*kind == Kind::String && part.kind() == Kind::String)
            }
            (Test::Exists(exists), wanted) => (*kind == Kind::Null) == (*exists != wanted),
            _ => true,
        });
    }
    kinds
}

/// A string that no literal mentions, as a value or as a key.
fn fresh(literals: &[Literal]) -> String {
    let mut taken = foldhash::HashSet::default();
    for literal in literals {
        taken.extend(literal.keys.first());
        let part = if let Test::Contains(part) = literal.test {
            Some(part)
        } else {
            None
        };
        for constant in literal.test.constants().iter().chain(part) {
            match constant {
                Value::Text(text) => taken.extend([text]),
                Value::Object(members) => taken.extend(members.iter().map(|(key, _)| key)),
                Value::Array(items) => taken.extend(items.iter().filter_map(|item| {
                    if let Value::Text(text) = item {
                        Some(text)
                    } else {
                        None
                    }
                })),
                _ => {}
            }
        }
    }
    let names =
        std::iter::once("other".to_owned()).chain((2..).map(|number| format!("other{number}")));
    names
        .into_iter()
        .find(|name| !taken.contains(name))
        .unwrap_or_default()
}

/// The items that must be there; and those with one more, which makes the list differ from every constant.
fn array(own: &[Literal]) -> Vec<Value> {
    let needed = own.iter().filter_map(|literal| match literal.test {
        Test::Contains(item) if literal.wanted => Some(item.clone()),
        _ => None,
    });
    let items: Vec<Value> = needed.collect();
    let padded = items
        .iter()
        .cloned()
        .chain([Value::Text(fresh(own))])
        .collect();
    vec![Value::Array(items), Value::Array(padded)]
}

fn object(members: Vec<(String, Value)>, literals: &[Literal]) -> Vec<Value> {
    let mut padded = members.clone();
    padded.push((fresh(literals), Value::Bool(true)));
    vec![Value::object(members), Value::object(padded)]
}
