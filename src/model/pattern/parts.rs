//! A pattern whose anchors are held apart, so that a rule can be written with others in their place.

use super::escape;

#[derive(Clone, Debug)]
pub struct Parts {
    /// Such as `^`. Empty if the body may start anywhere, or has anchors of its own.
    pub start: &'static str,
    pub body: String,
    pub end: &'static str,
}

impl Parts {
    /// The start of a name in a path.
    pub const NAME_START: &str = "(^|/)";

    /// One character of a glob's wildcard.
    pub const ANY: &str = "(?s:.)";

    pub fn floating(body: &str) -> Self {
        Self {
            start: "",
            body: body.to_owned(),
            end: "",
        }
    }

    /// Exactly these texts.
    pub fn of_texts<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> Self {
        Self {
            start: "^",
            body: either(texts.into_iter().map(|text| escape(text.as_ref()))),
            end: "$",
        }
    }

    pub fn starts_with_slash(&self) -> bool {
        self.start == "^" && self.body.starts_with('/')
    }

    pub fn source(&self) -> String {
        format!("{}{}{}", self.start, self.body, self.end)
    }

    /// A pattern for what any of `all` matches. Those with the same anchors share them.
    pub fn union(all: &[Self]) -> String {
        let mut anchors = Vec::new();
        for one in all {
            if !anchors.contains(&(one.start, one.end)) {
                anchors.push((one.start, one.end));
            }
        }
        let joined = anchors.into_iter().map(|(start, end)| {
            let alike = all
                .iter()
                .filter(|one| (one.start, one.end) == (start, end));
            format!("{start}{}{end}", either(alike.map(|one| one.body.clone())))
        });
        Vec::from_iter(joined).join("|")
    }
}

/// A pattern for any of `sources`, of which there is at least one.
pub fn either(sources: impl IntoIterator<Item = String>) -> String {
    match Vec::from_iter(sources).as_slice() {
        [only] => only.clone(),
        several => format!("({})", several.join("|")),
    }
}
