//! A policy before and after a change.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::load::Loaded;
use crate::model::{Policy, Rules};

/// A policy that is not there denies everything.
pub fn policy_or_none(loaded: Option<&Loaded>) -> &Policy {
    static NONE: LazyLock<Policy> = LazyLock::new(|| Policy::new(Rules::DENY_ALL));
    loaded.map_or_else(|| &*NONE, |loaded| &loaded.policy)
}

pub enum Old {
    Absent,
    /// With the reason.
    Unreadable(String),
    Present(Box<Loaded>),
}

impl Old {
    pub fn loaded(&self) -> Option<&Loaded> {
        match self {
            Self::Present(loaded) => Some(loaded),
            Self::Absent | Self::Unreadable(_) => None,
        }
    }

    pub fn is_unreadable(&self) -> bool {
        matches!(self, Self::Unreadable(_))
    }
}

pub struct Pair {
    pub path: PathBuf,
    pub old: Old,
    pub new: Option<Loaded>,
    /// Completes the file's name: "is new".
    pub history: Option<String>,
    /// The deleted policies that it is, or may be, under a new name, or the one whose place it takes.
    pub sources: Vec<PathBuf>,
}

impl Pair {
    /// The old and the new.
    pub fn policies(&self) -> (&Policy, &Policy) {
        (
            policy_or_none(self.old.loaded()),
            policy_or_none(self.new.as_ref()),
        )
    }

    /// Where the policy was, or may have been, at the merge base.
    pub fn origins(&self) -> &[PathBuf] {
        if self.sources.is_empty() {
            std::slice::from_ref(&self.path)
        } else {
            &self.sources
        }
    }

    pub fn is_added(&self) -> bool {
        matches!(self.old, Old::Absent) && self.new.is_some()
    }

    pub fn is_deleted(&self) -> bool {
        self.old.loaded().is_some() && self.new.is_none()
    }
}
