//! Compiling a pattern's tree to an automaton that only says whether there is a match.

use regex_automata::nfa::thompson::{BuildError, Compiler, Config, NFA, WhichCaptures};
use regex_syntax::hir::Hir;

thread_local! {
    /// Kept, since a new compiler sets up 300 KB of tables, which takes longer than a usual pattern does.
    static COMPILER: Compiler = {
        let mut compiler = Compiler::new();
        compiler.configure(Config::new().which_captures(WhichCaptures::None));
        compiler
    };
}

pub fn compile(hir: &Hir) -> Result<NFA, Box<BuildError>> {
    COMPILER.with(|compiler| compiler.build_from_hir(hir).map_err(Box::new))
}
