//! A policy before and after a change.

use std::path::PathBuf;

use crate::load::Loaded;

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

/// A side that is not there denies everything.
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
    pub fn is_added(&self) -> bool {
        matches!(self.old, Old::Absent) && self.new.is_some()
    }

    pub fn is_deleted(&self) -> bool {
        self.old.loaded().is_some() && self.new.is_none()
    }
}
