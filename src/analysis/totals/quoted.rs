//! The largest number in quotes that some rules let through.

use crate::analysis::answer::Answer;
use crate::analysis::solver::Solver;
use crate::model::{ArgPath, Formula};

/// Above this, an amount is as good as unbounded.
pub const HUGE: i128 = 1 << 53;

/// The argument is a text that a server may read as a number that is not negative.
pub fn any(path: &ArgPath) -> Answer<Formula> {
    Ok(Formula::matching(
        path,
        r"^\s*\+?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\s*$",
    )?)
}

/// It is such a text in plain digits, and above `bound`.
pub fn above(path: &ArgPath, bound: i128) -> Answer<Formula> {
    Ok(Formula::matching(path, r"^\d+(?:\.\d+)?$")?.and(!at_most(path, bound)?))
}

/// It is such a text without an exponent, and at most `bound`.
fn at_most(path: &ArgPath, bound: i128) -> Answer<Formula> {
    let digits = bound.to_string();
    let mut lower = Vec::new();
    if bound > 0 {
        lower.push(format!(r"\d{{0,{}}}", digits.len() - 1));
    }
    for (at, digit) in digits.bytes().enumerate() {
        if digit > b'0' {
            let rest = digits.len() - at - 1;
            lower.push(format!(
                r"{}[0-{}]\d{{{rest}}}",
                &digits[..at],
                char::from(digit - 1)
            ));
        }
    }
    let mut ways: Vec<String> = lower
        .iter()
        .map(|whole| format!(r"{whole}(?:\.\d*)?"))
        .collect();
    ways.push(format!(r"{}(?:\.0*)?", digits.trim_start_matches('0')));
    Ok(Formula::matching(
        path,
        &format!(r"^\s*\+?0*(?:{})\s*$", ways.join("|")),
    )?)
}

/// The least whole number that no quoted amount in `calls` is above; `HUGE` if there is none below that.
pub fn ceiling(calls: &Formula, path: &ArgPath, solver: &mut Solver) -> Answer<i128> {
    let quoted = calls.and(any(path)?);
    if !quoted.is_possible(solver)? {
        return Ok(0);
    }
    let mut is_passed = |bound| quoted.and(!at_most(path, bound)?).is_possible(solver);
    if is_passed(HUGE)? {
        return Ok(HUGE);
    }
    let (mut low, mut high) = (0, 1);
    while is_passed(high)? {
        (low, high) = (high + 1, (high * 16).min(HUGE));
    }
    while low < high {
        let middle = (low + high) / 2;
        if is_passed(middle)? {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Ok(high)
}
