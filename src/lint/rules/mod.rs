//! The check of each rule. Its name and its explanation are in [`crate::finding`].

mod budget_overrun;
mod command_chaining;
mod dead_rule;
mod default_allow;
mod defeated_rule;
mod denies_everything;
mod deny_bypass;
mod deny_omitted;
mod deny_respelled;
mod denylist_bypass;
mod destructive_unguarded;
mod empty_require;
mod execute_without_conditions;
mod execute_without_limits;
mod exposes_secrets;
mod financial_unguarded;
mod financial_without_cap;
mod freeform_argument;
mod hidden_and_listed;
mod imprecise_number;
mod increment_unguarded;
mod loose_boundary;
mod loose_limit;
mod open_ended_allowlist;
mod open_reach;
mod path_escape;
mod prelude;
mod redundant_rule;
mod shared_counter;
mod sql_write;
mod type_mismatch;
mod unanchored_allowlist;
mod unclassified_tool;
mod unguarded_sibling;
mod unknown_argument;
mod unknown_tool;
mod unsatisfiable;
mod wildcard_name;
mod write_without_limits;

use super::facts::Facts;
use crate::finding::{self, Rule};
use crate::text::diagnostic::Diagnostic;

type Check = fn(&Facts) -> Vec<Diagnostic>;

/// Findings at one place are reported in this order.
#[rustfmt::skip]
pub const CHECKS: &[(&Rule, Check)] = &[
    (finding::EXECUTE_WITHOUT_LIMITS, execute_without_limits::check),
    (finding::WRITE_WITHOUT_LIMITS, write_without_limits::check),
    (finding::DESTRUCTIVE_UNGUARDED, destructive_unguarded::check),
    (finding::FINANCIAL_UNGUARDED, financial_unguarded::check),
    (finding::FINANCIAL_WITHOUT_CAP, financial_without_cap::check),
    (finding::LOOSE_LIMIT, loose_limit::check),
    (finding::EXECUTE_WITHOUT_CONDITIONS, execute_without_conditions::check),
    (finding::FREEFORM_ARGUMENT, freeform_argument::check),
    (finding::EXPOSES_SECRETS, exposes_secrets::check),
    (finding::DEFAULT_ALLOW, default_allow::check),
    (finding::UNCLASSIFIED_TOOL, unclassified_tool::check),
    (finding::WILDCARD_NAME, wildcard_name::check),
    (finding::UNKNOWN_TOOL, unknown_tool::check),
    (finding::UNKNOWN_ARGUMENT, unknown_argument::check),
    (finding::TYPE_MISMATCH, type_mismatch::check),
    (finding::HIDDEN_AND_LISTED, hidden_and_listed::check),
    (finding::DENIES_EVERYTHING, denies_everything::check),
    (finding::SHARED_COUNTER, shared_counter::check),
    (finding::INCREMENT_UNGUARDED, increment_unguarded::check),
    (finding::EMPTY_REQUIRE, empty_require::check),
    (finding::UNANCHORED_ALLOWLIST, unanchored_allowlist::check),
    (finding::IMPRECISE_NUMBER, imprecise_number::check),
    (finding::UNSATISFIABLE, unsatisfiable::check),
    (finding::REDUNDANT_RULE, redundant_rule::check),
    (finding::DENY_BYPASS, deny_bypass::check),
    (finding::PATH_ESCAPE, path_escape::check),
    (finding::LOOSE_BOUNDARY, loose_boundary::check),
    (finding::COMMAND_CHAINING, command_chaining::check),
    (finding::SQL_WRITE, sql_write::check),
    (finding::DENY_OMITTED, deny_omitted::check),
    (finding::DEAD_RULE, dead_rule::check),
    (finding::BUDGET_OVERRUN, budget_overrun::check),
    (finding::DENY_RESPELLED, deny_respelled::check),
    (finding::UNGUARDED_SIBLING, unguarded_sibling::check),
    (finding::DEFEATED_RULE, defeated_rule::check),
    (finding::OPEN_REACH, open_reach::check),
    (finding::DENYLIST_BYPASS, denylist_bypass::check),
    (finding::OPEN_ENDED_ALLOWLIST, open_ended_allowlist::check),
];
