//! Finding the policies to show, and the traces of each.

use std::path::{Path, PathBuf};

use super::survey::{ShownPolicy, survey};
use super::usage::Usage;
use crate::files;
use crate::model::Policy;
use crate::replay::RealTraffic;
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;
use crate::trace::TraceReader;
use crate::workspace::{FileIndex, Guarantees, Workspace};

#[derive(clap::Args)]
pub struct Options {
    /// Policies, or folders to search; `-` is stdin [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Also show what the calls in these traces use; may be repeated
    #[arg(long, value_name = "PATH")]
    pub traces: Vec<PathBuf>,
    /// The server's tool list [default: tools.json beside the policy]
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
}

pub struct Shown {
    pub policies: Vec<ShownPolicy>,
    /// Says which traces were left out.
    pub note: Option<String>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

pub fn run(options: &Options, config: Option<&Path>) -> Result<Shown> {
    let mut workspace = Workspace::open(config)?;
    let catalog = options.catalog.as_deref();
    let found = workspace.policies(&options.paths)?;
    let mut all_traces = workspace.traces(&options.traces, false)?;
    let others = found.iter().map(PathBuf::as_path).chain(catalog);
    workspace.drop_others(&mut all_traces, &options.traces, others);
    if all_traces.is_empty() && !options.traces.is_empty() {
        return fail(
            "`--traces` names no trace",
            "Name a trace, or a folder of them.",
        );
    }
    let RealTraffic { traces, note } = RealTraffic::among(all_traces.clone(), &options.traces)?;
    let traces = traces_by_policy(&mut workspace, &found, traces)?;
    let mut policies = Vec::new();
    for (path, traces) in found.iter().zip(&traces) {
        let selected = workspace.select(path, catalog)?;
        let usage = replay(&selected.loaded.policy, traces)?;
        let Guarantees { written, errors } = workspace.guarantees_of(path);
        if let Some(error) = errors.into_iter().next() {
            return Err(error);
        }
        let guarantees = Vec::from_iter(written.iter().map(|one| &one.guarantee));
        policies.push(survey(
            files::name_of(path),
            selected.subject(),
            &guarantees,
            usage.as_ref(),
        ));
    }
    let inputs = [workspace.inputs(), found, all_traces].concat();
    Ok(Shown {
        policies,
        note,
        inputs,
    })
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
    let positions = FileIndex::new(&workspace.tree, policies);
    let mut lists = vec![Vec::new(); policies.len()];
    for trace in traces {
        let own = workspace.policy_of(&trace)?;
        let Some(index) = positions.position(&workspace.tree, &own) else {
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
