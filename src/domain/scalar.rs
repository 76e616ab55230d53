//! Numbers and booleans, and the texts that a server converts to them. The conversions are those of pydantic, which the official
//! Python SDK uses, and of JavaScript's `Number`.

use super::kind::Built;
use crate::model::{ArgPath, Comparison, Formula, Value};

const DECIMAL: &str = r"^\s*[+-]?(?:\d+\.?\d*|\.\d+)\s*$";
/// All that may be read as a number, and a little more.
const NUMERIC: &str = r"(?i)^[\s\v\x{85}\p{Z}]*[+-]?(?:[_.]*\d[\d_.]*(?:e[+-]?[\d_]+)?|0[xob][\da-f_]+|inf|infinity)[\s\v\x{85}\p{Z}]*$";
const TRUE: [&str; 6] = ["yes", "true", "on", "1", "y", "t"];
const FALSE: [&str; 6] = ["no", "false", "off", "0", "n", "f"];

/// The number that a server may take `text` for.
pub fn number(text: &str) -> Option<f64> {
    let digits = text.trim().replace('_', "").to_ascii_lowercase();
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(mark, radix)| {
            u64::from_str_radix(
                digits
                    .strip_prefix(mark)
                    .filter(|rest| !rest.starts_with('+'))?,
                radix,
            )
            .ok()
        });
    let number = radix.map(|whole| whole as f64).or(digits.parse().ok())?;
    (!number.is_nan()).then(|| number.clamp(f64::MIN, f64::MAX))
}

/// As `number`, for a value of any kind.
pub fn as_number(value: &Value) -> Option<f64> {
    match value {
        Value::Number(own) => Some(own.get()),
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::Text(text) => number(text),
        _ => None,
    }
}

pub fn as_boolean(value: &Value) -> Option<bool> {
    [true, false].into_iter().find(|flag| match value {
        Value::Bool(own) => own == flag,
        Value::Number(own) => own.get() == f64::from(*flag),
        Value::Text(text) => words(*flag).contains(&text.to_ascii_lowercase().as_str()),
        _ => false,
    })
}

fn words(flag: bool) -> [&'static str; 6] {
    if flag { TRUE } else { FALSE }
}

/// Other values that are read as `value`, the most natural first.
pub fn spellings(value: &Value) -> Vec<Value> {
    let text = |text: &str| Value::Text(text.to_owned());
    match value {
        Value::Bool(flag) => {
            let capital = if *flag { "True" } else { "False" };
            let words = words(*flag).into_iter().chain([capital]).map(text);
            [Value::number(f64::from(*flag))]
                .into_iter()
                .chain(words)
                .collect()
        }
        Value::Number(number) => {
            let plain = number.plain();
            let (sign, digits) = plain.split_at(usize::from(plain.starts_with('-')));
            let texts = [
                plain.clone(),
                format!("{sign}0{digits}"),
                format!("{plain}.0"),
                format!(" {plain}"),
                format!("+{plain}"),
                format!("{sign}0_{digits}"),
                format!("{:e}", number.get()),
            ];
            let flag = as_boolean(value).map(Value::Bool);
            texts.into_iter().map(Value::Text).chain(flag).collect()
        }
        _ => Vec::new(),
    }
}

/// The argument is `flag` itself. To a gateway, `"true"` equals `true` too.
pub fn is_flag(at: &ArgPath, flag: bool) -> Formula {
    Formula::among(at, [Value::Bool(flag)]).and(!Formula::text(at))
}

/// The argument is a number or a text that is read as `flag`.
pub fn spells_flag(at: &ArgPath, flag: bool) -> Built<Formula> {
    let words = Formula::matching(at, &format!("(?i)^(?:{})$", words(flag).join("|")))?;
    Ok(Formula::any([
        Formula::among(at, [Value::number(f64::from(flag))]),
        words,
    ]))
}

/// The argument is a text in decimal digits.
pub fn decimal(at: &ArgPath) -> Built<Formula> {
    Formula::matching(at, DECIMAL)
}

/// It is a text that may be read as a number, and no `decimal`: `1e3`, `9_000` or `inf`.
pub fn odd_number(at: &ArgPath) -> Built<Formula> {
    Ok(Formula::matching(at, NUMERIC)?.and(!decimal(at)?))
}

/// Of a `decimal`, exactly whether it compares so with `bound`.
pub fn decimal_compared(at: &ArgPath, comparison: Comparison, bound: f64) -> Built<Formula> {
    let digits = bound.abs().to_string();
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let whole = whole.trim_start_matches('0');
    let unsigned = |source: &str| Formula::matching(at, &format!(r"^\s*[+-]?0*(?:{source})\s*$"));
    let smaller = unsigned(&smaller(whole, fraction))?;
    let same = unsigned(&match fraction {
        "" => format!(r"{whole}(?:\.0*)?"),
        _ => format!(r"{whole}\.{fraction}0*"),
    })?;
    let negative = Formula::matching(at, r"^\s*-.*[1-9]")?;
    let (below, equal) = if bound < 0.0 {
        let larger = !Formula::any([smaller, same.clone()]);
        (negative.and(larger), negative.and(same))
    } else {
        (
            Formula::any([negative.clone(), smaller]),
            same.and(!negative),
        )
    };
    Ok(match comparison {
        Comparison::Lt => below,
        Comparison::Gte => !below,
        Comparison::Lte => Formula::any([below, equal]),
        Comparison::Gt => !Formula::any([below, equal]),
    })
}

/// A pattern for the decimals, without sign or leading zeros, that are below the one with these digits.
fn smaller(whole: &str, fraction: &str) -> String {
    let mut ways = vec![r"[^\s\S]".to_owned()];
    if let Some(shorter) = whole.len().checked_sub(1) {
        ways.push(format!(r"\d{{0,{shorter}}}(?:\.\d*)?"));
    }
    let lower = |digit: u8| format!("[0-{}]", char::from(digit - 1));
    for (at, digit) in whole.bytes().enumerate().filter(|(_, digit)| *digit > b'0') {
        let rest = whole.len() - at - 1;
        ways.push(format!(
            r"{}{}\d{{{rest}}}(?:\.\d*)?",
            &whole[..at],
            lower(digit)
        ));
    }
    for (at, digit) in fraction.bytes().enumerate() {
        let same = format!(r"{whole}\.{}", &fraction[..at]);
        ways.push(if at == 0 {
            format!(r"{whole}\.?")
        } else {
            same.clone()
        });
        if digit > b'0' {
            ways.push(format!(r"{same}{}\d*", lower(digit)));
        }
    }
    ways.join("|")
}
