//! Whether a text matches. Engines are built late, because most runs try few of a policy's patterns.

use std::fmt::Display;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_syntax::hir::{Hir, HirKind, Look};

use super::nfa::compile;
use super::parse::Tree;

#[derive(Debug, Default)]
pub struct Matcher {
    engine: OnceLock<Regex>,
    /// How often a small match was asked for before there was an engine.
    small_matches: AtomicUsize,
}

impl Matcher {
    /// `tree` must be the same on every call.
    pub fn is_match(&self, tree: &Tree, text: &str) -> bool {
        if let Some(answer) = without_engine(&tree.hir, text.as_bytes()) {
            return answer;
        }
        match &tree.shrunk {
            Some(shrunk) => self.run(&shrunk.hir, tree.size, &shrunk.alphabet.respell(text)),
            None => self.run(&tree.hir, tree.size, text),
        }
    }

    fn run(&self, hir: &Hir, size: usize, text: &str) -> bool {
        // The first few small matches keep no engine. The analysis asks each pattern of a large
        // policy about a few short texts, and an engine for each would cost too much.
        const FEW: usize = 8;
        let is_small = size < 100 && text.len() < 100;
        if self.engine.get().is_none()
            && is_small
            && self.small_matches.fetch_add(1, Ordering::Relaxed) < FEW
        {
            let engine = throwaway_engine(hir);
            return engine.is_match(&mut engine.create_cache(), text);
        }
        self.engine
            .get_or_init(|| lasting_engine(hir))
            .is_match(text)
    }
}

/// The answer, where the text's length or a literal start gives it.
fn without_engine(hir: &Hir, text: &[u8]) -> Option<bool> {
    if hir
        .properties()
        .minimum_len()
        .is_some_and(|least| text.len() < least)
    {
        return Some(false);
    }
    let HirKind::Concat(parts) = hir.kind() else {
        return None;
    };
    let [first, second, rest @ ..] = parts.as_slice() else {
        return None;
    };
    let (HirKind::Look(Look::Start), HirKind::Literal(start)) = (first.kind(), second.kind())
    else {
        return None;
    };
    if !text.starts_with(&start.0) {
        return Some(false);
    }
    rest.is_empty().then_some(true)
}

fn throwaway_engine(hir: &Hir) -> PikeVM {
    built(PikeVM::new_from_nfa(built(compile(hir))))
}

fn lasting_engine(hir: &Hir) -> Regex {
    // The DFA and the one-pass engine are off: they take longer to build than short matches repay.
    let config = Regex::config()
        .nfa_size_limit(None)
        .which_captures(WhichCaptures::Implicit)
        .dfa(false)
        .onepass(false);
    built(Regex::builder().configure(config).build_from_hir(hir))
}

/// Every pattern that the parser accepts builds. With no size limit set, a build fails only on
/// capture groups or Unicode word boundaries, which the parser never makes, or on 2^31 states,
/// which `MAX_SIZE` rules out. `laws.rs` checks all three.
///
/// Should that ever be untrue, the run stops here. Either answer could let a denied call through:
/// "no match" in a `deny_if`, and "match" in a `require`.
fn built<Engine>(result: Result<Engine, impl Display>) -> Engine {
    match result {
        Ok(engine) => engine,
        Err(error) => unreachable!("a pattern that was accepted cannot be compiled: {error}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "cannot be compiled")]
    fn a_failed_build_gives_no_answer() {
        let with_no_room = super::Regex::config().nfa_size_limit(Some(0));
        super::built(super::Regex::builder().configure(with_no_room).build("a+b"));
    }
}
