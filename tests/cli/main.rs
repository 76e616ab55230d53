//! The behaviour of the binary, a module for each topic.
#![cfg(test)]

mod catalog;
mod classify;
mod clients;
mod config;
mod conformance;
mod diff;
mod diff_base;
mod diff_checks;
mod diff_review;
mod docs;
mod evaluator;
mod files;
mod findings;
mod fit;
mod fix;
mod formats;
#[cfg(unix)]
mod gate;
mod guarantees;
mod holes;
mod holes_denials;
mod holes_siblings;
mod import;
mod learn;
mod lint;
mod locked;
mod mock_http;
mod mutation;
mod noise;
mod record;
mod redaction;
mod release;
mod remote;
mod replay;
mod show;
mod support;
mod totals;
mod verdict;
