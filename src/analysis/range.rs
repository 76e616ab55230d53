//! The costs that an `increment_from` argument can have.

use crate::engine::Room;
use crate::model::{ArgPath, Comparison, Formula, Number, Test};

/// Whole costs from `low` to `high`. Costs saturate, so the ends of `ANY` stand for everything beyond them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub const ANY: Self = Self {
        low: i64::MIN as i128,
        high: i64::MAX as i128,
    };

    pub fn new(low: i128, high: i128) -> Self {
        Self {
            low: low.max(Self::ANY.low),
            high: high.min(Self::ANY.high),
        }
    }

    pub fn exactly(cost: i128) -> Self {
        Self::new(cost, cost)
    }

    pub fn at_most(high: i128) -> Self {
        Self::new(i128::MIN, high)
    }

    pub fn at_least(low: i128) -> Self {
        Self::new(low, i128::MAX)
    }

    pub fn fitting(room: Room) -> Self {
        room.most().map_or(Self::ANY, Self::at_most)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// Bounds on the number itself, before its fraction is cut toward zero.
    fn tests(self) -> [Test; 2] {
        let compare = |comparison, bound| Test::Compare(comparison, Number::new(bound));
        let lower = match self.low {
            low if low == Self::ANY.low => compare(Comparison::Gte, f64::MIN),
            low if low > 0 => compare(Comparison::Gte, rounded_up(low)),
            low => compare(Comparison::Gt, -rounded_up(1 - low)),
        };
        let upper = match self.high {
            high if high == Self::ANY.high => compare(Comparison::Lte, f64::MAX),
            high if high >= 0 => compare(Comparison::Lt, rounded_up(high + 1)),
            high => compare(Comparison::Lte, -rounded_up(-high)),
        };
        [lower, upper]
    }
}

/// The least double that is not below `whole`.
fn rounded_up(whole: i128) -> f64 {
    let near = whole as f64;
    if (near as i128) < whole {
        near.next_up()
    } else {
        near
    }
}

impl Formula {
    /// The argument is a number that costs something in `range`, once its fraction is cut.
    pub fn amount(path: &ArgPath, range: Range) -> Self {
        if range.is_empty() {
            return Self::never();
        }
        Self::all(range.tests().map(|test| Self::test(path, test)))
    }
}
