//! Sequences of calls, made to fit a catalog without changing what they show.

use foldhash::HashMap;

use super::arguments::Schema;
use crate::analysis::allowed::allowed_call;
use crate::analysis::answer::Answer;
use crate::analysis::rules::reachable;
use crate::analysis::solver::Solver;
use crate::analysis::witness::{Step, Witness, is_allowed};
use crate::model::{ArgPath, Catalog, EntryKind, Formula, Policy, RuleId, Test, Tool};

/// As `allowed_call`, with calls that fit the catalog's schemas. A call for which no such form was found has a `misfit`.
///
/// The catalog never changes whether there is an answer, so `Ok(None)` is the same proof.
pub fn fitting_call(
    policy: &Policy,
    catalog: Option<&Catalog>,
    tool: &str,
    such_that: &Formula,
    solver: &mut Solver,
) -> Answer<Option<Vec<Step>>> {
    let Some(steps) = allowed_call(policy, tool, such_that, solver)? else {
        return Ok(None);
    };
    let mut fitter = Fitter::new(catalog, solver);
    let fitted = match steps.split_last() {
        Some((only, [])) => {
            let first_call = Formula::first_call(policy, policy.standing(tool).listed);
            vec![fitter.fit(only, &first_call.and(such_that.clone()))]
        }
        Some((last, lead_up)) => {
            let mut fitted = fitter.lead_up(lead_up, &[policy]);
            fitted.push(fitter.fit(last, &alike(last, &[policy]).and(such_that.clone())));
            fitted
        }
        None => Vec::new(),
    };
    if is_allowed(policy, &fitted) {
        return Ok(Some(fitted));
    }
    Ok(Some(fitter.marked(&steps)))
}

/// `step`, whose arguments meet `formula`, as a call that meets it too and fits the catalog, or else has a `misfit`.
pub fn fitting_step(
    step: &Step,
    formula: &Formula,
    catalog: Option<&Catalog>,
    solver: &mut Solver,
) -> Step {
    Fitter::new(catalog, solver).fit(step, formula)
}

/// Allowed calls, made to fit the catalog. Each costs what it did, and keeps its argument at `kept`.
pub fn fitting_sequence(
    policy: &Policy,
    catalog: Option<&Catalog>,
    steps: &[Step],
    kept: Option<&ArgPath>,
    solver: &mut Solver,
) -> Vec<Step> {
    let mut fitter = Fitter::new(catalog, solver);
    let fitted = fitter.each(steps, |step| {
        let same = kept.map(|path| match path.find(step.args.view()) {
            Some(value) => Formula::test(path, Test::Eq(value.build())),
            None => Formula::absent(path),
        });
        Formula::all(same.into_iter().chain([alike(step, &[policy])]))
    });
    if is_allowed(policy, &fitted) {
        fitted
    } else {
        fitter.marked(steps)
    }
}

impl Witness {
    /// The same difference, shown by calls that fit the catalog. A call for which no such form was found has a `misfit`.
    pub fn fitted(&self, allows: &Policy, denies: &Policy, catalog: Option<&Catalog>) -> Self {
        if catalog.is_none() {
            return self.clone();
        }
        // A budget of its own, so that no verdict depends on the catalog.
        let mut solver = Solver::quick();
        let mut fitter = Fitter::new(catalog, &mut solver);
        let mut steps = fitter.lead_up(&self.lead_up, &[allows, denies]);
        steps.push(fitter.fit(&self.last, &self.last_call(allows, denies)));
        match Self::confirm(allows, denies, steps) {
            Some(fitted) if fitted.denial.rule == self.denial.rule => fitted,
            _ => Self {
                lead_up: fitter.marked(&self.lead_up),
                last: fitter.mark(&self.last),
                denial: self.denial,
            },
        }
    }

    /// What makes the last call show this difference.
    fn last_call(&self, allows: &Policy, denies: &Policy) -> Formula {
        let (last, rule) = (&self.last, self.denial.rule);
        if self.denial.shortfall.is_some() {
            return alike(last, &[allows, denies]);
        }
        let allowed = if self.lead_up.is_empty() {
            Formula::first_call(allows, allows.standing(&last.tool).listed)
        } else {
            alike(last, &[allows])
        };
        let Some(tool) = rules(denies, last) else {
            return allowed;
        };
        let mut parts = vec![allowed];
        // The entries before the one that denies it must still let it by.
        for placed in tool.entries() {
            let holds = Formula::conditions(&placed.entry.conditions);
            let passes = match placed.kind {
                EntryKind::Require => holds,
                EntryKind::DenyIf => !holds,
            };
            if passes.holds(last.args.view()) {
                parts.push(passes);
                continue;
            }
            // Two conditions of one `require` are two differences.
            let conditions = placed.entry.conditions.iter();
            let mut failing = conditions.filter(|one| !one.holds(last.args.view()));
            parts.push(
                failing
                    .next()
                    .map_or(!passes, |one| !Formula::condition(one)),
            );
            return Formula::all(parts);
        }
        if let RuleId::Limit { index, .. } = rule
            && let Some(path) = tool.limits.get(index).and_then(|limit| limit.cost.path())
        {
            parts.push(!Formula::number(path));
        }
        Formula::all(parts)
    }
}

fn rules<'a>(policy: &'a Policy, step: &Step) -> Option<&'a Tool> {
    reachable(policy, &step.tool)?.rules
}

/// A call that passes the entries of each policy, and costs what `step` does.
fn alike(step: &Step, policies: &[&Policy]) -> Formula {
    let mut parts = Vec::new();
    for tool in policies.iter().filter_map(|policy| rules(policy, step)) {
        parts.push(Formula::passing(Some(tool)));
        for path in tool.limits.iter().filter_map(|limit| limit.cost.path()) {
            if let Some(amount) = path.find(step.args.view()) {
                parts.push(Formula::test(path, Test::Eq(amount.build())));
            }
        }
    }
    Formula::all(parts)
}

struct Fitter<'a> {
    catalog: Option<&'a Catalog>,
    schemas: HashMap<String, Option<Schema<'a>>>,
    solver: &'a mut Solver,
}

impl<'a> Fitter<'a> {
    fn new(catalog: Option<&'a Catalog>, solver: &'a mut Solver) -> Self {
        Self {
            catalog,
            schemas: HashMap::default(),
            solver,
        }
    }

    fn compile(&mut self, tool: &str) {
        if !self.schemas.contains_key(tool) {
            let entry = self.catalog.and_then(|catalog| catalog.get(tool));
            self.schemas
                .insert(tool.to_owned(), entry.and_then(Schema::of));
        }
    }

    fn fit(&mut self, step: &Step, formula: &Formula) -> Step {
        self.compile(&step.tool);
        match self.schemas.get(&step.tool) {
            Some(Some(schema)) => schema.fit(step, formula, self.solver.next_question()),
            _ => step.clone(),
        }
    }

    fn mark(&mut self, step: &Step) -> Step {
        self.compile(&step.tool);
        match self.schemas.get(&step.tool) {
            Some(Some(schema)) => schema.marked(step.clone()),
            _ => step.clone(),
        }
    }

    fn marked(&mut self, steps: &[Step]) -> Vec<Step> {
        steps.iter().map(|step| self.mark(step)).collect()
    }

    fn lead_up(&mut self, steps: &[Step], policies: &[&Policy]) -> Vec<Step> {
        self.each(steps, |step| alike(step, policies))
    }

    fn each(&mut self, steps: &[Step], formula: impl Fn(&Step) -> Formula) -> Vec<Step> {
        // A long sequence repeats a few calls under other grants and times.
        let mut known = HashMap::<_, Step>::default();
        let mut fitted = Vec::new();
        for step in steps {
            let like = known
                .entry((&step.tool, step.args.view().raw()))
                .or_insert_with(|| self.fit(step, &formula(step)));
            fitted.push(Step {
                args: like.args.clone(),
                misfit: like.misfit.clone(),
                ..step.clone()
            });
        }
        fitted
    }
}
