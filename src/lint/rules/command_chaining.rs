use super::prelude::*;
use crate::domain::shell::{Command, sound_pattern};
use crate::lint::argument::Allowlist;
use crate::lint::holes::Hole;
use crate::risk::Shell;

/// Harmless in every shell. The first that the policy denies on its own stands for any command.
const OTHER_COMMANDS: [&str; 4] = ["echo second", "whoami", "hostname", "exit"];

pub fn check(facts: &Facts) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (tool, argument) in facts.arguments() {
        if let Some(Role::Command(shell)) = argument.role {
            findings
                .extend(chained(facts, tool, argument, shell).map(|hole| facts.hole(tool, hole)));
        }
    }
    findings
}

fn chained(facts: &Facts, tool: &ToolFacts, argument: &Argument, shell: Shell) -> Option<Hole> {
    let allowlists = argument.allowlists();
    let allowlist = allowlists.first()?;
    let other = OTHER_COMMANDS
        .into_iter()
        .find(|other| !argument.passes(other))?;
    let plain = plain_commands(argument, &allowlists);
    let command = Command(shell);
    let mut problem = "a second command";
    let mut leak = facts.leak(
        tool,
        argument,
        &command.second_command(argument.path, &plain, other).ok()?,
    );
    // A pattern that spells out `>` means to allow it.
    if leak.is_none() && !plain.iter().any(|command| command.contains('>')) {
        problem = "a redirection";
        leak = facts.leak(
            tool,
            argument,
            &command.redirection(argument.path, &plain).ok()?,
        );
    }
    let leak = leak?;
    let sound = json!(sound_pattern(&plain));
    Some(Hole {
        place: Place::ConditionValue(allowlist.id),
        message: format!(
            "{} of {} can carry {problem}",
            quote(&argument.path.to_string()),
            quote(tool.name)
        ),
        label: format!("this lets in {}", quote(&leak.value)),
        help: format!(
            "List the whole commands with `in`, or tie the pattern to the end and name the characters that may follow: `{}`. \
             No pattern can stop what a command's own options do.",
            snippet("value", &sound)
        ),
        mistake: allowlist.test.value().to_string(),
        witness: leak.steps,
        fix: None,
    })
}

/// A few of the commands that the allowlists were written for.
fn plain_commands(argument: &Argument, allowlists: &[Allowlist]) -> Vec<String> {
    let mut commands = Vec::new();
    for outline in allowlists.iter().flat_map(|allowlist| &allowlist.outlines) {
        let example = outline.example();
        commands.push(if example.ends_with(' ') {
            example + "example"
        } else {
            example
        });
    }
    commands.retain(|command| !command.is_empty());
    commands.sort_by_key(|command| !argument.passes(command));
    commands.truncate(16);
    commands
}
