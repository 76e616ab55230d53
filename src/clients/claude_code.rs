//! Claude Code's `.claude/settings.json`. Deny beats ask, which beats allow, and a tool with no rule asks.

use std::sync::Arc;

use serde_json::Value;

use super::hook;
use super::json_file::JsonFile;
use super::names::{hook_may_match, is_glob, sanitise};
use super::permissions::{Access, Answer, Answerer, Mode, Permissions, Prompts, Rule, Tools};
use super::target::Target;
use crate::model::HookClient;
use crate::text::Source;
use crate::text::diagnostic::Result;
use crate::text::json::{Json, Kind};

const KEY: &str = "permissions";

pub fn read(source: &Arc<Source>, server: &str) -> Result<Permissions> {
    let file = JsonFile::strict(source)?;
    let member = file.root().member(KEY);
    let lists = member.map_or(Json::EMPTY_OBJECT, |member| member.value);
    file.members(lists)?;
    file.check_for(HookClient::ClaudeCode)?;
    let (mut rules, mut servers) = (Vec::new(), Vec::new());
    for access in Access::ALL {
        let Some(list) = lists.get(access.word()) else {
            continue;
        };
        file.expect(list, Kind::Array)?;
        for item in list.items() {
            file.expect(item, Kind::String)?;
            let text = item.as_str().unwrap_or_default();
            let named = text
                .strip_prefix("mcp__")
                .and_then(|rest| rest.split("__").next());
            servers.extend(named.filter(|name| !is_glob(name)).map(str::to_owned));
            rules.push(Rule {
                span: item.span(),
                tools: tools(&text, access, server)?,
                mode: Some(Mode::Fixed(access)),
                is_own: own_part(&text, server).is_some(),
            });
        }
    }
    let home = member.map(|member| member.key.span()).unwrap_or_default();
    Ok(Permissions {
        rules,
        fallback: Mode::Fixed(Access::Ask),
        answerers: answerers(file.root(), server),
        is_off: false,
        home,
        servers,
    })
}

/// In the order in which Claude Code consults them.
fn answerers(root: Json, server: &str) -> Vec<Answerer> {
    let of_hook = |event, prompts| {
        let hooks = root.get("hooks")?.member(event)?;
        // Our own hook never allows.
        let may_allow =
            |group: &Json| hook::handlers_in(*group).map(hook::is_plainly_ours).min() != Some(true);
        let mut matchers = hooks
            .value
            .items()
            .filter(may_allow)
            .map(|hook| hook.text("matcher"));
        let may_match =
            matchers.any(|matcher| hook_may_match(&matcher.unwrap_or_default(), server));
        may_match.then_some(Answerer {
            span: hooks.key.span(),
            answer: Answer::Hook,
            prompts,
        })
    };
    let mode = || {
        let mode = root.get(KEY)?.member("defaultMode")?;
        let (answer, prompts) = match &*mode.value.as_str()? {
            "bypassPermissions" => (Answer::Always(Access::Allow), Prompts::Unruled),
            "auto" => (Answer::Model, Prompts::Unruled),
            "dontAsk" => (Answer::Always(Access::Deny), Prompts::All),
            _ => return None,
        };
        Some(Answerer {
            span: mode.span(),
            answer,
            prompts,
        })
    };
    let all = [
        of_hook("PreToolUse", Prompts::UnruledKnown),
        mode(),
        of_hook("PermissionRequest", Prompts::All),
    ];
    all.into_iter().flatten().collect()
}

/// What follows the server's name in a rule for it, even if that name was not sanitised.
fn own_part<'a>(rule: &'a str, server: &str) -> Option<&'a str> {
    let rest = rule.strip_prefix("mcp__")?;
    let rest = rest
        .strip_prefix(&sanitise(server))
        .or(rest.strip_prefix(server))?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix("__")
    }
}

fn tools(rule: &str, access: Access, server: &str) -> Result<Tools> {
    let whole = format!("mcp__{}", sanitise(server));
    let prefix = format!("{whole}__");
    Ok(if rule == whole {
        Tools::under("", "*")?
    } else if rule.contains('(') && access != Access::Allow {
        Tools::ByArguments
    } else if rule.contains(['(', '?']) {
        Tools::Skipped("Claude Code gives `?` no meaning, and an allow rule takes no arguments.")
    } else if access == Access::Allow && !rule.starts_with(&prefix) {
        Tools::Skipped(
            "An allow rule starts with `mcp__SERVER__`, with `_` for each character but letters, digits and `-`.",
        )
    } else {
        Tools::under(&prefix, rule)?
    })
}

pub fn merge(source: &Arc<Source>, target: &Target) -> Result<Arc<Source>> {
    let file = JsonFile::strict(source)?;
    let old = file.root().get(KEY).unwrap_or(Json::EMPTY_OBJECT);
    let mut lists: Value = old.build();
    for access in Access::ALL {
        let (present, mut wanted) = (old.get(access.word()), list(target, access));
        let items = present.into_iter().flat_map(Json::items);
        let kept = items.filter(|item| !is_stale(*item, &wanted, target));
        let mut rules = Vec::from_iter(kept.filter_map(Json::as_str).map(String::from));
        wanted.retain(|rule| !rules.contains(rule));
        rules.append(&mut wanted);
        if present.is_some() || !rules.is_empty() {
            lists[access.word()] = rules.into();
        }
    }
    Ok(file.with_member(KEY, lists))
}

/// Rules on arguments stay, as they only restrict. So does `mcp__a__b__c`, which may be for a server `a__b`.
fn is_stale(item: Json, wanted: &[String], target: &Target) -> bool {
    let rule = item.as_str().unwrap_or_default();
    let Some(tool) = own_part(&rule, target.server) else {
        return false;
    };
    let may_be_foreign =
        (tool.contains("__") || tool.starts_with('_')) && !target.tools.contains_key(tool);
    !may_be_foreign && !tool.contains('(') && !wanted.iter().any(|kept| *kept == rule)
}

fn list(target: &Target, access: Access) -> Vec<String> {
    let tools = if access == target.others && !target.must_name_denials() {
        vec!["*"]
    } else {
        target.tools_with(access)
    };
    let server = sanitise(target.server);
    tools
        .iter()
        .map(|tool| format!("mcp__{server}__{tool}"))
        .collect()
}
