//! One mistake that is repeated on several tools, told once.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::text::diagnostic::Diagnostic;
use crate::text::words::list;

/// The findings, with each repeated mistake left only where it is first made, naming the other tools.
pub fn merged<'a>(findings: &[&'a Diagnostic]) -> Vec<Cow<'a, Diagnostic>> {
    let mut kept: Vec<Cow<Diagnostic>> = Vec::new();
    let mut first_by_mistake = HashMap::default();
    let mut others = HashMap::<usize, Vec<&str>>::default();
    for finding in findings {
        if let (Some(mistake), Some(tool)) = (&finding.mistake, &finding.tool) {
            let key = (
                &finding.file,
                finding.rule_name(),
                finding.severity.name(),
                mistake,
            );
            let first = *first_by_mistake.entry(key).or_insert(kept.len());
            if kept
                .get(first)
                .is_some_and(|first| first.tool != finding.tool)
            {
                others.entry(first).or_default().push(tool);
                continue;
            }
        }
        kept.push(Cow::Borrowed(finding));
    }
    for (first, tools) in others {
        let help = &mut kept[first].to_mut().help;
        help.push_str(&format!("\nThe same mistake is in {}.", list(tools, "and")));
    }
    kept
}
