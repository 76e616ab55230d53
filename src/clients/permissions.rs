//! What a client's file says about one server, in a form that all clients share.

use super::names;
use crate::model::CatalogTool;
use crate::text::Span;

/// From the strictest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Deny,
    Ask,
    Allow,
}

impl Access {
    pub const ALL: [Self; 3] = [Self::Allow, Self::Ask, Self::Deny];

    pub fn word(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
            Self::Allow => "allow",
        }
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Deny => "is denied",
            Self::Ask => "runs once a person agrees",
            Self::Allow => "runs unasked",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Mode {
    Fixed(Access),
    /// Codex: asks unless the tool says that it only reads.
    Writes,
    /// Codex: asks unless the tool says that it is harmless.
    Auto,
}

impl Mode {
    /// None if it depends on hints that are not known.
    fn access(self, hints: Option<&CatalogTool>) -> Option<Access> {
        // An entry with neither a schema nor a hint comes from a list of names, and says nothing of the hints.
        let hints = hints.filter(|tool| {
            let given = [
                tool.read_only_hint,
                tool.destructive_hint,
                tool.open_world_hint,
            ];
            tool.has_schema() || given.iter().any(Option::is_some)
        });
        let runs = match self {
            Self::Fixed(access) => return Some(access),
            Self::Writes => hints?.read_only_hint == Some(true),
            Self::Auto => {
                let tool = hints?;
                let is_contained =
                    tool.destructive_hint == Some(false) && tool.open_world_hint == Some(false);
                tool.destructive_hint != Some(true)
                    && (tool.read_only_hint == Some(true) || is_contained)
            }
        };
        Some(if runs { Access::Allow } else { Access::Ask })
    }
}

/// Tools by their own names, without the server's.
pub enum Tools {
    Globs(Vec<String>),
    Named(String),
    AllBut(Vec<String>),
    /// The client skips the rule, for this reason.
    Skipped(&'static str),
    /// The rule is about some calls of a tool, so it settles nothing for the tool.
    ByArguments,
}

impl Tools {
    /// Those that a glob over whole names matches, where each name starts with `prefix`.
    pub fn under(prefix: &str, glob: &str) -> Self {
        Self::Globs(
            names::after(glob, prefix)
                .into_iter()
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn hold(&self, name: &str) -> bool {
        match self {
            Self::Globs(globs) => globs.iter().any(|glob| names::matches(glob, name)),
            Self::Named(own) => own == name,
            Self::AllBut(others) => !others.iter().any(|other| other == name),
            Self::Skipped(_) | Self::ByArguments => false,
        }
    }

    pub fn are_all(&self) -> bool {
        matches!(self, Self::Globs(globs) if globs.iter().any(|glob| glob == "*"))
    }
}

pub struct Rule {
    pub span: Span,
    pub tools: Tools,
    /// None for a mention of a tool that decides nothing by itself.
    pub mode: Option<Mode>,
    /// It was written for this server alone.
    pub is_own: bool,
}

pub struct Permissions {
    /// The last one that matches decides.
    pub rules: Vec<Rule>,
    /// For a tool that no rule matches.
    pub fallback: Mode,
    /// Where a missing rule would go.
    pub home: Span,
    /// All that the file names.
    pub servers: Vec<String>,
}

pub struct Ruling {
    /// None if it depends on hints that are not known.
    pub access: Option<Access>,
    /// None if no rule matches.
    pub rule: Option<Span>,
}

impl Permissions {
    /// `name` is in the client's spelling.
    pub fn decide(&self, name: &str, hints: Option<&CatalogTool>) -> Ruling {
        for rule in self.rules.iter().rev() {
            if let Some(mode) = rule.mode
                && rule.tools.hold(name)
            {
                return Ruling {
                    access: mode.access(hints),
                    rule: Some(rule.span),
                };
            }
        }
        Ruling {
            access: self.fallback.access(hints),
            rule: None,
        }
    }

    /// Names that between them stand for every tool that a server could have.
    pub fn probes(&self) -> Vec<String> {
        let mut probes = names::instances("*");
        for rule in &self.rules {
            match &rule.tools {
                Tools::Globs(globs) => {
                    probes.extend(globs.iter().flat_map(|glob| names::instances(glob)))
                }
                Tools::Named(name) if !names::is_glob(name) => probes.push(name.clone()),
                _ => {}
            }
        }
        probes.sort();
        probes.dedup();
        probes
    }
}
