//! The job of `policy init`: the recommended policy, and what it leaves to the user.

use crate::risk::recommend::Start;
use crate::risk::{Category, has_nothing_to_restrict, recommend};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;
use crate::workspace::ChosenTools;

// What is left to decide where the recommended rule is only a start.
const FINANCIAL: &str = "always denied; to allow one, bound its amount";
const DESTRUCTIVE: &str = "hidden; to allow one, give it argument rules and a limit";
pub const EXECUTE: &str = "limited, but with any arguments; add `require` rules";
const UNKNOWN: &str = "of no known category; check what they do";
const UNSURE: &str = "limited, as the category is only a guess; check it with `policy classify`";
const EXPOSING: &str = "hidden for returning secrets; to allow one, say which it may return";

pub struct StarterPolicy {
    /// The policy's JSON.
    pub text: String,
    pub open_questions: Vec<OpenQuestion>,
}

pub struct OpenQuestion {
    pub tools: Vec<String>,
    pub question: &'static str,
}

/// The tools that `is_wanted` picks can be called, whatever their risk.
pub fn run(chosen: &ChosenTools, is_wanted: impl Fn(&str) -> bool) -> Result<StarterPolicy> {
    let classifier = chosen.setting.classifier();
    let mut tools = Vec::new();
    let mut open_questions: Vec<OpenQuestion> = Vec::new();
    for name in &chosen.names {
        if name.contains('*') {
            return fail(
                format!("{} has a `*`, and a policy has no wildcards", quote(name)),
                "Name each tool, or pass `--catalog`.",
            );
        }
        let category = classifier.classify(name).category;
        let is_sure = classifier.is_sure(name);
        let start = match category {
            _ if is_wanted(name) && category > Category::Execute => Start::Limited(category),
            _ if !is_wanted(name) && classifier.exposure(name).is_some() => Start::Hidden,
            Category::Read if !is_sure => Start::Limited(Category::Other),
            _ => Start::of(category),
        };
        let question = match (start, category) {
            (Start::Hidden, Category::Destructive) => DESTRUCTIVE,
            (Start::Hidden, _) => EXPOSING,
            (Start::Denied, _) => FINANCIAL,
            (_, Category::Execute) if !has_nothing_to_restrict(name, classifier.entry(name)) => {
                EXECUTE
            }
            (_, Category::Other) => UNKNOWN,
            _ if !is_sure => UNSURE,
            _ => "",
        };
        tools.push((name.as_str(), start));
        match open_questions
            .iter_mut()
            .find(|open| open.question == question)
        {
            Some(open) => open.tools.push(name.clone()),
            None if question.is_empty() => {}
            None => open_questions.push(OpenQuestion {
                tools: vec![name.clone()],
                question,
            }),
        }
    }
    let order = [FINANCIAL, DESTRUCTIVE, EXECUTE, UNKNOWN, UNSURE, EXPOSING];
    open_questions.sort_by_key(|open| order.iter().position(|question| *question == open.question));
    let text = format!("{:#}\n", recommend::policy(&tools));
    Ok(StarterPolicy {
        text,
        open_questions,
    })
}
