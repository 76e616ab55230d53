//! The behaviour of the binary, a module for each topic.
#![cfg(test)]

mod approvals;
mod asking;
mod catalog;
mod classify;
mod clients;
mod compatibility;
mod config;
mod conformance;
mod diff;
mod diff_base;
mod diff_checks;
mod diff_review;
mod diff_verdicts;
#[cfg(unix)]
mod discovery;
mod docs;
mod encodings_and_sizes;
mod evaluator;
mod findings;
mod formats;
mod guarantees;
mod guarantees_fix;
mod guarantees_readings;
mod holes;
mod holes_denials;
mod holes_open;
mod holes_siblings;
mod hook;
mod import;
mod learn;
mod lint;
mod lint_fix;
mod lint_ignores;
mod locked_lines;
mod mock_http;
mod modules;
mod mutation;
mod record;
mod redaction;
mod remote;
mod replay;
mod schema_fitting;
mod show;
mod support;
mod totals;
