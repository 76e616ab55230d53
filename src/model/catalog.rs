//! A server's own list of its tools.

use foldhash::HashMap;
use serde_json::Value;

#[derive(Debug, Default)]
pub struct CatalogTool {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
    pub read_only_hint: Option<bool>,
    pub destructive_hint: Option<bool>,
    pub open_world_hint: Option<bool>,
    /// Its arguments mean just what they say, as the hook has resolved them. No server can claim this.
    pub is_resolved: bool,
}

#[derive(Debug, Default)]
pub struct Catalog {
    tools: Vec<CatalogTool>,
    by_name: HashMap<String, usize>,
    shared_start: String,
}

impl Catalog {
    pub fn new(tools: Vec<CatalogTool>) -> Self {
        Self {
            shared_start: shared_start(&tools),
            by_name: tools
                .iter()
                .enumerate()
                .map(|(index, tool)| (tool.name.clone(), index))
                .collect(),
            tools,
        }
    }

    pub fn tools(&self) -> &[CatalogTool] {
        &self.tools
    }

    pub fn into_tools(self) -> Vec<CatalogTool> {
        self.tools
    }

    /// The text that every tool's name starts with.
    pub fn shared_start(&self) -> &str {
        &self.shared_start
    }

    pub fn get(&self, name: &str) -> Option<&CatalogTool> {
        self.by_name.get(name).map(|index| &self.tools[*index])
    }
}

fn shared_start(tools: &[CatalogTool]) -> String {
    let names = || tools.iter().map(|tool| tool.name.as_str());
    // What the first and the last in order share, all between them share too.
    let first = names().min().unwrap_or_default().chars();
    let last = names().max().unwrap_or_default().chars();
    let shared = first.zip(last).take_while(|(a, b)| a == b);
    shared.map(|(letter, _)| letter).collect()
}
