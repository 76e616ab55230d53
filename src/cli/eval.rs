//! `policy eval`.

use std::path::Path;

use super::args::Eval;
use super::output::Terminal;
use crate::commands::eval::{self, EvalOptions};
use crate::text::diagnostic::Result;
use crate::text::words::quote;

pub fn run(args: &Eval, config: Option<&Path>, terminal: &Terminal) -> Result<u8> {
    let evaluation = eval::run(&EvalOptions {
        tool: &args.tool,
        arguments: args.args.as_deref(),
        policy: args.policy.as_deref(),
        config,
    })?;
    terminal.show(&evaluation, args.format)?;
    if let Some(meant) = &evaluation.meant {
        terminal.say(&format!("Did you mean {}?", quote(meant)));
    }
    Ok(u8::from(evaluation.denied_by.is_some()))
}
