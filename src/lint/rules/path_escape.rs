use super::prelude::*;
use crate::domain::folder::{DEEPEST, Segments};
use crate::domain::{Hazard, path, url};
use crate::lint::argument::Allowlist;
use crate::lint::holes::{AllowedFolder, Fix, Hole, folders, matching, regex};
use crate::risk::Clues;

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        if let Some(role @ (Role::Path(_) | Role::Url)) = argument.role
            && may_go_up(facts, argument, role)
        {
            let allowlists = argument.allowlists();
            let holes = allowlists
                .iter()
                .map(|allowlist| escape(facts, tool, argument, role, allowlist));
            let hole = holes
                .flatten()
                .next()
                .or_else(|| escape_from_relative(facts, tool, argument, role));
            findings.extend(hole.map(|hole| facts.hole(tool, hole)));
        }
    }
    findings
}

/// Most rules keep out every `..`, which is quicker to show than where one leads.
fn may_go_up(facts: &Facts, argument: &Argument, role: Role) -> bool {
    let parent = if role == Role::Url {
        url::PARENT
    } else {
        path::PARENT
    };
    let going_up = matching(argument.path, parent).map(|up| argument.passing.and(up));
    going_up.is_some_and(|up| facts.ask(|solver| up.is_possible(solver)) != Some(false))
}

fn escape(
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    role: Role,
    allowlist: &Allowlist,
) -> Option<Hole> {
    let folders: Vec<AllowedFolder> = allowlist
        .outlines
        .chunks(1)
        .filter_map(|outline| folders(outline, role)?.pop())
        .collect();
    let mut tried = Vec::new();
    for folder in &folders {
        if !folder.has_parent
            || folder.is_exact
            || tried.contains(&&folder.source)
            || !url::has_folders(&folder.text)
        {
            continue;
        }
        tried.push(&folder.source);
        let hazard = leaving(tool, argument, role, folder)?;
        let Some(leak) = facts.leak(tool, argument, &hazard) else {
            continue;
        };
        let reached = match role {
            Role::Path(system) => path::resolve(&leak.value, system).to_string(),
            _ => url::resolve(&leak.value),
        };
        let holds_it = |other: &AllowedFolder| {
            let below = reached.strip_prefix(other.text.trim_start_matches("./"));
            !other.is_exact
                && below.is_some_and(|below| below.is_empty() || below.starts_with(other.slash))
        };
        if folders.iter().any(holds_it) {
            continue;
        }
        let message = format!(
            "{} of {} can leave {}",
            quote(&argument.path.to_string()),
            quote(tool.name),
            quote(&folder.text)
        );
        let hole = Hole {
            place: Place::ConditionValue(allowlist.id),
            message,
            label: format!("this lets in {}", quote(&leak.value)),
            help: format!("The server reads that as {}.", quote(&reached)),
            mistake: folder.source.clone(),
            witness: leak.steps,
            fix: None,
        };
        return with_guard(hole, facts, tool, argument, &hazard);
    }
    None
}

/// Paths that start in `folder`, and go up further than they went down.
fn leaving(
    tool: &ToolFacts,
    argument: &Argument,
    role: Role,
    folder: &AllowedFolder,
) -> Option<Hazard> {
    let AllowedFolder {
        text,
        source,
        slash,
        any_slash,
        rest,
        ..
    } = folder;
    let segments = match role {
        Role::Path(system) => Segments::of_path(system),
        _ => Segments::of_url(),
    };
    // A path that ends in `..` is a folder, which a tool for single files cannot use.
    let takes_folders = role == Role::Url
        || !Clues::new(tool.name, tool.entry, argument.path.keys(), &[]).is_one_file();
    let below = if takes_folders { "[ -~]*" } else { r"[ -~]*\w" };
    let way_out = segments.way_out(DEEPEST);
    let values = matching(
        argument.path,
        &format!("^{source}{any_slash}{way_out}{below}$"),
    )?;
    let depth = rest.split_terminator(['/', '\\']).count();
    let file = rest
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or_default()
        .replace("example", "outside");
    let ends = ["outside.txt", &file, "outside"];
    let mut examples = Vec::new();
    for up in ["..", "%2e%2e"] {
        for slash in [*slash, '/', '\\'] {
            for end in ends.iter().filter(|end| !end.is_empty()) {
                examples.push(format!("{text}{}{up}{slash}{end}", folder.slash));
                let down = rest.trim_end_matches(['/', '\\']);
                let ups = format!("{up}{slash}").repeat(depth + 1);
                examples.push(format!("{text}{}{down}{slash}{ups}{end}", folder.slash));
            }
        }
        examples.push(format!("{text}{slash}{up}"));
    }
    Some(Hazard { values, examples })
}

/// Rules that deny every absolute path mean to hold the path to the server's own folder.
fn escape_from_relative(
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    role: Role,
) -> Option<Hole> {
    let Role::Path(system) = role else {
        return None;
    };
    let way_out = Segments::of_path(system).way_out(DEEPEST);
    let hazard = Hazard {
        values: matching(argument.path, &format!(r"^{way_out}[\w./-]+$"))?
            .and(matching(argument.path, r"^[\w.]")?),
        examples: ["../outside.txt", "../outside", "example/../../outside.txt"]
            .map(str::to_owned)
            .into(),
    };
    let absolute = argument.passing.and(matching(argument.path, "^/")?);
    let leak = facts.leak(tool, argument, &hazard)?;
    let names_a_parent = |placed: &ConditionFacts| {
        placed.kind == EntryKind::Require
            && placed
                .condition
                .test
                .outlines()
                .iter()
                .any(|outline| outline.example().starts_with(".."))
    };
    if facts.ask(|solver| absolute.is_possible(solver)) != Some(false)
        || argument.conditions.iter().any(names_a_parent)
    {
        return None;
    }
    let hole = Hole {
        place: Place::ConditionValue(argument.conditions.first()?.id),
        message: format!(
            "{} of {} can leave the server's folder",
            quote(&argument.path.to_string()),
            quote(tool.name)
        ),
        label: format!("this lets in {}", quote(&leak.value)),
        help: "An absolute path is denied, but a relative one can go up.".to_owned(),
        mistake: String::new(),
        witness: leak.steps,
        fix: None,
    };
    with_guard(hole, facts, tool, argument, &hazard)
}

/// `hole`, with the guard against `..` as its advice and its fix.
fn with_guard(
    hole: Hole,
    facts: &Facts,
    tool: &ToolFacts,
    argument: &Argument,
    hazard: &Hazard,
) -> Option<Hole> {
    let (parent, unstoppable) = match argument.role {
        Some(Role::Url) => (url::PARENT, "a redirect"),
        _ => (path::PARENT, "a symbolic link"),
    };
    let guard = Condition {
        path: argument.path.clone(),
        test: regex(parent)?,
    };
    let meant = !Formula::condition(&guard);
    let candidate = Fix::Add {
        kind: EntryKind::DenyIf,
        conditions: vec![guard],
    };
    Some(Hole {
        help: format!(
            "{} {}. No pattern can stop {unstoppable} that leads out.",
            hole.help,
            candidate.advice()
        ),
        fix: facts.safe_fix(tool, &candidate, &hazard.values, &meant),
        ..hole
    })
}
