//! What a new catalog lets the agent do that the old one did not, under the same rules.

use super::change::{Change, Direction};
use crate::analysis::{Solver, Subject, fitting_call};
use crate::engine::{Screen, screen};
use crate::model::{Catalog, CatalogTool, Formula, Policy};
use crate::risk::Classifier;
use crate::schema::{How, Opened};
use crate::text::json::JsonBuf;
use crate::text::words::{list, quote};
use crate::trace::{Expect, marked_lines, step_lines};

/// One for each new tool, argument, choice, type or default that an allowed call may use.
pub fn widenings(old: &Catalog, policy: &Policy, classifier: Classifier) -> Vec<Change> {
    let mut changes = Vec::new();
    for tool in classifier
        .catalog
        .iter()
        .flat_map(|catalog| catalog.tools())
    {
        let name = quote(&tool.name);
        let Some(before) = old.get(&tool.name) else {
            let summary = format!("{name} is new in the catalog, and the policy allows it.");
            changes.extend(widening(
                tool,
                summary,
                &Formula::always(),
                policy,
                classifier,
            ));
            continue;
        };
        for opened in tool.opened_since(before) {
            let summary = format!("In the catalog, {name} {opened}.");
            changes.extend(widening(
                tool,
                summary,
                &calls_using(&opened),
                policy,
                classifier,
            ));
        }
    }
    changes
}

/// Every call that makes use of it is among these.
fn calls_using(Opened { path, how }: &Opened) -> Formula {
    let outer = path.outer();
    match how {
        _ if path.segments().is_empty() || outer.keys().iter().any(|key| key.contains('.')) => {
            Formula::always()
        }
        _ if path.has_items() => Formula::present(&outer),
        How::Choices(values) => Formula::among(
            &outer,
            values
                .iter()
                .map(|value| JsonBuf::from(value).view().build()),
        ),
        How::Default(_) | How::Optional => !Formula::present(&outer),
        _ => Formula::present(&outer),
    }
}

/// None only if it is proved that the policy allows none of `calls`.
fn widening(
    tool: &CatalogTool,
    summary: String,
    calls: &Formula,
    policy: &Policy,
    classifier: Classifier,
) -> Option<Change> {
    let found = fitting_call(
        policy.without_questions(),
        classifier.catalog,
        &tool.name,
        calls,
        &mut Solver::thorough(),
    );
    let steps = found.unwrap_or(Some(Vec::new()))?;
    let mut lines = step_lines(&steps);
    for line in &mut lines {
        let is_asked = matches!(screen(policy, line.tool, line.args), Screen::Asked(_));
        line.expect = Some(if is_asked { Expect::Ask } else { Expect::Allow });
    }
    // An approval of a new tool is for the arguments that it had then.
    let nothing = CatalogTool::default();
    let arguments = tool
        .opened_since(&nothing)
        .into_iter()
        .filter(|_| calls.paths().is_empty());
    let mut arguments = Vec::from_iter(arguments.map(|opened| opened.to_string()));
    arguments.sort();
    Some(Change {
        subject: Some(Subject::Tool(tool.name.clone())),
        category: Some(classifier.classify(&tool.name).category),
        direction: Direction::Wider,
        witness: marked_lines(&lines),
        in_catalog: Some([vec![summary.clone()], arguments].concat()),
        ..Change::unknown(summary)
    })
}

/// A sentence on the tools whose words changed. A model acts on those too, but no rule can judge them.
pub fn reworded(old: &Catalog, new: &Catalog) -> Option<String> {
    let words = |tool: &CatalogTool| {
        let members = tool
            .root()
            .members()
            .map(|(key, member)| (key.to_owned(), member.description().to_owned()));
        Vec::from_iter(members.chain([(String::new(), tool.description.clone())]))
    };
    let is_reworded = |tool: &&CatalogTool| {
        let before = old.get(&tool.name).map(words).unwrap_or_default();
        let after = words(tool);
        before.iter().any(|(key, text)| {
            after
                .iter()
                .any(|other| other.0 == *key && other.1 != *text)
        })
    };
    let names = Vec::from_iter(
        new.tools()
            .iter()
            .filter(is_reworded)
            .map(|tool| &tool.name),
    );
    (!names.is_empty()).then(|| {
        format!(
            "The catalog has a new description for {}.",
            list(names, "and")
        )
    })
}
