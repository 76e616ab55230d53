//! The files under `.policy/approvals/`, each of which lets some loosenings through the gate once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::versions::Versions;
use crate::files;
use crate::model::Instant;
use crate::risk::split;
use crate::text::diagnostic::{Result, fail};
use crate::text::toml::{Table, TomlFile};
use crate::text::words::{grouped, quote, shorten};

pub const FOLDER: &str = ".policy/approvals";
/// In bytes.
const LONGEST_REASON: usize = 2000;
const VERSION: i64 = 1;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loosening {
    /// For the reader. Only the digest counts.
    pub what: String,
    pub digest: String,
}

impl Loosening {
    /// `parts` are all that tells it from another.
    pub fn new(what: &str, parts: &[String]) -> Self {
        let what = shorten(what, 1000);
        Self {
            what,
            digest: digest(parts),
        }
    }
}

/// Whoever writes a change must not be able to find a second loosening with the digest of an approved one.
pub fn digest(parts: &[String]) -> String {
    let text = serde_json::Value::from(parts).to_string();
    let hash = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    data_encoding::HEXLOWER.encode(hash.as_ref())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: Spanned<i64>,
    reason: Spanned<String>,
    /// It makes each file unlike those of earlier changes.
    #[serde(rename = "base")]
    _base: String,
    loosening: Vec<Table<Loosening>>,
}

#[derive(Serialize)]
struct Written<'a> {
    version: i64,
    reason: &'a str,
    base: &'a str,
    loosening: &'a [Loosening],
}

#[derive(Clone)]
pub struct Approval {
    pub file: String,
    pub reason: String,
}

/// By digest, those that the change adds. Each is good for one loosening.
pub struct Approvals(BTreeMap<String, Vec<Approval>>);

impl Approvals {
    pub fn read(versions: &Versions) -> Result<Self> {
        let old = versions.old_tree();
        let is_approval = |path: &PathBuf| {
            path.parent() == Some(Path::new(FOLDER))
                && path.extension().is_some_and(|one| one == "toml")
        };
        let changed = versions.changed.iter().map(|path| old.relative(path));
        let added = Vec::from_iter(changed.filter(|path| {
            is_approval(path) && !old.exists(path) && versions.tree_with(path).exists(path)
        }));
        let mut by_digest = BTreeMap::<_, Vec<_>>::new();
        if added.is_empty() {
            return Ok(Self(by_digest));
        }
        // One that is moved or copied was used before.
        let identity = |text: &str| text.parse::<toml::Table>().ok();
        let earlier = old.entries(Path::new(FOLDER), |_| false)?;
        let earlier = Vec::from_iter(
            earlier
                .iter()
                .filter_map(|path| identity(&old.read_text(path).ok()?.text)),
        );
        for path in added {
            let source = versions.tree_with(&path).read_text(&path)?;
            let file = TomlFile {
                source: &source,
                noun: "approval",
            };
            let stored: Stored = file.parse()?;
            if *stored.version.get_ref() != VERSION {
                return Err(file.error(
                    stored.version.span(),
                    "this version is unknown",
                    "Upgrade `policy`.",
                ));
            }
            let approval = Approval {
                file: source.name.clone(),
                reason: file.text(&stored.reason)?.to_owned(),
            };
            if identity(&source.text).is_none_or(|own| !earlier.contains(&own)) {
                for Table(loosening) in stored.loosening {
                    by_digest
                        .entry(loosening.digest)
                        .or_default()
                        .push(approval.clone());
                }
            }
        }
        Ok(Self(by_digest))
    }

    pub fn take(&mut self, loosening: &Loosening) -> Option<Approval> {
        self.0.get_mut(&loosening.digest)?.pop()
    }
}

pub fn check_reason(reason: &str) -> Result<()> {
    if reason.trim().is_empty() || reason.trim() == "REASON" || reason.len() > LONGEST_REASON {
        return fail(
            format!(
                "`--approve` needs a reason, of at most {} bytes",
                grouped(LONGEST_REASON)
            ),
            "Say why the change is needed, for whoever reviews it.",
        );
    }
    Ok(())
}

/// `base` is the merge base, and `top` the top of the repository.
pub fn write(top: &Path, base: &str, reason: &str, loosenings: &[Loosening]) -> Result<Approval> {
    let reason = reason.trim();
    let written = Written {
        version: VERSION,
        reason,
        base,
        loosening: loosenings,
    };
    let Ok(body) = toml::to_string(&written) else {
        return fail(
            "the reason cannot be written as TOML",
            "Give it in plain text.",
        );
    };
    let mut words = split(reason);
    words.retain(|word| word.is_ascii() && word.len() <= 20);
    words.truncate(5);
    words.insert(0, Instant::now().day());
    words.extend(
        digest(std::slice::from_ref(&body))
            .get(..8)
            .map(str::to_owned),
    );
    let path = Path::new(FOLDER).join(words.join("-") + ".toml");
    let file = files::name_of(&path);
    if top.join(&path).symlink_metadata().is_ok() {
        return fail(
            format!("{} exists already, and does not count", quote(&file)),
            "If git ignores it, take `.policy/approvals/` out of `.gitignore`.",
        );
    }
    let heading =
        "# Written by `policy diff --approve`. It counts only in the change that adds it.\n";
    files::write(&top.join(&path), (heading.to_owned() + &body).as_bytes())?;
    Ok(Approval {
        file,
        reason: reason.to_owned(),
    })
}
