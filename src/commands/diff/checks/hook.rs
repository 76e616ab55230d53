//! What a change takes from the hook: the hook itself, or the name by which it knows a server.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::loosened::{Kind, Loosened};
use super::sides::Sides;
use crate::clients::hook::{self, Installed};
use crate::clients::launches;
use crate::model::HookClient;
use crate::text::diagnostic::Result;
use crate::text::words::quote;
use crate::workspace::{Binding, Mark, Tree};
use crate::{builtin, files};

pub fn loosened(sides: &mut Sides) -> Result<Vec<Loosened>> {
    let mut found = lost_names(sides)?;
    found.extend(renamed_servers(sides)?);
    for client in HookClient::ALL {
        let is_its = |path: &&PathBuf| {
            path.ends_with(hook::file_of(client)) || path.ends_with(hook::switch_of(client))
        };
        for project in BTreeSet::from_iter(
            sides
                .changed
                .iter()
                .filter(is_its)
                .filter_map(|path| path.ancestors().nth(2)),
        ) {
            let file = project.join(hook::file_of(client));
            let Some(before) = hook::in_project(client, project, true, |path| {
                sides.then.tree.read_if_there(path)
            }) else {
                continue;
            };
            // A project that has moved or gone has nothing left to guard here.
            let is_gone = !project.as_os_str().is_empty()
                && sides
                    .versions
                    .now
                    .tree
                    .entries(project, |_| false)
                    .unwrap_or_default()
                    .iter()
                    .all(|path| !sides.is_file_now(path));
            let after = installed_now(sides, client, project);
            let detail = after
                .as_ref()
                .map(|after| after.written.clone())
                .unwrap_or_default();
            if let Some(how) =
                weakening(&before, after).filter(|_| !is_gone && sides.is_about(&file, None))
            {
                let summary = format!("The hook of {} {how}.", client.client().title());
                found.push(Loosened {
                    detail,
                    ..Loosened::new(Kind::Enforcement, &files::name_of(&file), summary)
                });
            }
        }
    }
    Ok(found)
}

fn installed_now(sides: &Sides, client: HookClient, project: &Path) -> Option<Installed> {
    hook::in_project(client, project, true, |path| {
        sides.versions.tree_with(path).read_if_there(path)
    })
}

fn weakening(before: &Installed, after: Option<Installed>) -> Option<String> {
    let Some(after) = after else {
        return Some("is removed".to_owned());
    };
    let is_new = |message: &&String| before.faults.iter().all(|old| old.message != **message);
    let faults = Vec::from_iter(
        after
            .faults
            .iter()
            .map(|fault| &fault.message)
            .filter(is_new)
            .map(String::as_str),
    );
    if !faults.is_empty() {
        return Some(format!("is weakened: {}", faults.join("; ")));
    }
    let is_usual = matches!(after.runs.as_slice(), [only] if only.starts_with("policy hook ") && !only.contains("--config"));
    let was_usual = before.runs.iter().all(|text| !text.contains("--config"));
    (after.runs != before.runs && !(is_usual && was_usual))
        .then(|| format!("now runs as {}", quote(&after.runs.join(" with "))))
}

fn lost_names(sides: &mut Sides) -> Result<Vec<Loosened>> {
    let (before, after) = sides.versions.changed_bindings(sides.config)?;
    let named = |Binding { mark, policy }| match mark {
        Mark::Name(file, name) => Some((sides.then.tree.relative(&file), name, policy))
            .filter(|(file, ..)| sides.is_config(file)),
        _ => None,
    };
    let after = Vec::from_iter(after.into_iter().filter_map(named));
    let mut found = Vec::new();
    for (config, name, policy) in before.into_iter().filter_map(named) {
        let project = config.parent().unwrap_or(&config);
        let has_hook = || {
            HookClient::ALL
                .into_iter()
                .any(|client| installed_now(sides, client, project).is_some())
        };
        let successor = sides.successor(policy.clone());
        // Under another policy of the same configuration, the two policies are compared.
        let is_kept = after
            .iter()
            .filter(|(_, own, _)| *own == name)
            .any(|(new, _, policy)| {
                *new == config
                    || (*policy == successor
                        && (new.parent().is_some_and(|above| project.starts_with(above))
                            || !has_hook()))
            });
        let started = started_in(&sides.versions.now.tree, project);
        let new_names = Vec::from_iter(
            after
                .iter()
                .filter(|(new, _, policy)| *new == config && *policy == successor)
                .map(|(_, own, _)| own.as_str()),
        );
        let is_renamed = name != builtin::NAME
            && !started.contains(&name)
            && new_names.iter().any(|new| started.contains(*new));
        let is_retired = || {
            sides.is_retired(&policy)
                && if name == builtin::NAME {
                    !has_hook()
                } else {
                    !started.contains(&name)
                }
        };
        if !is_kept && !is_renamed && !is_retired() && sides.is_about(&config, Some(&successor)) {
            let summary = format!(
                "The hook no longer holds the server {} to {}.",
                quote(&name),
                quote(&files::name_of(&policy))
            );
            found.push(Loosened {
                detail: new_names.join(" "),
                ..Loosened::new(Kind::Enforcement, &files::name_of(&config), summary)
            });
        }
    }
    Ok(found)
}

/// The files in which a project declares its servers.
const SERVER_FILES: [&str; 2] = [".mcp.json", ".codex/config.toml"];

fn started_by(tree: &Tree, file: &Path) -> BTreeSet<String> {
    let all = tree
        .read_if_there(file)
        .map(|source| launches(&source))
        .unwrap_or_default();
    all.into_keys().filter_map(|mut keys| keys.pop()).collect()
}

fn started_in(tree: &Tree, project: &Path) -> BTreeSet<String> {
    SERVER_FILES
        .iter()
        .flat_map(|file| started_by(tree, &project.join(file)))
        .collect()
}

/// A server with a policy goes from a client's file, and one without a policy comes. It may be the same one.
fn renamed_servers(sides: &mut Sides) -> Result<Vec<Loosened>> {
    let mut found = Vec::new();
    for path in sides.changed.clone() {
        let Some(own) = SERVER_FILES
            .iter()
            .find(|file| path.ends_with(file) && sides.is_about(&path, None))
        else {
            continue;
        };
        let project = sides.then.absolute(
            path.ancestors()
                .nth(own.split('/').count())
                .unwrap_or(&path),
        );
        let (before, after) = (
            started_by(&sides.then.tree, &path),
            started_by(&sides.versions.now.tree, &path),
        );
        let configs = [
            sides.then.configs_of_project(&project)?,
            sides.versions.now.configs_of_project(&project)?,
        ];
        let is_guarded = |side: usize, name: &str| {
            configs[side]
                .iter()
                .flat_map(|config| config.guarded())
                .any(|server| server.name == name)
        };
        if let Some(gone) = before.difference(&after).find(|name| is_guarded(0, name)) {
            for new in after
                .difference(&before)
                .filter(|name| !is_guarded(1, name))
            {
                let summary = format!(
                    "The server {} has no policy, and {}, which had one, is gone.",
                    quote(new),
                    quote(gone)
                );
                found.push(Loosened::new(
                    Kind::Enforcement,
                    &files::name_of(&path),
                    summary,
                ));
            }
        }
    }
    Ok(found)
}
