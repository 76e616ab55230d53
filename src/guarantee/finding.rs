//! A guarantee that is not proved, as a finding.

use super::claim::Claim;
use super::file::Written;
use super::prove::{Breach, Proof, Status};
use crate::finding::{BROKEN_GUARANTEE, UNKNOWN_GUARANTEE};
use crate::load::Loaded;
use crate::model::{ConditionId, Number, Place, Policy, RuleId};
use crate::schema::ItemPath;
use crate::text::diagnostic::Diagnostic;
use crate::text::words::{grouped, list, quote};
use crate::trace::{marked_lines, step_lines};

/// The most places of the policy that one finding shows.
const MOST_PLACES: usize = 4;

/// A place in the policy, and its part in the breach.
struct Cause {
    place: Place,
    label: String,
}

/// None if it is proved.
pub fn finding(written: &Written, loaded: &Loaded, proof: &Proof) -> Option<Diagnostic> {
    match &proof.status {
        Status::Proved => None,
        Status::Broken(breach) => Some(broken(written, loaded, proof, breach)),
        Status::Unknown { tool, why } => {
            let name = quote(&written.guarantee.name);
            let mut subject = quote(&loaded.document.source.name);
            if let Some(tool) = tool {
                subject = format!("{} in {subject}", quote(tool));
            }
            let message = format!(
                "it is unknown whether the guarantee {name} holds for {subject}: {}",
                why.reason()
            );
            let mut finding = Diagnostic::new(UNKNOWN_GUARANTEE, message)
                .label(&written.source, written.name, "neither proved nor broken")
                .help(
                    "Make the policy's rules on it simpler or stricter, or narrow the guarantee.",
                );
            finding.tool.clone_from(tool);
            Some(finding)
        }
    }
}

fn broken(written: &Written, loaded: &Loaded, proof: &Proof, breach: &Breach) -> Diagnostic {
    let claim = &written.guarantee.claim;
    let described = |name: &String| {
        if proof
            .tools
            .iter()
            .any(|tool| tool.is_new && tool.name == *name)
        {
            format!("a tool that the server may add, such as {}", quote(name))
        } else {
            quote(name)
        }
    };
    let mut message = format!(
        "{} breaks the guarantee {}",
        quote(&loaded.document.source.name),
        quote(&written.guarantee.name)
    );
    if let Some(first) = breach.tools.first() {
        message += &format!(" with {}", described(first));
    }
    let mut finding = Diagnostic::new(BROKEN_GUARANTEE, message).label(
        &written.source,
        written.name,
        "this does not hold",
    );
    for Cause { place, label } in causes(&loaded.policy, claim, breach)
        .into_iter()
        .take(MOST_PLACES)
    {
        finding = finding.label(&loaded.document.source, loaded.span(place), label);
    }
    let mut help = Vec::new();
    if let [_, others @ ..] = breach.tools.as_slice() {
        let is_new = |name: &&String| {
            proof
                .tools
                .iter()
                .any(|tool| tool.is_new && tool.name == **name)
        };
        let (new, known): (Vec<&String>, Vec<&String>) = others.iter().partition(is_new);
        if !known.is_empty() {
            help.push(match claim {
                Claim::AtMost { .. } => format!("The total includes {}.", list(known, "and")),
                _ => format!("It is also broken by {}.", list(known, "and")),
            });
        }
        if !new.is_empty() {
            help.push(
                "`\"default\": \"allow\"` lets a tool that the server may add break it too."
                    .to_owned(),
            );
        }
    }
    help.push(explanation(claim, breach));
    Diagnostic {
        tool: breach.tools.first().cloned(),
        witness: marked_lines(&step_lines(&breach.witness)),
        ..finding.help(help.join("\n"))
    }
}

/// The sentence that leads to the witness.
fn explanation(claim: &Claim, breach: &Breach) -> String {
    let allowed = match breach.witness.as_slice() {
        [only] if only.repeat == 1 => "The policy allows this call",
        _ => "The policy allows these calls",
    };
    match claim {
        Claim::Callable(true) => "The policy allows no call to it.".to_owned(),
        Claim::Callable(false) | Claim::Never(_) => format!("{allowed}:"),
        Claim::Always(statements) => match breach.statement.and_then(|index| statements.get(index))
        {
            Some(statement) => format!(
                "{allowed}, though it fails {}:",
                quote(&statement.to_string())
            ),
            None => format!("{allowed}:"),
        },
        Claim::AtMost { max, window, of } => {
            let total = Number::new(breach.total.unwrap_or_default());
            let reached = match of {
                Some(path) => format!("{total} of {} in all", quote(&path.to_string())),
                None => format!("{} in all", grouped(total)),
            };
            format!(
                "{allowed}, {reached}, which is more than {} {}:",
                Number::new(*max),
                window.each()
            )
        }
    }
}

fn causes(policy: &Policy, claim: &Claim, breach: &Breach) -> Vec<Cause> {
    // A total is the work of all its tools. Any other witness is about the first alone.
    let shown = if matches!(claim, Claim::AtMost { .. }) {
        MOST_PLACES
    } else {
        1
    };
    let mut causes: Vec<Cause> = Vec::new();
    for tool in breach.tools.iter().take(shown) {
        for cause in causes_in(policy, claim, breach, tool) {
            if causes.iter().all(|known| known.place != cause.place) {
                causes.push(cause);
            }
        }
    }
    causes
}

fn causes_in(policy: &Policy, claim: &Claim, breach: &Breach, name: &str) -> Vec<Cause> {
    let cause = |place, label: &str| Cause {
        place,
        label: label.to_owned(),
    };
    let standing = policy.standing(name);
    if let Some(index) = standing.hidden {
        return vec![cause(Place::Rule(RuleId::Hide(index)), "hidden here")];
    }
    let mut causes = Vec::new();
    if matches!(claim, Claim::AtMost { .. }) {
        let limits = policy.limits_for(standing.listed);
        causes.extend(
            limits.map(|limit| cause(Place::Rule(limit.rule), "this limit lets them through")),
        );
    }
    let Some(tool) = standing.listed else {
        causes.insert(
            0,
            cause(
                Place::Rule(RuleId::Default),
                "this decides for a tool that is not listed",
            ),
        );
        return causes;
    };
    let mut paths = claim.paths();
    if let Some(index) = breach.statement {
        paths = paths.into_iter().skip(index).take(1).collect();
    }
    let places = conditions_on(policy, tool, &paths).into_iter();
    causes.extend(places.map(|place| cause(place, "this condition does not stop it")));
    if causes.is_empty() {
        let label = match claim {
            Claim::Callable(true) => "its rules and limits leave no call".to_owned(),
            Claim::Callable(false) => "allowed here".to_owned(),
            Claim::AtMost { .. } => "it has no limit".to_owned(),
            Claim::Never(_) | Claim::Always(_) => {
                let outer = paths.iter().map(|path| path.outer().to_string());
                format!("no rule reads {}", list(outer, "or"))
            }
        };
        causes.push(cause(Place::Tool(tool), &label));
    }
    causes
}

/// The tool's conditions that read one of `paths`, a part of one, or what holds one.
fn conditions_on(policy: &Policy, tool: usize, paths: &[ItemPath]) -> Vec<Place> {
    let mut places = Vec::new();
    for placed in policy.tools[tool].entries() {
        let entry = RuleId::Entry {
            tool,
            kind: placed.kind,
            index: placed.index,
        };
        for (index, condition) in placed.entry.conditions.iter().enumerate() {
            let overlaps = |path: &ItemPath| {
                path.outer()
                    .keys()
                    .iter()
                    .zip(condition.path.keys())
                    .all(|(a, b)| a == b)
            };
            if paths.iter().any(overlaps) {
                places.push(Place::Condition(ConditionId { entry, index }));
            }
        }
    }
    places
}
