//! A number is its text. It is compared in decimal, and never passes through a float.

use std::cmp::Ordering;

/// A JSON number, of any size and precision.
#[derive(Clone, Debug)]
pub struct Number(pub(super) String);

/// A number's one normal form: `sign × 0.digits × 10^magnitude`.
#[derive(PartialEq)]
pub(crate) struct Decimal {
    /// -1, 0 or 1.
    pub(crate) sign: i8,
    pub(crate) magnitude: i64,
    /// From 0 to 9, with no zero at either end.
    pub(crate) digits: Vec<u8>,
}

impl Number {
    /// The number, as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The number, if it is whole and fits.
    pub fn as_u64(&self) -> Option<u64> {
        self.0.parse().ok().or_else(|| {
            let decimal = self.decimal();
            let (digits, exponent) = decimal.scaled().filter(|_| decimal.sign >= 0)?;
            digits.checked_mul(10_u64.checked_pow(exponent.try_into().ok()?)?)
        })
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.decimal().exponent() >= 0
    }

    /// Whether it is plain to see that a JavaScript number holds it. A longer one may fit too.
    pub(crate) fn surely_fits_a_double(&self) -> bool {
        let Decimal { magnitude, digits, .. } = self.decimal();
        (digits.len() <= 15 && (-300..=300).contains(&magnitude))
            || self.as_u64().is_some_and(|whole| whole < 1 << 53)
    }

    pub(crate) fn decimal(&self) -> Decimal {
        let (mut digits, mut magnitude, mut is_fraction) = (Vec::new(), 0_i64, false);
        let mut bytes = self.0.bytes();
        for byte in bytes.by_ref().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e')) {
            match byte {
                b'.' => is_fraction = true,
                b'0' if digits.is_empty() => magnitude -= i64::from(is_fraction),
                b'0'..=b'9' => {
                    digits.push(byte - b'0');
                    magnitude += i64::from(!is_fraction);
                }
                _ => {}
            }
        }
        let (mut exponent, mut direction) = (0_i64, 1);
        for byte in bytes {
            match byte {
                b'-' => direction = -1,
                // Far beyond any double, and far from overflowing.
                b'0'..=b'9' => exponent = (exponent * 10 + i64::from(byte - b'0')).min(1 << 48),
                _ => {}
            }
        }
        while digits.pop_if(|digit| *digit == 0).is_some() {}
        if digits.is_empty() {
            return Decimal { sign: 0, magnitude: 0, digits };
        }
        let sign = if self.0.starts_with('-') { -1 } else { 1 };
        Decimal { sign, magnitude: magnitude + direction * exponent, digits }
    }
}

impl Decimal {
    fn exponent(&self) -> i64 {
        self.magnitude - self.digits.len() as i64
    }

    /// Its size as `digits × 10^exponent`, if the digits fit.
    pub(crate) fn scaled(&self) -> Option<(u64, i64)> {
        let append = |whole: u64, digit: &u8| whole.checked_mul(10)?.checked_add((*digit).into());
        Some((self.digits.iter().try_fold(0, append)?, self.exponent()))
    }
}

impl From<u64> for Number {
    fn from(whole: u64) -> Self {
        Self(whole.to_string())
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let (a, b) = (self.decimal(), other.decimal());
        let by_size = a.magnitude.cmp(&b.magnitude).then_with(|| a.digits.cmp(&b.digits));
        a.sign.cmp(&b.sign).then(if a.sign < 0 { by_size.reverse() } else { by_size })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.cmp(other).is_eq()
    }
}

impl Eq for Number {}
