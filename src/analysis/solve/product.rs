//! Breadth-first search through several lazy automata at once, a character at a time.

use foldhash::HashSet;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::start;
use regex_syntax::hir::Hir;

use crate::analysis::answer::{Answer, Unknown};
use crate::analysis::solver::Solver;
use crate::model::pattern::{Classes, compile};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Running(LazyStateID),
    /// A match anywhere is enough, so what follows one does not matter.
    Matched,
    Failed,
}

struct Automaton {
    dfa: DFA,
    cache: Cache,
    wanted: bool,
}

fn gave_up<E>(_: E) -> Unknown {
    Unknown::Patterns
}

impl Automaton {
    fn new(hir: &Hir, wanted: bool) -> Answer<Self> {
        let nfa = compile(hir).map_err(gave_up)?;
        // Clearing the cache would void the state ids that the search holds, so it is an error instead.
        let config = DFA::config()
            .cache_capacity(32 << 20)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder()
            .configure(config)
            .build_from_nfa(nfa)
            .map_err(gave_up)?;
        Ok(Self {
            cache: dfa.create_cache(),
            dfa,
            wanted,
        })
    }

    fn start(&mut self) -> Answer<State> {
        self.dfa
            .start_state(&mut self.cache, &start::Config::new())
            .map(State::Running)
            .map_err(gave_up)
    }

    fn step(&mut self, mut state: State, character: char) -> Answer<State> {
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            let State::Running(id) = state else { break };
            state = match self
                .dfa
                .next_state(&mut self.cache, id, byte)
                .map_err(gave_up)?
            {
                next if next.is_match() => State::Matched,
                next if next.is_dead() => State::Failed,
                next => State::Running(next),
            };
        }
        Ok(state)
    }

    /// Whether the text may end in this state.
    fn may_end(&mut self, state: State) -> Answer<bool> {
        let matches = match state {
            State::Running(id) => {
                let end = self.dfa.next_eoi_state(&mut self.cache, id);
                end.map_err(gave_up)?.is_match()
            }
            State::Matched => true,
            State::Failed => false,
        };
        Ok(matches == self.wanted)
    }

    /// Whether no further text can give the wanted result.
    fn is_lost(&self, state: State) -> bool {
        match state {
            State::Running(_) => false,
            State::Matched => !self.wanted,
            State::Failed => self.wanted,
        }
    }
}

/// The state of each automaton after some text.
struct Node {
    states: Vec<State>,
    /// The node before the text's last character. The first node is its own parent.
    parent: usize,
    last: char,
}

fn text_to(nodes: &[Node], mut at: usize) -> String {
    let mut backwards = Vec::new();
    while at > 0 {
        backwards.push(nodes[at].last);
        at = nodes[at].parent;
    }
    backwards.into_iter().rev().collect()
}

/// The shortest string in which all of `matching` occur and none of `avoided`.
pub fn search(matching: &[Hir], avoided: Vec<Hir>, solver: &mut Solver) -> Answer<Option<String>> {
    let classes = Classes::of(matching.iter().chain(&avoided));
    solver.spend(classes.work())?;
    let alphabet = classes.alphabet();
    let mut automata = Vec::new();
    // A wanted pattern rules out most letters, and then the later automata need not be asked.
    for hir in matching {
        automata.push(Automaton::new(&alphabet.shrink(hir), true)?);
    }
    if !avoided.is_empty() {
        automata.push(Automaton::new(
            &alphabet.shrink(&Hir::alternation(avoided)),
            false,
        )?);
    }
    let start = automata
        .iter_mut()
        .map(Automaton::start)
        .collect::<Answer<Vec<_>>>()?;

    let mut nodes = vec![Node {
        states: start.clone(),
        parent: 0,
        last: '\0',
    }];
    let mut seen = HashSet::from_iter([start]);
    let (mut at, mut paid) = (0, 0);
    while let Some(states) = nodes.get(at).map(|node| node.states.clone()) {
        // Building a state costs in proportion to its size, and so does the cache that holds it.
        let built = automata
            .iter()
            .map(|automaton| automaton.cache.memory_usage())
            .sum::<usize>();
        solver.spend(
            alphabet.letters.len() * (1 + automata.len()) + built.saturating_sub(paid) / 2,
        )?;
        paid = built;
        let mut accepted = true;
        for (automaton, state) in automata.iter_mut().zip(&states) {
            accepted = accepted && automaton.may_end(*state)?;
        }
        if accepted {
            return Ok(Some(text_to(&nodes, at)));
        }
        let mut next = Vec::new();
        for character in &alphabet.letters {
            next.clear();
            for (automaton, state) in automata.iter_mut().zip(&states) {
                match automaton.step(*state, *character)? {
                    state if automaton.is_lost(state) => break,
                    state => next.push(state),
                }
            }
            if next.len() == states.len() && !seen.contains(&next) {
                seen.insert(next.clone());
                nodes.push(Node {
                    states: next.clone(),
                    parent: at,
                    last: *character,
                });
            }
        }
        at += 1;
    }
    Ok(None)
}
