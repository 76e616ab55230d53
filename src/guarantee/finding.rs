//! A guarantee that is not proved, as a finding.

use super::advice::{coverage, remedy};
use super::claim::{Claim, Total};
use super::file::Written;
use super::prove::{Proof, Status};
use super::prover::{Breach, Subject};
use crate::finding::{BROKEN_GUARANTEE, UNKNOWN_GUARANTEE};
use crate::load::Loaded;
use crate::model::{ConditionId, Number, Place, Policy, RuleId};
use crate::risk::Classifier;
use crate::schema::ItemPath;
use crate::text::diagnostic::Diagnostic;
use crate::text::words::{count, grouped, list, quote};
use crate::trace::{marked_lines, step_lines};

/// The most places of the policy that one finding shows.
const MOST_PLACES: usize = 4;

/// A place in the policy, and its part in the breach.
struct Culprit {
    place: Place,
    label: String,
}

/// None if it is proved.
pub fn finding(
    written: &Written,
    loaded: &Loaded,
    classifier: Classifier,
    proof: &Proof,
) -> Option<Diagnostic> {
    match &proof.status {
        Status::Proved => None,
        Status::Broken(breach) => Some(broken(written, loaded, classifier, proof, breach)),
        Status::Uncovered => {
            let mut tools = Vec::from_iter(proof.uncovered.iter().map(|one| &one.tool));
            let first = tools.first().copied().cloned();
            tools.sort_unstable();
            tools.dedup();
            let others = if tools.len() > 1 {
                format!(" and {}", count(tools.len() - 1, "more tool"))
            } else {
                String::new()
            };
            let message = format!(
                "it is unknown whether the guarantee {} holds for {}: it does not cover {}{others}",
                quote(&written.guarantee.name),
                quote(&loaded.document.source.name),
                quote(first.as_deref().unwrap_or_default()),
            );
            let finding = Diagnostic::new(UNKNOWN_GUARANTEE, message).label(
                &written.source,
                written.name,
                "this holds only where it was checked",
            );
            Some(Diagnostic {
                tool: first,
                ..finding.help(coverage(&written.guarantee, &proof.uncovered).join("\n"))
            })
        }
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

fn broken(
    written: &Written,
    loaded: &Loaded,
    classifier: Classifier,
    proof: &Proof,
    breach: &Breach,
) -> Diagnostic {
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
    for Culprit { place, label } in culprits(&loaded.policy, claim, breach)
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
                Claim::AtMost(_) => format!("The total includes {}.", list(known, "and")),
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
    if let Some(first) = breach.tools.first().filter(|first| {
        proof
            .tools
            .iter()
            .all(|tool| !tool.is_new || tool.name != **first)
    }) {
        help.extend(remedy(
            &written.guarantee,
            Subject {
                policy: &loaded.policy,
                classifier,
            },
            first,
        ));
    }
    help.extend(coverage(&written.guarantee, &proof.uncovered));
    help.extend(breach.readings.iter().cloned());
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
        Claim::AtMost(Total {
            max, window, of, ..
        }) => {
            let Some(total) = breach.total.map(Number::new) else {
                return format!("{allowed}:");
            };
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

fn culprits(policy: &Policy, claim: &Claim, breach: &Breach) -> Vec<Culprit> {
    // A total is the work of all its tools. Any other witness is about the first alone.
    let shown = if matches!(claim, Claim::AtMost(_)) {
        MOST_PLACES
    } else {
        1
    };
    let mut culprits: Vec<Culprit> = Vec::new();
    for tool in breach.tools.iter().take(shown) {
        for culprit in culprits_in(policy, claim, breach, tool) {
            if culprits.iter().all(|known| known.place != culprit.place) {
                culprits.push(culprit);
            }
        }
    }
    culprits
}

fn culprits_in(policy: &Policy, claim: &Claim, breach: &Breach, name: &str) -> Vec<Culprit> {
    let culprit = |place, label: &str| Culprit {
        place,
        label: label.to_owned(),
    };
    let standing = policy.standing(name);
    if let Some(index) = standing.hidden {
        return vec![culprit(Place::Rule(RuleId::Hide(index)), "hidden here")];
    }
    let mut culprits = Vec::new();
    if matches!(claim, Claim::AtMost(_)) {
        let limits = policy.limits_for(standing.listed);
        culprits.extend(
            limits.map(|limit| culprit(Place::Rule(limit.rule), "this limit lets them through")),
        );
    }
    let Some(tool) = standing.listed else {
        culprits.insert(
            0,
            culprit(
                Place::Rule(RuleId::Default),
                "this decides for a tool that is not listed",
            ),
        );
        return culprits;
    };
    let failed = breach
        .statement
        .and_then(|index| claim.statements().get(index));
    let paths = failed.map_or_else(|| claim.paths(), |statement| statement.paths.clone());
    let places = conditions_on(policy, tool, &paths).into_iter();
    culprits.extend(places.map(|place| culprit(place, "this condition does not stop it")));
    if culprits.is_empty() {
        let label = match claim {
            Claim::Callable(true) => "its rules and limits leave no call".to_owned(),
            Claim::Callable(false) => "allowed here".to_owned(),
            Claim::AtMost(_) => "it has no limit".to_owned(),
            Claim::Never(_) | Claim::Always(_) => {
                let outer = paths.iter().map(|path| path.outer().to_string());
                format!("no rule reads {}", list(outer, "or"))
            }
        };
        culprits.push(culprit(Place::Tool(tool), &label));
    }
    culprits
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
