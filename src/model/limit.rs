//! Rate limits and budgets.

use std::fmt::{self, Display};

use super::condition::ArgPath;
use super::instant::Instant;
use super::keyword::Keyword;
use crate::text::json::Json;
use crate::text::words::{count, grouped, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Window {
    Minute,
    Hour,
    Day,
}

impl Keyword for Window {
    const ALL: &[(&str, Self)] = &[
        ("minute", Self::Minute),
        ("hour", Self::Hour),
        ("day", Self::Day),
    ];
}

impl Window {
    pub fn millis(self) -> i64 {
        match self {
            Self::Minute => 60_000,
            Self::Hour => 3_600_000,
            Self::Day => 86_400_000,
        }
    }

    /// How many windows of this length one `other` overlaps.
    pub fn count_in(self, other: Self) -> i128 {
        (other.millis() / self.millis()).max(1).into()
    }

    /// When the window that holds `at` ends. Windows are fixed and aligned to UTC.
    pub fn end(self, at: Instant) -> Instant {
        Instant(at.0.saturating_add(self.millis() - at.0.rem_euclid(self.millis())))
    }

    /// `a minute`, `an hour`.
    pub fn each(self) -> &'static str {
        match self {
            Self::Minute => "a minute",
            Self::Hour => "an hour",
            Self::Day => "a day",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Grant,
    Policy,
    Server,
    Global,
}

impl Keyword for Scope {
    const ALL: &[(&str, Self)] = &[
        ("grant", Self::Grant),
        ("policy", Self::Policy),
        ("server", Self::Server),
        ("global", Self::Global),
    ];
}

/// Limits that agree in all three fields count together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Counter {
    pub name: String,
    pub window: Window,
    pub scope: Scope,
}

impl Counter {
    /// Whether all grants count together.
    pub fn is_pooled(&self) -> bool {
        self.scope != Scope::Grant
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cost {
    Fixed(i64),
    From(ArgPath),
}

impl Cost {
    /// None where the argument is missing or no number. A fraction is cut toward zero.
    pub fn of(&self, args: Json) -> Option<i64> {
        match self {
            Self::Fixed(cost) => Some(*cost),
            Self::From(path) => path.find(args)?.as_f64().map(|amount| amount as i64),
        }
    }

    pub fn path(&self) -> Option<&ArgPath> {
        match self {
            Self::Fixed(_) => None,
            Self::From(path) => Some(path),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    pub counter: Counter,
    pub max: i64,
    pub cost: Cost,
    pub on_deny: Option<String>,
}

/// `10 calls a minute`; ``5,000 of `args.amount` a day across all grants``.
impl Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (max, each) = (grouped(self.max), self.counter.window.each());
        match &self.cost {
            Cost::Fixed(1) => write!(f, "{} {each}", count(self.max, "call")),
            Cost::Fixed(cost) => write!(f, "{max} {each} at {} a call", grouped(cost)),
            Cost::From(path) => write!(f, "{max} of {} {each}", quote(&path.to_string())),
        }?;
        if self.counter.is_pooled() {
            f.write_str(" across all grants")?;
        }
        Ok(())
    }
}

/// A limit as a reader finds it, in either version of a policy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LimitName {
    /// None for a limit of `all_tools`.
    pub tool: Option<String>,
    pub counter: String,
}

impl Display for LimitName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let owner = self.tool.as_deref().unwrap_or("all_tools");
        write!(f, "{} of {}", quote(&self.counter), quote(owner))
    }
}
