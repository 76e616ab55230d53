//! Proving a guarantee of a policy, or finding the calls that break it.

use std::cmp::Reverse;

use super::claim::{Claim, Guarantee};
use super::prover::{Breach, Prover, Subject};
use super::select::{Selected, known_tools, select, select_one};
use super::uncovered::{Uncovered, uncovered};
use crate::analysis::Unknown;

pub struct Proof {
    pub status: Status,
    /// The tools that it was checked on.
    pub tools: Vec<Selected>,
    /// The likeliest to matter come first.
    pub uncovered: Vec<Uncovered>,
}

pub enum Status {
    /// Every allowed call of every selected tool is known to keep it, as a server reads that call.
    Proved,
    Broken(Breach),
    /// It holds wherever it was checked, and something that it may be meant for was not.
    Uncovered,
    /// With the tool, unless the question was about all of them.
    Unknown {
        tool: Option<String>,
        why: Unknown,
    },
}

impl Status {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Broken(_) => "broken",
            Self::Uncovered | Self::Unknown { .. } => "unknown",
        }
    }
}

impl Proof {
    /// It is about none of this policy's tools, as a guarantee in a file that serves many may be.
    pub fn is_out_of_scope(&self) -> bool {
        self.tools.is_empty() && matches!(self.status, Status::Proved)
    }
}

pub fn prove(subject: Subject, guarantee: &Guarantee) -> Proof {
    let subject = Subject {
        policy: guarantee.view(subject.policy),
        ..subject
    };
    let mut prover = Prover::new(subject);
    let Subject { policy, classifier } = subject;
    let claim = &guarantee.claim;
    let mut tools = match select(policy, classifier, guarantee, &mut prover.solver) {
        Ok(tools) => tools,
        Err(why) => {
            let status = Status::Unknown { tool: None, why };
            return Proof {
                status,
                tools: Vec::new(),
                uncovered: Vec::new(),
            };
        }
    };
    let is_taken = |name: &str| claim.applies_to(classifier.described(name));
    let lacking = Vec::from_iter(tools.extract_if(.., |tool| !is_taken(&tool.name)));
    let mut status = check(&mut prover, claim, &tools);
    let mut gaps = Vec::new();
    if !tools.is_empty() || known_tools(policy, classifier).into_iter().any(is_taken) {
        gaps = uncovered(&mut prover, guarantee, &tools, &lacking);
    }
    if matches!(status, Status::Proved) && !gaps.is_empty() {
        status = Status::Uncovered;
    }
    Proof {
        status,
        tools,
        uncovered: gaps,
    }
}

/// True proves that the policy breaks the guarantee. With `only`, a claim about single calls is checked on that tool alone.
pub fn is_broken(subject: Subject, guarantee: &Guarantee, only: Option<&str>) -> bool {
    let subject = Subject {
        policy: guarantee.view(subject.policy),
        ..subject
    };
    let mut prover = Prover::new(subject);
    let Subject { policy, classifier } = subject;
    let only = only.filter(|_| !matches!(guarantee.claim, Claim::AtMost(_)));
    let selected = match only {
        Some(name) => select_one(policy, classifier, guarantee, name, &mut prover.solver),
        None => select(policy, classifier, guarantee, &mut prover.solver),
    };
    let mut tools = selected.unwrap_or_default();
    tools.retain(|tool| {
        only.is_none_or(|only| only == tool.name)
            && guarantee.claim.applies_to(classifier.described(&tool.name))
    });
    matches!(
        check(&mut prover, &guarantee.claim, &tools),
        Status::Broken(_)
    )
}

fn check(prover: &mut Prover, claim: &Claim, tools: &[Selected]) -> Status {
    let mut names = Vec::from_iter(tools.iter().map(|tool| tool.name.as_str()));
    if let Claim::AtMost(total) = claim {
        return match prover.overrun(total, &names) {
            Ok(breach) => breach.map_or(Status::Proved, Status::Broken),
            Err(why) => Status::Unknown { tool: None, why },
        };
    }
    // The witness is of the riskiest tool that the server has.
    let new = tools.iter().find(|tool| tool.is_new);
    let is_new = |name: &str| new.is_some_and(|tool| tool.name == name);
    names.sort_by_cached_key(|name| {
        (
            is_new(name),
            Reverse(prover.subject.classifier.classify(name).category),
        )
    });
    let mut status = Status::Proved;
    for name in names {
        match (prover.breach(claim, name), &mut status) {
            (Ok(Some(_)), Status::Broken(first)) => first.tools.push(name.to_owned()),
            (Ok(Some(breach)), _) => status = Status::Broken(breach),
            (Err(why), Status::Proved) => {
                status = Status::Unknown {
                    tool: Some(name.to_owned()),
                    why,
                }
            }
            (Ok(None) | Err(_), _) => {}
        }
    }
    status
}
