//! `policy lint`.

use std::path::Path;

use super::args::{Reported, Reporting};
use super::output::Terminal;
use crate::commands::lint::{self, Options};
use crate::report::{self, Format, Report, escape};
use crate::text::diagnostic::Result;

pub fn run(args: &Reported<Options>, config: Option<&Path>, terminal: &Terminal) -> Result<u8> {
    let run = lint::run(&args.options, config);
    let report = report::lint::report(&run, &args.options);
    if args.options.diff && is_for_terminal(&args.reporting) {
        show_patch(&run.patch, &report, terminal)?;
    } else {
        terminal.report(&report, &args.reporting, &run.inputs)?;
    }
    Ok(report.exit_code())
}

fn is_for_terminal(reporting: &Reporting) -> bool {
    reporting.output.is_none()
        && matches!(reporting.format, None | Some(Format::Human | Format::Short))
}

/// Nothing else goes to stdout, so that it can be piped to `git apply`.
fn show_patch(patch: &str, report: &Report, terminal: &Terminal) -> Result<()> {
    terminal.print(&escape::text(patch))?;
    for error in report.errors {
        terminal.error(error);
    }
    for note in &report.notes {
        terminal.say(note);
    }
    terminal.say(&report.summary);
    Ok(())
}
