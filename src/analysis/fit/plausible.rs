//! Harmless values that a schema probably takes.

use serde_json::{Map, Value, json};

use super::constraint;
use crate::analysis::solver::Solver;
use crate::domain::harmless;
use crate::model::ArgPath;
use crate::schema::Shape;
use crate::text::json::JsonBuf;

/// A schema can require itself, or ask for a list of any length.
const DEEPEST: usize = 12;
const MOST_VALUES: usize = 200;

pub struct Filler<'a> {
    solver: &'a mut Solver,
    made: usize,
    depth: usize,
}

impl<'a> Filler<'a> {
    pub fn new(solver: &'a mut Solver) -> Self {
        Self {
            solver,
            made: 0,
            depth: 0,
        }
    }

    /// `given` with the members and items that it lacks, once for each of `shapes` that is of its type.
    pub fn completions(&mut self, shapes: &[Shape], name: &str, given: &Value) -> Vec<Value> {
        let shapes = likeliest(shapes, given).into_iter();
        shapes
            .map(|shape| self.completed(shape, name, given))
            .collect()
    }

    /// Values for the argument `name`, the most natural first.
    pub fn values(&mut self, shapes: &[Shape], name: &str) -> Vec<Value> {
        let each = shapes.iter().map(|shape| self.values_of(shape, name));
        each.flatten().collect()
    }

    fn values_of(&mut self, shape: &Shape, name: &str) -> Vec<Value> {
        self.made += 1;
        if self.made > MOST_VALUES || self.depth > DEEPEST || self.solver.spend(200).is_err() {
            return Vec::new();
        }
        let mut values: Vec<Value> = shape.suggestions().into_iter().cloned().collect();
        let mut types = shape.types();
        if types.is_empty() {
            types.push(if shape.has_members() {
                "object"
            } else {
                "string"
            });
        }
        for kind in types {
            values.extend(self.of_type(kind, shape, name));
        }
        self.passing(shape, values)
    }

    fn of_type(&mut self, kind: &str, shape: &Shape, name: &str) -> Vec<Value> {
        match kind {
            "null" => vec![Value::Null],
            "boolean" => vec![json!(false), json!(true)],
            "number" | "integer" => numbers(shape),
            "object" => vec![self.completed(shape, name, &json!({}))],
            "array" => {
                let least = shape.count("minItems").unwrap_or(0);
                let usual = least
                    .max(1)
                    .min(shape.count("maxItems").unwrap_or(usize::MAX));
                vec![
                    self.padded(shape, name, Vec::new(), usual),
                    self.padded(shape, name, Vec::new(), least),
                ]
            }
            _ => {
                let format = shape.text("format");
                let texts = harmless(format.unwrap_or_default(), name);
                texts.into_iter().map(Value::from).collect()
            }
        }
    }

    /// Those of `values` that meet the shape's bounds, patterns and choices. If none does, one from the solver.
    fn passing(&mut self, shape: &Shape, mut values: Vec<Value>) -> Vec<Value> {
        let Some(path) = ArgPath::parse("args.value") else {
            return values;
        };
        let wanted = constraint::value(shape, &path);
        values.retain(|value| {
            wanted.holds(JsonBuf::checked(json!({"value": value}).to_string()).view())
        });
        if values.is_empty()
            && let Ok(Some(args)) = wanted.solve(self.solver)
            && let Some(found) = path.find(args.view())
        {
            values.extend(serde_json::from_str::<Value>(found.raw()));
        }
        values
    }

    fn completed(&mut self, shape: &Shape, name: &str, given: &Value) -> Value {
        match given {
            Value::Object(members) => self.object(shape, members),
            Value::Array(items) => {
                let mut whole = Vec::new();
                for (index, item) in items.iter().enumerate() {
                    whole.push(self.inner(&shape.item(index), name, item));
                }
                self.padded(shape, name, whole, shape.count("minItems").unwrap_or(0))
            }
            scalar => scalar.clone(),
        }
    }

    fn inner(&mut self, shapes: &[Shape], name: &str, given: &Value) -> Value {
        match likeliest(shapes, given).first() {
            Some(shape) => self.completed(shape, name, given),
            None => given.clone(),
        }
    }

    fn object(&mut self, shape: &Shape, given: &Map<String, Value>) -> Value {
        let mut members = Map::new();
        for key in shape.required() {
            let value = match given.get(key) {
                Some(value) => Some(value.clone()),
                None => self.made_up(&shape.member(key), key).into_iter().next(),
            };
            members.extend(value.map(|value| (key.to_owned(), value)));
        }
        for (key, value) in given {
            members.insert(key.clone(), self.inner(&shape.member(key), key, value));
        }
        Value::Object(members)
    }

    fn padded(&mut self, shape: &Shape, name: &str, mut items: Vec<Value>, length: usize) -> Value {
        while items.len() < length {
            let values = self.made_up(&shape.item(items.len()), name);
            // A new value if there is one, for `uniqueItems`.
            let unused = values.iter().find(|value| !items.contains(value));
            let Some(item) = unused.or(values.first()) else {
                break;
            };
            items.push(item.clone());
        }
        Value::Array(items)
    }

    /// Values one level down, of the first shape that has any.
    fn made_up(&mut self, shapes: &[Shape], name: &str) -> Vec<Value> {
        self.depth += 1;
        let mut each = shapes.iter().map(|shape| self.values_of(shape, name));
        let values = each.find(|values| !values.is_empty());
        self.depth -= 1;
        values.unwrap_or_default()
    }
}

/// The shapes that a list or an object may have. First come those that name the most of its members.
fn likeliest<'s, 'a>(shapes: &'s [Shape<'a>], given: &Value) -> Vec<&'s Shape<'a>> {
    let kind = match given {
        Value::Object(_) => "object",
        Value::Array(_) => "array",
        _ => return Vec::new(),
    };
    let mut shapes: Vec<&Shape> = shapes.iter().filter(|shape| shape.may_be(kind)).collect();
    shapes.sort_by_cached_key(|shape| {
        let members = given.as_object().into_iter().flatten();
        members
            .filter(|(key, value)| !expects(shape, key, value))
            .count()
    });
    shapes
}

fn expects(shape: &Shape, key: &str, value: &Value) -> bool {
    let is_listed = |member: &Shape| member.choices().is_none_or(|all| all.contains(value));
    shape.names(key) && shape.member(key).iter().any(is_listed)
}

fn numbers(shape: &Shape) -> Vec<Value> {
    let step = shape.number("multipleOf").unwrap_or(1.0);
    let mut near = vec![step, 2.0 * step];
    for keyword in ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"] {
        near.extend(shape.number(keyword));
    }
    let each = near.into_iter().flat_map(|near| multiples(shape, near));
    each.collect()
}

/// The numbers around `near` that `multipleOf` takes, or else the whole ones.
pub fn multiples(shape: &Shape, near: f64) -> Vec<Value> {
    let step = shape.number("multipleOf").unwrap_or(1.0);
    let times = (near / step).ceil();
    let number = |times: f64| crate::model::Value::number(times * step).to_string();
    let texts = [times, times - 1.0, times + 1.0].into_iter();
    texts
        .filter(|times| times.is_finite())
        .filter_map(|times| serde_json::from_str(&number(times)).ok())
        .collect()
}
