//! The job of `policy init`: the recommended policy, and what it leaves to the user.

use crate::risk::{Category, has_nothing_to_restrict, recommend};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;
use crate::workspace::ChosenTools;

/// The categories whose recommended rule is only a start, and what is left to decide.
const OPEN_QUESTIONS: [(Category, &str); 4] = [
    (
        Category::Financial,
        "always denied; to allow one, bound its amount",
    ),
    (
        Category::Destructive,
        "hidden; to allow one, give it argument rules and a limit",
    ),
    (
        Category::Execute,
        "limited, but with any arguments; add `require` rules",
    ),
    (Category::Other, "of no known category; check what they do"),
];

pub struct StarterPolicy {
    /// The policy's JSON.
    pub text: String,
    pub open_questions: Vec<OpenQuestion>,
}

pub struct OpenQuestion {
    pub tools: Vec<String>,
    pub question: &'static str,
}

pub fn run(chosen: &ChosenTools) -> Result<StarterPolicy> {
    let classifier = chosen.setting.classifier();
    let mut categories = Vec::new();
    let mut exposing = Vec::new();
    for name in &chosen.names {
        if name.contains('*') {
            return fail(
                format!("{} has a `*`, and a policy has no wildcards", quote(name)),
                "Name each tool, or pass `--catalog`.",
            );
        }
        categories.push((name.as_str(), classifier.classify(name).category));
        if classifier.exposure(name).is_some() {
            exposing.push(name.as_str());
        }
    }
    let is_settled = |name: &str, category: Category| {
        exposing.contains(&name)
            || (category == Category::Execute
                && has_nothing_to_restrict(name, classifier.entry(name)))
    };
    let mut open_questions = Vec::new();
    for (open, question) in OPEN_QUESTIONS {
        let tools: Vec<String> = categories
            .iter()
            .filter(|(name, category)| *category == open && !is_settled(name, open))
            .map(|(name, _)| (*name).to_owned())
            .collect();
        if !tools.is_empty() {
            open_questions.push(OpenQuestion { tools, question });
        }
    }
    let text = format!("{:#}\n", recommend::policy(&categories, &exposing));
    if !exposing.is_empty() {
        open_questions.push(OpenQuestion {
            tools: exposing.into_iter().map(str::to_owned).collect(),
            question: "hidden for returning secrets; to allow one, say which it may return",
        });
    }
    Ok(StarterPolicy {
        text,
        open_questions,
    })
}
