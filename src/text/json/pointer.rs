//! The name of a place in a JSON document.

use std::borrow::Cow;
use std::fmt::{self, Display};

/// A JSON Pointer (RFC 6901).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pointer(String);

impl Pointer {
    pub fn root() -> Self {
        Self::default()
    }

    /// `text` must be escaped as a pointer already.
    pub fn escaped(text: &str) -> Self {
        Self(text.to_owned())
    }

    pub fn key(&self, key: &str) -> Self {
        if key.contains(['~', '/']) {
            return Self([&self.0, "/", &key.replace('~', "~0").replace('/', "~1")].concat());
        }
        Self([&self.0, "/", key].concat())
    }

    pub fn item(&self, index: usize) -> Self {
        self.key(&index.to_string())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn segments(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.0.split('/').skip(1).map(|segment| {
            if segment.contains('~') {
                Cow::Owned(segment.replace("~1", "/").replace("~0", "~"))
            } else {
                Cow::Borrowed(segment)
            }
        })
    }

    /// Whether `prefix` is this pointer, or whole segments from its start.
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.0
            .strip_prefix(prefix)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
