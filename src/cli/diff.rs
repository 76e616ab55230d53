//! `policy diff`.

use std::path::Path;

use super::args::{Diff, Gate, Reporting};
use super::output::Terminal;
use crate::commands::diff::{self, Request, Sides, Verdict};
use crate::text::diagnostic::{Result, fail};

pub fn run(args: &Diff, config: Option<&Path>, terminal: &Terminal) -> Result<u8> {
    let reporting = Reporting {
        format: args.format,
        output: args.output.clone(),
    };
    let compared = diff::run(&Request {
        sides: sides(args)?,
        config,
        catalog: args.catalog.as_deref(),
        traces: &args.traces,
        all_witnesses: args.witnesses,
    })?;
    terminal.report(&compared, &reporting, &compared.files_read)?;
    let is_refused = match args.fail_on {
        None => false,
        Some(Gate::Any) => compared.verdict != Verdict::Equivalent,
        Some(Gate::Wider) => !matches!(compared.verdict, Verdict::Equivalent | Verdict::Narrower),
    };
    let loses_guarantee = compared.checks.iter().any(|check| check.fails_gate);
    Ok(u8::from(
        is_refused || (args.fail_on.is_some() && loses_guarantee),
    ))
}

fn sides(args: &Diff) -> Result<Sides<'_>> {
    match (&args.base, args.paths.as_slice()) {
        (Some(revision), places) => Ok(Sides::Base { revision, places }),
        (None, [old, new]) => Ok(Sides::Files { old, new }),
        (None, _) => fail(
            "`policy diff` needs two policies, or `--base`",
            "Write `policy diff OLD NEW`, or `policy diff --base origin/main`.",
        ),
    }
}
