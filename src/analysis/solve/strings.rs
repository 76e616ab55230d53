//! A string that matches some patterns and substrings, and not others.

use std::borrow::Cow;

use regex_syntax::hir::{Dot, Hir, Look};

use super::examples::guesses;
use super::literal::{Literal, accepts};
use super::product;
use crate::analysis::answer::{Answer, Unknown};
use crate::analysis::solver::{Solver, StringQuery, StringTest};
use crate::model::{Comparison, Number, Test, Value};

pub fn find(literals: &[Literal], solver: &mut Solver) -> Answer<Option<String>> {
    let mut languages = literals.to_vec();
    languages.retain(|literal| {
        matches!(
            literal.test,
            Test::Regex(_) | Test::Contains(Value::Text(_))
        )
    });
    let (wanted, unwanted): (Vec<Literal>, Vec<Literal>) =
        languages.iter().partition(|literal| literal.wanted);
    solver.spend(wanted.len() * unwanted.len())?;
    if wanted
        .iter()
        .any(|one| unwanted.iter().any(|other| one.test == other.test))
    {
        return Ok(None);
    }
    let size: usize = languages
        .iter()
        .map(|literal| literal.pattern_size().unwrap_or(1))
        .sum();
    solver
        .spend(300 * languages.len() + 4 * size)
        .map_err(|_| Unknown::Patterns)?;

    // Patterns that must all match often exclude each other, as a sound rule and a hazard do. Then every guess is wasted.
    let mut shortest = None;
    if wanted.len() > 1 {
        const BRIEF: u64 = 300_000;
        let found = solver.remembered(query(&languages, None), |solver| {
            solver.within(BRIEF, |solver| {
                product::search(&hirs(&wanted), hirs(&unwanted), solver)
            })
        });
        match found {
            Ok(None) => return Ok(None),
            Ok(Some(text)) => shortest = Some(text),
            Err(_) => {}
        }
    }

    // A guess is quicker than a search, and reads better than the shortest string.
    let past_bounds = literals.iter().filter_map(out_of_bounds).take(4);
    let matching = Vec::from_iter(wanted.iter().filter_map(hir));
    for guess in past_bounds.chain(guesses(&matching)).chain(shortest) {
        if accepts(literals, Some(&Value::Text(guess.clone())), solver)? {
            return Ok(Some(guess));
        }
    }

    let excluded = excluded_texts(literals, &languages, solver)?;
    let found = solver.remembered(query(&languages, Some(&excluded)), |solver| {
        solver.spend(2000 + 20 * size)?;
        search(&hirs(&wanted), hirs(&unwanted), &excluded, literals, solver)
    });
    found.map_err(|_| Unknown::Patterns)
}

/// The texts that the patterns let through and an equality test may rule out.
fn excluded_texts(
    literals: &[Literal],
    languages: &[Literal],
    solver: &mut Solver,
) -> Answer<Vec<String>> {
    let mut excluded = Vec::new();
    for constant in literals.iter().flat_map(|literal| literal.test.constants()) {
        let spelt = match constant {
            Value::Text(_) => Some(constant.clone()),
            _ => constant.twin(),
        };
        if let Some(Value::Text(text)) = &spelt
            && accepts(languages, spelt.as_ref(), solver)?
        {
            excluded.push(text.clone());
        }
    }
    Ok(excluded)
}

fn search(
    matching: &[Hir],
    mut avoided: Vec<Hir>,
    excluded: &[String],
    literals: &[Literal],
    solver: &mut Solver,
) -> Answer<Option<String>> {
    if !avoided.is_empty() {
        for wanted in matching.iter().take(4) {
            let Some(text) = escaping(wanted, &avoided, solver)? else {
                return Ok(None);
            };
            if accepts(literals, Some(&Value::Text(text.clone())), solver)? {
                return Ok(Some(text));
            }
        }
    }
    if !excluded.is_empty() {
        let texts = excluded.iter().map(|text| Hir::literal(text.as_bytes()));
        let any = Hir::alternation(texts.collect());
        avoided.push(Hir::concat(vec![
            Hir::look(Look::Start),
            any,
            Hir::look(Look::End),
        ]));
    }
    product::search(matching, avoided, solver)
}

/// A text in which `wanted` matches at a place where none of `avoided` starts. If there is none, `wanted` implies one of them.
///
/// This settles most edits to a pattern. It is looking for matches anywhere that makes automata blow up, as on `drop.{0,40}table`.
fn escaping(wanted: &Hir, avoided: &[Hir], solver: &mut Solver) -> Answer<Option<String>> {
    // An anchor or a word boundary sees one character back at most.
    for before in [Hir::empty(), Hir::dot(Dot::AnyChar)] {
        let placed = |hir: Hir| Hir::concat(vec![Hir::look(Look::Start), before.clone(), hir]);
        let any_avoided = placed(Hir::alternation(avoided.to_vec()));
        if let Some(text) = product::search(&[placed(wanted.clone())], vec![any_avoided], solver)? {
            return Ok(Some(text));
        }
    }
    Ok(None)
}

/// A number that breaks a bound, as the string that gets past it.
fn out_of_bounds(literal: &Literal) -> Option<String> {
    match literal.test {
        Test::Compare(Comparison::Lt | Comparison::Lte, bound) => {
            Some(Number::new(bound.get() + 1.0).plain())
        }
        _ => None,
    }
}

fn hir<'a>(literal: &Literal<'a>) -> Option<Cow<'a, Hir>> {
    match literal.test {
        Test::Regex(pattern) => Some(Cow::Borrowed(pattern.hir())),
        Test::Contains(Value::Text(part)) => Some(Cow::Owned(Hir::literal(part.as_bytes()))),
        _ => None,
    }
}

/// Copies are costly, so they are made only for a search that is not remembered.
fn hirs(literals: &[Literal]) -> Vec<Hir> {
    literals
        .iter()
        .filter_map(hir)
        .map(Cow::into_owned)
        .collect()
}

fn query(literals: &[Literal], excluded: Option<&[String]>) -> StringQuery {
    let part = |&Literal { test, wanted, .. }: &Literal| match test {
        Test::Regex(pattern) => Some(StringTest::Pattern {
            source: pattern.source().to_owned(),
            wanted,
        }),
        Test::Contains(Value::Text(text)) => Some(StringTest::Substring {
            text: text.clone(),
            wanted,
        }),
        _ => None,
    };
    StringQuery {
        parts: literals.iter().filter_map(part).collect(),
        excluded: excluded.map(<[String]>::to_vec),
    }
}
