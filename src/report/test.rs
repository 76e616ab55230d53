//! The wording of a test run.

use super::findings::{CheckedFile, Report};
use super::json::{Details, TestDetails};
use super::{guarantees, plain};
use crate::commands::test::{
    CommonCause, Extent, FileAction, Generated, MutantResult, MutationScore, PolicyCoverage,
    Replayed, TestRun, Updated,
};
use crate::replay::MOST_OF_A_KIND;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::words::{count, grouped, list, quote};

pub fn report(run: &TestRun) -> Report<'_> {
    let traces = run.replayed.iter().flat_map(|replayed| &replayed.traces);
    let files = traces.map(|(name, tally)| CheckedFile {
        name,
        tally: Some(*tally),
    });
    Report {
        command: "test",
        files: files.collect(),
        findings: findings(run),
        passed: guarantees::passed(&run.guarantees),
        errors: &run.errors,
        fail_on: Severity::Warning,
        asides: asides(run),
        notes: notes(run),
        summary: summary(run),
        details: Details::Test(Box::new(TestDetails::new(run))),
    }
}

fn findings(run: &TestRun) -> Vec<&Diagnostic> {
    let mut findings = Vec::new();
    findings.extend(run.guarantees.iter().flat_map(|checked| &checked.finding));
    if let Some(replayed) = &run.replayed {
        findings.extend(replayed.failures.iter().map(|failure| &failure.diagnostic));
    }
    for policy in run.coverage.iter().flatten() {
        findings.extend(policy.missed.iter().map(|goal| &goal.finding));
        findings.extend(&policy.too_low);
    }
    findings.extend(run.misfit_notes());
    match &run.mutants {
        Some(MutantResult::Scored(score)) => {
            let missed = score.survivors.iter().chain(&score.undecided);
            findings.extend(missed.map(|mutant| &mutant.finding));
        }
        Some(MutantResult::Generated(generated)) => findings.extend(&generated.undecided),
        Some(MutantResult::Skipped) | None => {}
    }
    findings
}

fn asides(run: &TestRun) -> Vec<String> {
    let mut notes = Vec::from_iter(run.fixed.iter().flat_map(|fixed| fixed.notes.clone()));
    if let Some(replayed) = &run.replayed {
        let unchecked = replayed.without_expectations();
        if !unchecked.is_empty() {
            notes.push(format!("No expectation in {}.", list(unchecked, "or")));
        }
        for (file, limits) in &replayed.unconfirmed {
            notes.push(plain::unconfirmed(file, limits));
        }
    }
    if !run.untested.is_empty() {
        let names = list(&run.untested, "or");
        notes.push(format!("No trace was replayed under {names}."));
    }
    notes
}

fn notes(run: &TestRun) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(updated) = &run.updated {
        notes.extend(update_notes(updated));
    }
    if let Some(replayed) = &run.replayed {
        notes.extend(replay_notes(replayed));
    }
    notes.extend(run.coverage.iter().flatten().map(coverage_note));
    match &run.mutants {
        Some(MutantResult::Skipped) => {
            notes.push("No mutants were tried: the traces must pass first.".to_owned());
        }
        Some(MutantResult::Scored(score)) => {
            notes.extend(left_out_note(score.left_out));
            if !score.survivors.is_empty() {
                notes.push("`policy test --generate` writes the missing traces.".to_owned());
            }
        }
        Some(MutantResult::Generated(generated)) => notes.extend(generation_notes(generated)),
        None => {}
    }
    notes
}

fn left_out_note(left_out: usize) -> Option<String> {
    let mutants = count(left_out, "more mutant");
    (left_out > 0).then(|| {
        format!("Not tried: {mutants}, since a pattern gets at most {MOST_OF_A_KIND} of each kind.")
    })
}

fn update_notes(updated: &Updated) -> Vec<String> {
    if updated.traces.is_empty() && updated.locked_lines == 0 && updated.error.is_none() {
        return vec!["Nothing to update.".to_owned()];
    }
    let mut notes = Vec::new();
    for trace in &updated.traces {
        let file = quote(&trace.name);
        for change in &trace.newly_allowed {
            notes.push(format!(
                "  line {} of {file}: {}",
                change.line, change.description
            ));
        }
    }
    if !notes.is_empty() {
        let lines = count(notes.len(), "line");
        notes.insert(
            0,
            format!("Changed {lines} from deny to allow. Check that each is meant:"),
        );
    }
    for trace in &updated.traces {
        let lines = count(trace.changed_lines, "line");
        notes.push(format!("Updated {lines} of {}:", quote(&trace.name)));
        if !trace.newly_allowed.is_empty() {
            let lines = count(trace.newly_allowed.len(), "line");
            notes.push(format!("  {lines} listed above"));
        }
        for change in &trace.changes {
            notes.push(format!("  line {}: {}", change.line, change.description));
        }
        let listed = trace.newly_allowed.len() + trace.changes.len();
        let more = trace.changed_lines.saturating_sub(listed as u64);
        if more > 0 {
            notes.push(format!("  and {} more", grouped(more)));
        }
    }
    if updated.locked_lines > 0 {
        let lines = count(updated.locked_lines, "locked line");
        notes.push(format!("Left {lines} unchanged, and failing."));
    }
    notes
}

fn cause_note(cause: &CommonCause) -> String {
    let noun = if cause.locked { "locked line" } else { "line" };
    format!(
        "{} of {} fail because {}.",
        count(cause.lines, noun),
        list(&cause.traces, "and"),
        cause.reason
    )
}

fn replay_notes(replayed: &Replayed) -> Vec<String> {
    let mut notes = Vec::from_iter(replayed.common_causes.iter().map(cause_note));
    let total = replayed.total;
    let listed: u64 = replayed.failures.iter().map(|failure| failure.calls).sum();
    if listed < total.failed {
        let more = count(total.failed - listed, "more call");
        notes.push(format!(
            "Only the first failures are kept; {more} failed too."
        ));
    }
    if total.undecidable > 0 {
        let calls = count(total.undecidable, "call");
        notes.push(format!(
            "Undecidable for want of recorded arguments: {calls}."
        ));
    }
    notes
}

fn coverage_note(PolicyCoverage { file, share, .. }: &PolicyCoverage) -> String {
    format!(
        "Coverage of {}: {}% ({} of {}).",
        quote(file),
        share.percent(),
        grouped(share.covered),
        grouped(share.total)
    )
}

fn generation_notes(generated: &Generated) -> Vec<String> {
    let mut notes = Vec::new();
    for file in &generated.files {
        let name = quote(&file.name);
        notes.push(match file.action {
            FileAction::Created => format!("Wrote {name}."),
            FileAction::Rewritten => {
                format!("Rewrote {name}, since the policy or the other traces have changed.")
            }
            FileAction::Kept => continue,
            FileAction::Removed => format!("Removed {name}, which is no longer needed."),
        });
    }
    notes.extend(left_out_note(generated.left_out));
    if generated.misfits > 0 {
        notes.push(format!(
            "Marked with a comment: {} for which no call was found that fits the tool's schema.",
            count(generated.misfits, "check")
        ));
    }
    notes
}

fn summary(run: &TestRun) -> String {
    let Some(replayed) = &run.replayed else {
        return String::new();
    };
    let proofs = guarantees::summary(&run.guarantees);
    let mut sentences = match &run.mutants {
        Some(MutantResult::Generated(generated)) if generated.error.is_none() => {
            vec![proofs, generation_summary(generated)]
        }
        Some(MutantResult::Scored(score)) => {
            vec![replay_summary(replayed), proofs, mutation_summary(score)]
        }
        _ => vec![replay_summary(replayed), proofs],
    };
    sentences.retain(|sentence| !sentence.is_empty());
    if matches!(replayed.extent, Extent::SomeFiles) && !sentences.is_empty() {
        sentences.push("The rest could not be checked.".to_owned());
    }
    sentences.join(" ")
}

fn replay_summary(replayed: &Replayed) -> String {
    if replayed.traces.is_empty() {
        return String::new();
    }
    let total = replayed.total;
    let mut counts = format!(
        "Replayed {}: {} passed, {} failed",
        count(replayed.traces.len(), "trace"),
        count(total.passed, "call"),
        grouped(total.failed)
    );
    if total.unchecked > 0 {
        counts += &format!(", {} unchecked", grouped(total.unchecked));
    }
    match replayed.extent {
        Extent::EveryFile | Extent::SomeFiles => format!("{counts}."),
        // "0 failed" would read as a pass.
        Extent::Nothing => String::new(),
    }
}

fn mutation_summary(score: &MutationScore) -> String {
    let mut counts = format!(
        "Tried {}: {} caught, {} survived",
        count(score.tried(), "mutant"),
        grouped(score.killed),
        grouped(score.survivors.len())
    );
    if !score.undecided.is_empty() {
        counts += &format!(", {} undecided", grouped(score.undecided.len()));
    }
    counts + "."
}

fn generation_summary(generated: &Generated) -> String {
    let undecided = match generated.undecided.len() {
        0 => String::new(),
        mutants => format!(", and left {} undecided", count(mutants, "mutant")),
    };
    match generated.present().len() {
        0 if !undecided.is_empty() => format!("Generated no trace{undecided}."),
        0 => {
            "The present traces leave no mutant and no goal open, so there is nothing to generate."
                .to_owned()
        }
        traces
            if generated
                .files
                .iter()
                .all(|file| file.action == FileAction::Kept) =>
        {
            format!(
                "Nothing changed in {}{undecided}.",
                count(traces, "generated trace")
            )
        }
        traces => format!(
            "Generated {} to catch {}{undecided}. They pin today's behaviour, right or wrong: read them before you commit.",
            count(traces, "trace"),
            count(generated.caught, "mutant")
        ),
    }
}
