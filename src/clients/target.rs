//! The most that a client may grant each tool under a policy.

use std::collections::BTreeMap;
use std::path::Path;

use super::permissions::Access;
use super::{hook, names};
use crate::analysis::{Solver, may_be_callable, reachable, unlisted_name};
use crate::model::{Catalog, Client, HookClient, Policy};
use crate::text::diagnostic::{Diagnostic, Error, Result};
use crate::workspace::Workspace;

pub struct Target<'a> {
    pub client: Client,
    pub server: &'a str,
    pub catalog: Option<&'a Catalog>,
    /// The tools of the policy and the catalog, in the client's spelling.
    pub(super) tools: BTreeMap<String, Access>,
    /// For every other tool.
    pub(super) others: Access,
    /// Tools that get less than the policy grants, since they share a spelling with a stricter one.
    pub(super) narrowed: Vec<String>,
    /// The hook enforces the conditions and limits, so no person need be asked in their place.
    pub(super) is_hooked: bool,
}

impl<'a> Target<'a> {
    pub fn new(
        client: Client,
        server: &'a str,
        policy: &Policy,
        catalog: Option<&'a Catalog>,
    ) -> Self {
        let offered = catalog
            .into_iter()
            .flat_map(Catalog::tools)
            .map(|tool| tool.name.as_str());
        let mut solver = Solver::thorough();
        let mut granted = BTreeMap::new();
        for name in policy.tool_names().chain(offered) {
            granted.insert(name, access(policy, name, &mut solver));
        }
        let mut tools = BTreeMap::new();
        for (name, &access) in &granted {
            let shared = tools.entry(spelling(client, name)).or_insert(access);
            *shared = access.min(*shared);
        }
        granted.retain(|name, access| tools.get(&spelling(client, name)) != Some(access));
        Self {
            client,
            server,
            catalog,
            tools,
            others: access(policy, &unlisted_name(&[policy]), &mut solver),
            narrowed: granted.into_keys().map(str::to_owned).collect(),
            is_hooked: false,
        }
    }

    /// With what the hook does for it, in the project of the client's `file`. `policy` is the policy's path.
    pub fn in_project(
        mut self,
        file: &Path,
        policy: &Path,
        workspace: &mut Workspace,
    ) -> Result<Self> {
        let (file, policy) = (workspace.absolute(file), workspace.absolute(policy));
        // Codex skips a hook until each user has trusted it, and would then run these tools unchecked.
        let client = HookClient::ClaudeCode;
        let Some(project) = file
            .ancestors()
            .nth(2)
            .filter(|_| self.client == client.client() && file.ends_with(hook::file_of(client)))
        else {
            return Ok(self);
        };
        let configs = workspace.configs_of_project(project)?;
        let installed = hook::in_project(client, project, false, |path| {
            workspace.tree.read_if_there(path)
        });
        self.is_hooked = installed.is_some_and(|hook| hook.faults.is_empty())
            && configs
                .iter()
                .flat_map(|config| config.guarded())
                .any(|server| server.name == self.server && server.policy == policy);
        for access in self
            .tools
            .values_mut()
            .chain([&mut self.others])
            .filter(|access| self.is_hooked && **access == Access::Ask)
        {
            *access = Access::Allow;
        }
        Ok(self)
    }

    pub(super) fn tools_with(&self, access: Access) -> Vec<&str> {
        let tools = self.tools.iter().filter(|(_, own)| **own == access);
        tools.map(|(name, _)| name.as_str()).collect()
    }

    /// In Claude Code a deny beats every allow, so "deny all but these" has to name the denied tools.
    pub(super) fn must_name_denials(&self) -> bool {
        self.client == Client::ClaudeCode
            && self.others == Access::Deny
            && self.tools.values().any(|access| *access != Access::Deny)
    }
}

pub fn needs_catalog() -> Error {
    Diagnostic::error(
        "Claude Code needs the name of each tool that the policy denies by default, and there is no catalog",
        "Put the server's `tools.json` beside the policy, or pass `--catalog`; `policy catalog` fetches one.",
    )
    .into()
}

pub fn spelling(client: Client, name: &str) -> String {
    match client {
        Client::Codex => name.to_owned(),
        Client::ClaudeCode | Client::Opencode => names::sanitise(name),
    }
}

fn access(policy: &Policy, tool: &str, solver: &mut Solver) -> Access {
    let Some(reached) = reachable(policy, tool) else {
        return Access::Deny;
    };
    let has_conditions = reached
        .rules
        .is_some_and(|rules| rules.entries().next().is_some());
    if !has_conditions && policy.limits_for(reached.index).next().is_none() {
        return Access::Allow;
    }
    if may_be_callable(policy.without_questions(), tool, solver.next_question()) {
        Access::Ask
    } else {
        Access::Deny
    }
}
