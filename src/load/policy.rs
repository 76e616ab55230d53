//! The top level of a policy, and its tools.

use foldhash::{HashMap, HashSet};

use super::damage::Damage;
use super::fields::Fields;
use super::habits;
use super::limits::Owner;
use super::reader::Reader;
use super::shapes::{ALL_TOOLS, POLICY, TOOL};
use crate::finding::SCHEMA;
use crate::model::{Effect, Limit, Rules, Tool};
use crate::text::Span;
use crate::text::diagnostic::Diagnostic;
use crate::text::json::{Json, Kind, Member};
use crate::text::words::{quote, shorten};

/// The rules that could be read. A damaged part is left empty.
pub struct Content {
    pub rules: Rules,
    pub damage: Damage,
}

/// One top-level key of a policy.
struct Part<T> {
    /// None if the key is absent, or its value is of no use.
    value: Option<T>,
    /// Something is wrong with the key or inside its value.
    damaged: bool,
}

impl<T> Part<T> {
    fn intact(self) -> Option<T> {
        if self.damaged { None } else { self.value }
    }
}

#[derive(Default)]
struct ToolTable {
    /// A damaged tool is here without its rules, so that it still counts as listed.
    tools: Vec<Tool>,
    damaged: HashSet<String>,
}

impl<'a> Reader<'a> {
    pub fn policy(&mut self) -> Option<Content> {
        let root = self.document.root();
        if let Some(problem) = habits::foreign_document(self.document) {
            let start = Span::new(root.span().start, root.span().start + 1);
            self.problems.report(start, "here", problem);
            return None;
        }
        let fields = self.fields(root, &POLICY)?;
        if let Some(version) = fields.get("version") {
            self.check_version(version);
        }
        self.text(&fields, "description");
        self.text(&fields, "$schema");

        let default = self.part(&fields, "default", |reader, json| {
            reader.keyword(json, "default")
        });
        let hide = self.part(&fields, "hide", Self::hide);
        let mut all_tools = self.part(&fields, "all_tools", Self::all_tools);
        // A `rate_limit` at the top was meant for all tools.
        all_tools.damaged |= fields
            .unknown
            .iter()
            .any(|member| habits::is_rate_limit(&member.name()));
        let mut table = self.part(&fields, "tools", Self::tools);
        // One damaged tool leaves the others to be linted. A repeated or misspelt `tools` does not.
        let is_misspelt = |member: Member| member.name() != "tools";
        if fields.all("tools").count() > 1 || fields.all("tools").any(is_misspelt) {
            table.value = None;
        }
        let table_is_lost = table.damaged && table.value.is_none();
        let table = table.value.unwrap_or_default();

        let damage = Damage {
            default: default.damaged || default.value.is_none(),
            hide: hide.damaged,
            all_tools: all_tools.damaged,
            table: table_is_lost || fields.unknown.iter().any(may_be_misplaced_tool),
            tools: table.damaged,
        };
        let rules = Rules {
            default: default.intact().unwrap_or(Effect::Deny),
            hide: hide.intact().unwrap_or_default(),
            all_tools: all_tools.intact().unwrap_or_default(),
            tools: table.tools,
        };
        Some(Content { rules, damage })
    }

    fn check_version(&mut self, version: Json) {
        if version.as_str().as_deref() == Some("1") {
            return;
        }
        let message = if version.as_f64() == Some(1.0) {
            "`version` is the string \"1\", not a number".to_owned()
        } else {
            let found = shorten(version.raw(), 40);
            format!("`version` cannot be {found}: the only version is \"1\"")
        };
        self.invalid::<()>(version, message, "Write `\"version\": \"1\"`.");
    }

    /// Takes the first member that stands for `key`. Any others are read for their problems.
    fn part<T>(
        &mut self,
        fields: &Fields<'a>,
        key: &str,
        mut read: impl FnMut(&mut Self, Json<'a>) -> Option<T>,
    ) -> Part<T> {
        let problems_before = self.problems.count();
        let mut part = Part {
            value: None,
            damaged: false,
        };
        for (index, member) in fields.all(key).enumerate() {
            let value = read(self, member.value);
            if index == 0 {
                part.value = value;
            }
            part.damaged |= index > 0
                || member.name() != key
                || self.document.repeats_within(member.value.span());
        }
        part.damaged |= self.problems.count() > problems_before;
        part
    }

    fn hide(&mut self, json: Json<'a>) -> Option<Vec<String>> {
        let mut seen = HashMap::<String, Span>::default();
        Some(self.items(Some(json), "hide", |reader, item| {
            let name = reader
                .of_kind(
                    item,
                    Kind::String,
                    "a name in `hide`",
                    "`\"hide\": [\"tool_name\"]`",
                )?
                .as_str()?;
            if name.chars().all(|c| c.is_whitespace() || c == '\u{feff}') {
                return reader.invalid(
                    item,
                    "a name in `hide` is blank",
                    "Write the tool's name, or remove the item.",
                );
            }
            if let Some(earlier) = seen.insert(name.to_string(), item.span()) {
                let problem =
                    Diagnostic::new(SCHEMA, format!("{} is in `hide` twice", quote(&name)))
                        .help("Remove one.");
                reader.problems.report(
                    item.span(),
                    "again here",
                    problem.label(&reader.document.source, earlier, "first here"),
                );
            }
            Some(name.into_owned())
        }))
    }

    fn all_tools(&mut self, json: Json<'a>) -> Option<Vec<Limit>> {
        self.of_kind(
            json,
            Kind::Object,
            ALL_TOOLS.name,
            "`\"all_tools\": {\"limits\": [{…}]}`",
        )?;
        let fields = self.fields(json, &ALL_TOOLS)?;
        Some(self.limits(fields.get("limits"), Owner::AllTools))
    }

    fn tools(&mut self, json: Json<'a>) -> Option<ToolTable> {
        self.of_kind(
            json,
            Kind::Object,
            "`tools`",
            "`\"tools\": {\"tool_name\": {}}`",
        )?;
        let mut table = ToolTable::default();
        for member in json.members() {
            if self.problems.are_too_many() {
                return None;
            }
            let name = member.name().into_owned();
            let problems_before = self.problems.count();
            let tool = self.tool(&name, member.value);
            let damaged = self.problems.count() > problems_before
                || self.document.repeats_within(member.span());
            match tool {
                Some(tool) if !damaged => table.tools.push(tool),
                _ => {
                    table.damaged.insert(name.clone());
                    table.tools.push(Tool {
                        name,
                        ..Tool::default()
                    });
                }
            }
        }
        Some(table)
    }

    fn tool(&mut self, name: &str, json: Json<'a>) -> Option<Tool> {
        if json.kind() != Kind::Object {
            let what = format!("the rules of {}", quote(name));
            let example = "`{}` to allow the tool, or put its name in `hide` to deny it";
            return self.wrong_kind(json, Kind::Object, &what, example);
        }
        let fields = self.fields(json, &TOOL)?;
        Some(Tool {
            name: name.to_owned(),
            require: self.items(fields.get("require"), "require", Self::entry),
            deny_if: self.items(fields.get("deny_if"), "deny_if", Self::entry),
            limits: self.limits(fields.get("limits"), Owner::Tool),
        })
    }
}

fn may_be_misplaced_tool(unknown: &Member) -> bool {
    unknown.value.kind() == Kind::Object
}
