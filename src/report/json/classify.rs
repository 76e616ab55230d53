//! `policy classify --format json`.

use serde::Serialize;

use crate::commands::classify::ClassifiedTool;
use crate::risk::{Category, Signal};

#[derive(Serialize)]
pub struct ClassifyOutput<'a> {
    tools: Vec<ToolEntry<'a>>,
}

#[derive(Serialize)]
struct ToolEntry<'a> {
    name: &'a str,
    category: Category,
    sure: bool,
    risk: &'a str,
    signals: &'a [Signal],
    reason: &'a str,
}

impl<'a> ClassifyOutput<'a> {
    pub fn new(tools: &'a [ClassifiedTool]) -> Self {
        let tools = tools.iter().map(|tool| ToolEntry {
            name: &tool.name,
            category: tool.category,
            sure: tool.is_sure,
            risk: tool.category.risk(),
            signals: &tool.signals,
            reason: &tool.reason,
        });
        Self {
            tools: tools.collect(),
        }
    }
}
