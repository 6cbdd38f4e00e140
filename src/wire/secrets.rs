//! Keeps credentials out of error messages, which are saved with the run and shown to people.

use super::fields::{members, mentions};
use crate::json::Value;

/// A shorter key, such as `x` or `none`, is hidden only where it stands as a word.
const DISTINCTIVE_LENGTH: usize = 8;

/// Hides every credential among `headers` wherever it occurs in `message`.
pub(crate) fn redact(message: &str, headers: &Value) -> String {
    let mut message = message.to_owned();
    for (name, value) in members(headers) {
        if mentions(name, "auth|key|token|secret|cookie|password") {
            let value = value.as_str().unwrap_or_default().trim();
            // What follows a scheme, such as `Bearer`, may be quoted without it.
            let secret = value.split_once(' ').map_or(value, |(_, rest)| rest.trim());
            message = hide(&hide(&message, value), secret);
        }
    }
    message
}

fn hide(message: &str, secret: &str) -> String {
    let in_word = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    let (mut hidden, mut rest) = (String::new(), message);
    while let Some((before, after)) = rest.split_once(secret).filter(|_| !secret.is_empty()) {
        hidden.push_str(before);
        let by_chance = secret.len() < DISTINCTIVE_LENGTH
            && (in_word(hidden.as_bytes().last()) || in_word(after.as_bytes().first()));
        hidden.push_str(if by_chance { secret } else { "[redacted]" });
        rest = after;
    }
    hidden + rest
}
