//! What lies just outside the folder, host, bucket or name that an allowlist was written for.

use super::domains::{Site, domains};
use super::folders::{AllowedFolder, folders};
use super::search::matching;
use crate::domain::Hazard;
use crate::domain::host::{NAME, lookalikes, with_a_dot_changed};
use crate::domain::hosts::Hosts;
use crate::lint::argument::{Allowlist, Argument};
use crate::model::pattern::{Outline, Part, escape};
use crate::risk::Role;
use crate::text::words::list;

pub struct Boundary {
    /// Such as "`/srv/app`".
    pub named: String,
    /// A pattern for the values that are meant. None if it takes only the allowlist's own alternatives to say that.
    pub inside: Option<String>,
    /// What may follow the name, as a pattern.
    pub closing: String,
    pub outside: Hazard,
}

/// The boundaries that an allowlist draws: in a URL the host comes before the folder.
pub fn boundary(argument: &Argument, allowlist: &Allowlist) -> Vec<Boundary> {
    let outlines = &allowlist.outlines;
    let of_domains = |role| of_domains(argument, role, &domains(outlines, role)?);
    let of_folders = |role| of_folders(argument, role, &folders(outlines, role)?);
    let mut boundaries = Vec::new();
    match argument.role {
        Some(role @ Role::Path(_)) => boundaries.extend(of_folders(role)),
        Some(role @ Role::Url) => {
            boundaries.extend(of_domains(role).into_iter().chain(of_folders(role)))
        }
        Some(role @ (Role::Host | Role::Bucket | Role::Mail { .. })) => {
            boundaries.extend(of_domains(role))
        }
        _ => {}
    }
    boundaries.extend(of_half_anchored(argument, outlines));
    boundaries
}

/// `(a|b)`, or `a` alone.
fn either(sources: impl IntoIterator<Item = String>) -> String {
    match distinct(sources).as_slice() {
        [only] => only.clone(),
        several => format!("({})", several.join("|")),
    }
}

fn distinct(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

fn of_domains(argument: &Argument, role: Role, domains: &[Site]) -> Option<Boundary> {
    let hosts = either(domains.iter().map(Site::source));
    let has_user = domains.iter().any(|domain| domain.before.contains('@'));
    let path = argument.path;
    let (inside, closing) = match role {
        Role::Url => {
            let closing = r"(:\d+)?([/?#]|$)";
            let user = if has_user { r"([^/?#@\\]*@)?" } else { "" };
            (
                format!(r"(?i)^[a-z0-9+]+://{user}{hosts}{closing}"),
                closing,
            )
        }
        Role::Mail {
            takes_several: true,
        } => {
            let own = format!("[^@,;]+@{hosts}");
            (format!("(?i)^{own}([,;]{own})*$"), "$")
        }
        Role::Mail { .. } => (format!("(?i)^[^@]+@{hosts}$"), "$"),
        Role::Bucket => (format!("(?i)^{hosts}(/|$)"), "(/|$)"),
        _ => {
            let user = if has_user { "([^@]*@)?" } else { "" };
            (format!(r"(?i)^{user}{hosts}(:\d+)?$"), r"(:\d+)?$")
        }
    };
    let address = format!("[a-z0-9._-]+@{NAME}");
    let well_formed = match role {
        Role::Url => {
            let names: Vec<String> = domains.iter().flat_map(Site::names).collect();
            let listed = Hosts::new(names.iter().map(String::as_str)).ok()?;
            listed.elsewhere(path).ok()?
        }
        Role::Mail {
            takes_several: true,
        } => matching(path, &format!("^{address}(, ?{address})*$"))?,
        Role::Mail { .. } => matching(path, &format!("^{address}$"))?,
        Role::Bucket => matching(path, &format!("^{NAME}$"))?,
        // A user name before the right host leads to the same place.
        _ => matching(path, &format!(r"^([a-z0-9._-]+@)?{NAME}(:\d+)?$"))?
            .and(!matching(path, &format!(r"(?i)@{hosts}(:\d+)?$"))?),
    };
    let values = well_formed.and(!matching(path, &inside)?);
    let mut examples = Vec::new();
    for domain in domains {
        examples.extend(strangers(domain, role));
    }
    Some(Boundary {
        named: list(
            distinct(domains.iter().map(|domain| domain.name.clone())),
            "or",
        ),
        inside: Some(inside),
        closing: closing.to_owned(),
        outside: Hazard { values, examples },
    })
}

/// Values that look as if they were in `domain`, and lead elsewhere.
fn strangers(domain: &Site, role: Role) -> Vec<String> {
    let Site {
        name,
        example: own,
        before,
        after,
        ..
    } = domain;
    let mut hosts = Vec::new();
    if role == Role::Bucket || !name.contains('.') && name != "localhost" {
        hosts.push(format!("{own}-other"));
    }
    hosts.extend(lookalikes(own, name));
    let mut examples: Vec<String> = hosts
        .iter()
        .map(|host| format!("{before}{host}{after}"))
        .collect();
    examples.push(format!("{before}{own}{after}@other.test"));
    examples.push(format!("https://other.test/?{before}{own}{after}"));
    examples.push(format!("example@other.test,{before}{own}"));
    examples.push(format!("{before}{own},example@other.test"));
    examples
}

fn of_folders(argument: &Argument, role: Role, folders: &[AllowedFolder]) -> Option<Boundary> {
    let first = folders.first()?;
    let slash = first.any_slash;
    let closing = if role == Role::Url {
        "([/?#]|$)".to_owned()
    } else {
        format!("({slash}|$)")
    };
    // `^/data/report` may be the start of a file's name. It is a folder only if something below it is allowed.
    let is_folder = |folder: &AllowedFolder| {
        let below = |rest: &str| argument.passes(&format!("{}{}{rest}", folder.text, folder.slash));
        folder.is_exact || below(&folder.rest) || below("example") || below("example.txt")
    };
    if folders
        .iter()
        .all(|folder| folder.is_exact || !folder.has_parent)
        || !folders.iter().all(is_folder)
    {
        return None;
    }
    let sources = folders
        .iter()
        .map(|folder| match folder.has_parent || role != Role::Url {
            true => folder.source.clone(),
            false => format!("{}[^/]*", folder.source),
        });
    let inside = format!("^{}{closing}", either(sources));
    let plain = r"^[\w./\\:~ -]+$";
    let values = matching(argument.path, plain)?.and(!matching(argument.path, &inside)?);
    let mut examples = Vec::new();
    for AllowedFolder {
        text, slash, rest, ..
    } in folders
    {
        let mut others = vec![format!("{text}-backup"), format!("{text}2")];
        others.extend(with_a_dot_changed(text));
        others.push(format!("{slash}other{text}"));
        for other in others {
            examples.extend(
                [rest, "example.txt", "example"]
                    .iter()
                    .filter(|rest| !rest.is_empty())
                    .map(|rest| format!("{other}{slash}{rest}")),
            );
            examples.push(other);
        }
    }
    let named = folders
        .iter()
        .filter(|folder| folder.has_parent)
        .map(|folder| folder.text.clone());
    Some(Boundary {
        named: list(distinct(named), "or"),
        inside: Some(inside),
        closing,
        outside: Hazard { values, examples },
    })
}

/// `^dev|staging$`: the anchors were meant for the whole list, and each holds for one alternative.
fn of_half_anchored(argument: &Argument, outlines: &[Outline]) -> Option<Boundary> {
    let is_word = |part: Option<&Part>| {
        part.and_then(Part::written)
            .is_some_and(char::is_alphanumeric)
    };
    let (first, last) = (outlines.first()?, outlines.last()?);
    if !first.starts || first.ends || last.starts || !last.ends || !is_word(last.parts.first()) {
        return None;
    }
    let examples = vec![
        format!("other-{}", last.example()),
        format!("other{}", last.example()),
    ];
    let sources = examples.iter().map(|example| escape(example));
    let values = matching(argument.path, &format!("^{}$", either(sources)))?;
    Some(Boundary {
        named: "its alternatives".to_owned(),
        inside: None,
        closing: "$".to_owned(),
        outside: Hazard { values, examples },
    })
}
