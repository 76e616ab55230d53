//! How a server's tools differ from a catalog.

use super::escape;
use super::format::Format;
use super::paint::Paint;
use super::render::Render;
use crate::commands::catalog::CatalogCheck;
use crate::text::words::{count, quote};

impl Render for CatalogCheck {
    fn render(&self, _: Format, paint: Paint) -> String {
        let file = quote(&self.file);
        let summary = if self.changes.is_empty() {
            let tools = count(self.tool_count, "tool");
            paint.good(&format!("{file} is current: {tools}."))
        } else {
            let tools = count(self.changes.len(), "tool");
            paint.bad(&format!(
                "{file} is out of date in {tools}. Review that, and rewrite it with `-o`."
            ))
        };
        let mut lines = self.changes.clone();
        lines.push(summary);
        escape::text(&(lines.join("\n") + "\n"))
    }
}
