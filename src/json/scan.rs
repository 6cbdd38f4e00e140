//! Checks on JSON text that a parsed value can no longer answer.

use super::Value;

/// The bytes that lie outside strings, with their offsets.
fn outside_strings(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut quoted, mut escaped) = (false, false);
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let was_quoted = quoted;
        quoted ^= byte == b'"' && !escaped;
        escaped = quoted && byte == b'\\' && !escaped;
        !was_quoted
    })
}

pub(super) fn deeper_than(text: &str, limit: usize) -> bool {
    let mut depth = 0_usize;
    text.len() > limit
        && outside_strings(text).any(|(_, byte)| {
            match byte {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth > limit
        })
}

/// The first number in the text that a JavaScript number would round.
pub(crate) fn inexact_number(text: &str) -> Option<&str> {
    let mut next = 0;
    outside_strings(text).find_map(|(at, byte)| {
        if at < next || !byte.is_ascii_digit() {
            return None;
        }
        let rest = text.get(at..)?;
        let is_numeric = |byte: &u8| byte.is_ascii_digit() || b".eE+-".contains(byte);
        let literal = rest.get(..rest.bytes().take_while(is_numeric).count())?;
        next = at + literal.len();
        is_rounded(literal).then_some(literal)
    })
}

fn is_rounded(literal: &str) -> bool {
    // A double holds any fifteen digits.
    if literal.len() <= 15 && !literal.bytes().any(|byte| byte.eq_ignore_ascii_case(&b'e')) {
        return false;
    }
    let Some(number) = super::parse(literal).ok().and_then(|value| value.as_f64()) else {
        return true;
    };
    significant_digits(literal) != significant_digits(&super::text(&Value::from(number)))
}

fn significant_digits(literal: &str) -> Vec<u8> {
    let mantissa = literal.bytes().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
    let mut digits: Vec<u8> =
        mantissa.filter(u8::is_ascii_digit).skip_while(|digit| *digit == b'0').collect();
    while digits.pop_if(|digit| *digit == b'0').is_some() {}
    digits
}

/// Rewrites each `\u` escape that is half of a surrogate pair as U+FFFD.
pub(super) fn mend_surrogates(text: &str) -> String {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = String::with_capacity(text.len());
    let (mut copied, mut at) = (0, 0);
    while let Some(byte) = text.as_bytes().get(at) {
        at += match (byte, unit(at)) {
            (b'\\', Some(0xD800..=0xDBFF)) if matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) => 12,
            (b'\\', Some(0xD800..=0xDFFF)) => {
                mended.push_str(text.get(copied..at).unwrap_or_default());
                mended.push_str("\\ufffd");
                copied = at + 6;
                6
            }
            (b'\\', _) => 2,
            _ => 1,
        };
    }
    mended + text.get(copied..).unwrap_or_default()
}
