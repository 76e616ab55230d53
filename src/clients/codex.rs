//! Codex's `.codex/config.toml`. Two lists of exact names say which tools exist, and a mode says whether one asks.

use std::sync::Arc;

use super::names::hook_may_match;
use super::permissions::{Access, Answer, Answerer, Mode, Permissions, Prompts, Rule, Tools};
use super::target::Target;
use super::toml_file::{TomlFile, string};
use crate::text::diagnostic::Result;
use crate::text::toml::span;
use crate::text::{Source, Span};

const SERVERS: &str = "mcp_servers";
const ENABLED: &str = "enabled_tools";
const DISABLED: &str = "disabled_tools";
const DEFAULT_MODE: &str = "default_tools_approval_mode";

pub fn read(source: &Arc<Source>, server: &str) -> Result<Permissions> {
    let file = TomlFile::parse(source)?;
    let servers = file
        .keys(&[SERVERS])?
        .into_iter()
        .map(str::to_owned)
        .collect();
    file.keys(&[SERVERS, server])?;
    let mut rules = Vec::new();
    let mut add = |span, tools, mode| {
        rules.push(Rule {
            span,
            tools,
            mode,
            is_own: true,
        })
    };
    let place = |path: &[&str]| file.key_span(path).unwrap_or_default();
    let deny = Some(Mode::Fixed(Access::Deny));

    let path = [SERVERS, server, DEFAULT_MODE];
    if let Some(mode) = mode(&file, &path)? {
        add(place(&path), Tools::under("", "*")?, Some(mode));
    }
    for tool in file.keys(&[SERVERS, server, "tools"])? {
        let path = [SERVERS, server, "tools", tool, "approval_mode"];
        file.keys(&path[..4])?;
        if let Some(mode) = mode(&file, &path)? {
            add(place(&path), Tools::Named(tool.to_owned()), Some(mode));
        }
    }
    let path = [SERVERS, server, ENABLED];
    if let Some(enabled) = names(&file, &path)? {
        let all = enabled.iter().map(|(name, _)| name.clone()).collect();
        add(place(&path), Tools::AllBut(all), deny);
        for (name, span) in enabled {
            add(span, Tools::Named(name), None);
        }
    }
    for (name, span) in names(&file, &[SERVERS, server, DISABLED])?.unwrap_or_default() {
        add(span, Tools::Named(name), deny);
    }
    let enabled = file.get(&[SERVERS, server, "enabled"]);
    Ok(Permissions {
        rules,
        fallback: Mode::Auto,
        answerers: Vec::from_iter(answerer(&file, server)),
        is_off: enabled.and_then(|item| item.as_bool()) == Some(false),
        home: place(&[SERVERS, server]),
        servers,
    })
}

fn answerer(file: &TomlFile, server: &str) -> Option<Answerer> {
    let profile = file.get(&["profile"]).and_then(|name| name.as_str());
    // The chosen profile's value, or else the file's.
    let setting = |key| {
        let paths = [&["profiles", profile.unwrap_or_default(), key][..], &[key]];
        let path = paths.into_iter().find(|path| file.get(path).is_some())?;
        Some((file.get(path)?.as_str()?, file.key_span(path)?))
    };
    // A set of permissions that the user defines may give full access too.
    let has_full_access = matches!(setting("sandbox_mode"), Some(("danger-full-access", _)))
        || setting("default_permissions")
            .is_some_and(|(name, _)| !matches!(name, ":read-only" | ":workspace"));
    let path = ["hooks", "PermissionRequest"];
    let has_hook = file.get(&path).is_some_and(|hooks| {
        let mut matchers = (0..)
            .map_while(|index| hooks.get(index))
            .map(|hook| hook.get("matcher")?.as_str());
        matchers.any(|matcher| hook_may_match(matcher.unwrap_or_default(), server))
    });
    let (span, answer) = match (setting("approval_policy"), setting("approvals_reviewer")) {
        (Some(("never", span)), _) if has_full_access => (span, Answer::Always(Access::Allow)),
        (_, Some((reviewer, span))) if reviewer != "user" => (span, Answer::Model),
        _ if has_hook => (file.key_span(&path)?, Answer::Hook),
        _ => return None,
    };
    Some(Answerer {
        span,
        answer,
        prompts: Prompts::All,
    })
}

fn mode(file: &TomlFile, path: &[&str]) -> Result<Option<Mode>> {
    let Some(item) = file.get(path) else {
        return Ok(None);
    };
    Ok(Some(match item.as_str() {
        Some("approve") => Mode::Fixed(Access::Allow),
        Some("prompt") => Mode::Fixed(Access::Ask),
        Some("writes") => Mode::Writes,
        Some("auto") => Mode::Auto,
        _ => {
            let help = "Write \"approve\", \"prompt\", \"writes\" or \"auto\".";
            return Err(file.malformed(path, "this is no approval mode", help));
        }
    }))
}

fn names(file: &TomlFile, path: &[&str]) -> Result<Option<Vec<(String, Span)>>> {
    let Some(item) = file.get(path) else {
        return Ok(None);
    };
    let malformed = || {
        file.malformed(
            path,
            "expected a list of strings",
            "Write tool names, as in [\"get_user\"].",
        )
    };
    let mut names = Vec::new();
    for value in item.as_array().ok_or_else(malformed)? {
        let name = value.as_str().ok_or_else(malformed)?;
        names.push((name.to_owned(), span(value.span().unwrap_or_default())));
    }
    Ok(Some(names))
}

pub fn merge(source: &Arc<Source>, target: &Target) -> Result<Arc<Source>> {
    let mut file = TomlFile::parse(source)?;
    let server = target.server;
    let (enabled, disabled) = ([SERVERS, server, ENABLED], [SERVERS, server, DISABLED]);
    let default = target.others.max(Access::Ask);
    file = with_modes(&file, [(vec![SERVERS, server, DEFAULT_MODE], default)])?;
    if target.others == Access::Deny {
        let callable = [
            target.tools_with(Access::Allow),
            target.tools_with(Access::Ask),
        ]
        .concat();
        file = with_names(file, &enabled, callable)?;
    } else {
        file = file.without_list(&enabled)?;
    }
    let denied = target.tools_with(Access::Deny);
    if file.get(&disabled).is_some() || (target.others != Access::Deny && !denied.is_empty()) {
        file = with_names(file, &disabled, denied)?;
    }

    let mut modes = target.tools.clone();
    modes.retain(|_, access| *access != Access::Deny && *access != default);
    // A mode that is there already beats the default, so it is set too.
    for tool in file.keys(&[SERVERS, server, "tools"])? {
        modes.entry(tool.to_owned()).or_insert(default);
    }
    let paths = modes
        .keys()
        .map(|tool| vec![SERVERS, server, "tools", tool, "approval_mode"]);
    Ok(with_modes(&file, paths.zip(modes.values().copied()))?.source)
}

fn with_modes<'a>(
    file: &TomlFile,
    modes: impl IntoIterator<Item = (Vec<&'a str>, Access)>,
) -> Result<TomlFile> {
    let mut values = Vec::new();
    for (path, access) in modes {
        let word = if access == Access::Allow {
            "approve"
        } else {
            "prompt"
        };
        if file.get(&path).and_then(|item| item.as_str()) != Some(word) {
            values.push((path, string(word)));
        }
    }
    file.with_all(&values)
}

fn with_names(file: TomlFile, path: &[&str], mut wanted: Vec<&str>) -> Result<TomlFile> {
    wanted.sort_unstable();
    if let Some(mut present) = names(&file, path)? {
        present.sort();
        if present.iter().map(|(name, _)| name).eq(&wanted) {
            return Ok(file);
        }
    }
    file.with_list(path, &wanted)
}
