//! What a client's file says about one server, in a form that all clients share.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::names::{self, has_name, name_is, name_is_among, too_complex};
use crate::analysis::Solver;
use crate::model::{CatalogTool, Formula, Glob, Test};
use crate::text::Span;
use crate::text::diagnostic::Result;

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

#[derive(Clone, Copy, Default)]
pub enum Mode {
    Fixed(Access),
    /// Codex: asks unless the tool says that it only reads.
    Writes,
    /// Codex: asks unless the tool says that it is harmless.
    #[default]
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
    Globs(Vec<Glob>),
    Named(String),
    AllBut(Vec<String>),
    /// The client skips the rule, for this reason.
    Skipped(&'static str),
    /// The rule is about some calls of a tool, so it settles nothing for the tool.
    ByArguments,
}

impl Tools {
    /// Those that a glob over whole names matches, where each name starts with `prefix`.
    pub fn under(prefix: &str, glob: &str) -> Result<Self> {
        let rests = names::after(glob, prefix).into_iter().map(Glob::simple);
        let globs: Result<_, String> = rests.collect();
        globs.map(Self::Globs).map_err(|why| too_complex(&why))
    }

    pub fn hold(&self, name: &str) -> bool {
        match self {
            Self::Globs(globs) => globs.iter().any(|glob| glob.names(name)),
            Self::Named(own) => own == name,
            Self::AllBut(others) => !others.iter().any(|other| other == name),
            Self::Skipped(_) | Self::ByArguments => false,
        }
    }

    pub fn are_all(&self) -> bool {
        matches!(self, Self::Globs(globs) if globs.iter().any(|glob| glob.source == "*"))
    }

    /// The names that it spells out, if a tool can have them.
    pub fn named(&self) -> Vec<&str> {
        match self {
            Self::Globs(globs) => {
                let sources = globs.iter().map(|glob| glob.source.as_str());
                let is_name = |text: &&str| !text.is_empty() && text.chars().all(names::is_kept);
                sources.filter(is_name).collect()
            }
            Self::Named(name) if !names::is_glob(name) => vec![name],
            _ => Vec::new(),
        }
    }

    /// The names that it holds without spelling them out. None if there are none.
    fn unnamed(&self) -> Option<Formula> {
        match self {
            Self::Globs(globs) => {
                let wild = globs.iter().filter(|glob| names::is_glob(&glob.source));
                let tests = wild.map(|glob| name_is(Test::Regex(glob.pattern.clone())));
                tests.reduce(|one, other| Formula::any([one, other]))
            }
            Self::AllBut(others) => Some(!name_is_among(others.iter().map(String::as_str))),
            Self::Named(_) | Self::Skipped(_) | Self::ByArguments => None,
        }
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

/// A setting by which something answers the client's prompts in a person's place.
pub struct Answerer {
    pub span: Span,
    pub answer: Answer,
    pub prompts: Prompts,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Always(Access),
    Model,
    Hook,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Prompts {
    All,
    /// Those for a tool that no rule matches.
    Unruled,
    /// As `Unruled`, for the tools that are known. No rule can be written for the others, so no file could pass.
    UnruledKnown,
}

#[derive(Default)]
pub struct Permissions {
    /// The last one that matches decides.
    pub rules: Vec<Rule>,
    /// For a tool that no rule matches.
    pub fallback: Mode,
    /// The first one that covers a prompt answers it.
    pub answerers: Vec<Answerer>,
    /// The client does not start the server at all.
    pub is_off: bool,
    /// Where a missing rule would go.
    pub home: Span,
    /// All that the file names.
    pub servers: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Ruling {
    /// None if it depends on a model, a hook, or hints that are not known.
    pub access: Option<Access>,
    /// The rule or the answerer. None if no rule matches.
    pub rule: Option<Span>,
    /// Set if an answerer decides.
    pub answer: Option<Answer>,
}

/// The rules with an index, so that a name is not held against those for other names.
pub struct Decider<'a> {
    permissions: &'a Permissions,
    /// The last rule that spells out each name.
    by_name: HashMap<&'a str, usize>,
    /// The rules that also hold names without spelling them out.
    wide: Vec<usize>,
}

impl Decider<'_> {
    /// `name` is in the client's spelling.
    pub fn decide(&self, name: &str, hints: Option<&CatalogTool>) -> Ruling {
        let permissions = self.permissions;
        let holds = |index: &&usize| permissions.rules[**index].tools.hold(name);
        let last = self.by_name.get(name).max(self.wide.iter().rfind(holds));
        let rule = last.map(|&index| &permissions.rules[index]);
        let mode = rule.and_then(|rule| rule.mode);
        let access = mode.unwrap_or(permissions.fallback).access(hints);
        permissions.answered(access, rule.map(|rule| rule.span), true)
    }
}

impl Permissions {
    pub fn decider(&self) -> Decider<'_> {
        let (mut by_name, mut wide) = (HashMap::default(), Vec::new());
        let rules = self.rules.iter().enumerate();
        for (index, rule) in rules.filter(|(_, rule)| rule.mode.is_some()) {
            let named = rule.tools.named();
            let holds_no_other = match &rule.tools {
                Tools::Globs(globs) => globs.len() == named.len(),
                _ => !named.is_empty(),
            };
            if !holds_no_other {
                wide.push(index);
            }
            by_name.extend(named.into_iter().map(|name| (name, index)));
        }
        Decider {
            permissions: self,
            by_name,
            wide,
        }
    }

    /// What becomes of the `access` that `rule` gives, once the answerers have had their say.
    fn answered(&self, access: Option<Access>, rule: Option<Span>, is_known: bool) -> Ruling {
        let covers = |answerer: &&Answerer| match answerer.prompts {
            Prompts::All => true,
            Prompts::Unruled => rule.is_none(),
            Prompts::UnruledKnown => rule.is_none() && is_known,
        };
        match self.answerers.iter().find(covers) {
            Some(answerer) if access == Some(Access::Ask) => Ruling {
                access: match answerer.answer {
                    Answer::Always(access) => Some(access),
                    Answer::Model | Answer::Hook => None,
                },
                rule: Some(answerer.span),
                answer: Some(answerer.answer),
            },
            _ => Ruling {
                access,
                rule,
                answer: None,
            },
        }
    }

    /// The names that some rule spells out.
    pub fn named(&self) -> BTreeSet<&str> {
        let rules = self.rules.iter();
        rules.flat_map(|rule| rule.tools.named()).collect()
    }

    /// Every name that no rule spells out, grouped by the rule that decides it. A group may be empty.
    pub fn unnamed(&self) -> Vec<DecidedAlike> {
        let mut groups = Vec::new();
        let mut left = !name_is_among(self.named());
        let mut add = |names, mode: Mode, rule| {
            let ruling = self.answered(mode.access(None), rule, false);
            groups.push(DecidedAlike { names, ruling });
        };
        for rule in self.rules.iter().rev() {
            if let (Some(mode), Some(held)) = (rule.mode, rule.tools.unnamed()) {
                add(left.and(held.clone()), mode, Some(rule.span));
                left = left.and(!held);
            }
        }
        add(left, self.fallback, None);
        groups
    }

    /// Whether a tool could get anything but `access`. `besides` are names that rules spell out, and that do not count.
    pub fn grants_other_than(&self, access: Access, besides: &[&str]) -> Result<bool> {
        let mut named = &self.named() - &BTreeSet::from_iter(besides.iter().copied());
        let decider = self.decider();
        named.retain(|name| decider.decide(name, None).access != Some(access));
        let mut groups = self.unnamed();
        groups.retain(|group| group.ruling.access != Some(access));
        let unnamed = Formula::any(groups.into_iter().map(|group| group.names));
        Ok(!named.is_empty() || has_name(&unnamed, &mut Solver::thorough())?)
    }
}

/// Names that get one ruling.
pub struct DecidedAlike {
    pub names: Formula,
    pub ruling: Ruling,
}
