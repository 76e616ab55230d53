//! One diagnostic drawn with its source lines, by miette.

use std::fmt::{self, Display};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    SourceCode, SourceSpan, SpanContents,
};

use super::excerpt::Excerpt;
use super::paint::Paint;
use super::{escape, plain};
use crate::text::diagnostic::{Diagnostic, Label, Severity};
use crate::text::words::visible;

/// Bytes left between two excerpts, so that no offset belongs to both.
const GAP: usize = 2;

pub fn draw(finding: &Diagnostic, paint: Paint) -> String {
    let theme = match paint {
        Paint::Colour => GraphicalTheme::unicode(),
        Paint::Plain => GraphicalTheme::unicode_nocolor(),
    };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_links(false)
        .with_wrap_lines(false);
    let mut text = String::new();
    match handler.render_report(&mut text, &Drawing::of(finding)) {
        Ok(()) => escape::text(&text.replacen("\n\n", "\n", 1)),
        Err(_) => plain::line(finding),
    }
}

/// A diagnostic whose source is its excerpts, laid end to end.
struct Drawing<'a> {
    finding: &'a Diagnostic,
    parts: Vec<DrawnLabel<'a>>,
}

struct DrawnLabel<'a> {
    label: &'a Label,
    excerpt: Excerpt,
    /// Where the excerpt starts in the drawing's source.
    offset: usize,
}

impl<'a> Drawing<'a> {
    fn of(finding: &'a Diagnostic) -> Self {
        let mut parts = Vec::new();
        let mut offset = 0;
        for label in &finding.labels {
            let excerpt = Excerpt::of(label);
            let length = excerpt.text.len();
            parts.push(DrawnLabel {
                label,
                excerpt,
                offset,
            });
            offset += length + GAP;
        }
        Self { finding, parts }
    }
}

impl DrawnLabel<'_> {
    fn contains(&self, span: &SourceSpan) -> bool {
        let end = self.offset + self.excerpt.text.len();
        self.offset <= span.offset() && span.offset() + span.len() <= end
    }

    fn span(&self) -> LabeledSpan {
        LabeledSpan::new(
            Some(visible(&self.label.text).into_owned()),
            self.offset + self.excerpt.span.start,
            self.excerpt.span.len(),
        )
    }
}

impl Display for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&visible(&self.finding.message))
    }
}

impl fmt::Debug for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.finding.fmt(f)
    }
}

impl std::error::Error for Drawing<'_> {}

impl miette::Diagnostic for Drawing<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        let level = self.finding.severity.name();
        Some(match self.finding.rule {
            None => Box::new(level),
            Some(rule) => Box::new(format!("{level}[{}]", rule.name)),
        })
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.finding.severity {
            Severity::Note => miette::Severity::Advice,
            Severity::Warning => miette::Severity::Warning,
            Severity::Error => miette::Severity::Error,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        let help = self.finding.help.lines();
        let mut lines: Vec<String> = help.map(|line| visible(line).into_owned()).collect();
        lines.extend(plain::witness_lines(&self.finding.witness));
        if lines.is_empty() {
            return None;
        }
        Some(Box::new(lines.join("\n")))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.parts.iter().map(DrawnLabel::span)))
    }
}

impl SourceCode for Drawing<'_> {
    /// A span across two excerpts is refused, which makes miette draw them apart.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        context: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let part = self.parts.iter().find(|part| part.contains(span));
        let DrawnLabel {
            label,
            excerpt,
            offset,
        } = part.ok_or(MietteError::OutOfBounds)?;
        // miette asks without context for the place in the heading.
        let (line, column) = if context == 0 {
            (excerpt.position.line, excerpt.position.column)
        } else {
            (excerpt.first_line, 1)
        };
        Ok(Box::new(MietteSpanContents::new_named(
            visible(&label.source.name).into_owned(),
            excerpt.text.as_bytes(),
            (*offset, excerpt.text.len()).into(),
            line.saturating_sub(1),
            column.saturating_sub(1),
            excerpt.text.lines().count(),
        )))
    }
}
