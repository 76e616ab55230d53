//! A plain sentence for each difference.

use serde_json::Value;

use super::impact::RecordedCall;
use crate::analysis::{Difference, Step, Subject, Unknown, Witness};
use crate::model::{ArgPath, Condition, EntryKind, Limit, PlacedLimit, Policy, RuleId};
use crate::text::json::JsonBuf;
use crate::text::words::{grouped, quote};

pub const CONTRADICTION: &str = "A recorded call contradicts the analysis, so nothing is proved about this policy. \
    That is a bug in `policy`: review the change by hand.";

/// Why the stricter policy denies a witness's last call.
enum Denied<'a> {
    /// Completes "is …".
    Closed(&'static str),
    Arguments {
        /// What the arguments are.
        seen: String,
        /// The rule that denies them.
        rule: String,
    },
    Quota(&'a Limit),
}

pub fn widening(
    Difference { subject, witness }: &Difference,
    old: &Policy,
    new: &Policy,
) -> String {
    let who = name(subject);
    let limits = limits(subject, new, witness);
    match cause(witness, new, old) {
        Denied::Closed(_) if witness.denial.asks => {
            format!("{who} is now allowed without a question.")
        }
        Denied::Arguments { seen, rule } if witness.denial.asks => format!(
            "{who} is now allowed without a question when {seen}; the old policy asked, by {rule}."
        ),
        Denied::Closed(how) => format!("{who} was {how} and is now allowed, with {limits}."),
        Denied::Arguments { seen, rule } => {
            format!("{who} is now allowed when {seen}; the old policy denied that by {rule}.")
        }
        Denied::Quota(limit) => {
            format!(
                "{who} can now go past the old limit of {limit}{}; it now has {limits}.",
                lead_up(witness)
            )
        }
    }
}

pub fn narrowing(
    Difference { subject, witness }: &Difference,
    old: &Policy,
    new: &Policy,
) -> String {
    let who = name(subject);
    match cause(witness, old, new) {
        Denied::Closed(_) if witness.denial.asks => {
            format!("{who} was allowed, and now always asks.")
        }
        Denied::Arguments { seen, rule } if witness.denial.asks => {
            format!("{who} now asks when {seen}, by {rule}.")
        }
        Denied::Closed(how) => format!("{who} was allowed and is now {how}."),
        Denied::Arguments { seen, rule } => format!("{who} is now denied when {seen}, by {rule}."),
        Denied::Quota(limit) => format!(
            "{who} is now stopped by the limit of {limit}{}; it had {}.",
            lead_up(witness),
            limits(subject, old, witness)
        ),
    }
}

pub fn recorded(RecordedCall { tool, file, line }: &RecordedCall, is_wider: bool) -> String {
    let now = if is_wider { "allowed" } else { "denied" };
    format!(
        "{} is newly {now} in the call recorded at line {line} of {}.",
        quote(tool),
        quote(file)
    )
}

pub fn gap(subject: &Subject, may_widen: bool, why: Unknown) -> String {
    let amount = if may_widen { "more" } else { "less" };
    format!(
        "{} may now be allowed {amount} than before: {}.",
        name(subject),
        why.reason()
    )
}

pub fn name(subject: &Subject) -> String {
    match subject {
        Subject::Tool(name) => quote(name),
        Subject::Unlisted => "Any unlisted tool".to_owned(),
        Subject::AllTools => "The total over all tools".to_owned(),
    }
}

fn limits(subject: &Subject, policy: &Policy, witness: &Witness) -> String {
    const MOST: usize = 4;
    let tool = match subject {
        Subject::AllTools => None,
        _ => policy.standing(&witness.last.tool).listed,
    };
    let describe = |PlacedLimit { rule, limit, .. }| match rule {
        RuleId::Limit { tool: None, .. } if *subject != Subject::AllTools => {
            format!("{limit} over all tools")
        }
        _ => limit.to_string(),
    };
    let all: Vec<String> = policy
        .limits_for(tool)
        .take(MOST + 1)
        .map(describe)
        .collect();
    match all.len() {
        0 => "no limit".to_owned(),
        1 => format!("a limit of {}", all.concat()),
        2..=MOST => format!("limits of {}", all.join(" and ")),
        _ => format!("limits of {} and more", all[..MOST].join(", ")),
    }
}

/// What it takes to reach a limit, where more calls alone would not.
fn lead_up(witness: &Witness) -> String {
    let Witness { lead_up, last, .. } = witness;
    if let Some(other) = lead_up.iter().find(|step| step.tool != last.tool) {
        let is_third = |step: &Step| step.tool != other.tool && step.tool != last.tool;
        let more = if lead_up.iter().any(is_third) {
            " and others"
        } else {
            ""
        };
        format!(", counted together with {}{more}", quote(&other.tool))
    } else if lead_up.iter().any(|step| step.grant != last.grant) {
        ", with more than one grant".to_owned()
    } else if lead_up.is_empty() {
        ", in a single call".to_owned()
    } else {
        format!(", at call {}", grouped(witness.calls()))
    }
}

fn cause<'a>(witness: &Witness, allows: &Policy, denies: &'a Policy) -> Denied<'a> {
    let rule = witness.denial.rule;
    let args = witness.last.args.view();
    if let Some(limit) = denies.limit(rule) {
        return match (witness.denial.shortfall, limit.cost.path()) {
            (None, Some(path)) => Denied::Arguments {
                seen: argument(path, witness, allows, denies),
                rule: format!("the limit of {limit}, which needs a number"),
            },
            _ => Denied::Quota(limit),
        };
    }
    let conditions = denies
        .entry(rule)
        .map_or(&[][..], |entry| &entry.conditions);
    let failing = conditions.iter().find(|condition| !condition.holds(args));
    match (rule, failing) {
        (RuleId::Hide(_), _) => Denied::Closed("hidden"),
        (RuleId::Default, _) => Denied::Closed("denied by default"),
        (
            RuleId::Entry {
                kind: EntryKind::Require,
                ..
            },
            Some(failing),
        ) => Denied::Arguments {
            seen: argument(&failing.path, witness, allows, denies),
            rule: format!("requiring {}", quote(&failing.to_string())),
        },
        _ if conditions.is_empty() => Denied::Closed("always denied"),
        _ => deny_if(conditions, witness),
    }
}

fn deny_if(conditions: &[Condition], witness: &Witness) -> Denied<'static> {
    const MOST: usize = 4;
    let mut values = Vec::new();
    let mut shown = Vec::new();
    for condition in conditions.iter().take(MOST) {
        values.push(condition.path.describe_in(witness.last.args.view()));
        shown.push(quote(&condition.to_string()));
    }
    values.dedup();
    Denied::Arguments {
        seen: values.join(" and "),
        rule: format!("a `deny_if` on {}", shown.join(" and ")),
    }
}

/// What an argument is in the last call, with "or missing" if leaving it out shows the same difference.
fn argument(path: &ArgPath, witness: &Witness, allows: &Policy, denies: &Policy) -> String {
    let mut text = path.describe_in(witness.last.args.view());
    if let Some(last) = without(&witness.last, path)
        && let Some(other) = Witness::confirm(
            allows,
            denies,
            witness.lead_up.iter().cloned().chain([last]),
        )
        && other.denial.rule == witness.denial.rule
    {
        text.push_str(" or missing");
    }
    text
}

/// None if the argument is missing already.
fn without(step: &Step, path: &ArgPath) -> Option<Step> {
    let (last, parents) = path.keys().split_last()?;
    let mut args = step.args.view().build::<Value>();
    let mut parent = &mut args;
    for key in parents {
        parent = parent.get_mut(key)?;
    }
    parent.as_object_mut()?.remove(last)?;
    Some(Step {
        args: JsonBuf::from(&args),
        ..step.clone()
    })
}
