//! Breadth-first search through several lazy automata at once, a character at a time.

use foldhash::HashSet;
use regex_syntax::hir::Hir;

use crate::analysis::answer::Answer;
use crate::analysis::solver::Solver;
use crate::model::pattern::{Automaton, Classes, State};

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
    // A wanted pattern rules out most letters, and then the later automata need not be asked.
    let mut automata = Vec::new();
    for hir in matching {
        automata.push(Automaton::new(&alphabet.shrink(hir))?);
    }
    if !avoided.is_empty() {
        let any = alphabet.shrink(&Hir::alternation(avoided));
        automata.push(Automaton::new(&any)?);
    }
    let is_wanted = |index: usize| index < matching.len();
    let start = Vec::from_iter(automata.iter().map(|automaton| automaton.start));

    let mut nodes = vec![Node {
        states: start.clone(),
        parent: 0,
        last: '\0',
    }];
    let mut seen = HashSet::from_iter([start]);
    let (mut at, mut paid) = (0, 0);
    while let Some(states) = nodes.get(at).map(|node| node.states.clone()) {
        // Building a state costs in proportion to its size, and so does the cache that holds it.
        let built: usize = automata.iter().map(Automaton::memory).sum();
        solver.spend(
            alphabet.letters.len() * (1 + automata.len()) + built.saturating_sub(paid) / 2,
        )?;
        paid = built;
        let mut accepted = true;
        for (index, automaton) in automata.iter_mut().enumerate() {
            accepted = accepted && automaton.matches_at_end(states[index])? == is_wanted(index);
        }
        if accepted {
            return Ok(Some(text_to(&nodes, at)));
        }
        let mut next = Vec::new();
        for character in &alphabet.letters {
            next.clear();
            for (index, automaton) in automata.iter_mut().enumerate() {
                match automaton.step(states[index], *character)? {
                    State::Failed if is_wanted(index) => break,
                    State::Matched if !is_wanted(index) => break,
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
