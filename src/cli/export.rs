//! `policy export`, and `policy init --from`, which goes the other way.

use std::path::Path;

use super::args::{Export, Init};
use super::output::Terminal;
use crate::clients::{self, Imported, Target};
use crate::files;
use crate::text::diagnostic::{Result, Severity, fail};
use crate::text::words::{count, quote, visible};
use crate::workspace::{POLICY, Workspace};

pub fn run(args: &Export, config: Option<&Path>, terminal: &Terminal) -> Result<u8> {
    let mut workspace = Workspace::open(config)?;
    let loaded = workspace.tree.load_policy(&args.policy)?;
    let setting = workspace.setting(&args.policy, args.catalog.as_deref())?;
    let target = Target::new(
        args.to,
        &args.server,
        &loaded.policy,
        setting.catalog.as_deref(),
    );
    if let Some(path) = &args.check {
        return check(path, &target, terminal);
    }
    match args.output.as_deref().filter(|path| !files::is_stdin(path)) {
        Some(path) => {
            if same_file::is_same_file(path, &args.policy).unwrap_or(false) {
                return fail("`-o` names the policy itself", "Name the client's file.");
            }
            let name = quote(&files::name_of(path));
            if clients::merge_into(path, &target)? {
                terminal.say(&format!(
                    "Wrote the rules for {} to {name}.",
                    quote(&args.server)
                ));
            } else {
                terminal.say(&format!("{name} is up to date."));
            }
        }
        None => terminal.print(&clients::rules(&target)?)?,
    }
    for note in clients::notes(&target) {
        terminal.say(&note);
    }
    Ok(0)
}

fn check(path: &Path, target: &Target, terminal: &Terminal) -> Result<u8> {
    let findings = clients::check_file(path, target)?;
    for finding in &findings {
        terminal.error(finding);
    }
    let is_wider = findings
        .iter()
        .any(|finding| finding.severity == Severity::Error);
    let verdict = if is_wider { "wider" } else { "no wider" };
    let (name, server) = (quote(&files::name_of(path)), quote(target.server));
    terminal.print(&format!(
        "For {server}, {name} is {verdict} than the policy.\n"
    ))?;
    Ok(u8::from(is_wider))
}

pub fn init_from(
    file: &Path,
    args: &Init,
    config: Option<&Path>,
    terminal: &Terminal,
) -> Result<u8> {
    let Some(server) = &args.server else {
        for server in clients::servers_in(file)? {
            terminal.print(&format!("{}\n", visible(&server)))?;
        }
        terminal.say("No policy was written. Choose one of these servers with `--server`.");
        // Whoever named an output expects a file.
        return Ok(if args.destination.output.is_some() {
            2
        } else {
            0
        });
    };
    let policy = args
        .destination
        .output
        .as_deref()
        .unwrap_or(Path::new(POLICY));
    let mut workspace = Workspace::open(config)?;
    let setting = workspace.setting(policy, args.tools.catalog.as_deref())?;
    let Imported { text, tools, notes } = clients::import(file, server, setting.classifier())?;
    if let Some(file) = terminal.deliver(&text, &args.destination, |_| false)? {
        terminal.say(&format!(
            "Wrote {}, for {}.",
            quote(&file),
            count(tools, "tool")
        ));
    }
    for note in notes {
        terminal.say(&note);
    }
    Ok(0)
}
