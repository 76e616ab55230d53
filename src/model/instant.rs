//! The time of a call.

use std::fmt::{self, Display};

use jiff::civil::{Date, date};

const EPOCH: Date = date(1970, 1, 1);
/// Of those that `jiff` takes.
const LAST_WHOLE_DAY: Date = date(9999, 12, 29);

/// Milliseconds since 1970-01-01T00:00:00Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(pub i64);

impl Instant {
    /// RFC 3339; a space may stand for the `T`, and a time with no offset is UTC.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_usual(text.as_bytes()).or_else(|| Self::parse_any(text))
    }

    /// Reads only `2026-01-05T09:00:00Z` and `…00.250Z`, in a fifth of the time of `parse_any`.
    /// Nearly every trace has one of these on every line.
    fn parse_usual(text: &[u8]) -> Option<Self> {
        let (head, rest) = text.split_first_chunk::<19>()?;
        if [head[4], head[7], head[10], head[13], head[16]] != *b"--T::" {
            return None;
        }
        let millis = match rest {
            [b'Z'] => 0,
            [b'.', digits @ .., b'Z'] if digits.len() == 3 => decimal(digits)?,
            _ => return None,
        };
        let two = |at: usize| decimal(&head[at..at + 2]).map(|number| number as i8);
        let date = Date::new(decimal(&head[..4])?, two(5)?, two(8)?).ok()?;
        let [hour, minute, second] = [two(11)?, two(14)?, two(17)?].map(i64::from);
        if hour > 23 || minute > 59 || second > 59 || date > LAST_WHOLE_DAY {
            return None;
        }
        let seconds = date.duration_since(EPOCH).as_secs() + hour * 3600 + minute * 60 + second;
        Some(Self(seconds * 1000 + i64::from(millis)))
    }

    fn parse_any(text: &str) -> Option<Self> {
        let civil = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
        text.parse::<jiff::Timestamp>()
            .ok()
            .or_else(civil)
            .map(|time| Self(time.as_millisecond()))
    }

    pub fn now() -> Self {
        let since = std::time::SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default();
        Self(since.as_millis() as i64)
    }

    /// As `2026-01-05`.
    pub fn day(self) -> String {
        self.to_string()
            .chars()
            .take_while(|letter| *letter != 'T')
            .collect()
    }

    pub fn is_writable(self) -> bool {
        jiff::Timestamp::from_millisecond(self.0).is_ok()
    }
}

/// The value of up to four ASCII digits.
fn decimal(digits: &[u8]) -> Option<i16> {
    let mut number = 0;
    for digit in digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        number = number * 10 + i16::from(digit - b'0');
    }
    Some(number)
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

#[cfg(test)]
mod tests {
    use super::Instant;
    use crate::testing::{check, damaged};

    #[test]
    fn the_quick_reading_of_a_time_agrees_with_the_full_one() {
        check(
            3000,
            damaged(
                r"[2-9][0-9]{3}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-6][0-9]:[0-6][0-9](\.[0-9]{3})?Z",
            ),
            |text| {
                assert_eq!(Instant::parse(&text), Instant::parse_any(&text));
            },
        );
    }
}
