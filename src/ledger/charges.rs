//! `meta.charges` in an enforced log: what a call cost then, and what it costs under today's limits.

use serde_json::{Value, json};

use crate::engine::Charge;
use crate::model::{Call, Cost, Counter, Keyword, Limit, Policy, Scope, Window};
use crate::text::json::Json;

/// For a call that `policy` allows.
pub fn write(policy: &Policy, call: &Call) -> Value {
    let args = call.args.unwrap_or(Json::EMPTY_OBJECT);
    let write_one = |limit: &Limit| {
        let cost = match &limit.cost {
            Cost::Fixed(cost) => json!(cost),
            Cost::From(path) => json!(path.to_string()),
        };
        Some(json!({
            "counter": limit.counter.name,
            "window": limit.counter.window.name(),
            "scope": limit.counter.scope.name(),
            "amount": limit.cost.of(args)?,
            "cost": cost,
        }))
    };
    limits(policy, call).filter_map(write_one).collect()
}

fn limits<'p>(policy: &'p Policy, call: &Call) -> impl Iterator<Item = &'p Limit> + use<'p> {
    let tool = policy.standing(call.tool).listed;
    policy.limits_for(tool).map(|placed| placed.limit)
}

struct Logged<'a> {
    charge: Charge,
    /// A fixed cost, or the path of the amount. A log need not have it.
    cost: Option<Json<'a>>,
}

fn read(json: Json<'_>) -> Option<Logged<'_>> {
    // One pass, since a start reads every charge in the log.
    let (mut name, mut window, mut scope, mut amount, mut cost) = (None, None, None, None, None);
    for member in json.members() {
        match &*member.name() {
            "counter" => name = member.value.as_str(),
            "window" => window = Window::named(&member.value.as_str()?),
            "scope" => scope = Scope::named(&member.value.as_str()?),
            "amount" => amount = member.value.as_whole(),
            "cost" => cost = Some(member.value),
            _ => {}
        }
    }
    let counter = Counter {
        name: name?.into_owned(),
        window: window?,
        scope: scope?,
    };
    let amount = amount?;
    Some(Logged {
        charge: Charge { counter, amount },
        cost,
    })
}

#[derive(Default)]
pub struct Recount {
    pub charges: Vec<Charge>,
    /// The names of the counters for which the log does not have this call's amount.
    pub unweighed: Vec<String>,
}

/// Weighs a call that ran by the limits that `policy` has now. `logged` is its `meta.charges`.
pub fn recount(policy: &Policy, call: &Call, logged: Json) -> Recount {
    let logged: Vec<Logged> = logged.items().filter_map(read).collect();
    let args = call.args.unwrap_or(Json::EMPTY_OBJECT);
    let mut recount = Recount::default();
    for limit in limits(policy, call) {
        let mut amount = limit.cost.of(args).or_else(|| same_amount(limit, &logged));
        if amount.is_none() {
            // The old charge stands, so that an edit never resets a counter.
            let old = same_counter(&limit.counter, &logged);
            amount = old.map(|old| old.charge.amount);
            if old.is_none_or(|old| old.cost.is_some()) {
                recount.unweighed.push(limit.counter.name.clone());
            }
        }
        if let Some(amount) = amount {
            let counter = limit.counter.clone();
            recount.charges.push(Charge { counter, amount });
        }
    }
    // Other tools may still draw on a counter that this one has left.
    for Logged { charge, .. } in logged {
        if limits(policy, call).all(|limit| limit.counter != charge.counter) {
            recount.charges.push(charge);
        }
    }
    recount
}

/// A redacted amount survives in any charge that was taken from the same argument.
fn same_amount(limit: &Limit, logged: &[Logged]) -> Option<i64> {
    let path = limit.cost.path()?.to_string();
    let is_from_path = |old: &&Logged| old.cost.and_then(Json::as_str).as_deref() == Some(&path);
    Some(logged.iter().find(is_from_path)?.charge.amount)
}

/// Failing an exact match, the counter's window or scope was edited.
fn same_counter<'a>(counter: &Counter, logged: &'a [Logged<'a>]) -> Option<&'a Logged<'a>> {
    let exact = logged.iter().find(|old| old.charge.counter == *counter);
    exact.or_else(|| {
        logged
            .iter()
            .find(|old| old.charge.counter.name == counter.name)
    })
}
