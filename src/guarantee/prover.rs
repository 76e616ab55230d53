//! The questions that a proof asks of the analysis.

use super::claim::{Claim, Total};
use super::judge::Reach;
use super::lists::Constants;
use super::statement::{Check, Sense, Statement};
use super::violation::Applied;
use crate::analysis::{
    Alarms, Answer, Measure, Solver, Step, UNBOUNDED, Unknown, allowed_call, fitting_call,
    fitting_sequence,
};
use crate::domain::Reading;
use crate::domain::folder::DEEPEST;
use crate::engine::{Screen, screen};
use crate::model::{ArgPath, Formula, Policy, Test, Value};
use crate::risk::{Classifier, Described};
use crate::schema::{Declared, ItemPath, Presence};

/// The levels of `Reach`, tried in turn.
const LEVELS: [usize; 6] = [0, 1, 2, 3, 5, DEEPEST];

/// A policy that a guarantee is for.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub policy: &'a Policy,
    pub classifier: Classifier<'a>,
}

impl<'a> Subject<'a> {
    pub(super) fn described(&self, name: &'a str) -> Described<'a> {
        let listed = self.policy.standing(name).listed;
        self.classifier
            .described(name)
            .ruled_by(listed.map(|index| &self.policy.tools[index]))
    }
}

#[derive(Default)]
pub struct Breach {
    /// The tools that break it, first the one that the witness ends in.
    pub tools: Vec<String>,
    /// Allowed throughout. Empty for `callable = true`, which no call can break.
    pub witness: Vec<Step>,
    /// Sentences on what the server makes of the last call, where that is not plain.
    pub readings: Vec<String>,
    /// For `always`, the index of the statement that fails.
    pub statement: Option<usize>,
    /// For `at_most`, what the witness adds up to.
    pub total: Option<f64>,
}

impl Claim {
    /// Whether it says anything of `tool`. One that lacks an argument cannot meet a `never` about it, and has nothing to show for an `always`.
    pub fn applies_to(&self, tool: Described) -> bool {
        let takes = |statement: &Statement| !statement.taken_by(tool).is_empty();
        let is_met_without =
            |statement: &Statement| matches!(statement.check, Check::Test(Test::Exists(false)));
        match self {
            Self::Never(all) => {
                all.iter().any(takes) && all.iter().all(|one| takes(one) || is_met_without(one))
            }
            Self::Always(all) => all.iter().any(takes),
            Self::AtMost(_) | Self::Callable(_) => self
                .paths()
                .iter()
                .all(|path| Declared::of(path, tool.entry).presence != Presence::Lacking),
        }
    }

    /// Its statements that `tool` takes an argument of, each with its index.
    pub(super) fn on(&self, tool: Described) -> Answer<Vec<(usize, Applied)>> {
        let mut all = Vec::new();
        for (index, statement) in self.statements().iter().enumerate() {
            all.push((index, statement.on(tool, self.sense())?));
        }
        all.retain(|(_, applied)| !applied.arguments.is_empty());
        Ok(all)
    }
}

pub struct Prover<'a> {
    pub subject: Subject<'a>,
    pub solver: Solver,
}

impl<'a> Prover<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let solver = Solver::thorough();
        Self { subject, solver }
    }

    /// `Ok(None)` proves that the calls of `name` keep `claim`, which applies to it.
    pub fn breach(&mut self, claim: &Claim, name: &str) -> Answer<Option<Breach>> {
        let subject: Subject = self.subject;
        let tool = subject.described(name);
        let applied = claim.on(tool)?;
        if let Some(breach) = self.direct_breach(claim, name, &applied)? {
            return Ok(Some(breach));
        }
        match Applied::spliced(tool, &applied)? {
            spliced if spliced.arguments.is_empty() => Ok(None),
            spliced => self.breaking(&[&spliced], name),
        }
    }

    fn direct_breach(
        &mut self,
        claim: &Claim,
        name: &str,
        applied: &[(usize, Applied)],
    ) -> Answer<Option<Breach>> {
        match claim {
            Claim::Callable(wanted) => {
                let call = self.witness(name, &Formula::always())?;
                Ok((call.is_some() != *wanted).then(|| Breach {
                    tools: vec![name.to_owned()],
                    witness: call.unwrap_or_default(),
                    ..Breach::default()
                }))
            }
            Claim::AtMost(total) => self.overrun(total, &[name]),
            _ if claim.sense() == Sense::Never => {
                self.breaking(&Vec::from_iter(applied.iter().map(|(_, one)| one)), name)
            }
            _ => {
                let mut unknown = None;
                for (index, one) in applied {
                    match self.breaking(&[one], name) {
                        Ok(Some(breach)) => {
                            return Ok(Some(Breach {
                                statement: Some(*index),
                                ..breach
                            }));
                        }
                        Ok(None) => {}
                        Err(why) => unknown = Some(why),
                    }
                }
                unknown.map_or(Ok(None), Err)
            }
        }
    }

    fn witness(&mut self, tool: &str, such_that: &Formula) -> Answer<Option<Vec<Step>>> {
        let Subject { policy, classifier } = self.subject;
        fitting_call(
            policy,
            classifier.catalog,
            tool,
            such_that,
            self.solver.next_question(),
        )
    }

    /// `Ok(false)` proves that no allowed call to `tool` meets `such_that`.
    pub fn allows(&mut self, tool: &str, such_that: &Formula) -> Answer<bool> {
        Ok(allowed_call(
            self.subject.policy,
            tool,
            such_that,
            self.solver.next_question(),
        )?
        .is_some())
    }

    /// True proves that no allowed call breaks all of `statements`. It looks for no witness, and so is quicker than `breaking`.
    pub fn rules_out(&mut self, statements: &[&Applied], tool: &str) -> bool {
        let possible = self.formula(statements, tool, Reach::Possible { level: 0 });
        possible.and_then(|possible| self.allows(tool, &possible)) == Ok(false)
    }

    /// An allowed call that breaks each of `statements`. `Ok(None)` proves that there is none.
    fn breaking(&mut self, statements: &[&Applied], tool: &str) -> Answer<Option<Breach>> {
        let has_levels = statements.iter().any(|one| one.has_levels());
        let mut unknown = Unknown::Spelling;
        for level in LEVELS.into_iter().filter(|level| *level == 0 || has_levels) {
            let possible = self.formula(statements, tool, Reach::Possible { level });
            match possible.and_then(|possible| self.allows(tool, &possible)) {
                Ok(false) => return Ok(None),
                Ok(true) => {}
                Err(why) => unknown = why,
            }
            let first = [Reach::Examples, Reach::Plain, Reach::Respelt]
                .into_iter()
                .filter(|_| level == 0);
            for reach in first.chain([Reach::Likely { level }, Reach::Possible { level }]) {
                match self
                    .formula(statements, tool, reach)
                    .and_then(|calls| self.witness(tool, &calls))
                {
                    Ok(witness) => {
                        if let Some(breach) =
                            witness.and_then(|witness| confirmed(statements, witness))
                        {
                            let worse = self.more_alarming(statements, &breach);
                            return Ok(Some(worse.unwrap_or(breach)));
                        }
                    }
                    Err(why) => unknown = why,
                }
            }
        }
        Err(unknown)
    }

    /// The same breach with a value that makes a reviewer look twice. A kind with its own examples has had its say.
    fn more_alarming(&mut self, statements: &[&Applied], breach: &Breach) -> Option<Breach> {
        const MOST_TRIES: usize = 4;
        let Subject { policy, classifier } = self.subject;
        let [call] = breach.witness.as_slice() else {
            return None;
        };
        let args: Value = call.args.view().build();
        let alarms = Alarms::new(policy, policy, &[]);
        let arguments = statements.iter().flat_map(|one| &one.arguments);
        for argument in arguments.filter(|one| one.judge.texts.is_empty() && !one.path.has_items())
        {
            let path = argument.path.outer();
            let mut values = alarms.values(&call.tool, classifier.entry(&call.tool), &path);
            values.retain(|value| {
                let args = path.set_in(args.clone(), value.clone()).to_json();
                argument.judge.reading(value) == Some(Reading::AsWritten)
                    && matches!(
                        screen(policy, &call.tool, Some(args.view())),
                        Screen::Passed(_)
                    )
            });
            for value in values.into_iter().take(MOST_TRIES) {
                let calls = self
                    .formula(statements, &call.tool, Reach::Plain)
                    .ok()?
                    .and(Formula::among(&path, [value]));
                let witness = self.witness(&call.tool, &calls).ok().flatten();
                let fitting =
                    witness.filter(|steps| steps.iter().all(|step| step.misfit.is_none()));
                if let Some(worse) = fitting.and_then(|witness| confirmed(statements, witness)) {
                    return Some(worse);
                }
            }
        }
        None
    }

    fn formula(&mut self, statements: &[&Applied], tool: &str, reach: Reach) -> Answer<Formula> {
        let constants = self.constants(statements, tool);
        let parts = statements
            .iter()
            .map(|one| one.formula(reach, &constants, &mut self.solver));
        Ok(Formula::all(parts.collect::<Answer<Vec<_>>>()?))
    }

    /// What the tool's rules and the statements compare with, if a statement looks into a list.
    fn constants(&self, statements: &[&Applied], tool: &str) -> Constants {
        let arguments = || statements.iter().flat_map(|one| &one.arguments);
        let paths = arguments().map(|one| &one.path);
        let lists = Vec::from_iter(paths.filter(|path| path.has_items()).map(ItemPath::outer));
        let is_near_a_list = |path: &ArgPath| {
            lists
                .iter()
                .any(|list| list.keys().first() == path.keys().first())
        };
        let policy = self.subject.policy;
        let rules = policy
            .standing(tool)
            .listed
            .map(|index| &policy.tools[index]);
        let conditions = rules.into_iter().flat_map(|rules| rules.conditions());
        let of_rules = conditions
            .filter(|one| is_near_a_list(&one.path))
            .map(|one| &one.test);
        let own = arguments().filter(|one| is_near_a_list(&one.path.outer()));
        Constants::of(of_rules.chain(own.filter_map(|one| one.judge.test.as_ref())))
    }

    /// Allowed calls to `tools` that add up to more than `total`. `Ok(None)` proves that there are none.
    pub fn overrun(&mut self, total: &Total, tools: &[&str]) -> Answer<Option<Breach>> {
        let Subject { policy, classifier } = self.subject;
        let of = total.of.as_ref();
        let mut measure = Measure::new(tools, total.window, of, |name| classifier.entry(name));
        for tool in measure
            .tools
            .iter_mut()
            .filter(|tool| tool.left_out == UNBOUNDED)
        {
            tool.left_out = total.default.unwrap_or(UNBOUNDED);
        }
        let found = if total.is_pooled {
            measure.exceeding_together(policy, total.max, &mut self.solver)?
        } else {
            measure
                .exceeding(policy, total.max, &mut self.solver)?
                .map(|steps| {
                    let sum = measure.total(&steps);
                    (steps, sum)
                })
        };
        let Some((steps, sum)) = found else {
            return Ok(None);
        };
        let fitted = fitting_sequence(policy, classifier.catalog, &steps, of, &mut Solver::quick());
        let is_same = |(one, other): (&Step, &Step)| measure.of_call(one) == measure.of_call(other);
        let witness = if fitted.iter().zip(&steps).all(is_same) {
            fitted
        } else {
            steps
        };
        let mut breach = Breach {
            total: Some(sum),
            ..Breach::default()
        };
        for step in witness.iter().rev() {
            if !breach.tools.contains(&step.tool) {
                breach.tools.push(step.tool.clone());
            }
        }
        if let (Some(path), Some(step)) = (
            of,
            witness
                .iter()
                .find(|step| measure.of_call(step) == UNBOUNDED),
        ) {
            let given = path.describe_in(step.args.view());
            breach
                .readings
                .push(format!("{given}, so only the server knows the amount."));
            breach.total = None;
        }
        Ok(Some(Breach { witness, ..breach }))
    }
}

/// A formula only suggests a call. It is a witness if each statement's own reading of it says so.
fn confirmed(statements: &[&Applied], witness: Vec<Step>) -> Option<Breach> {
    let last = witness.last()?;
    let args = last.args.view().build();
    let mut readings = Vec::new();
    for statement in statements {
        if let Reading::Because(why) = statement.reading(&args)? {
            readings.push(why);
        }
    }
    Some(Breach {
        tools: vec![last.tool.clone()],
        witness,
        readings,
        ..Breach::default()
    })
}
