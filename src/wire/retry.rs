//! Whether to try again, and when. The policy is that of OpenAI's and Anthropic's own clients.

use crate::json;

const FIRST_WAIT_MS: u32 = 500;
const MAX_DOUBLINGS: u32 = 4;
const MAX_ASKED_WAIT_MS: f64 = 60_000.0;

/// What a failure says about another attempt.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Advice {
    /// The same request may succeed later.
    pub retry: bool,
    pub wait: Option<Wait>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Wait {
    ForMs(f64),
    Until(f64),
}

/// What a response's headers ask for.
#[derive(Clone, Copy, Default)]
pub(super) struct Hints {
    retry: Option<bool>,
    wait: Option<Wait>,
}

impl Hints {
    pub fn read(header: &dyn Fn(&str) -> Option<String>) -> Self {
        let value = |name| json::parse(&header(name)?).ok();
        let number = |name, shift: i64| {
            let decimal = value(name)?.as_number()?.decimal();
            let (digits, exponent) = decimal.scaled()?;
            let scale = (0..(exponent + shift).abs().min(20)).fold(1.0, |scale, _| scale * 10.0);
            let size =
                if exponent + shift < 0 { digits as f64 / scale } else { digits as f64 * scale };
            Some(size * f64::from(decimal.sign))
        };
        let wait_ms = number("retry-after-ms", 0).or_else(|| number("retry-after", 3));
        let date = || http_date(&header("retry-after")?).map(Wait::Until);
        Self {
            retry: value("x-should-retry").and_then(|flag| flag.as_bool()),
            wait: wait_ms.map(Wait::ForMs).or_else(date),
        }
    }

    pub fn overrule(self, advice: &mut Advice) {
        advice.retry = self.retry.unwrap_or(advice.retry);
        advice.wait = self.wait;
    }
}

/// How long to wait after `retries` earlier retries. `random` is from 0 to 1.
pub(super) fn wait_ms(asked: Option<Wait>, retries: u32, now_ms: f64, random: f64) -> f64 {
    let asked = asked.map(|wait| match wait {
        Wait::ForMs(ms) => ms,
        Wait::Until(time) => time - now_ms,
    });
    let backoff = f64::from(FIRST_WAIT_MS << retries.min(MAX_DOUBLINGS)) * (1.0 - random / 4.0);
    asked.filter(|ms| (0.0..=MAX_ASKED_WAIT_MS).contains(ms)).unwrap_or(backoff)
}

/// Reads `Sun, 06 Nov 1994 08:49:37 GMT` as epoch milliseconds.
fn http_date(text: &str) -> Option<f64> {
    let number = |at: usize, digits: usize| {
        let mut digits = text.as_bytes().get(at..at + digits)?.iter();
        digits.try_fold(0, |sum, digit| Some(sum * 10 + char::from(*digit).to_digit(10)?))
    };
    // With the year starting in March, the leap day comes last and needs no case of its own.
    let month = "MarAprMayJunJulAugSepOctNovDecJanFeb".find(text.get(8..11)?)? as u32 / 3;
    let year = number(12, 4)?.checked_sub(month / 10)?;
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
    let days_since_1970 = (days + number(5, 2)?).checked_sub(719_469)?;
    let seconds = number(17, 2)? * 3600 + number(20, 2)? * 60 + number(23, 2)?;
    Some((f64::from(days_since_1970) * 86_400.0 + f64::from(seconds)) * 1000.0)
}
