//! A call, and what is decided about it.

use std::fmt::{self, Display};

use super::{Keyword, RuleId};
use crate::syntax::Json;

/// Milliseconds since 1970-01-01T00:00:00Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(pub i64);

impl Instant {
    /// RFC 3339; a space may stand for the `T`, and a time with no offset is UTC.
    pub fn parse(text: &str) -> Option<Self> {
        let civil = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
        text.parse::<jiff::Timestamp>().ok().or_else(civil).map(|time| Self(time.as_millisecond()))
    }

    pub fn is_writable(self) -> bool {
        jiff::Timestamp::from_millisecond(self.0).is_ok()
    }
}

impl Display for Instant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match jiff::Timestamp::from_millisecond(self.0) {
            Ok(time) if self.0 % 1000 == 0 => write!(f, "{time}"),
            Ok(time) => write!(f, "{time:.3}"),
            Err(_) => f.write_str("the year 10000"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub tool: &'a str,
    /// None where the source kept no arguments.
    pub args: Option<Json<'a>>,
    pub grant: &'a str,
    pub at: Instant,
}

impl Call<'_> {
    pub const DEFAULT_GRANT: &'static str = "default";
    /// The most copies of a call that one trace line may stand for.
    pub const MAX_REPEAT: u64 = 10_000_000;
}

/// What the server answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Ok,
    ToolError,
    /// The only outcome that gives quota back.
    RpcError,
    Pending,
}

impl Keyword for Outcome {
    const ALL: &[(&str, Self)] =
        &[("ok", Self::Ok), ("tool_error", Self::ToolError), ("rpc_error", Self::RpcError), ("pending", Self::Pending)];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    Deny,
}

impl Keyword for Verdict {
    const ALL: &[(&str, Self)] = &[("allow", Self::Allow), ("deny", Self::Deny)];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Allow,
    Deny(Denial),
    /// Arises only from calls whose arguments were not recorded.
    Undecidable(Doubt),
}

impl Decision {
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Deny(_) => "deny",
            Self::Undecidable(_) => "undecidable",
        }
    }

    pub fn denial(self) -> Option<Denial> {
        match self {
            Self::Deny(denial) => Some(denial),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denial {
    pub rule: RuleId,
    /// Set for a limit that had no room; a limit that denies without it could not read its amount.
    pub shortfall: Option<Shortfall>,
    /// An earlier limit, whose count is in doubt, may have denied the call first.
    pub rival: Option<RuleId>,
}

impl From<RuleId> for Denial {
    fn from(rule: RuleId) -> Self {
        Self { rule, shortfall: None, rival: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    pub used: i64,
    pub cost: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The rules of this tool read arguments.
    Arguments(usize),
    /// This limit has room only if earlier undecidable calls used none.
    Quota(RuleId),
}
