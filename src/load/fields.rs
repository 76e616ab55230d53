//! Inspected the members of an object: its known keys, its unknown ones and its missing ones.

use super::habits::{self, Habit};
use super::problems::MOST_PROBLEMS;
use super::reader::Reader;
use super::shapes::Shape;
use super::synonyms::guess;
use crate::finding::{SCHEMA, UNKNOWN_KEY};
use crate::text::Span;
use crate::text::diagnostic::{Diagnostic, Edit};
use crate::text::json::{Json, Kind, Member};
use crate::text::words::{json_string, list, quote};

/// The members of an object under the keys that they were meant to have.
#[derive(Default)]
pub struct Fields<'a> {
    known: Vec<Field<'a>>,
    /// The members whose keys the shape lacks, including those that were taken for misspellings.
    pub unknown: Vec<Member<'a>>,
}

struct Field<'a> {
    key: &'static str,
    member: Member<'a>,
}

impl<'a> Fields<'a> {
    fn add(&mut self, key: &'static str, member: Member<'a>) {
        self.known.push(Field { key, member });
    }

    /// More than one where the key is repeated or also misspelt.
    pub fn all(&self, key: &str) -> impl Iterator<Item = Member<'a>> {
        self.known
            .iter()
            .filter(move |field| field.key == key)
            .map(|field| field.member)
    }

    pub fn member(&self, key: &str) -> Option<Member<'a>> {
        self.all(key).next()
    }

    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        self.member(key).map(|member| member.value)
    }
}

impl<'a> Reader<'a> {
    pub fn fields(&mut self, json: Json<'a>, shape: &Shape) -> Option<Fields<'a>> {
        if json.kind() != Kind::Object {
            let example = format!("`{{{}}}`", example_members(shape.required));
            return self.wrong_kind(json, Kind::Object, shape.name, &example);
        }
        let mut fields = Fields::default();
        let mut unknown = Vec::new();
        for member in json.members() {
            let name = member.name();
            match shape.keys.iter().find(|key| **key == name) {
                Some(key) => fields.add(key, member),
                None => unknown.push(member),
            }
        }

        let mut has_foreign_key = false;
        for member in unknown.iter().copied().take(MOST_PROBLEMS + 1) {
            let habit = habits::foreign_key(self.document, shape, json, member);
            has_foreign_key |= habit.is_some();
            let message = format!("{} has no key {}", shape.name, quote(&member.name()));
            let problem = Diagnostic::new(UNKNOWN_KEY, message);
            let problem = match habit {
                Some(Habit::PartOfAnother) => continue,
                Some(Habit::Known { help, fix }) => problem.help(help).fix(fix),
                None => {
                    let Advice { meant, help, fix } = advise(member, shape, &fields);
                    if let Some(key) = meant {
                        fields.add(key, member);
                    }
                    problem.help(help).fix(fix)
                }
            };
            self.problems
                .report(member.key.span(), "unknown key", problem);
        }
        fields.unknown = unknown;
        // A key from another dialect usually stands in for the missing ones.
        if !has_foreign_key {
            self.report_missing(json, shape, &fields);
        }
        Some(fields)
    }

    fn report_missing(&mut self, object: Json, shape: &Shape, fields: &Fields) {
        let required = shape.required.iter().copied();
        let missing: Vec<_> = required
            .filter(|(key, _)| fields.get(key).is_none())
            .collect();
        if missing.is_empty() {
            return;
        }
        let keys = list(missing.iter().map(|(key, _)| key), "and");
        let problem = Diagnostic::new(SCHEMA, format!("{} needs {keys}", shape.name))
            .help(format!("Add `{}`.", example_members(&missing)));
        let brace = Span::new(object.span().start, object.span().start + 1);
        self.problems.report(brace, "in this object", problem);
    }

    /// The string under `key`, which may be absent.
    pub fn text(&mut self, fields: &Fields<'a>, key: &str) -> Option<String> {
        let json = fields.get(key)?;
        let Some(text) = json.as_str() else {
            let example = format!("`\"{key}\": \"…\"`");
            return self.wrong_kind(json, Kind::String, &format!("`{key}`"), &example);
        };
        Some(text.into_owned())
    }
}

/// `"window": "minute", "max": 10`.
fn example_members(members: &[(&str, &str)]) -> String {
    let written = members
        .iter()
        .map(|(key, value)| format!("\"{key}\": {value}"));
    written.collect::<Vec<_>>().join(", ")
}

/// What to do about an unknown key.
struct Advice {
    /// The key that it probably stands for.
    meant: Option<&'static str>,
    help: String,
    fix: Option<Edit>,
}

fn advise(member: Member, shape: &Shape, fields: &Fields) -> Advice {
    let name = member.name();
    let guess = guess(&name, shape.keys);
    let meant = guess.as_ref().map(|guess| guess.word);
    let mut fix = None;
    let help = match meant {
        None => {
            let keys = list(shape.keys, "and");
            format!("Remove it. The keys of {} are {keys}.", shape.name)
        }
        Some(key) if fields.get(key).is_some() => {
            format!("Did you mean `\"{key}\"`? That is here too: merge the two.")
        }
        Some(key) => {
            if guess.is_some_and(|guess| guess.is_sure) {
                fix = Some(Edit {
                    span: member.key.span(),
                    text: json_string(key),
                });
            }
            format!("Did you mean `\"{key}\"`? A gateway may ignore the key as it stands.")
        }
    };
    Advice { meant, help, fix }
}
