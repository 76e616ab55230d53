//! Arguments that meet a formula and fit one tool's input schema.

use foldhash::HashMap;
use jsonschema::Validator;
use serde_json::Value;

use super::constraint;
use super::plausible::{Filler, multiples};
use crate::analysis::solver::Solver;
use crate::analysis::witness::Step;
use crate::model::{ArgPath, Call, Catalog, CatalogTool, Formula};
use crate::schema::Shape;
use crate::text::json::{JsonBuf, Pointer};
use crate::text::words::{shorten, visible};

/// How often the solver is asked for other values, when the validator refuses those that it gave.
const MOST_ROUNDS: usize = 4;

/// The schemas of a catalog, each built when it is first needed.
pub struct Schemas<'a> {
    catalog: Option<&'a Catalog>,
    built: HashMap<&'a str, Option<Schema<'a>>>,
}

impl<'a> Schemas<'a> {
    pub fn new(catalog: Option<&'a Catalog>) -> Self {
        let built = HashMap::default();
        Self { catalog, built }
    }

    /// False only if the tool's schema refuses the call's arguments.
    pub fn fit(&mut self, call: &Call) -> bool {
        let (Some(tool), Some(args)) = (
            self.catalog.and_then(|catalog| catalog.get(call.tool)),
            call.args,
        ) else {
            return true;
        };
        let schema = self
            .built
            .entry(&tool.name)
            .or_insert_with(|| Schema::of(tool));
        schema
            .as_ref()
            .is_none_or(|schema| schema.validator.is_valid(&args.build()))
    }
}

/// Whether a server checks a `format` cannot be known. The validator has an option for this, but its builder is generic,
/// and would add a tenth to this crate's build.
fn drop_formats(schema: &mut Value) {
    if let Some(members) = schema.as_object_mut() {
        members.retain(|key, value| key != "format" || !value.is_string());
        let inner = members
            .iter_mut()
            .filter(|(key, _)| !matches!(key.as_str(), "const" | "enum"));
        inner.for_each(|(_, value)| drop_formats(value));
    } else if let Some(items) = schema.as_array_mut() {
        items.iter_mut().for_each(drop_formats);
    }
}

pub struct Schema<'a> {
    shapes: Vec<Shape<'a>>,
    validator: Validator,
}

impl<'a> Schema<'a> {
    /// None if the tool has no schema, or one that is invalid or refers to another document. Nothing is fetched.
    pub fn of(tool: &'a CatalogTool) -> Option<Self> {
        let root = &tool.input_schema;
        root.as_object()?;
        let mut schema = root.clone();
        drop_formats(&mut schema);
        Some(Self {
            validator: jsonschema::validator_for(&schema).ok()?,
            shapes: Shape::of_arguments(tool),
        })
    }

    /// `step`, whose arguments meet `formula`, with others that meet it too and fit. Failing that, the nearest, marked.
    pub fn fit(&self, step: &Step, formula: &Formula, solver: &mut Solver) -> Step {
        let mut args = self.search(&step.args, formula, solver);
        // Arguments that are too deep for `serde_json` do not come back from it.
        if !formula.holds(args.view()) || parsed(&step.args).is_null() {
            args = step.args.clone();
        }
        self.marked(Step {
            args,
            ..step.clone()
        })
    }

    pub fn marked(&self, step: Step) -> Step {
        let args = parsed(&step.args);
        let misfit = self.validator.validate(&args).err().map(|error| {
            let keys = Pointer::escaped(error.instance_path().as_str());
            let path: String = keys.segments().map(|key| format!(".{key}")).collect();
            // A long value would push the reason out of sight.
            let value = shorten(&error.instance().to_string(), 40).to_string();
            let reason = format!("args{path}: {}", error.masked_with(value));
            visible(&shorten(&reason, 200)).to_string()
        });
        Step { misfit, ..step }
    }

    fn search(&self, first: &JsonBuf, formula: &Formula, solver: &mut Solver) -> JsonBuf {
        let paths = formula.paths();
        let mut best = self.completed(first, formula, &paths, solver);
        if self.cost(&best) == Cost::NONE {
            return written(&best);
        }
        // One at a time, so that an argument which cannot fit does not excuse the others.
        let fitting = paths
            .iter()
            .map(|path| constraint::argument(&self.shapes, path, 0));
        let mut narrowed = formula.clone();
        let mut args = first.clone();
        for asked in fitting.chain(paths.iter().map(constraint::ascii)) {
            let stricter = narrowed.and(asked);
            if stricter.holds(args.view()) {
                narrowed = stricter;
            } else if let Ok(Some(found)) = stricter.solve(solver) {
                (narrowed, args) = (stricter, found);
            }
        }
        for _ in 0..MOST_ROUNDS {
            let completed = self.completed(&args, formula, &paths, solver);
            let faulty = self.faulty(&completed);
            if self.cost(&completed) < self.cost(&best) {
                best = completed;
            }
            let refused = paths
                .iter()
                .filter(|path| faulty.contains(&path.keys().to_vec()));
            let others: Vec<Formula> = refused
                .filter_map(|path| Some(constraint::unlike(path, path.find(args.view())?.build())))
                .collect();
            if others.is_empty() {
                break;
            }
            narrowed = narrowed.and(Formula::all(others));
            let Ok(Some(found)) = narrowed.solve(solver) else {
                break;
            };
            args = found;
        }
        written(&best)
    }

    /// `args` with what is required filled in, and plausible values wherever `formula` still holds with them.
    fn completed(
        &self,
        args: &JsonBuf,
        formula: &Formula,
        paths: &[ArgPath],
        solver: &mut Solver,
    ) -> Value {
        let holds = |args: &Value| formula.holds(written(args).view());
        let given = parsed(args);
        let mut wholes = Filler::new(solver).completions(&self.shapes, "", &given);
        wholes.sort_by_cached_key(|whole| self.cost(whole));
        let mut args = match wholes.iter().find(|whole| holds(whole)) {
            Some(whole) => whole.clone(),
            None => partly(given, wholes.first(), holds),
        };
        // The solver's own texts and lists are such as `"x"` and `[]`.
        let mut places = self.faulty(&args);
        places.truncate(32);
        for path in paths {
            if let Some(Value::String(_) | Value::Array(_)) = at(&mut args, path.keys()) {
                places.push(path.keys().to_vec());
            }
        }
        for keys in places {
            if solver.spend(500 + 20 * args.to_string().len()).is_err() {
                break;
            }
            let Some(present) = at(&mut args, &keys).cloned() else {
                continue;
            };
            let (mut best, mut least) = (present.clone(), self.cost(&args));
            // Backwards, so that of those that fit as well the most natural wins.
            for value in self.others(&keys, &present, solver).into_iter().rev() {
                put(&mut args, &keys, value.clone());
                if holds(&args) && self.cost(&args) <= least {
                    (best, least) = (value, self.cost(&args));
                }
            }
            put(&mut args, &keys, best);
        }
        args
    }

    /// What might stand at `keys` in place of `present`.
    fn others(&self, keys: &[String], present: &Value, solver: &mut Solver) -> Vec<Value> {
        let mut shapes = self.shapes.clone();
        for key in keys {
            let members = shapes.iter().flat_map(|shape| shape.member(key));
            shapes = members.take(16).collect();
        }
        let name = keys.last().map_or("", String::as_str);
        let mut filler = Filler::new(solver);
        let mut others = Vec::new();
        if let Some(number) = present.as_f64() {
            others.extend(shapes.iter().flat_map(|shape| multiples(shape, number)));
        }
        others.extend(filler.values(&shapes, name));
        others.extend(filler.completions(&shapes, name, present));
        others
    }

    /// The keys that lead to each value that the validator refuses, or to the list that holds it.
    fn faulty(&self, args: &Value) -> Vec<Vec<String>> {
        let mut places = Vec::new();
        for error in self.validator.iter_errors(args) {
            let (mut keys, mut value) = (Vec::new(), args);
            for key in Pointer::escaped(error.instance_path().as_str()).segments() {
                let Some(member) = value.get(&*key) else {
                    break;
                };
                value = member;
                keys.push(key.into_owned());
            }
            if !keys.is_empty() && !places.contains(&keys) {
                places.push(keys);
            }
        }
        places
    }

    fn cost(&self, args: &Value) -> Cost {
        Cost {
            errors: self.validator.iter_errors(args).count(),
            beyond_ascii: !args.to_string().is_ascii(),
        }
    }
}

/// How far arguments are from the best. Fitting comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    errors: usize,
    beyond_ascii: bool,
}

impl Cost {
    const NONE: Self = Self {
        errors: 0,
        beyond_ascii: false,
    };
}

/// `args` with each member of `whole` that leaves `holds` true.
fn partly(mut args: Value, whole: Option<&Value>, holds: impl Fn(&Value) -> bool) -> Value {
    for (key, value) in whole.and_then(Value::as_object).into_iter().flatten() {
        let mut more = args.clone();
        if let Some(members) = more.as_object_mut() {
            members.insert(key.clone(), value.clone());
        }
        if holds(&more) {
            args = more;
        }
    }
    args
}

fn at<'v>(args: &'v mut Value, keys: &[String]) -> Option<&'v mut Value> {
    keys.iter().try_fold(args, |value, key| value.get_mut(key))
}

fn put(args: &mut Value, keys: &[String], value: Value) {
    if let Some(place) = at(args, keys) {
        *place = value;
    }
}

fn parsed(args: &JsonBuf) -> Value {
    serde_json::from_str(args.view().raw()).unwrap_or_default()
}

fn written(args: &Value) -> JsonBuf {
    JsonBuf::checked(args.to_string())
}
