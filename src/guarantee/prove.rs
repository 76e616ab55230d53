//! Proving a guarantee of a policy, or finding the calls that break it.

use super::claim::{Claim, Guarantee};
use super::lists::Constants;
use super::select::{Selected, select, select_one};
use super::statement::{Applied, Check, Declared, Sense, Statement};
use super::violation::{Side, Violation};
use crate::analysis::{
    Answer, Counted, Measure, Solver, Step, Unknown, allowed_call, fitting_call, fitting_sequence,
};
use crate::model::{ArgPath, Formula, Policy, Test, Window};
use crate::risk::Classifier;
use crate::schema::ItemPath;
use crate::text::json::{JsonBuf, Kind};

/// The levels of `Side`, tried in turn.
const LEVELS: [usize; 6] = [0, 1, 2, 3, 5, crate::domain::folder::DEEPEST];

pub struct Proof {
    pub status: Status,
    /// The tools that it was checked on. With none, nothing was checked, whatever the status.
    pub tools: Vec<Selected>,
    /// What a proof leaves to the server.
    pub caveats: Vec<Caveat>,
    /// The selected tools that it was not checked on, since they lack the argument.
    pub lacking: Vec<String>,
}

pub enum Status {
    Proved,
    Broken(Breach),
    /// With the tool, unless the question was about all of them.
    Unknown {
        tool: Option<String>,
        why: Unknown,
    },
}

pub struct Breach {
    /// The tools that break it, first the one that the witness ends in.
    pub tools: Vec<String>,
    /// Allowed throughout. Empty for `callable = true`, which no call can break.
    pub witness: Vec<Step>,
    /// For `always`, the index of the statement that fails.
    pub statement: Option<usize>,
    /// For `at_most`, what the witness adds up to.
    pub total: Option<f64>,
}

/// Each has the index of its statement, which is 0 for the amount of an `at_most`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// A call may leave out an argument that `never` or `of` reads and that has no default, so the server chooses.
    LeftOut { statement: usize },
    /// `never … under` holds, but a path may be relative where the folder is absolute, or the reverse.
    OtherRoot { statement: usize },
    /// A tool takes a list too where the statement reads one value.
    List { statement: usize },
}

/// With `only`, a claim about single calls is checked on that tool alone.
pub fn prove(
    policy: &Policy,
    classifier: Classifier,
    guarantee: &Guarantee,
    only: Option<&str>,
) -> Proof {
    let mut prover = Prover {
        policy,
        classifier,
        solver: Solver::thorough(),
    };
    let mut proof = Proof {
        status: Status::Proved,
        tools: Vec::new(),
        caveats: Vec::new(),
        lacking: Vec::new(),
    };
    let claim = &guarantee.claim;
    let selected = match only {
        Some(name) if !matches!(claim, Claim::AtMost { .. }) => {
            select_one(policy, classifier, guarantee, name, &mut prover.solver)
        }
        _ => select(policy, classifier, guarantee, &mut prover.solver),
    };
    match selected {
        Ok(tools) => proof.tools = tools,
        Err(why) => proof.status = Status::Unknown { tool: None, why },
    }
    let lacking = proof
        .tools
        .extract_if(.., |tool| !applies(claim, tool, classifier));
    proof.lacking = lacking.map(|tool| tool.name).collect();
    if let Claim::AtMost { max, window, of } = claim {
        if !proof.tools.is_empty() {
            proof.status = prover.total(&proof.tools, *max, *window, of.as_ref());
        }
        if let (Status::Proved, Some(path), None) = (&proof.status, of, only)
            && prover.may_leave_out(&ItemPath::of(path.keys()), &proof.tools)
        {
            proof.caveats.push(Caveat::LeftOut { statement: 0 });
        }
        return proof;
    }
    for tool in &proof.tools {
        if only.is_some_and(|only| only != tool.name) {
            continue;
        }
        match (prover.breach(claim, tool), &mut proof.status) {
            (Ok(None), _) => {}
            (Ok(Some(_)), Status::Broken(first)) => first.tools.push(tool.name.clone()),
            (Ok(Some(breach)), status) => *status = Status::Broken(breach),
            (Err(why), status @ Status::Proved) => {
                *status = Status::Unknown {
                    tool: Some(tool.name.clone()),
                    why,
                }
            }
            (Err(_), _) => {}
        }
    }
    if let (Status::Proved, None) = (&proof.status, only) {
        proof.caveats = prover.unread_lists(claim, &proof.tools);
        if let Claim::Never(statements) = claim {
            proof
                .caveats
                .extend(prover.caveats(statements, &proof.tools));
        }
    }
    proof
}

/// A tool that lacks an argument cannot meet a `never` about it, and has nothing to show for an `always`.
pub fn applies(claim: &Claim, tool: &Selected, classifier: Classifier) -> bool {
    let takes = |statement: &Statement| tool.takes(&statement.path, classifier);
    match claim {
        // What a tool lacks is missing from each of its calls.
        Claim::Never(statements) => {
            statements
                .iter()
                .all(|statement| takes(statement) || statement.check.holds(None))
                && statements.iter().any(takes)
        }
        Claim::Always(statements) => statements.iter().any(takes),
        Claim::AtMost { of: Some(path), .. } => tool.takes(&ItemPath::of(path.keys()), classifier),
        Claim::AtMost { of: None, .. } | Claim::Callable(_) => true,
    }
}

struct Prover<'a> {
    policy: &'a Policy,
    classifier: Classifier<'a>,
    solver: Solver,
}

impl Prover<'_> {
    fn breach(&mut self, claim: &Claim, tool: &Selected) -> Answer<Option<Breach>> {
        let breach = |witness, statement| Breach {
            tools: vec![tool.name.clone()],
            witness,
            statement,
            total: None,
        };
        match claim {
            Claim::Callable(wanted) => {
                let call = self.witness(&tool.name, &Formula::always())?;
                Ok((call.is_some() != *wanted).then(|| breach(call.unwrap_or_default(), None)))
            }
            Claim::Never(statements) => {
                let all: Vec<Applied> = statements
                    .iter()
                    .map(|statement| self.applied(statement, Sense::Never, tool))
                    .collect();
                Ok(self
                    .violating_all(&all, &tool.name)?
                    .map(|witness| breach(witness, None)))
            }
            Claim::Always(statements) => {
                let mut unknown = None;
                for (index, statement) in statements.iter().enumerate() {
                    if !tool.takes(&statement.path, self.classifier) {
                        continue;
                    }
                    match self
                        .violating_all(&[self.applied(statement, Sense::Always, tool)], &tool.name)
                    {
                        Ok(Some(witness)) => return Ok(Some(breach(witness, Some(index)))),
                        Ok(None) => {}
                        Err(why) => unknown = Some(why),
                    }
                }
                unknown.map_or(Ok(None), Err)
            }
            Claim::AtMost { .. } => Err(Unknown::Limits),
        }
    }

    fn applied<'s>(&self, statement: &'s Statement, sense: Sense, tool: &Selected) -> Applied<'s> {
        let declared = Declared::of(&statement.path, self.classifier.entry(&tool.name));
        Applied {
            statement,
            sense,
            declared,
        }
    }

    fn witness(&mut self, tool: &str, such_that: &Formula) -> Answer<Option<Vec<Step>>> {
        fitting_call(
            self.policy,
            self.classifier.catalog,
            tool,
            such_that,
            self.solver.next_question(),
        )
    }

    fn may_be(&mut self, tool: &str, such_that: &Formula) -> Answer<bool> {
        Ok(allowed_call(self.policy, tool, such_that, self.solver.next_question())?.is_some())
    }

    /// An allowed call that counts against each of `statements`. `Ok(None)` proves that there is none.
    fn violating_all(&mut self, statements: &[Applied], tool: &str) -> Answer<Option<Vec<Step>>> {
        let constants = self.constants(statements, tool);
        let is_exact = statements
            .iter()
            .all(|applied| matches!(applied.statement.check, Check::Test(_) | Check::Glob(_)));
        let mut unknown = Unknown::Spelling;
        for level in LEVELS {
            let possible = self.formula(statements, Side::Possible { level }, &constants);
            match possible.and_then(|possible| self.may_be(tool, &possible)) {
                Ok(false) => return Ok(None),
                Ok(true) => {}
                Err(why) => unknown = why,
            }
            let examples = (level == 0).then_some(Side::Examples);
            for side in examples.into_iter().chain([Side::Sure { level }]) {
                let formula = self.formula(statements, side, &constants);
                match formula.and_then(|formula| self.witness(tool, &formula)) {
                    Ok(Some(witness)) if breaks_all(statements, &witness) => {
                        return Ok(Some(witness));
                    }
                    Ok(_) => {}
                    Err(why) => unknown = why,
                }
            }
            if is_exact {
                break;
            }
        }
        Err(unknown)
    }

    /// What the tool's rules and the statements compare with, if a statement looks into a list.
    fn constants(&self, statements: &[Applied], tool: &str) -> Constants {
        let paths = statements.iter().map(|applied| &applied.statement.path);
        let lists: Vec<ArgPath> = paths
            .filter(|path| path.has_items())
            .map(ItemPath::outer)
            .collect();
        let is_near_a_list = |path: &ArgPath| {
            lists
                .iter()
                .any(|list| list.keys().first() == path.keys().first())
        };
        let mut tests = Vec::new();
        if let Some(index) = self.policy.standing(tool).listed {
            let conditions = self.policy.tools[index].conditions();
            tests.extend(
                conditions
                    .filter(|condition| is_near_a_list(&condition.path))
                    .map(|condition| &condition.test),
            );
        }
        for Applied { statement, .. } in statements {
            if let Check::Test(test) = &statement.check
                && is_near_a_list(&statement.path.outer())
            {
                tests.push(test);
            }
        }
        Constants::of(tests.into_iter())
    }

    fn formula(
        &mut self,
        statements: &[Applied],
        side: Side,
        constants: &Constants,
    ) -> Answer<Formula> {
        let mut parts = Vec::new();
        for applied in statements {
            parts.push(
                Violation {
                    applied,
                    side,
                    constants,
                }
                .formula(self.solver.next_question())?,
            );
        }
        Ok(Formula::all(parts))
    }

    fn unread_lists(&mut self, claim: &Claim, tools: &[Selected]) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        for (index, statement) in claim.statements().iter().enumerate() {
            let path = statement.path.outer();
            let no_text = !Formula::any([Formula::absent(&path), Formula::text(&path)]);
            let takes_list = |tool: &Selected| {
                let declared = Declared::of(&statement.path, self.classifier.entry(&tool.name));
                declared.kinds.contains(&Kind::Array)
                    && self.may_be(&tool.name, &no_text) != Ok(false)
            };
            if statement.check.is_blind_to(Kind::Array, claim.sense())
                && tools.iter().any(takes_list)
            {
                caveats.push(Caveat::List { statement: index });
            }
        }
        caveats
    }

    /// Whether an allowed call may leave out an argument that has no default.
    fn may_leave_out(&mut self, path: &ItemPath, tools: &[Selected]) -> bool {
        let absent = Formula::absent(&path.outer());
        tools.iter().any(|tool| {
            let declared = Declared::of(path, self.classifier.entry(&tool.name));
            let has_default = declared
                .defaults
                .iter()
                .any(|defaults| !defaults.is_empty());
            !declared.is_required && !has_default && self.may_be(&tool.name, &absent) != Ok(false)
        })
    }

    fn caveats(&mut self, statements: &[Statement], tools: &[Selected]) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            let path = statement.path.outer();
            if !matches!(statement.check, Check::Test(Test::Exists(_)))
                && self.may_leave_out(&statement.path, tools)
            {
                caveats.push(Caveat::LeftOut { statement: index });
            }
            if let Check::Under(folder) = &statement.check
                && let Ok(same_root) = folder.same_root(&path)
                && let other_root = Formula::text(&path).and(!same_root)
                && tools
                    .iter()
                    .any(|tool| self.may_be(&tool.name, &other_root) != Ok(false))
            {
                caveats.push(Caveat::OtherRoot { statement: index });
            }
        }
        caveats
    }

    fn total(
        &mut self,
        tools: &[Selected],
        max: f64,
        window: Window,
        of: Option<&ArgPath>,
    ) -> Status {
        let counted = tools.iter().map(|tool| {
            let entry = self.classifier.entry(&tool.name);
            let default = of.zip(entry).and_then(|(path, entry)| {
                let defaults = entry.defaults(path.keys()).into_iter().map(JsonBuf::from);
                let amounts = defaults.filter_map(|default| Measure::amount(default.view()));
                amounts.max_by(f64::total_cmp)
            });
            Counted {
                name: &tool.name,
                default,
            }
        });
        let measure = Measure {
            tools: counted.collect(),
            window,
            of,
        };
        match measure.exceeding(self.policy, max, &mut self.solver) {
            Ok(None) => Status::Proved,
            Err(why) => Status::Unknown { tool: None, why },
            Ok(Some(steps)) => {
                let fitted = fitting_sequence(
                    self.policy,
                    self.classifier.catalog,
                    &steps,
                    of,
                    &mut Solver::quick(),
                );
                let witness = if measure.total(&fitted) > max {
                    fitted
                } else {
                    steps
                };
                let mut names: Vec<String> = Vec::new();
                for step in witness.iter().rev() {
                    if !names.contains(&step.tool) {
                        names.push(step.tool.clone());
                    }
                }
                Status::Broken(Breach {
                    tools: names,
                    total: Some(measure.total(&witness)),
                    witness,
                    statement: None,
                })
            }
        }
    }
}

/// The guarantee itself has the last word on a witness, with no patterns in between.
fn breaks_all(statements: &[Applied], witness: &[Step]) -> bool {
    witness.last().is_some_and(|call| {
        statements
            .iter()
            .all(|applied| applied.is_violated_by(Some(call.args.view()), 0))
    })
}
