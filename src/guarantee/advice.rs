//! What to do about a guarantee that is not proved, with the lines to paste.

use super::claim::{Claim, Guarantee};
use super::prover::Subject;
use super::rules::Rule;
use super::uncovered::{Gap, Uncovered};
use crate::model::{Entry, Glob, Keyword, Tool};
use crate::schema::ItemPath;
use crate::text::json::edit::snippet;
use crate::text::words::{json_string, list, quote};

/// Lines of help that show what `policy test --fix` does to `tool`, which breaks the guarantee.
pub fn remedy(
    guarantee: &Guarantee,
    Subject { policy, classifier }: Subject,
    tool: &str,
) -> Vec<String> {
    let listed = policy
        .standing(tool)
        .listed
        .map(|index| policy.tools[index].clone());
    let own = listed.unwrap_or(Tool {
        name: tool.to_owned(),
        ..Tool::default()
    });
    let (rules, limits) = match &guarantee.claim {
        Claim::Callable(true) => return Vec::new(),
        Claim::Callable(false) => Default::default(),
        Claim::AtMost(total) => guarantee
            .caps(total, policy, total.is_whole_in(classifier.entry(tool)))
            .filter(|_| total.is_countable_in(classifier.entry(tool)))
            .map(|caps| (caps.rules, caps.limits))
            .unwrap_or_default(),
        _ => (
            guarantee.holding(&own, classifier).unwrap_or_default(),
            Vec::new(),
        ),
    };
    let mut lines = Vec::new();
    if own.asks() && !guarantee.unless_asked {
        lines.push("A call that a person is asked about counts as allowed, unless the guarantee has `unless_asked = true`.".to_owned());
    }
    if rules.is_empty() && limits.is_empty() {
        let does = if guarantee.unless_asked {
            "has a person asked about"
        } else {
            "hides"
        };
        lines.push(format!("`policy test --fix` {does} {}.", quote(tool)));
        return lines;
    }
    lines.push(format!(
        "`policy test --fix` writes the rules that keep it. For {}:",
        quote(tool)
    ));
    for Rule { kind, entry } in rules {
        let entry = Entry {
            on_deny: None,
            ..entry
        };
        lines.push(format!(
            "  {}",
            snippet(kind.key(), &vec![serde_json::Value::from(&entry)].into())
        ));
    }
    lines.extend(limits.iter().map(|limit| format!("  a limit of {limit}")));
    lines
}

/// Lines of help. Empty if there is no gap.
pub fn coverage(guarantee: &Guarantee, uncovered: &[Uncovered]) -> Vec<String> {
    let (mut tools, mut arguments, mut guesses) = (Vec::new(), Vec::new(), Vec::new());
    let mut rivals = Vec::new();
    let mut alike: Vec<(&ItemPath, Vec<&str>)> = Vec::new();
    for Uncovered { tool, gap } in uncovered {
        let paths = match gap {
            Gap::Tool { instead } => {
                tools.push(tool.as_str());
                instead.as_slice()
            }
            Gap::Argument(path) => {
                arguments.push(path);
                std::slice::from_ref(path)
            }
            Gap::Rival(path) => {
                arguments.push(path);
                rivals.push((tool, path));
                &[]
            }
            Gap::Category(guess) => {
                guesses.push((tool, guess.name()));
                &[]
            }
        };
        for path in paths {
            match alike.iter_mut().find(|(known, _)| *known == path) {
                Some((_, takers)) => takers.push(tool),
                None => alike.push((path, vec![tool])),
            }
        }
    }
    let own = distinct(guarantee.claim.paths().iter().map(ItemPath::to_string));
    let mut lines = Vec::new();
    if !tools.is_empty() {
        lines.push(format!(
            "These tools can be called, and take no {}. The likeliest to matter come first:",
            list(&own, "or")
        ));
        lines.push(format!("  {}", list(&tools, "and")));
    }
    for group in alike.chunk_by(|(_, one), (_, other)| one == other) {
        let paths = list(group.iter().map(|(path, _)| path.to_string()), "and");
        lines.push(format!(
            "{paths} of {} may do the same job.",
            list(&group[0].1, "and")
        ));
    }
    if let ([statement], false) = (guarantee.claim.statements(), alike.is_empty()) {
        let paths = statement
            .paths
            .iter()
            .chain(alike.iter().map(|(path, _)| *path));
        lines.push("To cover such arguments, write:".to_owned());
        lines.push(assignment("path", paths.map(ItemPath::to_string)));
    }
    if !tools.is_empty() {
        let known = guarantee
            .selection
            .except
            .iter()
            .map(|glob| glob.source.clone());
        lines
            .push("Cover or hide each tool that could break the guarantee, and take it out of this line before you paste it:".to_owned());
        lines.push(assignment(
            "except",
            known.chain(tools.into_iter().map(Glob::escape)),
        ));
    }
    if !rivals.is_empty() {
        let each = rivals
            .iter()
            .map(|(tool, path)| format!("{} of {}", quote(&path.to_string()), quote(tool)));
        lines.push(format!(
            "{} can get round it. Give each a guarantee of its own. To forbid one, write:",
            Vec::from_iter(each).join(", ")
        ));
        lines.push(format!(
            "  never = [{{ path = {}, op = \"exists\", value = true }}]",
            json_string(&rivals[0].1.to_string())
        ));
    }
    if !arguments.is_empty() {
        let paths = guarantee.selection.except_args.iter().chain(arguments);
        lines.push("For an argument that it is not about, write:".to_owned());
        lines.push(assignment("except_args", paths.map(ItemPath::to_string)));
    }
    if !guesses.is_empty() {
        let names = list(guesses.iter().map(|(tool, _)| tool), "and");
        let pairs = guesses
            .iter()
            .map(|(tool, guess)| format!("{} = \"{guess}\"", json_string(tool)));
        lines.push(format!("Only a weak guess of the category keeps out {names}. Set each to the worst that the tool can do, and put them under `[[server]]` in .policy.toml:"));
        lines.push(format!(
            "  categories = {{ {} }}",
            Vec::from_iter(pairs).join(", ")
        ));
    }
    lines
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    texts.filter(|text| seen.insert(text.clone())).collect()
}

/// A line of TOML.
fn assignment(key: &str, texts: impl Iterator<Item = String>) -> String {
    let items = Vec::from_iter(distinct(texts).iter().map(|text| json_string(text)));
    format!("  {key} = [{}]", items.join(", "))
}
