//! The rule that PolicyLayer recommends for each category.

use serde_json::{Map, Value, json};

use super::category::Category;

/// The recommended calls a minute. A destructive or financial tool that stays callable is held to the rate of execute.
pub fn rate(category: Category) -> Option<i64> {
    match category {
        Category::Read => None,
        Category::Other => Some(60),
        Category::Write => Some(30),
        Category::Execute | Category::Destructive | Category::Financial => Some(10),
    }
}

/// Ten times the recommended rate, kept up for a day. A limit above this is loose.
pub fn most_a_day(category: Category) -> Option<i64> {
    Some(10 * rate(category)? * 1440)
}

pub fn limit(counter: &str, max: i64) -> Value {
    json!({ "counter": counter, "window": "minute", "max": max, "scope": "grant" })
}

/// The rule that a tool starts with.
#[derive(Clone, Copy)]
pub enum Start {
    Hidden,
    Denied,
    /// To the rate of this category, if that has one.
    Limited(Category),
}

impl Start {
    pub fn of(category: Category) -> Self {
        match category {
            Category::Destructive => Self::Hidden,
            Category::Financial => Self::Denied,
            _ => Self::Limited(category),
        }
    }
}

/// A whole policy for these tools, in their order.
pub fn policy(tools: &[(&str, Start)]) -> Value {
    let (mut hide, mut listed) = (Vec::new(), Map::new());
    for (name, start) in tools {
        let rules = match start {
            Start::Hidden => {
                hide.push(*name);
                continue;
            }
            Start::Denied => {
                json!({ "deny_if": [{ "conditions": [], "on_deny": "A person must approve this." }] })
            }
            Start::Limited(category) => match rate(*category) {
                Some(max) => json!({ "limits": [limit(&format!("{name}_rate"), max)] }),
                None => json!({}),
            },
        };
        listed.insert((*name).to_owned(), rules);
    }
    let mut policy = json!({ "version": "1", "default": "deny" });
    if !hide.is_empty() {
        policy["hide"] = hide.into();
    }
    if !listed.is_empty() {
        policy["tools"] = listed.into();
    }
    policy
}
