//! From a client's name for an MCP tool, back to its server and its own name.

use super::event::Event;
use crate::clients::sanitise;
use crate::model::HookClient;

const PREFIX: &str = "mcp__";
/// Codex adds `_` and twelve hex digits to a name that is taken or too long.
const HASH: usize = 13;
/// A name of this length may have been cut short.
const CUT_FROM: usize = 60;

fn spelling(client: HookClient, name: &str) -> String {
    match client {
        HookClient::ClaudeCode => sanitise(name),
        HookClient::Codex => name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"),
    }
}

fn without_hash(name: &str) -> Option<&str> {
    let (stem, hash) = name.split_at_checked(name.len().checked_sub(HASH)?)?;
    hash.strip_prefix('_')?
        .bytes()
        .all(|digit| digit.is_ascii_hexdigit())
        .then_some(stem)
}

/// What an event says of a tool's name, if it is for one server.
pub struct Spelt {
    client: HookClient,
    /// What follows the server's name.
    whole: String,
    /// That without its hash, if it has one.
    stem: Option<String>,
    may_be_cut: bool,
}

impl Spelt {
    /// None if the event is surely not for `server`.
    pub fn of(client: HookClient, event: &Event, server: &str) -> Option<Self> {
        let name = event.tool.strip_prefix(PREFIX)?;
        let own = spelling(client, server);
        // A name in another case would otherwise leave its server unguarded.
        let start = name
            .get(..own.len())
            .filter(|start| start.eq_ignore_ascii_case(&own));
        let own = start.map_or(own, str::to_owned);
        if event
            .server
            .as_ref()
            .is_some_and(|told| spelling(client, told) != own)
        {
            return None;
        }
        let is_codex = client == HookClient::Codex;
        let may_be_cut = is_codex && event.tool.len() >= CUT_FROM;
        let after_hash = || {
            let (hash, rest) = name
                .strip_prefix(&own)?
                .split_at_checked(HASH)
                .filter(|_| is_codex)?;
            without_hash(hash).and(rest.strip_prefix("__"))
        };
        // A very long server's name leaves room for the hash alone.
        let only_hash = || {
            let stem = without_hash(name)
                .filter(|stem| may_be_cut && own.starts_with(stem.trim_end_matches('_')))?;
            name.get(stem.len()..)
        };
        let rest = name
            .strip_prefix(&format!("{own}__"))
            .or_else(after_hash)
            .or_else(only_hash);
        // If the client names the server, the call is its own, however the tool is spelt.
        let whole = rest.or(event.server.as_ref().map(|_| name))?;
        let stem = without_hash(whole).filter(|_| is_codex).map(str::to_owned);
        Some(Self {
            client,
            whole: whole.to_owned(),
            stem,
            may_be_cut,
        })
    }

    /// Every tool that it may stand for. If `known` does not account for it, one of them is a name that no policy lists.
    pub fn tools(&self, known: &[&str]) -> Vec<String> {
        let may_be = |name: &&&str| {
            let own = spelling(self.client, name);
            own == self.whole
                || self
                    .stem
                    .as_ref()
                    .is_some_and(|stem| own == *stem || (self.may_be_cut && own.starts_with(stem)))
        };
        let mut tools = Vec::from_iter(known.iter().filter(may_be).map(|name| (*name).to_owned()));
        // A short name gets a hash only if two tools share it.
        let is_shared = self.stem.is_some() && !self.may_be_cut && !tools.contains(&self.whole);
        if tools.len() <= usize::from(is_shared) {
            tools.push(self.whole.clone());
        }
        tools
    }
}
