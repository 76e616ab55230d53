//! `policy test`.

use std::path::Path;

use super::args::Test;
use super::output::{self, Terminal};
use crate::commands::test::{self, MutantMode, TestOptions};
use crate::report::{self, lcov};
use crate::text::diagnostic::Result;

pub fn run(args: &Test, config: Option<&Path>, terminal: &Terminal) -> Result<u8> {
    let mut run = test::run(&options(args, config));
    if let Some(path) = &args.lcov
        && let Some(coverage) = &run.coverage
        && let Err(error) = output::write_report(path, &lcov::render(coverage), &run.inputs)
    {
        run.errors.push(*error);
    }
    let report = report::test::report(&run);
    terminal.report(&report, &args.reporting, &run.inputs)?;
    Ok(report.exit_code())
}

fn options<'a>(args: &'a Test, config: Option<&'a Path>) -> TestOptions<'a> {
    let mutants = if args.generate {
        MutantMode::Generate
    } else if args.mutate || args.strict {
        MutantMode::Report
    } else {
        MutantMode::Off
    };
    TestOptions {
        paths: &args.paths,
        config,
        tracked: args.tracked,
        policy: args.policy.as_deref(),
        catalog: args.catalog.as_deref(),
        guarantees: &args.guarantees,
        update: args.update,
        coverage: args.coverage || args.min_coverage.is_some() || args.lcov.is_some(),
        min_coverage: args.min_coverage,
        mutants,
        strict: args.strict,
    }
}
