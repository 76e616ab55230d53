//! Writing the rules under which a policy keeps its guarantees.
//!
//! The rules that bear a guarantee's mark are taken out, and written afresh. So the result depends only on the guarantees and on the
//! user's own rules, and a second run changes nothing.

use super::claim::{Claim, Guarantee};
use super::file::Written;
use super::prove::{Status, prove};
use super::prover::Subject;
use super::rules::{Rule, owner};
use super::select::known_tools;
use crate::analysis::{Solver, allowed_call, may_be_callable, newly_allowed};
use crate::model::{Effect, EntryKind, Formula, Policy, Rules, Tool};
use crate::risk::Classifier;
use crate::schema::{Declared, Level, Presence};
use crate::text::diagnostic::{Diagnostic, Error, Result};
use crate::text::words::{list, quote};
use crate::work;

pub struct Repaired {
    pub policy: Policy,
    pub hidden: Vec<Hidden>,
}

pub struct Hidden {
    pub tool: String,
    pub guarantee: String,
    /// False if the guarantee says that it must not be called.
    pub is_last_resort: bool,
}

/// Proves that the result breaks no guarantee that rules can keep, and allows nothing that the user's own rules deny.
pub fn repair(subject: Subject, guarantees: &[&Written]) -> Result<Repaired> {
    let classifier = subject.classifier;
    let is_own = |message: &Option<String>| {
        owner(
            message.as_deref(),
            guarantees.iter().map(|one| &one.guarantee),
        )
        .is_none()
    };
    let own = subject.policy.with(|rules| {
        for tool in &mut rules.tools {
            tool.require.retain(|entry| is_own(&entry.on_deny));
            tool.deny_if.retain(|entry| is_own(&entry.on_deny));
            tool.limits.retain(|limit| is_own(&limit.on_deny));
        }
    });
    let mut writer = Writer {
        classifier,
        guarantees,
        rules: (*own).clone(),
        hidden: Vec::new(),
    };
    // A total comes last, as the tools that the others hide need no share in it.
    let mut in_order = guarantees.to_vec();
    in_order.sort_by_key(|one| match one.guarantee.claim {
        Claim::Callable(_) => 0,
        Claim::Never(_) | Claim::Always(_) => 1,
        Claim::AtMost(_) => 2,
    });
    for written in in_order {
        writer.keep(written)?;
    }
    writer.drop_needless(&own);
    let policy = Policy::new(writer.rules.clone());
    let statuses = work::each(guarantees, |one| {
        prove(
            Subject {
                policy: &policy,
                classifier,
            },
            &one.guarantee,
        )
        .status
    });
    for (written, status) in guarantees.iter().zip(statuses) {
        match (&written.guarantee.claim, status) {
            (_, Status::Proved | Status::Uncovered) => {}
            (Claim::Callable(true), Status::Broken(breach)) => {
                writer.refuse_hiding(written, &breach.tools)?
            }
            _ => {
                return Err(no_rules(
                    written,
                    "the rules that were tried do not prove it",
                    "Write its rules by hand, or narrow the guarantee.",
                ));
            }
        }
    }
    if may_widen(&policy, &own, &mut Solver::thorough()) {
        let message = "no rules were written, as they could not be proved to allow nothing new";
        return Err(Diagnostic::error(
            message,
            "Write the rules by hand, and review them with `policy diff`.",
        )
        .into());
    }
    Ok(Repaired {
        policy,
        hidden: writer.hidden,
    })
}

fn no_rules(written: &Written, why: &str, help: &str) -> Error {
    let message = format!(
        "no rules were written for {}: {why}",
        quote(&written.guarantee.name)
    );
    Diagnostic::error(message, help)
        .label(&written.source, written.name, "this guarantee")
        .into()
}

fn conflict(one: &Written, other: &Written, tool: &str) -> Error {
    let names = [one, other].map(|written| quote(&written.guarantee.name));
    let message = format!(
        "no rules were written, as the guarantees {} and {} conflict over {}",
        names[0],
        names[1],
        quote(tool)
    );
    let error = Diagnostic::error(
        message,
        "Narrow one of the two, or except the tool from it.",
    );
    error
        .label(&one.source, one.name, "this one")
        .label(&other.source, other.name, "and this one")
        .into()
}

fn may_widen(new: &Policy, old: &Policy, solver: &mut Solver) -> bool {
    let mut widens = |new, old| !newly_allowed(new, old, &[], solver).proves_none();
    widens(new, old)
        || ((new.asks() || old.asks()) && widens(new.without_questions(), old.without_questions()))
}

fn is_callable(mut tool: Tool) -> bool {
    tool.drop_questions();
    let name = tool.name.clone();
    may_be_callable(&tool.alone(), &name, &mut Solver::thorough())
}

struct Writer<'a> {
    classifier: Classifier<'a>,
    guarantees: &'a [&'a Written],
    rules: Rules,
    hidden: Vec<Hidden>,
}

impl Repaired {
    /// Sentences on what differs from `old`.
    pub fn notes(&self, before: Subject, guarantees: &[&Written]) -> Vec<String> {
        let (old, mut notes) = (before.policy, Vec::new());
        if old.default != self.policy.default {
            notes.push("The default is now to deny, since no rule can hold a tool that the server may add.".to_owned());
        }
        for guarantee in guarantees.iter().map(|one| &one.guarantee) {
            let is_its = |message: &Option<String>| {
                owner(
                    message.as_deref(),
                    guarantees.iter().map(|one| &one.guarantee),
                )
                .is_some_and(|one| one.name == guarantee.name)
            };
            let rules_in = |policy: &Policy, name: &str| {
                let tool = policy
                    .standing(name)
                    .listed
                    .map(|index| &policy.tools[index]);
                let entries = tool
                    .iter()
                    .flat_map(|tool| tool.entries())
                    .filter(|one| is_its(&one.entry.on_deny));
                let limits = tool
                    .iter()
                    .flat_map(|tool| &tool.limits)
                    .filter(|one| is_its(&one.on_deny));
                (
                    Vec::from_iter(entries.map(|one| one.entry.clone())),
                    Vec::from_iter(limits.cloned()),
                )
            };
            let (mut written, mut rewritten) = (Vec::new(), Vec::new());
            for name in self.policy.tools.iter().map(|tool| &tool.name) {
                match rules_in(old, name) {
                    before if before == rules_in(&self.policy, name) => {}
                    (entries, limits) if entries.is_empty() && limits.is_empty() => {
                        written.push(name)
                    }
                    _ => rewritten.push(name),
                }
            }
            let hidden = Vec::from_iter(
                self.hidden
                    .iter()
                    .filter(|one| one.guarantee == guarantee.name),
            );
            let why = match hidden.first() {
                Some(one) if one.is_last_resort => ", which no rule can hold to it",
                _ => "",
            };
            let name = quote(&guarantee.name);
            let hidden = hidden.into_iter().map(|one| &one.tool).collect();
            for (done, tools, why) in [
                ("wrote rules on", written, ""),
                ("rewrote its rules on", rewritten, ""),
                ("hid", hidden, why),
            ] {
                if !tools.is_empty() {
                    let names = Vec::from_iter(tools.into_iter().map(|tool| quote(tool)));
                    notes.push(format!("For {name}, {done} {}{why}.", names.join(", ")));
                }
            }
            notes.extend(self.newly_needed(before, guarantee));
        }
        if may_widen(&self.policy, old, &mut Solver::quick()) {
            notes.push(
                "The entries that were replaced may have denied more. `policy diff` shows what."
                    .to_owned(),
            );
        }
        notes
    }

    /// Sentences on the optional arguments that a call must now give, since nothing says what stands for them.
    fn newly_needed(&self, before: Subject, guarantee: &Guarantee) -> Vec<String> {
        let mut notes = Vec::new();
        let open = guarantee
            .claim
            .statements()
            .iter()
            .filter(|one| one.default.is_none());
        for path in open.flat_map(|one| &one.paths) {
            let may_lack = |policy: &Policy, name: &str| {
                let call = allowed_call(
                    policy.without_questions(),
                    name,
                    &Formula::absent(&path.outer()),
                    &mut Solver::quick(),
                );
                matches!(call, Ok(Some(_)))
            };
            let needs = |name: &&String| {
                let declared = Declared::of(path, before.classifier.entry(name));
                let is_open = |level: &Level| !level.is_required && level.defaults.is_empty();
                declared.presence == Presence::Named
                    && declared.levels.first().is_some_and(is_open)
                    && may_lack(before.policy, name)
                    && !may_lack(&self.policy, name)
            };
            let tools = Vec::from_iter(
                self.policy
                    .tools
                    .iter()
                    .map(|tool| &tool.name)
                    .filter(needs),
            );
            if !tools.is_empty() {
                notes.push(format!(
                    "A call to {} must now give {}. To keep it optional, add a `default` to the condition.",
                    list(tools, "or"), quote(&path.outer().to_string())
                ));
            }
        }
        notes
    }
}

impl Writer<'_> {
    fn keep(&mut self, written: &Written) -> Result<()> {
        let (guarantee, classifier) = (&written.guarantee, self.classifier);
        let policy = Policy::new(self.rules.clone());
        let proof = prove(
            Subject {
                policy: &policy,
                classifier,
            },
            guarantee,
        );
        if matches!(proof.status, Status::Proved | Status::Uncovered)
            || matches!(guarantee.claim, Claim::Callable(true))
        {
            return Ok(());
        }
        if proof.tools.iter().any(|tool| tool.is_new) {
            self.deny_by_default(written, &policy)?;
        }
        let mut tools = Vec::new();
        for name in proof
            .tools
            .iter()
            .filter(|tool| !tool.is_new)
            .map(|tool| &tool.name)
        {
            if may_be_callable(guarantee.view(&policy), name, &mut Solver::thorough()) {
                let listed = policy
                    .standing(name)
                    .listed
                    .map(|index| policy.tools[index].clone());
                tools.push(listed.unwrap_or(Tool {
                    name: name.clone(),
                    ..Tool::default()
                }));
            }
        }
        let held: Vec<Option<Tool>> = match &guarantee.claim {
            Claim::Callable(_) => vec![None; tools.len()],
            Claim::AtMost(total) => {
                let is_whole = tools
                    .iter()
                    .all(|tool| total.is_whole_in(classifier.entry(&tool.name)));
                let caps = guarantee.caps(total, &self.rules, is_whole);
                let capped = |tool: &Tool| {
                    let caps = caps
                        .as_ref()
                        .filter(|_| total.is_countable_in(classifier.entry(&tool.name)))?;
                    let mut tool = tool.with(&caps.rules);
                    tool.limits.extend_from_slice(&caps.limits);
                    Some(tool)
                };
                tools.iter().map(capped).collect()
            }
            _ => work::each(&tools, |tool| {
                Some(tool.with(&guarantee.holding(tool, classifier)?))
            }),
        };
        for (tool, held) in tools.iter().zip(held) {
            match held.or_else(|| Some(tool.with(&[guarantee.question()?]))) {
                Some(held) if is_callable(held.clone()) => self.put(held),
                Some(held) => {
                    self.refuse_conflict(written, &held)?;
                    self.hide(&tool.name, guarantee);
                }
                None => self.hide(&tool.name, guarantee),
            }
        }
        Ok(())
    }

    fn put(&mut self, tool: Tool) {
        match self
            .rules
            .tools
            .iter_mut()
            .find(|own| own.name == tool.name)
        {
            Some(own) => *own = tool,
            None => self.rules.tools.push(tool),
        }
    }

    fn hide(&mut self, name: &str, guarantee: &Guarantee) {
        self.rules.tools.retain(|tool| tool.name != name);
        self.rules.hide.push(name.to_owned());
        self.hidden.push(Hidden {
            tool: name.to_owned(),
            guarantee: guarantee.name.clone(),
            is_last_resort: !matches!(guarantee.claim, Claim::Callable(_)),
        });
    }

    /// No rule can hold a tool that the server may add. So each that it has is listed, and the rest are denied.
    fn deny_by_default(&mut self, written: &Written, policy: &Policy) -> Result<()> {
        if self.classifier.catalog.is_none() {
            let help = "Put the server's `tools.json` beside the policy, so that its tools can be listed, or write `\"default\": \"deny\"`.";
            return Err(no_rules(written, "the default allows any tool", help));
        }
        self.rules.default = Effect::Deny;
        for name in known_tools(policy, self.classifier)
            .into_iter()
            .filter(|name| !policy.mentions(name))
        {
            self.put(Tool {
                name: name.to_owned(),
                ..Tool::default()
            });
        }
        Ok(())
    }

    /// `tool` has no call left. That is a conflict if it would have one without the rules of some other guarantee.
    fn refuse_conflict(&self, written: &Written, tool: &Tool) -> Result<()> {
        for other in self
            .guarantees
            .iter()
            .filter(|other| other.guarantee.name != written.guarantee.name)
        {
            let mut without = tool.clone();
            for kind in [EntryKind::Require, EntryKind::DenyIf] {
                without
                    .list_mut(kind)
                    .retain(|entry| owner(entry.on_deny.as_deref(), [&other.guarantee]).is_none());
            }
            if is_callable(without) {
                return Err(conflict(other, written, &tool.name));
            }
        }
        Ok(())
    }

    /// `written` says that `tools` can be called, and they cannot. Rules only deny, so that stays unless they are the cause.
    fn refuse_hiding(&self, written: &Written, tools: &[String]) -> Result<()> {
        for hidden in self.hidden.iter().filter(|one| tools.contains(&one.tool)) {
            if let Some(other) = self
                .guarantees
                .iter()
                .find(|one| one.guarantee.name == hidden.guarantee)
            {
                return Err(conflict(written, other, &hidden.tool));
            }
        }
        Ok(())
    }

    /// Takes out each new entry that a later one has made needless.
    fn drop_needless(&mut self, own: &Policy) {
        self.rules.tools = work::each(&self.rules.tools, |tool| {
            let mut tool = tool.clone();
            let listed = own
                .standing(&tool.name)
                .listed
                .map(|index| &own.tools[index]);
            for kind in [EntryKind::DenyIf, EntryKind::Require] {
                let kept = listed.map_or(0, |own| own.list(kind).len());
                for index in (kept..tool.list(kind).len()).rev() {
                    let entry = tool.list_mut(kind).remove(index);
                    let is_denied = !Formula::passing(Some(&Tool::default().with(&[Rule {
                        kind,
                        entry: entry.clone(),
                    }])));
                    // No question makes a denial needless.
                    let mut others = tool.clone();
                    if !entry.asks {
                        others.drop_questions();
                    }
                    if Formula::passing(Some(&others))
                        .and(is_denied)
                        .is_possible(&mut Solver::quick())
                        != Ok(false)
                    {
                        tool.list_mut(kind).insert(index, entry);
                    }
                }
            }
            tool
        });
    }
}
