//! Finding the traces, learning from them, and checking the result.

use std::path::{Path, PathBuf};

use serde_json::{Map, json};

use super::calls::{Trace, place_of};
use super::draft::{self, LearntTool};
use super::limits::HEADROOM;
use super::peaks::{Callers, MOST_CALLERS};
use super::traffic::Traffic;
use crate::commands::init::starter::OpenQuestion;
use crate::engine::Engine;
use crate::model::{Call, Decision, Policy, Window};
use crate::replay::RealTraffic;
use crate::risk::{Category, Classifier, has_nothing_to_restrict};
use crate::text::Source;
use crate::text::diagnostic::{Result, fail};
use crate::text::words::{count, grouped, quote};
use crate::workspace::Workspace;
use crate::{files, load, paths};

pub struct Options<'a> {
    pub traces: &'a [PathBuf],
    pub catalog: Option<&'a Path>,
    pub config: Option<&'a Path>,
    /// Where the policy is to be, which decides its catalog and its configuration.
    pub policy: &'a Path,
}

pub struct LearntPolicy {
    /// The policy's JSON.
    pub text: String,
    pub tools: Vec<LearntTool>,
    /// What holds for all tools.
    pub notes: Vec<String>,
    pub open_questions: Vec<OpenQuestion>,
}

pub fn run(options: &Options) -> Result<LearntPolicy> {
    let mut workspace = Workspace::open(options.config)?;
    let setting = workspace.setting(options.policy, options.catalog)?;
    let classifier = setting.classifier();
    let real = RealTraffic::among(find_traces(&mut workspace, options)?, options.traces)?;
    let traces: Vec<Trace> = real
        .traces
        .iter()
        .map(|path| Trace::open(path))
        .collect::<Result<_>>()?;
    let mut traffic = Traffic::default();
    for trace in &traces {
        traffic.add(trace, classifier.catalog)?;
    }
    if traffic.tools.is_empty() {
        return fail(
            "the traces have no allowed call to learn from",
            "Record some with `policy record`, or convert a log with `policy import`. Calls with `\"expect\": \"deny\"` are left out.",
        );
    }
    let tools = draft::tools(&traffic, classifier);
    let listed: Map<_, _> = tools
        .iter()
        .map(|tool| (tool.name.clone(), tool.rules.clone()))
        .collect();
    let policy = json!({ "version": "1", "default": "deny", "tools": listed });
    let text = format!("{policy:#}\n");
    let loaded = load::policy(&Source::new(files::name_of(options.policy), &text))?;
    for trace in &traces {
        check_allows(&loaded.policy, trace)?;
    }
    let mut notes = notes(&traffic);
    notes.extend(real.note);
    Ok(LearntPolicy {
        text,
        notes,
        open_questions: open_questions(&tools, classifier),
        tools,
    })
}

fn find_traces(workspace: &mut Workspace, options: &Options) -> Result<Vec<PathBuf>> {
    let mut traces = workspace.traces(options.traces, false)?;
    let others = || options.catalog.into_iter().chain([options.policy]);
    workspace.drop_others(&mut traces, options.traces, others());
    let is_other = |path: &&PathBuf| others().any(|other| paths::is_same_file(path, other));
    if let Some(path) = traces.iter().find(is_other) {
        let name = quote(&files::name_of(path));
        return fail(
            format!("{name} is named as a trace, and as the policy or the catalog"),
            "Name another file for one of them.",
        );
    }
    Ok(traces)
}

/// The grants are numbered as when they were counted, which bounds the engine's memory too.
fn check_allows(policy: &Policy, trace: &Trace) -> Result<()> {
    let mut engine = Engine::new(policy);
    let mut callers = Callers::default();
    trace.read(|line| {
        let call = line.call();
        if callers.is_new_day(call.at) {
            engine = Engine::new(policy);
        }
        let grant = callers.number(&call).to_string();
        let call = Call {
            grant: &grant,
            ..call
        };
        let mut is_allowed = true;
        engine.play(&call, line.repeat(), line.outcome(), |decision, _| {
            is_allowed &= decision == Decision::Allow;
        });
        if is_allowed {
            return Ok(());
        }
        fail(
            format!("{}: the learnt policy would not allow this call, so it is not written", place_of(line)),
            "If the trace is still being recorded, learn from a copy. Otherwise leave the line out, and report this as a fault.",
        )
    })?;
    Ok(())
}

fn notes(traffic: &Traffic) -> Vec<String> {
    let calls: u64 = traffic.tools.values().map(|tool| tool.calls).sum();
    let mut notes = vec![format!(
        "Learnt from {}, and allows them all. Limits are for each grant, with room for {HEADROOM} times the peak.",
        count(calls, "call")
    )];
    if traffic.left_out > 0 {
        notes.push(format!(
            "Left out {}.",
            count(traffic.left_out, "denied call")
        ));
    }
    if traffic.longest_trace < Window::Minute.millis() {
        notes.push("The traces have no times, or last less than a minute, so they show no pace. Check the limits.".to_owned());
    }
    if traffic.has_shared_counts {
        notes.push(format!(
            "A day has over {} pairs of a tool and a grant. The rest were counted in groups, so the peaks may be overstated.",
            grouped(MOST_CALLERS)
        ));
    }
    notes
}

fn open_questions(tools: &[LearntTool], classifier: Classifier) -> Vec<OpenQuestion> {
    let mut questions: Vec<OpenQuestion> = Vec::new();
    for LearntTool { name, .. } in tools {
        let entry = classifier.entry(name);
        let question = match classifier.classify(name).category {
            Category::Financial => {
                "financial, and callable since it was used; check its bounds and its budget"
            }
            Category::Destructive => {
                "destructive, and callable since it was used; check what it may delete, or hide it"
            }
            Category::Execute if !has_nothing_to_restrict(name, entry) => {
                "can run things, and callable since it was used; check what it may run"
            }
            _ if classifier.exposure(name).is_some() => {
                "can return secrets, and callable since it was used; say which, or hide it"
            }
            _ if classifier.catalog.is_some() && entry.is_none() => {
                "used, but not in the catalog; check the name"
            }
            Category::Other => "of no known category; check what they do",
            _ => continue,
        };
        match questions.iter_mut().find(|open| open.question == question) {
            Some(open) => open.tools.push(name.clone()),
            None => questions.push(OpenQuestion {
                tools: vec![name.clone()],
                question,
            }),
        }
    }
    questions
}
