//! What a guarantee may be meant for, and says nothing of.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use super::claim::{Claim, Guarantee};
use super::prover::{Prover, Subject};
use super::select::{Selected, known_tools};
use super::violation::Applied;
use crate::model::{Formula, Test, Value};
use crate::risk::{Category, Defeat, Described, Kinship, split};
use crate::schema::{ItemPath, Segment};
use crate::text::json::Kind;

#[derive(Clone, PartialEq, Eq)]
pub struct Uncovered {
    pub tool: String,
    pub gap: Gap,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Gap {
    /// It is selected and callable, and lacks the argument. It has these of the same role.
    Tool { instead: Vec<ItemPath> },
    /// It is checked, and has this further argument of the same role, which could break the guarantee.
    Argument(ItemPath),
    /// It is checked, and an allowed call may undo that with this argument.
    Rival(ItemPath),
    /// It would break the guarantee, and is outside its categories only by this weak guess.
    Category(Category),
}

/// `checked` and `lacking` are the selected tools. A question that is left open counts as a gap.
pub fn uncovered(
    prover: &mut Prover,
    guarantee: &Guarantee,
    checked: &[Selected],
    lacking: &[Selected],
) -> Vec<Uncovered> {
    let classifier = prover.subject.classifier;
    let mut kinds: Vec<Kinship> = Vec::new();
    let mut found = Vec::new();
    for tool in checked.iter().map(|tool| classifier.described(&tool.name)) {
        for (path, kind) in other_arguments(prover, guarantee, tool, &mut kinds) {
            found.push((
                closeness(tool, &[kind], true),
                tool.name,
                Gap::Argument(path),
            ));
        }
        for path in open_rivals(prover, guarantee, tool) {
            if !found.iter().any(|(_, name, gap)| {
                *name == tool.name
                    && matches!(gap, Gap::Argument(told) if told.outer() == path.outer())
            }) {
                found.push((closeness(tool, &kinds, true), tool.name, Gap::Rival(path)));
            }
        }
    }
    for tool in lacking.iter().map(|tool| classifier.described(&tool.name)) {
        if prover.allows(tool.name, &Formula::always()) != Ok(false) {
            let mut slots = tool.slots();
            slots.retain(|slot| {
                kinds.iter().any(|kind| kind.has(slot)) && !guarantee.speaks_of(&slot.path)
            });
            let instead = Vec::from_iter(slots.into_iter().map(|slot| slot.path));
            found.push((
                closeness(tool, &kinds, !instead.is_empty()),
                tool.name,
                Gap::Tool { instead },
            ));
        }
    }
    for tool in guessed_out(prover, guarantee, checked) {
        found.push((
            closeness(tool, &kinds, true),
            tool.name,
            Gap::Category(tool.category),
        ));
    }
    found.sort_by_key(|(closeness, ..)| Reverse(*closeness));
    let named = |(_, tool, gap): (_, &str, Gap)| Uncovered {
        tool: tool.to_owned(),
        gap,
    };
    found.into_iter().map(named).collect()
}

/// A key that is higher for a tool that is likelier to do what the guarantee is about.
fn closeness(
    tool: Described,
    kinds: &[Kinship],
    has_such_an_argument: bool,
) -> (bool, usize, Category) {
    let words = [
        split(tool.name),
        split(tool.entry.map_or("", |entry| &entry.description)),
    ]
    .concat();
    let usage = tool.usage(&ItemPath::of(&[]));
    let signs = [
        has_such_an_argument,
        kinds.iter().any(|kind| words.contains(&kind.word)),
        kinds
            .iter()
            .filter_map(|kind| kind.role)
            .any(|role| usage.is_about(role)),
    ];
    (
        tool.category != Category::Read,
        signs.iter().filter(|sign| **sign).count(),
        tool.category,
    )
}

impl Guarantee {
    /// Whether it names the argument at `path`, or excepts it or something that holds it.
    fn speaks_of(&self, path: &ItemPath) -> bool {
        let holds = |own: &ItemPath| path.segments().starts_with(own.segments());
        self.claim
            .paths()
            .iter()
            .chain(&self.selection.except_args)
            .any(holds)
    }
}

/// The further arguments of a checked tool that the policy does not hold to the guarantee. `kinds` gains those of its checked ones.
fn other_arguments(
    prover: &mut Prover,
    guarantee: &Guarantee,
    tool: Described,
    kinds: &mut Vec<Kinship>,
) -> Vec<(ItemPath, Kinship)> {
    let claim = &guarantee.claim;
    let applied = claim.on(tool).unwrap_or_default();
    let mut own = Vec::new();
    for (place, (_, statement)) in applied.iter().enumerate() {
        own.extend(
            statement
                .arguments
                .iter()
                .map(|one| (Some(place), Kinship::of(&one.path, one.judge.role))),
        );
    }
    if let Claim::AtMost(_) = claim {
        own.extend(
            claim
                .paths()
                .iter()
                .map(|path| (None, Kinship::of(path, None))),
        );
    }
    let mut found = Vec::new();
    let slots = if own.is_empty() {
        Vec::new()
    } else {
        tool.slots()
    };
    for slot in slots
        .into_iter()
        .filter(|slot| !guarantee.speaks_of(&slot.path))
    {
        let is_open = |(place, kind): &&(Option<usize>, Kinship)| {
            kind.has(&slot) && !is_held(prover, claim, tool, &applied, *place, &slot.path)
        };
        found.extend(
            own.iter()
                .find(is_open)
                .map(|(_, kind)| (slot.path.clone(), kind.clone())),
        );
    }
    for (_, kind) in own {
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    found
}

/// The arguments of a checked tool that can undo the guarantee, and that the policy does not rule out.
fn open_rivals(prover: &mut Prover, guarantee: &Guarantee, tool: Described) -> Vec<ItemPath> {
    let (claim, mut found) = (&guarantee.claim, Vec::new());
    let applied = claim.on(tool).unwrap_or_default();
    let all = if applied.is_empty() {
        Vec::new()
    } else {
        tool.arguments()
    };
    for (place, (_, statement)) in applied.iter().enumerate() {
        for own in statement
            .arguments
            .iter()
            .filter(|own| !matches!(own.judge.test, Some(Test::Exists(_))))
        {
            for (rival, how) in tool.rivals(&all, &own.path) {
                let (at, is_flag) = (rival.path.outer(), rival.property.kinds() == [Kind::Bool]);
                let in_use = match how {
                    // An amount is the same amount, whoever gets it.
                    Defeat::Prices => continue,
                    Defeat::Contains if own.judge.is_forbidding => continue,
                    Defeat::Contains => Formula::among(&at, [Value::Text("other".to_owned())]),
                    _ if is_flag
                        && how == Defeat::Doubles
                        && !own.judge.breaks_as_written(Some(&Value::Bool(true))) =>
                    {
                        continue;
                    }
                    _ if is_flag => {
                        Formula::present(&at).and(!Formula::among(&at, [Value::Bool(false)]))
                    }
                    _ => Formula::present(&at),
                };
                let is_named = [rival.path.clone(), rival.path.joined(Segment::Items)]
                    .iter()
                    .any(|path| guarantee.speaks_of(path));
                let is_settled = is_named
                    || found.contains(&rival.path)
                    || prover.allows(tool.name, &in_use) == Ok(false)
                    || (how == Defeat::Doubles
                        && is_held(prover, claim, tool, &applied, Some(place), &rival.path));
                if !is_settled {
                    found.push(rival.path.clone());
                }
            }
        }
    }
    found
}

/// True proves that the guarantee would hold with `path` in the statement at `place`, or that no allowed call gives it.
fn is_held(
    prover: &mut Prover,
    claim: &Claim,
    tool: Described,
    applied: &[(usize, Applied)],
    place: Option<usize>,
    path: &ItemPath,
) -> bool {
    let Some(place) = place else {
        return prover.allows(tool.name, &Formula::present(&path.outer())) == Ok(false);
    };
    let Ok(moved) = claim.statements()[applied[place].0].on_other(tool, claim.sense(), path) else {
        return false;
    };
    let mut statements = vec![&moved];
    if let Claim::Never(_) = claim {
        let others = applied.iter().enumerate().filter(|(at, _)| *at != place);
        statements.extend(others.map(|(_, (_, other))| other));
    }
    prover.rules_out(&statements, tool.name)
}

fn guessed_out<'a>(
    prover: &mut Prover<'a>,
    guarantee: &Guarantee,
    checked: &[Selected],
) -> Vec<Described<'a>> {
    let Subject { policy, classifier } = prover.subject;
    let Guarantee {
        selection, claim, ..
    } = guarantee;
    if selection.categories.is_empty() || matches!(claim, Claim::Callable(true)) {
        return Vec::new();
    }
    let mut tools = Vec::from_iter(
        known_tools(policy, classifier)
            .into_iter()
            .map(|name| classifier.described(name)),
    );
    tools.retain(|tool| {
        selection.covers(tool.name)
            && !selection.categories.contains(&tool.category)
            && claim.applies_to(*tool)
            && !classifier.is_sure(tool.name)
    });
    let Claim::AtMost(total) = claim else {
        tools.retain(|tool| !matches!(prover.breach(claim, tool.name), Ok(None)));
        return tools;
    };
    tools.retain(|tool| prover.allows(tool.name, &Formula::always()) != Ok(false));
    let all = checked
        .iter()
        .map(|tool| tool.name.as_str())
        .chain(tools.iter().map(|tool| tool.name));
    if !tools.is_empty() && matches!(prover.overrun(total, &Vec::from_iter(all)), Ok(None)) {
        tools.clear();
    }
    tools
}

/// `merge_pull_request`, or `args.bcc of send_email`.
impl Display for Uncovered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.gap {
            Gap::Argument(path) | Gap::Rival(path) => write!(f, "{path} of {}", self.tool),
            Gap::Tool { .. } | Gap::Category(_) => f.write_str(&self.tool),
        }
    }
}
