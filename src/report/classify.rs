//! Tools with their categories.

use super::escape;
use super::format::Format;
use super::json::{self, ClassifyOutput};
use super::paint::Paint;
use super::render::Render;
use crate::commands::classify::ClassifiedTool;
use crate::model::Keyword;
use crate::text::words::visible;

/// A longer cell pushes only its own line out.
const MAX_COLUMN_WIDTH: usize = 48;

impl Render for Vec<ClassifiedTool> {
    fn render(&self, format: Format, _: Paint) -> String {
        match format {
            Format::Json => json::text(&ClassifyOutput::new(self)),
            Format::Short => escape::text(&self.iter().map(line).collect::<String>()),
            _ => escape::text(&table(self)),
        }
    }
}

fn line(ClassifiedTool { name, category, .. }: &ClassifiedTool) -> String {
    format!(
        "{} {} {}\n",
        visible(name),
        category.name(),
        category.risk()
    )
}

struct Row {
    name: String,
    category: &'static str,
    risk: &'static str,
    signals: String,
    reason: String,
}

impl Row {
    fn heading() -> Self {
        Self {
            name: "TOOL".to_owned(),
            category: "CATEGORY",
            risk: "RISK",
            signals: "SIGNALS".to_owned(),
            reason: "REASON".to_owned(),
        }
    }

    fn of(tool: &ClassifiedTool) -> Self {
        let signals: Vec<&str> = tool.signals.iter().copied().map(<&str>::from).collect();
        Self {
            name: visible(&tool.name).into_owned(),
            category: tool.category.name(),
            risk: tool.category.risk(),
            signals: if signals.is_empty() {
                "-".to_owned()
            } else {
                signals.join(",")
            },
            reason: format!(
                "{}{}",
                visible(&tool.reason),
                if tool.is_sure { "" } else { " (unsure)" }
            ),
        }
    }
}

fn table(tools: &[ClassifiedTool]) -> String {
    let mut rows = vec![Row::heading()];
    rows.extend(tools.iter().map(Row::of));
    let name_width = width(rows.iter().map(|row| &row.name));
    let signals_width = width(rows.iter().map(|row| &row.signals));
    let mut text = String::new();
    for row in rows {
        text += &format!(
            "{:<name_width$}  {:<11}  {:<8}  {:<signals_width$}  {}\n",
            row.name, row.category, row.risk, row.signals, row.reason
        );
    }
    text
}

fn width<'a>(cells: impl Iterator<Item = &'a String>) -> usize {
    let widest = cells.map(|cell| cell.chars().count()).max();
    widest.unwrap_or(0).min(MAX_COLUMN_WIDTH)
}
