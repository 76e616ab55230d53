//! One decision, and the steps that led to it.

use super::escape;
use super::format::Format;
use super::json::{self, EvalOutput};
use super::paint::Paint;
use super::render::Render;
use crate::commands::eval::{DenyingRule, Evaluation};
use crate::replay::explain::RuleStep;
use crate::text::words::visible;

/// A longer rule pushes only its own line out.
const MAX_RULE_WIDTH: usize = 50;

impl Render for Evaluation {
    fn render(&self, format: Format, paint: Paint) -> String {
        match format {
            Format::Json => json::text(&EvalOutput::new(self)),
            Format::Short => escape::text(&headline(self, paint)),
            _ => escape::text(
                &(headline(self, paint) + &table(&self.steps, self.decision.name(), paint)),
            ),
        }
    }
}

fn headline(evaluation: &Evaluation, paint: Paint) -> String {
    match &evaluation.denied_by {
        Some(DenyingRule { pointer, message }) => {
            let deny = paint.bad(evaluation.decision.name());
            format!("{deny} by {}: {}\n", visible(pointer), visible(message))
        }
        None => format!("{}\n", paint.good("allow")),
    }
}

fn table(steps: &[RuleStep], decision: &str, paint: Paint) -> String {
    let widths = steps.iter().map(|step| step.rule.chars().count());
    let width = widths.max().unwrap_or(0).min(MAX_RULE_WIDTH);
    let mut text = String::new();
    for step in steps {
        let mark = if step.passed {
            paint.good("pass")
        } else {
            paint.bad(&format!("{decision:<4}"))
        };
        let rule = visible(&step.rule);
        text += &format!("  {mark}  {rule:<width$}  {}\n", visible(&step.detail));
    }
    text
}
