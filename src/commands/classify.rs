//! The job of `policy classify`.

use std::cmp::Reverse;

use crate::risk::{Category, Signal};
use crate::workspace::ChosenTools;

pub struct ClassifiedTool {
    pub name: String,
    pub category: Category,
    pub is_sure: bool,
    pub signals: Vec<Signal>,
    /// One line that names the evidence for the category.
    pub reason: String,
}

/// The riskiest come first.
pub fn run(chosen: &ChosenTools) -> Vec<ClassifiedTool> {
    let classifier = chosen.setting.classifier();
    let mut tools = Vec::new();
    for name in &chosen.names {
        let classification = classifier.classify(name);
        tools.push(ClassifiedTool {
            name: name.clone(),
            category: classification.category,
            is_sure: classifier.is_sure(name),
            signals: classifier.signals(name),
            reason: classification.reason,
        });
    }
    tools.sort_by_key(|tool| Reverse(tool.category));
    tools
}
