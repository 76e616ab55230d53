//! Writing the present decisions into the selected traces.

use crate::files::{self, Replacement};
use crate::replay::update::{LineChange, Update};
use crate::text::diagnostic::{Error, Result, fail};
use crate::trace::TraceReader;
use crate::work;
use crate::workspace::{SelectedTrace, Selection};

#[derive(Default)]
pub struct Updated {
    /// Only those that changed.
    pub traces: Vec<UpdatedTrace>,
    /// The locked lines that fail, and were left as they are.
    pub locked_lines: u64,
    /// What stopped the work after `traces`.
    pub error: Option<Error>,
}

pub struct UpdatedTrace {
    pub name: String,
    pub changed_lines: u64,
    /// Every change from deny to allow.
    pub newly_allowed: Vec<LineChange>,
    /// The first of the other changes.
    pub changes: Vec<LineChange>,
}

pub fn traces(selection: &Selection) -> Result<Updated> {
    let plan = dry_run(selection)?;
    let mut updated = Updated {
        locked_lines: plan.locked_lines,
        ..Updated::default()
    };
    for trace in plan.outdated {
        match rewrite(selection, trace) {
            Ok(trace) => updated.traces.push(trace),
            Err(error) => {
                updated.error = Some(error);
                break;
            }
        }
    }
    Ok(updated)
}

#[derive(Default)]
struct DryRun<'a> {
    outdated: Vec<&'a SelectedTrace>,
    locked_lines: u64,
}

/// Comes first, so that no file is touched if any is malformed or in use, nor one that would stay the same.
fn dry_run(selection: &Selection) -> Result<DryRun<'_>> {
    let traces = &selection.traces;
    if traces.iter().any(|trace| files::is_stdin(&trace.path)) {
        return fail("`--update` cannot write to stdin", "Name the file.");
    }
    let updates = work::each(traces, |trace| update(selection, trace, None));
    let mut plan = DryRun::default();
    for (trace, update) in traces.iter().zip(updates) {
        let update = update?;
        plan.locked_lines += update.locked_lines;
        if update.changed_lines > 0 {
            files::lock_existing(&trace.path)?;
            plan.outdated.push(trace);
        }
    }
    Ok(plan)
}

fn rewrite(selection: &Selection, trace: &SelectedTrace) -> Result<UpdatedTrace> {
    let mut replacement = Replacement::begin(&trace.path)?;
    let update = update(selection, trace, Some(&mut replacement))?;
    replacement.commit()?;
    Ok(UpdatedTrace {
        name: files::name_of(&trace.path),
        changed_lines: update.changed_lines,
        newly_allowed: update.newly_allowed,
        changes: update.changes,
    })
}

/// Reads the trace once. Its new text goes to `output`, in the encoding that it had.
fn update<'a>(
    selection: &'a Selection,
    trace: &SelectedTrace,
    mut output: Option<&mut Replacement>,
) -> Result<Update<'a>> {
    let mut update = Update::new(selection.policy_of(trace).target());
    let input = match &output {
        Some(replacement) => replacement.read_old()?,
        None => files::open(&trace.path)?,
    };
    let mut reader = TraceReader::new(&files::name_of(&trace.path), input);
    let mut is_first = true;
    while let Some(batch) = reader.next().transpose()? {
        let text = update.rewrite(&batch);
        if let Some(output) = &mut output {
            if is_first {
                output.write(&reader.encoding().mark())?;
            }
            output.write(&reader.encoding().encode(&text))?;
        }
        is_first = false;
    }
    Ok(update)
}
