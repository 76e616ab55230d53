//! What a rule is, and how it explains itself.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Note, Self::Warning, Self::Error];

    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Validity,
    Risk,
    Mistakes,
    Analysis,
    Holes,
    Exports,
    Snapshots,
    Tests,
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Self::Validity => "Validity",
            Self::Risk => "Risk",
            Self::Mistakes => "Mistakes",
            Self::Analysis => "Proved by analysis",
            Self::Holes => "Holes",
            Self::Exports => "Client files",
            Self::Snapshots => "Snapshots",
            Self::Tests => "Found by `policy test`",
        }
    }
}

/// A kind of finding. Only this module can make one, so each is on the list.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub group: Group,
    pub level: Severity,
    /// One sentence.
    pub finds: &'static str,
    /// The abuse or accident that it prevents.
    pub why: &'static str,
    /// A whole policy, or the members of `tools`. Empty if the rule is not about a policy alone.
    pub(super) bad: &'static str,
    pub(super) good: &'static str,
    /// The files that both examples need beside them.
    pub(super) catalog: Option<&'static str>,
    pub(super) config: Option<&'static str>,
    /// What `--fix` does, if anything.
    pub(super) fixes: Option<&'static str>,
    /// Rules whose finding on the same tool has the same cause, and says it better.
    pub yields_to: &'static [&'static Rule],
    /// Without a catalog it can find nothing.
    pub needs_catalog: bool,
    /// It is configurable, though the others of its group are not.
    pub(super) is_optional: bool,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Rule {
    pub(super) const DEFAULT: Self = Self {
        name: "",
        group: Group::Validity,
        level: Severity::Error,
        finds: "",
        why: "",
        bad: "",
        good: "",
        catalog: None,
        config: None,
        fixes: None,
        yields_to: &[],
        needs_catalog: false,
        is_optional: false,
    };

    /// Whether a configuration may change its level, or ignore its findings.
    pub fn is_configurable(&self) -> bool {
        matches!(
            self.group,
            Group::Risk | Group::Mistakes | Group::Analysis | Group::Holes
        ) || self.is_optional
    }

    /// In Markdown, without a heading.
    pub fn explanation(&self) -> String {
        let Self { finds, why, .. } = self;
        let level = self.level.name();
        let always_on = if self.is_configurable() {
            ""
        } else {
            ", always on"
        };
        let mut text = format!("Level: {level}{always_on}. {finds}\n\n{why}\n");
        if let Some(fixes) = self.fixes {
            text += &format!("\n`--fix` {fixes}\n");
        }
        if let Some(catalog) = self.catalog {
            text += &format!("\nWith this `tools.json`:\n\n```json\n{catalog}\n```\n");
        }
        if let Some(config) = self.config {
            text += &format!("\nWith this `.policy.toml`:\n\n```toml\n{config}\n```\n");
        }
        for (title, example) in [("Avoid", self.bad), ("Prefer", self.good)] {
            if !example.is_empty() {
                text += &format!("\n{title}:\n\n```json\n{}\n```\n", as_policy(example));
            }
        }
        text
    }
}

fn as_policy(example: &str) -> String {
    if example.starts_with('{') {
        return example.to_owned();
    }
    format!(
        "{{\"version\": \"1\", \"default\": \"deny\", \"tools\": {{\n  {}\n}}}}",
        example.replace('\n', "\n  ")
    )
}
