//! What a schema asks of an argument, as a formula. What no condition can say is left out.

use crate::model::{ArgPath, Choices, Comparison, Formula, Test, Value};
use crate::schema::Shape;
use crate::text::json::JsonBuf;

/// A longer `maxLength` makes a large automaton, and the solver's strings are short anyway.
const LONGEST_BOUND: usize = 128;
/// Deeper than this, alternatives multiply.
const DEEPEST: usize = 4;

/// The argument at `path` is as one of `shapes` wants it. Those describe the object `depth` keys along the path.
pub fn argument(shapes: &[Shape], path: &ArgPath, depth: usize) -> Formula {
    let Some(key) = path.keys().get(depth) else {
        return Formula::any(shapes.iter().map(|shape| value(shape, path)));
    };
    if depth == DEEPEST {
        return Formula::always();
    }
    let here = path.prefix(depth + 1);
    Formula::any(shapes.iter().take(4).map(|shape| {
        if !shape.may_be("object") {
            return !Formula::present(&here);
        }
        let inner = argument(&shape.member(key), path, depth + 1);
        let given = Formula::present(&here).and(inner);
        if shape.required().contains(&key.as_str()) {
            Formula::any([given, null_if_allowed(&shape.member(key), &here)])
        } else {
            Formula::any([Formula::absent(&here), given])
        }
    }))
}

fn null(path: &ArgPath) -> Formula {
    Formula::test(path, Test::Eq(Value::Null))
}

fn null_if_allowed(shapes: &[Shape], path: &ArgPath) -> Formula {
    if shapes.iter().any(|shape| shape.may_be("null")) {
        null(path)
    } else {
        Formula::never()
    }
}

pub fn value(shape: &Shape, path: &ArgPath) -> Formula {
    let mut parts = Vec::new();
    if let Some(choices) = shape.choices() {
        let constant = |choice: &serde_json::Value| JsonBuf::checked(choice.to_string());
        let values = choices.iter().map(|choice| constant(choice).view().build());
        parts.push(one_of(path, values.collect()));
    }
    let types = shape.types();
    if !types.is_empty() {
        let typed = types.iter().map(|name| of_type(name, shape, path));
        parts.push(Formula::any(typed));
    }
    Formula::all(parts)
}

fn of_type(name: &str, shape: &Shape, path: &ArgPath) -> Formula {
    let boolean = || one_of(path, vec![Value::Bool(false), Value::Bool(true)]);
    match name {
        "null" => null(path),
        "boolean" => boolean().and(!Formula::text(path)),
        "number" | "integer" => number(shape, path),
        "string" => string(shape, path),
        // No condition tells a list from an object.
        _ => Formula::all([!Formula::text(path), !Formula::number(path), !boolean()]),
    }
}

fn number(shape: &Shape, path: &ArgPath) -> Formula {
    let mut parts = vec![Formula::number(path)];
    for (keyword, comparison) in [
        ("minimum", Comparison::Gte),
        ("exclusiveMinimum", Comparison::Gt),
        ("maximum", Comparison::Lte),
        ("exclusiveMaximum", Comparison::Lt),
    ] {
        if let Some(bound) = shape.number(keyword) {
            parts.push(Formula::compared(path, comparison, bound));
        }
    }
    Formula::all(parts)
}

fn string(shape: &Shape, path: &ArgPath) -> Formula {
    let mut sources = Vec::new();
    if let Some(source) = shape.text("pattern") {
        sources.push(source.to_owned());
    }
    if let Some(least) = shape.count("minLength") {
        sources.push(format!("(?s)^.{{{least}}}"));
    }
    if let Some(most @ ..=LONGEST_BOUND) = shape.count("maxLength") {
        sources.push(format!("(?s)^.{{0,{most}}}$"));
    }
    let matches = sources.iter().map(|source| matching(path, source));
    Formula::text(path).and(Formula::all(matches))
}

/// If the argument is a string, it is printable ASCII.
pub fn ascii(path: &ArgPath) -> Formula {
    !matching(path, r"[^ -~\t\n]")
}

/// The argument is not `value`. For a fraction, it is nowhere between the same two whole numbers.
pub fn unlike(path: &ArgPath, value: Value) -> Formula {
    match value {
        Value::Number(number) if number.get().fract() != 0.0 => !Formula::all([
            Formula::compared(path, Comparison::Gt, number.get().floor()),
            Formula::compared(path, Comparison::Lt, number.get().ceil()),
        ]),
        value => !Formula::test(path, Test::Eq(value)),
    }
}

/// A pattern that RE2 cannot read asks nothing here.
fn matching(path: &ArgPath, source: &str) -> Formula {
    Formula::matching(path, source).unwrap_or_else(|_| Formula::always())
}

fn one_of(path: &ArgPath, values: Vec<Value>) -> Formula {
    Formula::test(path, Test::In(Choices::new(values)))
}
