//! The calls of some traces, summed up in bounded memory.

use std::collections::BTreeMap;

use super::argument::{Observed, Owner};
use super::calls::{Trace, place_of};
use super::peaks::{Callers, Peaks};
use crate::model::{Catalog, Instant};
use crate::risk::{is_amount, may_be_amount};
use crate::text::diagnostic::{Result, fail};
use crate::text::json::{Json, Kind};
use crate::text::words::grouped;
use crate::trace::Line;

const MOST_TOOLS: usize = 1000;
const LONGEST_NAME: usize = 255;
const MOST_ARGUMENTS: usize = 2000;
const MOST_ARGUMENTS_OF_A_TOOL: usize = 64;
const MOST_AMOUNTS_OF_A_TOOL: usize = 3;
const DEEPEST_ARGUMENT: usize = 4;

#[derive(Default)]
pub struct ToolUse {
    pub calls: u64,
    pub calls_without_arguments: u64,
    pub peaks: Peaks,
    /// By their keys.
    pub arguments: BTreeMap<Vec<String>, Observed>,
    /// The totals of the arguments that are named like an amount.
    pub amounts: BTreeMap<Vec<String>, Peaks>,
    /// Some arguments were past a limit, or had a key that no path can name.
    pub has_unread_arguments: bool,
}

#[derive(Default)]
pub struct Traffic {
    pub tools: BTreeMap<String, ToolUse>,
    /// The calls that were denied, or are expected to be.
    pub left_out: u64,
    /// In milliseconds, the most from the first call of a trace to its last.
    pub longest_trace: i64,
    pub has_shared_counts: bool,
    arguments: usize,
}

impl Traffic {
    pub fn add(&mut self, trace: &Trace, catalog: Option<&Catalog>) -> Result<()> {
        let mut callers = Callers::default();
        let mut first = None;
        let left_out = trace.read(|line| {
            let call = line.call();
            if first.is_none() || callers.is_new_day(call.at) {
                self.restart_counters();
            }
            let Instant(start) = *first.get_or_insert(call.at);
            self.longest_trace = self.longest_trace.max(call.at.0 - start);
            self.add_line(line, callers.number(&call), catalog)
        })?;
        self.left_out += left_out;
        self.has_shared_counts |= callers.has_shared;
        Ok(())
    }

    fn restart_counters(&mut self) {
        for tool in self.tools.values_mut() {
            tool.peaks.restart();
            tool.amounts.values_mut().for_each(Peaks::restart);
        }
    }

    fn add_line(&mut self, line: &Line, caller: u64, catalog: Option<&Catalog>) -> Result<()> {
        let call = line.call();
        let is_full = self.tools.len() >= MOST_TOOLS && !self.tools.contains_key(call.tool);
        if is_full || call.tool.len() > LONGEST_NAME || call.tool.trim().is_empty() {
            return fail(
                format!(
                    "{}: this tool cannot be added to the policy",
                    place_of(line)
                ),
                format!(
                    "At most {} tools are learnt, and a name is not blank and has at most {LONGEST_NAME} bytes. Remove the line, or give it `\"expect\": \"deny\"`.",
                    grouped(MOST_TOOLS)
                ),
            );
        }
        let tool = self.tools.entry(call.tool.to_owned()).or_default();
        tool.calls += line.repeat();
        tool.peaks.add(caller, call.at, line.repeat() as i64);
        let Some(args) = call.args else {
            tool.calls_without_arguments += line.repeat();
            return Ok(());
        };
        let mut walk = Walk {
            line,
            caller,
            catalog,
            tool,
            all_arguments: &mut self.arguments,
            keys: Vec::new(),
        };
        walk.members(args);
        Ok(())
    }
}

/// A walk through the arguments of one call.
struct Walk<'a> {
    line: &'a Line<'a>,
    caller: u64,
    catalog: Option<&'a Catalog>,
    tool: &'a mut ToolUse,
    all_arguments: &'a mut usize,
    keys: Vec<String>,
}

impl Walk<'_> {
    fn members(&mut self, object: Json) {
        for member in object.members() {
            self.keys.push(member.name().into_owned());
            if self.tool.arguments.contains_key(&self.keys) || self.admit() {
                self.value(member.value);
            } else {
                self.tool.has_unread_arguments = true;
            }
            self.keys.pop();
        }
    }

    /// Starts to follow the present argument, if it can be named and there is room.
    fn admit(&mut self) -> bool {
        let key = self.keys.last().map_or("", String::as_str);
        let can_be_named = !key.is_empty() && !key.contains('.') && key.len() <= LONGEST_NAME;
        let has_room = self.keys.len() <= DEEPEST_ARGUMENT
            && self.tool.arguments.len() < MOST_ARGUMENTS_OF_A_TOOL
            && *self.all_arguments < MOST_ARGUMENTS;
        if !can_be_named || !has_room {
            return false;
        }
        *self.all_arguments += 1;
        let tool = &mut *self.tool;
        tool.arguments.entry(self.keys.clone()).or_default();
        if is_amount(key) && may_be_amount(key) && tool.amounts.len() < MOST_AMOUNTS_OF_A_TOOL {
            tool.amounts.entry(self.keys.clone()).or_default();
        }
        true
    }

    fn value(&mut self, value: Json) {
        let (call, repeat) = (self.line.call(), self.line.repeat());
        let owner = Owner {
            tool: call.tool,
            entry: self.catalog.and_then(|catalog| catalog.get(call.tool)),
            keys: &self.keys,
        };
        if let Some(argument) = self.tool.arguments.get_mut(&self.keys) {
            argument.add(&owner, value, repeat);
        }
        if let Some(totals) = self.tool.amounts.get_mut(&self.keys)
            && let Some(amount) = value.as_f64()
        {
            let cost = (amount as i64).saturating_mul(repeat as i64);
            totals.add(self.caller, call.at, cost);
        }
        if value.kind() == Kind::Object {
            self.members(value);
        }
    }
}
