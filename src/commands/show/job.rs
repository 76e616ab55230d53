//! Finding the policies to show, and the traces of each.

use std::path::{Path, PathBuf};

use super::survey::{ShownPolicy, survey};
use super::usage::Usage;
use crate::model::Policy;
use crate::replay::RealTraffic;
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;
use crate::trace::TraceReader;
use crate::workspace::{Workspace, load_policy};
use crate::{files, paths};

pub struct ShowOptions<'a> {
    pub paths: &'a [PathBuf],
    pub traces: &'a [PathBuf],
    pub catalog: Option<&'a Path>,
    pub config: Option<&'a Path>,
}

pub struct Shown {
    pub policies: Vec<ShownPolicy>,
    /// Says which traces were left out.
    pub note: Option<String>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

pub fn run(options: &ShowOptions) -> Result<Shown> {
    let mut workspace = Workspace::open(options.config)?;
    let found = match options.paths {
        [] => workspace.policies(&[".".into()])?,
        named => workspace.policies(named)?,
    };
    let all_traces = find_traces(&mut workspace, &found, options)?;
    let RealTraffic { traces, note } = RealTraffic::among(all_traces.clone(), options.traces)?;
    let traces = traces_by_policy(&mut workspace, &found, traces)?;
    let mut policies = Vec::new();
    for (path, traces) in found.iter().zip(&traces) {
        let policy = load_policy(path)?.policy;
        let setting = workspace.setting(path, options.catalog)?;
        let usage = replay(&policy, traces)?;
        let file = files::name_of(path);
        policies.push(survey(file, &policy, setting.classifier(), usage.as_ref()));
    }
    let inputs = [workspace.inputs(), found, all_traces].concat();
    Ok(Shown {
        policies,
        note,
        inputs,
    })
}

fn find_traces(
    workspace: &mut Workspace,
    policies: &[PathBuf],
    options: &ShowOptions,
) -> Result<Vec<PathBuf>> {
    let mut traces = workspace.traces(options.traces, false)?;
    // A folder of traces may hold the policy or the catalog too.
    for other in policies.iter().map(PathBuf::as_path).chain(options.catalog) {
        traces.retain(|path| options.traces.contains(path) || !paths::is_same_file(path, other));
    }
    if traces.is_empty() && !options.traces.is_empty() {
        return fail(
            "`--traces` names no trace",
            "Name a trace, or a folder of them.",
        );
    }
    Ok(traces)
}

/// A list for each of `policies`. A lone policy gets every trace.
fn traces_by_policy(
    workspace: &mut Workspace,
    policies: &[PathBuf],
    traces: Vec<PathBuf>,
) -> Result<Vec<Vec<PathBuf>>> {
    if policies.len() == 1 {
        return Ok(vec![traces]);
    }
    let mut lists = vec![Vec::new(); policies.len()];
    for trace in traces {
        let own = workspace.policy_of(&trace)?;
        let Some(index) = policies
            .iter()
            .position(|path| paths::is_same_file(path, &own))
        else {
            let (trace, own) = (quote(&files::name_of(&trace)), quote(&files::name_of(&own)));
            return fail(
                format!("{trace} belongs to {own}, which is not among the policies to show"),
                "Name that policy too, or leave the trace out.",
            );
        };
        lists[index].push(trace);
    }
    Ok(lists)
}

/// None without traces.
fn replay<'a>(policy: &'a Policy, traces: &[PathBuf]) -> Result<Option<Usage<'a>>> {
    let Some(first) = traces.first() else {
        return Ok(None);
    };
    let mut usage = Usage::new(policy);
    for trace in traces {
        usage.add(TraceReader::new(
            &files::name_of(trace),
            files::open(trace)?,
        ))?;
    }
    if usage.tools.is_empty() {
        let first = quote(&files::name_of(first));
        return fail(
            format!("there is no call in {first} or in any other trace of its policy"),
            "Every tool would look unused. Name a trace that has calls, or leave `--traces` out.",
        );
    }
    Ok(Some(usage))
}
