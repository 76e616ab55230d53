//! Claude Code transcripts.

use foldhash::HashMap;

use super::calls::{Calls, LoggedCall, arguments, time_in};
use crate::model::Outcome;
use crate::text::json::Json;
use crate::trace::rpc::outcome_of_result;

#[derive(Default)]
pub struct Transcripts {
    /// Every `tool_use` id so far, since forks repeat them; with its call while that awaits a result.
    seen: HashMap<String, Option<usize>>,
}

/// A tool as a client names it: `mcp__server__tool`.
pub struct QualifiedName<'a> {
    pub server: &'a str,
    pub tool: &'a str,
}

impl<'a> QualifiedName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
        (!tool.is_empty()).then_some(Self { server, tool })
    }
}

impl Transcripts {
    pub fn read(&mut self, entry: Json, calls: &mut Calls) -> bool {
        // The GitHub action and `--output-format json --verbose` save the messages as one array.
        let mut is_read = self.message(entry, calls);
        for item in entry.items() {
            is_read |= self.message(item, calls);
        }
        is_read
    }

    fn message(&mut self, entry: Json, calls: &mut Calls) -> bool {
        let Some(content) = entry.path(&["message", "content"]) else {
            return false;
        };
        if entry.get("type").is_none() {
            return false;
        }
        for block in content.items() {
            match block.text("type").as_deref() {
                Some("tool_use") => self.tool_use(entry, block, calls),
                Some("tool_result") => self.tool_result(entry, block, calls),
                _ => {}
            }
        }
        true
    }

    fn tool_use(&mut self, entry: Json, block: Json, calls: &mut Calls) {
        let (Some(id), Some(name)) = (block.text("id"), block.text("name")) else {
            return;
        };
        if self.seen.contains_key(&*id) {
            return;
        }
        let index = match call_in(entry, block, &name) {
            Ok(call) => Some(calls.add(call)),
            Err(reason) => {
                calls.skip(reason);
                None
            }
        };
        self.seen.insert(id.into_owned(), index);
    }

    fn tool_result(&mut self, entry: Json, block: Json, calls: &mut Calls) {
        let Some(id) = block.text("tool_use_id") else {
            return;
        };
        let Some(index) = self.seen.get_mut(&*id).and_then(Option::take) else {
            return;
        };
        calls.found[index].outcome = outcome_of_result(block);
        if entry.get("toolDenialKind").is_some() {
            calls.caveat("the client refused it before it reached the server; it is kept, as the agent did try");
        }
    }
}

fn call_in(entry: Json, block: Json, name: &str) -> Result<LoggedCall, &'static str> {
    let name =
        QualifiedName::parse(name).ok_or("the tool is the client's own, not an MCP server's")?;
    Ok(LoggedCall {
        server: Some(name.server.to_owned()),
        at: time_in(entry, "timestamp"),
        tool: name.tool.to_owned(),
        args: Some(arguments(block.get("input"))?),
        outcome: Outcome::Pending,
        line: None,
    })
}
