//! How far one grant can go with one tool in a day.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::analysis::{Answer, Counted, Formula, Measure, Range, Solver, may_be_callable};
use crate::engine::Draw;
use crate::model::{ArgPath, CatalogTool, Effect, Policy, Rules, Test, Tool, Value, Window};
use crate::risk::is_amount;
use crate::text::json::Kind;

/// In order of risk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Hidden,
    Denied,
    Conditional,
    Open,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hidden => "hidden",
            Self::Denied => "denied",
            Self::Conditional => "conditional",
            Self::Open => "open",
        }
    }

    pub fn is_callable(self) -> bool {
        self >= Self::Conditional
    }
}

/// No grant passes the figure in a day.
#[derive(Clone, Copy, PartialEq)]
pub enum Most {
    Reached(f64),
    /// No calls were found that reach it.
    UpTo(f64),
    Unbounded,
    /// The analysis gave up.
    Unknown,
}

impl Most {
    fn new(most: Answer<Option<f64>>, is_reached: impl FnOnce(f64) -> bool) -> Self {
        match most {
            Ok(Some(most)) if most == 0.0 || is_reached(most) => Self::Reached(most),
            Ok(Some(most)) => Self::UpTo(most),
            Ok(None) => Self::Unbounded,
            Err(_) => Self::Unknown,
        }
    }

    pub fn figure(self) -> Option<f64> {
        match self {
            Self::Reached(figure) | Self::UpTo(figure) => Some(figure),
            Self::Unbounded | Self::Unknown => None,
        }
    }
}

/// The sum of one argument's positive amounts.
pub struct Total {
    pub path: ArgPath,
    pub most: Most,
    /// Why it may pass a budget on that argument.
    pub leak: Option<&'static str>,
}

pub struct Reach {
    pub access: Access,
    pub calls: Most,
    pub totals: Vec<Total>,
}

/// A policy, ready to be asked about one tool after another.
pub struct Reaches<'a> {
    policy: &'a Policy,
    /// By slot, the tools that may take the counter down with a negative amount. The certain ones come first.
    refillers: HashMap<usize, Vec<usize>>,
}

impl<'a> Reaches<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let mut refillers = HashMap::<usize, Vec<usize>>::default();
        for (index, tool) in policy.tools.iter().enumerate() {
            if policy.standing(&tool.name).hidden.is_some() {
                continue;
            }
            for draw in Draw::all(policy, Some(index)) {
                let Some(path) = draw.path else { continue };
                let negative = Formula::amount(path, Range::at_most(-1 - draw.fixed));
                let refill = Formula::passing(Some(tool)).and(negative);
                match refill.is_possible(&mut Solver::quick()) {
                    Ok(false) => {}
                    Ok(true) => refillers.entry(draw.slot).or_default().insert(0, index),
                    Err(_) => refillers.entry(draw.slot).or_default().push(index),
                }
            }
        }
        Self { policy, refillers }
    }

    /// `entry` is the tool's in the catalog.
    pub fn of(&self, name: &str, entry: Option<&CatalogTool>) -> Reach {
        let closed = |access| Reach {
            access,
            calls: Most::Reached(0.0),
            totals: Vec::new(),
        };
        let standing = self.policy.standing(name);
        if standing.hidden.is_some() {
            return closed(Access::Hidden);
        }
        if standing.listed.is_none() && self.policy.default == Effect::Deny {
            return closed(Access::Denied);
        }
        let policy = self.part_for(standing.listed);
        if !may_be_callable(&policy, name, &mut Solver::quick()) {
            return closed(Access::Denied);
        }
        let listed = policy.standing(name).listed;
        let tool = Callable {
            policy: &policy,
            name,
            rules: listed.map(|index| &policy.tools[index]),
            draws: Draw::all(&policy, listed),
            entry,
        };
        let has_conditions = tool
            .rules
            .is_some_and(|rules| rules.conditions().next().is_some());
        let calls = tool.most_calls();
        let total = |path: ArgPath| {
            let most = tool.most_total(&path, calls);
            Total {
                leak: self.leak(standing.listed, &path, most),
                path,
                most,
            }
        };
        Reach {
            access: if has_conditions || !tool.draws.is_empty() {
                Access::Conditional
            } else {
                Access::Open
            },
            calls,
            totals: tool.amounts().into_iter().map(total).collect(),
        }
    }

    /// The rules that bear on one tool, so that a question costs no more in a large policy than in a small one.
    ///
    /// Another tool helps only by giving quota back. One that can makes the counter cap nothing, so a few stand for all.
    fn part_for(&self, tool: Option<usize>) -> Policy {
        const FEW: usize = 3;
        let mut kept = BTreeSet::from_iter(tool);
        for limit in self.policy.limits_for(tool) {
            kept.extend(
                self.refillers
                    .get(&limit.slot)
                    .into_iter()
                    .flatten()
                    .take(FEW),
            );
        }
        Policy::new(Rules {
            default: self.policy.default,
            hide: Vec::new(),
            all_tools: self.policy.all_tools.clone(),
            tools: kept
                .into_iter()
                .map(|index| self.policy.tools[index].clone())
                .collect(),
        })
    }

    fn leak(&self, tool: Option<usize>, path: &ArgPath, most: Most) -> Option<&'static str> {
        let draws = Draw::all(self.policy, tool).into_iter();
        let budgets = draws.filter(|draw| draw.path == Some(path));
        let (daily, slot) = budgets
            .filter_map(|draw| Some((draw.room.most()? * windows_a_day(&draw), draw.slot)))
            .min()?;
        if most == Most::Unknown || most.figure().is_some_and(|most| most <= daily as f64) {
            None
        } else if self.refillers.contains_key(&slot) {
            Some("a negative amount gives quota back")
        } else {
            Some("a limit does not count fractions")
        }
    }
}

fn windows_a_day(draw: &Draw) -> i128 {
    (Window::Day.millis() / draw.counter.window.millis()).into()
}

/// A tool that is not proved to be always denied.
struct Callable<'a> {
    policy: &'a Policy,
    name: &'a str,
    rules: Option<&'a Tool>,
    draws: Vec<Draw<'a>>,
    entry: Option<&'a CatalogTool>,
}

impl Callable<'_> {
    /// The arguments that a limit adds up, and those of the rules and the catalog that are named like money.
    fn amounts(&self) -> BTreeSet<ArgPath> {
        let mut paths: BTreeSet<ArgPath> = self
            .draws
            .iter()
            .filter_map(|draw| draw.path.cloned())
            .collect();
        for condition in self.rules.iter().flat_map(|rules| rules.conditions()) {
            let is_money = condition
                .path
                .keys()
                .last()
                .is_some_and(|key| is_amount(key));
            if is_money && matches!(condition.test, Test::Compare(..)) {
                paths.insert(condition.path.clone());
            }
        }
        if let Some(entry) = self.entry {
            for (key, property) in entry.root().members() {
                let path = ArgPath::of([key.to_owned()]);
                if is_amount(key) && property.may_be(Kind::Number) {
                    paths.insert(path);
                }
            }
        }
        paths
    }

    fn measure<'m>(&'m self, of: Option<&'m ArgPath>) -> Measure<'m> {
        let property = of.and_then(|path| self.entry?.property(path.keys()));
        let default = property.and_then(|property| property.defaults().next()?.as_f64());
        Measure {
            tools: vec![Counted {
                name: self.name,
                default,
            }],
            window: Window::Day,
            of,
        }
    }

    fn most_calls(&self) -> Most {
        let most = self.measure(None).most(self.policy, &mut Solver::quick());
        Most::new(most, |most| {
            let solver = &mut Solver::quick();
            let mut cheapest = Formula::passing(self.rules);
            for path in self.draws.iter().filter_map(|draw| draw.path) {
                if let Ok(Some(least)) = cheapest.smallest(path, Range::at_least(0), solver) {
                    cheapest = cheapest.and(Formula::amount(path, Range::exactly(least)));
                }
            }
            self.repeats(cheapest).is_some_and(|calls| calls >= most)
        })
    }

    fn most_total(&self, path: &ArgPath, calls: Most) -> Most {
        let most = self
            .measure(Some(path))
            .most(self.policy, &mut Solver::quick());
        Most::new(most, |most| {
            let reaches_with = |amount: f64| {
                let exactly = Formula::test(path, Test::Eq(Value::number(amount)));
                self.repeats(exactly)
                    .is_some_and(|calls| calls * amount >= most)
            };
            if calls
                .figure()
                .is_some_and(|calls| reaches_with(most / calls))
            {
                return true;
            }
            let largest = Formula::passing(self.rules).largest(
                path,
                Range::at_least(1),
                &mut Solver::quick(),
            );
            matches!(largest, Ok(Some(amount)) if reaches_with(amount as f64))
        })
    }

    /// How often in a day a grant can repeat one allowed call that meets `such_that`.
    ///
    /// Windows nest, so the tightest limit decides. A search for mixed calls would show more figures to be reached, but
    /// takes too long to run for each tool.
    fn repeats(&self, such_that: Formula) -> Option<f64> {
        let call = Formula::passing(self.rules).and(such_that);
        let args = call.solve(&mut Solver::quick()).ok()??;
        let fitting = self.draws.iter().map(|draw| {
            let in_window = draw.room.times(draw.cost(args.view()));
            in_window.saturating_mul(windows_a_day(draw))
        });
        fitting.min().map(|calls| calls as f64)
    }
}
