//! `policy classify` and `policy init`, which choose their tools alike.

use std::path::Path;

use super::args::{Classify, Init, Tools};
use super::output::Terminal;
use crate::commands::chosen::ChosenTools;
use crate::commands::init::learn;
use crate::commands::init::starter::OpenQuestion;
use crate::commands::{classify, init::starter};
use crate::text::diagnostic::Result;
use crate::text::words::{count, quote, visible};
use crate::workspace::POLICY;

pub fn classify(args: &Classify, config: Option<&Path>, terminal: &Terminal) -> Result<u8> {
    let chosen = choose(&args.tools, config, Path::new(POLICY), terminal)?;
    terminal.show(&classify::run(&chosen), args.format)?;
    Ok(0)
}

pub fn init(args: &Init, config: Option<&Path>, terminal: &Terminal) -> Result<u8> {
    let output = args.destination.output.as_deref();
    let path = output.unwrap_or(Path::new(POLICY));
    let open_questions = if args.traces.is_empty() {
        init_from_names(args, config, path, terminal)?
    } else {
        init_from_traces(args, config, path, terminal)?
    };
    if !open_questions.is_empty() {
        terminal.say("These tools still need a decision:");
    }
    for OpenQuestion { tools, question } in open_questions {
        let names: Vec<String> = tools.iter().map(|name| quote(name)).collect();
        terminal.say(&format!("  {}: {question}.", names.join(", ")));
    }
    Ok(0)
}

fn init_from_names(
    args: &Init,
    config: Option<&Path>,
    path: &Path,
    terminal: &Terminal,
) -> Result<Vec<OpenQuestion>> {
    let chosen = choose(&args.tools, config, path, terminal)?;
    let policy = starter::run(&chosen)?;
    deliver(&policy.text, chosen.names.len(), args, terminal)?;
    Ok(policy.open_questions)
}

fn init_from_traces(
    args: &Init,
    config: Option<&Path>,
    path: &Path,
    terminal: &Terminal,
) -> Result<Vec<OpenQuestion>> {
    let policy = learn::run(&learn::Options {
        traces: &args.traces,
        catalog: args.tools.catalog.as_deref(),
        config,
        policy: path,
    })?;
    deliver(&policy.text, policy.tools.len(), args, terminal)?;
    for note in &policy.notes {
        terminal.say(note);
    }
    for tool in &policy.tools {
        terminal.say(&format!(
            "{}, from {}:",
            quote(&tool.name),
            count(tool.calls, "call")
        ));
        for note in &tool.notes {
            terminal.say(&format!("  {}", visible(note)));
        }
    }
    Ok(policy.open_questions)
}

fn deliver(policy: &str, tools: usize, args: &Init, terminal: &Terminal) -> Result<()> {
    if let Some(file) = terminal.deliver(policy, &args.destination, |_| false)? {
        let tools = count(tools, "tool");
        terminal.say(&format!("Wrote {}, for {tools}.", quote(&file)));
    }
    Ok(())
}

fn choose(
    args: &Tools,
    config: Option<&Path>,
    policy: &Path,
    terminal: &Terminal,
) -> Result<ChosenTools> {
    let chosen = ChosenTools::new(&args.names, args.catalog.as_deref(), config, policy)?;
    for name in chosen.missing_from_catalog() {
        let name = quote(name);
        terminal.say(&format!(
            "{name} is not in the catalog, so only its name is judged."
        ));
    }
    Ok(chosen)
}
