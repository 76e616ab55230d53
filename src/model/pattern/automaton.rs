//! A pattern as a lazy automaton, which takes a character at a time.

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::start;
use regex_syntax::hir::Hir;

use super::bounds::{Parsed, PatternError};
use super::nfa::compile;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum State {
    Running(LazyStateID),
    /// A match anywhere is enough, so what follows one does not matter.
    Matched,
    Failed,
}

pub struct Automaton {
    dfa: DFA,
    cache: Cache,
    pub start: State,
}

fn too_large<E>(_: E) -> PatternError {
    PatternError {
        cause: "its automaton is too large".to_owned(),
        help: "Use smaller repeat counts.",
        effort: 0,
    }
}

impl Automaton {
    pub fn new(hir: &Hir) -> Parsed<Self> {
        let nfa = compile(hir).map_err(too_large)?;
        // Clearing the cache would void the states that a search holds, so it is an error instead.
        let config = DFA::config()
            .cache_capacity(32 << 20)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa);
        let dfa = dfa.map_err(too_large)?;
        let mut cache = dfa.create_cache();
        let start = dfa.start_state(&mut cache, &start::Config::new());
        let start = State::Running(start.map_err(too_large)?);
        Ok(Self { dfa, cache, start })
    }

    pub fn step(&mut self, mut state: State, character: char) -> Parsed<State> {
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            let State::Running(id) = state else { break };
            let next = self.dfa.next_state(&mut self.cache, id, byte);
            state = match next.map_err(too_large)? {
                next if next.is_match() => State::Matched,
                next if next.is_dead() => State::Failed,
                next => State::Running(next),
            };
        }
        Ok(state)
    }

    /// Whether a text that ends in this state matches.
    pub fn matches_at_end(&mut self, state: State) -> Parsed<bool> {
        let State::Running(id) = state else {
            return Ok(state == State::Matched);
        };
        let end = self.dfa.next_eoi_state(&mut self.cache, id);
        Ok(end.map_err(too_large)?.is_match())
    }

    /// The bytes that its states take so far.
    pub fn memory(&self) -> usize {
        self.cache.memory_usage()
    }
}
