//! A path into a call's arguments that may go through lists.

use std::fmt::{self, Display};

use crate::model::ArgPath;

/// `args.files[].path`. The first segment is a key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemPath(Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Segment {
    Key(String),
    /// Into the items of a list.
    Items,
}

impl ItemPath {
    pub const MOST_SEGMENTS: usize = 16;

    pub fn parse(text: &str) -> Option<Self> {
        let mut segments = Vec::new();
        for written in ArgPath::parse(text)?.keys() {
            let key = written.trim_end_matches("[]");
            if key.is_empty() || key.contains(['[', ']']) {
                return None;
            }
            segments.push(Segment::Key(key.to_owned()));
            segments.extend(std::iter::repeat_n(
                Segment::Items,
                (written.len() - key.len()) / 2,
            ));
        }
        (segments.len() <= Self::MOST_SEGMENTS).then_some(Self(segments))
    }

    pub fn of(keys: &[String]) -> Self {
        Self(keys.iter().cloned().map(Segment::Key).collect())
    }

    pub fn from_segments(segments: Vec<Segment>) -> Self {
        Self(segments)
    }

    pub fn joined(&self, segment: Segment) -> Self {
        Self([&self.0[..], &[segment]].concat())
    }

    pub fn has_items(&self) -> bool {
        self.0.contains(&Segment::Items)
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// Its keys, whatever lists lie between them.
    pub fn keys(&self) -> Vec<String> {
        self.0.iter().filter_map(Segment::key).collect()
    }

    /// The part before the first `[]`, which a policy's conditions can read.
    pub fn outer(&self) -> ArgPath {
        ArgPath::of(self.0.iter().map_while(Segment::key))
    }
}

impl Segment {
    fn key(&self) -> Option<String> {
        match self {
            Self::Key(key) => Some(key.clone()),
            Self::Items => None,
        }
    }
}

impl Display for ItemPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("args")?;
        self.0.iter().try_for_each(|segment| match segment {
            Segment::Key(key) => write!(f, ".{key}"),
            Segment::Items => f.write_str("[]"),
        })
    }
}
