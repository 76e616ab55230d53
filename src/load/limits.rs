//! Lists of limits.

use foldhash::HashMap;

use super::fields::Fields;
use super::habits;
use super::reader::Reader;
use super::shapes::LIMIT;
use crate::finding::SCHEMA;
use crate::model::{Cost, Counter, Keyword, Limit, Scope, Window};
use crate::text::Span;
use crate::text::diagnostic::Diagnostic;
use crate::text::json::{Json, Kind};
use crate::text::words::{quote, shorten};

/// Whose list of limits is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Tool,
    AllTools,
}

impl<'a> Reader<'a> {
    pub fn limits(&mut self, json: Option<Json<'a>>, owner: Owner) -> Vec<Limit> {
        let mut seen = HashMap::default();
        self.items(json, "limits", |reader, item| {
            let fields = reader.fields(item, &LIMIT)?;
            let name = reader.counter_name(&fields);
            if let (Some(name), Some(json)) = (&name, fields.get("counter"))
                && let Some(earlier) = seen.insert(name.clone(), json.span())
            {
                reader.report_repeated_counter(name, earlier, json.span());
            }
            reader.limit(name, &fields, owner)
        })
    }

    /// Every field is read before any `?`, so that each one's problem is reported.
    fn limit(&mut self, name: Option<String>, fields: &Fields<'a>, owner: Owner) -> Option<Limit> {
        let window = fields.get("window").and_then(|json| self.window(json));
        let max = fields
            .get("max")
            .and_then(|json| self.positive(json, "max"));
        let scope = match fields.get("scope") {
            Some(json) => self.keyword(json, "scope"),
            None => Some(Scope::Grant),
        };
        let cost = self.cost(fields, owner);
        let on_deny = self.text(fields, "on_deny");
        Some(Limit {
            counter: Counter {
                name: name?,
                window: window?,
                scope: scope?,
            },
            max: max?,
            cost: cost?,
            on_deny,
        })
    }

    fn counter_name(&mut self, fields: &Fields<'a>) -> Option<String> {
        let name = self.text(fields, "counter")?;
        if name.is_empty() {
            let help = "Name it: `\"counter\": \"calls\"`.";
            return self.invalid(fields.get("counter")?, "`counter` is empty", help);
        }
        Some(name)
    }

    fn report_repeated_counter(&mut self, name: &str, earlier: Span, later: Span) {
        let message = format!("the counter {} is in one list twice", quote(name));
        let problem = Diagnostic::new(SCHEMA, message)
            .help("Give each limit a name of its own, even where the windows differ.")
            .label(&self.document.source, earlier, "first here");
        self.problems.report(later, "again here", problem);
    }

    fn window(&mut self, json: Json) -> Option<Window> {
        let Some(seconds) = json.as_f64() else {
            return self.keyword(json, "window");
        };
        let help = match habits::window_of_seconds(seconds) {
            Some(window) => format!("Write `\"window\": \"{}\"`.", window.name()),
            None => {
                "Write `\"minute\"`, `\"hour\"` or `\"day\"`, and scale `max` to it.".to_owned()
            }
        };
        self.invalid(json, "`window` is a word, not a number of seconds", help)
    }

    fn positive(&mut self, json: Json, key: &str) -> Option<i64> {
        if let Some(number) = json.as_whole().filter(|number| *number >= 1) {
            return Some(number);
        }
        let message = match json.kind() {
            Kind::String => format!("`{key}` must be a number, not a string"),
            _ => format!(
                "`{key}` must be a whole number, 1 or more, not {}",
                shorten(json.raw(), 40)
            ),
        };
        let quoted = json
            .as_str()
            .and_then(|text| text.trim().parse::<u64>().ok());
        let help = match quoted {
            Some(number @ 1..) => format!("Drop the quotes: `\"{key}\": {number}`."),
            _ if key == "max" && json.as_whole() == Some(0) => {
                "To deny every call, put the tool's name in `hide`.".to_owned()
            }
            _ => format!("Write, for example, `\"{key}\": 10`."),
        };
        self.invalid(json, message, help)
    }

    fn cost(&mut self, fields: &Fields<'a>, owner: Owner) -> Option<Cost> {
        let Some(from) = fields.member("increment_from") else {
            return match fields.get("increment") {
                Some(json) => self.positive(json, "increment").map(Cost::Fixed),
                None => Some(Cost::Fixed(1)),
            };
        };
        if owner == Owner::AllTools {
            let help =
                "Move the limit to the tools that have this argument; they can share its counter.";
            return self.invalid(
                from.key,
                "a limit in `all_tools` cannot have `increment_from`",
                help,
            );
        }
        if fields.get("increment").is_some() {
            return self.invalid(
                from.key,
                "a limit has both `increment` and `increment_from`",
                "Remove one of them.",
            );
        }
        self.path(from.value, "increment_from").map(Cost::From)
    }
}
