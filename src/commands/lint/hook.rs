//! What is wrong with the hook of a project, and with the servers that it guards.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::builtin;
use crate::clients::{self, sanitise};
use crate::finding::SERVER_WITHOUT_POLICY;
use crate::model::HookClient;
use crate::text::Source;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::json::Document;
use crate::text::words::{json_string, quote};
use crate::workspace::{CONFIG, Config, Workspace};

/// For the working folder, and for each folder with a configuration that the run has read.
pub fn findings(workspace: &mut Workspace) -> Result<Vec<Diagnostic>> {
    let mut projects = BTreeSet::from([workspace.tree.here().to_owned()]);
    projects.extend(workspace.configs().iter().map(|config| config.root.clone()));
    let mut findings = Vec::new();
    for project in projects {
        let configs = workspace.configs_of_project(&project)?;
        let names = BTreeSet::from_iter(
            configs
                .iter()
                .flat_map(|config| config.guarded())
                .map(|server| sanitise(server.name)),
        );
        let read = |path: &Path| workspace.tree.read_if_there(path);
        for client in HookClient::ALL {
            let hook =
                clients::hook::in_project(client, &project, names.contains(builtin::NAME), read);
            findings.extend(hook.into_iter().flat_map(|hook| hook.faults));
        }
        if let (Some(source), Some(config)) = (read(&project.join(".mcp.json")), configs.first())
            && names.iter().any(|name| name != builtin::NAME)
        {
            findings.extend(servers_without_policy(&source, &names, config));
        }
    }
    Ok(findings)
}

fn servers_without_policy(
    source: &Arc<Source>,
    names: &BTreeSet<String>,
    config: &Config,
) -> Vec<Diagnostic> {
    let (Some(level), Ok(document)) =
        (config.level(SERVER_WITHOUT_POLICY), Document::parse(source))
    else {
        return Vec::new();
    };
    let (launches, mut findings) = (clients::launches(source), Vec::new());
    for server in document
        .root()
        .get("mcpServers")
        .iter()
        .flat_map(|servers| servers.members())
    {
        let name = server.name();
        let is_recorded = launches.iter().any(|(keys, policy)| {
            keys.last().is_some_and(|last| *last == name) && policy.is_some()
        });
        let is_exported = config
            .servers
            .iter()
            .flat_map(|table| &table.exports)
            .any(|export| export.server == name);
        let help = format!(
            "Write its policy with `policy init`, and add a `[[server]]` with `name = {}` to `{CONFIG}`.",
            json_string(&name)
        );
        let mut finding = Diagnostic::error(
            format!(
                "the server {} has no policy, where others have one",
                quote(&name)
            ),
            help,
        )
        .label(source, server.key.span(), "the hook lets its calls through")
        .under(SERVER_WITHOUT_POLICY, level);
        finding.tool = Some(name.to_string());
        if !(names.contains(&sanitise(&name))
            || is_recorded
            || is_exported
            || config.ignores.iter().any(|ignore| ignore.covers(&finding)))
        {
            findings.push(finding);
        }
    }
    findings
}
