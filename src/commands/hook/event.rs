//! What a client tells its hook, and what the client's own tools then do.

use std::borrow::Cow;
use std::path::Path;

use crate::builtin::{self, Action, Places};
use crate::text::diagnostic::{Diagnostic, Error, Result};
use crate::text::json::{Json, Kind, Scanner};
use crate::text::words::quote;

pub struct Event<'a> {
    /// As the client spells it.
    pub tool: Cow<'a, str>,
    pub args: Json<'a>,
    /// The true name of an MCP tool's server, if the client tells.
    pub server: Option<Cow<'a, str>>,
    /// Where the agent is.
    folder: Option<Cow<'a, str>>,
}

fn unknown(cause: &str) -> Error {
    let help = "The hook takes one `PreToolUse` event of the client that `--client` names. `policy hook --install` sets that up.";
    Diagnostic::error(format!("the hook's event is not understood: {cause}"), help).into()
}

impl<'a> Event<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut scanner = Scanner::default();
        let root = scanner
            .document(text)
            .map_err(|fault| unknown(&fault.explain(text).cause))?;
        if !scanner.repeats.is_empty() {
            return Err(unknown("it repeats a key"));
        }
        if root.text("hook_event_name").as_deref() != Some("PreToolUse") {
            return Err(unknown("its `hook_event_name` is not `PreToolUse`"));
        }
        let args = root
            .get("tool_input")
            .ok_or_else(|| unknown("it has no `tool_input`"))?;
        Ok(Self {
            tool: root
                .text("tool_name")
                .filter(|name| !name.is_empty())
                .ok_or_else(|| unknown("it has no `tool_name`"))?,
            args: if args.kind() == Kind::Null {
                Json::EMPTY_OBJECT
            } else {
                args
            },
            server: root
                .get("mcp_server")
                .and_then(|server| server.text("name")),
            folder: root.text("cwd"),
        })
    }

    pub fn places(&self, project: &Path) -> Places {
        Places::new(&project.join(self.folder.as_deref().unwrap_or(".")))
    }

    /// Of a call to an MCP server.
    pub fn arguments(&self) -> Result<Json<'a>> {
        Some(self.args)
            .filter(|args| args.kind() == Kind::Object)
            .ok_or_else(|| unknown("its `tool_input` is no object"))
    }

    /// As calls to the server `builtin`.
    pub fn actions(&self, places: &Places) -> Result<Vec<Action>> {
        let text = |key: &str| {
            self.args
                .text(key)
                .ok_or_else(|| unknown(&format!("its {} has no `{key}`", quote(&self.tool))))
        };
        let files = |path: &str, action: fn(_) -> Action| {
            Vec::from_iter(places.of_file(path).into_iter().map(action))
        };
        let has = |key| {
            self.args
                .get(key)
                .is_some_and(|value| value.kind() != Kind::Null)
        };
        Ok(match &*self.tool {
            "Bash" => builtin::of_line(&text("command")?, places),
            "Monitor" if has("command") => builtin::of_line(&text("command")?, places),
            "PowerShell" => vec![Action::Script(text("command")?.into_owned())],
            "Read" => files(&text("file_path")?, Action::Read),
            "Write" | "Edit" | "MultiEdit" => files(&text("file_path")?, Action::Write),
            "NotebookEdit" => files(&text("notebook_path")?, Action::Write),
            "Grep" | "Glob" => {
                let folder = if has("path") {
                    text("path")?
                } else {
                    ".".into()
                };
                let mut actions = files(&folder, Action::Read);
                // A search reads whole trees, so only what its filter names at its top is known.
                let filter = self.args.text("glob").unwrap_or_default();
                for glob in filter.split_whitespace() {
                    let name = &glob.replace("**/", "").replace("**", "*");
                    actions.extend(places.matching(&folder, name).into_iter().map(Action::Read));
                }
                actions
            }
            "WebFetch" => vec![Action::Fetch(text("url")?.into_owned())],
            "view_image" => files(&text("path")?, Action::Read),
            "apply_patch" => {
                let actions = builtin::of_patch(&text("command")?, places);
                if actions.is_empty() {
                    return Err(unknown("its patch names no file"));
                }
                actions
            }
            name => vec![Action::Other(name.to_owned())],
        })
    }
}
