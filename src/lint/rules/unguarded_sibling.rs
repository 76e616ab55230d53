use super::prelude::*;
use crate::lint::holes::{Fix, Guard, Guards, Hole, Purpose, argument_of, shown};
use crate::model::ArgPath;
use crate::risk::{Reach, Usage, Wording};
use crate::schema::ItemPath;
use crate::text::diagnostic::Edit;

/// An argument that may be open.
struct Slot {
    /// Down to the value itself, which may lie in a list.
    items: ItemPath,
    path: ArgPath,
    role: Option<Role>,
    is_required: bool,
}

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let guards = Guards::gather(facts);
    let mut findings = Vec::new();
    if guards.is_empty() || facts.damage.hide {
        return findings;
    }
    for tool in facts.tools.iter().filter(|tool| tool.open) {
        if facts.has_too_many_findings() {
            break;
        }
        let slots = match tool.entry {
            Some(_) => slots(tool),
            None => guessed_slot(facts, &guards, tool).into_iter().collect(),
        };
        // One finding for a tool: its other arguments are mostly open for the same reason.
        let found = slots
            .iter()
            .find_map(|slot| hole(facts, &guards, tool, slot));
        findings.extend(found.map(|hole| facts.hole(tool, hole)));
    }
    findings
}

fn slots(tool: &ToolFacts) -> Vec<Slot> {
    let mut all = tool.described().arguments();
    all.retain(|slot| slot.role.is_some() || !slot.path.has_items());
    let slots = all.into_iter().map(|slot| Slot {
        path: slot.path.outer(),
        items: slot.path,
        role: slot.role,
        is_required: slot.property.is_required,
    });
    slots.collect()
}

/// Without a catalog, a tool with no conditions is taken to have the argument of a guarded tool whose name ends alike.
fn guessed_slot(facts: &Facts, guards: &Guards, tool: &ToolFacts) -> Option<Slot> {
    if facts.classifier.catalog.is_some() || tool.has_argument_rule || tool.name.contains('*') {
        return None;
    }
    let guard = guards.on_object(Usage::new(tool.name, tool.class.category, &[]).object()?)?;
    // `cancel_query` and `get_command` take an id.
    let runs_it = !matches!(
        tool.class.category,
        Category::Destructive | Category::Write | Category::Other
    ) && tool.class.category >= guard.tool.class.category
        && !["get", "stop", "kill", "abort", "pause"]
            .iter()
            .any(|verb| tool.name.contains(verb));
    if matches!(guard.argument.role, Some(Role::Command(_) | Role::Sql(_))) && !runs_it {
        return None;
    }
    Some(Slot {
        path: guard.argument.path.clone(),
        role: guard.argument.role,
        items: ItemPath::of(guard.argument.path.keys()),
        is_required: true,
    })
}

fn hole<'a>(
    facts: &Facts,
    guards: &Guards<'_, 'a>,
    tool: &ToolFacts<'a>,
    slot: &Slot,
) -> Option<Hole> {
    let (purpose, reach) = Purpose::of(tool, &slot.items.keys(), slot.role);
    let own = tool
        .arguments()
        .iter()
        .find(|argument| *argument.path == slot.path);
    if own.is_none() && tool.reads(&slot.path) {
        // It has too many conditions to be searched, or they are on a part of it.
        return None;
    }
    let beside: Vec<Guard> = tool
        .arguments()
        .iter()
        .filter_map(|argument| Guard::new(tool, argument))
        .collect();
    let mut siblings: Vec<&Guard> = beside.iter().chain(guards.with_purpose(&purpose)).collect();
    siblings.retain(|guard| {
        let is_itself = guard.tool.name == tool.name && *guard.argument.path == slot.path;
        // An argument with a rule of its own was thought about.
        let is_open = own.is_none_or(|own| {
            own.conditions
                .iter()
                .all(|placed| placed.kind == EntryKind::DenyIf)
                && guard.has_rules_of(own)
        });
        !is_itself
            && is_open
            && stands_in(guard, tool, &purpose, reach)
            && !is_held_otherwise(guard, tool)
    });
    siblings.sort_by_key(|guard| guard.reach != reach);
    let guard = siblings.first()?;

    let mut denied = Vec::from_iter(&guard.denied);
    denied.retain(|value| own.is_none_or(|own| own.takes(value)));
    // Best is a value that no sibling allows.
    denied.sort_by_key(|value| siblings.iter().any(|other| other.argument.takes(value)));
    let (value, witness) = denied.into_iter().take(3).find_map(|value| {
        let whole = tool.described().holding(&slot.items, value.clone());
        Some((value, facts.allowed_at(tool, &slot.path, [whole])?.1))
    })?;

    let is_agreed = siblings
        .iter()
        .all(|other| other.reach != reach || guard.has_rules_of(other.argument));
    let is_alike = guard.reach.min(Reach::Change) == reach.min(Reach::Change);
    let mut fix = None;
    if is_agreed && is_alike {
        fix = copied_rule(facts, guard, tool, slot, own);
    }
    let guarded = argument_of(guard.argument.path, guard.tool);
    Some(Hole {
        place: tool.place(),
        message: format!(
            "{} of {} is open, although its sibling is restricted",
            quote(&slot.path.to_string()),
            quote(tool.name)
        ),
        label: format!("this lets in {}", shown(value)),
        help: format!(
            "That value is denied in {guarded}. {}",
            advice(guard, tool, slot)
        ),
        mistake: format!("{guarded} {}", slot.items.has_items()),
        witness,
        fix,
    })
}

/// Whether an argument of `tool` with this purpose and reach does what `guard` was written to stop.
fn stands_in(guard: &Guard, tool: &ToolFacts, purpose: &Purpose, reach: Reach) -> bool {
    if guard.purpose != *purpose || guard.reach > reach {
        return false;
    }
    if let Some(Role::Sql(_)) = guard.argument.role {
        // `write_query` beside `read_query` is there to write.
        let writes =
            |tool: &ToolFacts| Usage::new(tool.name, tool.class.category, &[]).is_for_writing();
        return !writes(tool) || writes(guard.tool);
    }
    if guard.argument.role.is_none() && !means_the_same(guard, tool) {
        return false;
    }
    // What may not be read is a secret, which says nothing about writing it.
    guard.is_allowlist || guard.reach >= Reach::Change || reach <= Reach::Read
}

/// Whether the guarded argument's name means the same on `tool`. `name` may not, unless both tools act on the same thing.
fn means_the_same(guard: &Guard, tool: &ToolFacts) -> bool {
    let keys = guard.argument.path.keys();
    let description = |tool: &ToolFacts| {
        Some(tool.entry?.property(keys)?.description().to_owned()).filter(|text| !text.is_empty())
    };
    !Wording::new(tool.name, tool.entry, keys).is_vague()
        || Usage::new(tool.name, tool.class.category, keys).acts_on_the_same_as(guard.tool.name)
        || description(tool).is_some_and(|own| Some(own) == description(guard.tool))
        || (!guard.is_allowlist && guard.reach == Purpose::of(tool, keys, None).1)
}

/// Whether `tool` is held by a requirement that the guarded tool lacks, such as a dry run or a scratch repository.
fn is_held_otherwise(guard: &Guard, tool: &ToolFacts) -> bool {
    let is_shared = |path: &ArgPath| {
        guard
            .tool
            .arguments()
            .iter()
            .any(|other| other.path == path)
    };
    let pins = |placed: &ConditionFacts| {
        placed.kind == EntryKind::Require
            && matches!(placed.condition.test, Test::Eq(_) | Test::In(_))
    };
    let mut arguments = tool.arguments().iter();
    arguments.any(|argument| !is_shared(argument.path) && argument.conditions.iter().any(pins))
}

fn advice(guard: &Guard, tool: &ToolFacts, slot: &Slot) -> String {
    let forbid = Fix::deny(&slot.path, Test::Exists(true)).advice();
    match slot.items.has_items() {
        false if tool.entry.is_none() => {
            "Give this tool the same rules, or hide it. Its argument's name is a guess, which a catalog would settle.".to_owned()
        }
        false if slot.is_required || !guard.is_allowlist => "Give this argument the same rules, or hide the tool.".to_owned(),
        false => format!("{forbid}. The same `require` would also deny calls that leave the argument out."),
        true if slot.is_required => format!("No condition can test each item of a list, so add {} to `hide`.", quote(tool.name)),
        true => format!("No condition can test each item of a list. {forbid}, or hide the tool."),
    }
}

/// The next of the guard's entries that the open argument lacks. Its requirements go last, as they end the finding.
fn copied_rule(
    facts: &Facts,
    guard: &Guard,
    tool: &ToolFacts,
    slot: &Slot,
    own: Option<&Argument>,
) -> Option<Edit> {
    let names_a_folder = |tool: &ToolFacts, path: &ArgPath| {
        Usage::new(tool.name, tool.class.category, path.keys()).names_a_folder()
    };
    // A rule for files may ask for an ending that no folder has.
    let fits = names_a_folder(tool, &slot.path) == names_a_folder(guard.tool, guard.argument.path);
    if tool.entry.is_none() || slot.items.has_items() || !fits {
        return None;
    }
    let (mut required, mut denying) = (Vec::new(), Vec::new());
    for EntryFacts { kind, entry, .. } in guard.tool.entries() {
        let on_argument = entry
            .conditions
            .iter()
            .filter(|condition| condition.path == *guard.argument.path);
        let copied: Vec<Condition> = on_argument
            .map(|condition| Condition {
                path: slot.path.clone(),
                test: condition.test.clone(),
            })
            .collect();
        let is_there = |condition: &Condition| {
            own.is_some_and(|own| {
                own.conditions
                    .iter()
                    .any(|placed| placed.condition == condition)
            })
        };
        if kind == EntryKind::Require {
            required.extend(copied);
        } else if copied.len() == entry.conditions.len() && !copied.iter().all(is_there) {
            denying.push(copied);
        }
    }
    let mut kept = vec![Formula::conditions(&required)];
    kept.extend(
        denying
            .iter()
            .map(|conditions| !Formula::conditions(conditions)),
    );
    let mut meant = Formula::all(kept);
    if !slot.is_required {
        if !required.is_empty() {
            return None;
        }
        meant = Formula::any([meant, !Formula::present(&slot.path)]);
    }
    let (kind, hazard, conditions) = match denying.into_iter().next() {
        Some(conditions) => (
            EntryKind::DenyIf,
            Formula::conditions(&conditions),
            conditions,
        ),
        None if required.is_empty() => return None,
        None => (
            EntryKind::Require,
            !Formula::conditions(&required),
            required,
        ),
    };
    facts.safe_fix(tool, &Fix::Add { kind, conditions }, &hazard, &meant)
}
