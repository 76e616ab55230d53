//! Parsing a line, and each line that it hands to another shell.

use tree_sitter::{ParseOptions, Parser};

use super::walker::{Walker, children};
use crate::builtin::action::Action;
use crate::builtin::places::Places;
use crate::builtin::shell::Shell;

/// In bytes. A longer line is a script.
const LONGEST_LINE: usize = 1 << 20;
/// The most lines that one line may hand to other shells.
const MOST_LINES: usize = 64;
/// The parser reports once for each hundred steps.
const MOST_REPORTS: usize = 2000;

/// Every program that `line` starts is in a `Shell`, or there is a `Script`.
pub fn of_line(line: &str, places: &Places) -> Vec<Action> {
    let mut shell = Shell::new(line, places);
    shell
        .inner_lines
        .push((line.to_owned(), shell.folders.clone()));
    let mut lines = 0;
    while let Some((source, folders)) = shell.inner_lines.pop() {
        lines += 1;
        shell.folders = folders;
        if lines > MOST_LINES || walk(&source, &mut shell).is_none() {
            shell.give_up();
        }
    }
    shell.actions
}

fn walk(source: &str, shell: &mut Shell) -> Option<()> {
    // To the parser these are spaces, and to bash they are letters.
    let is_odd = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if source.len() > LONGEST_LINE {
        return None;
    }
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .ok()?;
    let mut reports = 0;
    let mut is_too_long = |_: &_| {
        reports += 1;
        reports > MOST_REPORTS
    };
    let options = ParseOptions::new().progress_callback(&mut is_too_long);
    let mut read = |at: usize, _| source.as_bytes().get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options))?;
    let mut walker = Walker {
        source,
        shell,
        depth: 0,
    };
    for statement in children(tree.root_node())
        .into_iter()
        .filter(|node| !node.has_error())
    {
        walker.node(statement, &[]);
    }
    (!tree.root_node().has_error() && !source.contains(is_odd)).then_some(())
}
