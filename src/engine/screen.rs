//! The part of a decision that does not depend on earlier calls.

use crate::model::{Effect, EntryKind, PlacedEntry, Policy, RuleId};
use crate::text::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Denied(RuleId),
    /// On to the limits of this tool, if it is listed, and of `all_tools`.
    Passed(Option<usize>),
    /// Only entries that ask stop it, of which this is the first. On to the limits of its tool.
    Asked(RuleId),
    /// This tool's rules read arguments, and the call has none on record.
    Unread(usize),
}

/// Steps 1 to 4: hide, default, require, deny_if.
pub fn screen(policy: &Policy, tool: &str, args: Option<Json>) -> Screen {
    let standing = policy.standing(tool);
    if let Some(index) = standing.hidden {
        return Screen::Denied(RuleId::Hide(index));
    }
    let Some(listed) = standing.listed else {
        return match policy.default {
            Effect::Deny => Screen::Denied(RuleId::Default),
            Effect::Allow => Screen::Passed(None),
        };
    };
    let rules = &policy.tools[listed];
    if args.is_none() && rules.reads_arguments() {
        return Screen::Unread(listed);
    }
    let args = args.unwrap_or(Json::EMPTY_OBJECT);
    let mut question = None;
    for PlacedEntry { kind, index, entry } in rules.entries() {
        let denies = match kind {
            EntryKind::Require => !entry.holds(args),
            EntryKind::DenyIf => entry.holds(args),
        };
        let rule = RuleId::Entry {
            tool: listed,
            kind,
            index,
        };
        if denies && !entry.asks {
            return Screen::Denied(rule);
        }
        question = question.or(denies.then_some(rule));
    }
    question.map_or(Screen::Passed(Some(listed)), Screen::Asked)
}
