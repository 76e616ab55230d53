//! What is decided about a call.

use super::keyword::Keyword;
use super::rules::RuleId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Allow,
    /// A question is one too, so that whatever cannot ask denies.
    Deny(Denial),
    /// Arises only from calls whose arguments were not recorded.
    Undecidable(Doubt),
}

/// A decision, without its cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expectation {
    Allow,
    Ask,
    Deny,
}

impl Keyword for Expectation {
    const ALL: &[(&str, Self)] = &[
        ("allow", Self::Allow),
        ("ask", Self::Ask),
        ("deny", Self::Deny),
    ];
}

impl Decision {
    /// The expectation that it meets.
    pub fn kind(self) -> Option<Expectation> {
        match self {
            Self::Allow => Some(Expectation::Allow),
            Self::Deny(denial) if denial.asks => Some(Expectation::Ask),
            Self::Deny(_) => Some(Expectation::Deny),
            Self::Undecidable(_) => None,
        }
    }

    pub fn name(self) -> &'static str {
        self.kind().map_or("undecidable", Keyword::name)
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
    /// Set if a limit had no room. A limit that denies without a shortfall could not read its amount.
    pub shortfall: Option<Shortfall>,
    /// An earlier limit, whose count is in doubt, may have denied the call first.
    pub rival: Option<RuleId>,
    /// Only entries that ask stop the call. It has used quota, as it may yet run.
    pub asks: bool,
}

impl From<RuleId> for Denial {
    fn from(rule: RuleId) -> Self {
        Self {
            rule,
            shortfall: None,
            rival: None,
            asks: false,
        }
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
