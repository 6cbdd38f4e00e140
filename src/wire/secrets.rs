//! Keeps credentials out of error messages, which are saved with the run and shown to people.

use super::fields::{members, mentions};
use crate::json::Value;
use crate::redact;

/// A shorter key, such as `x` or `none`, is hidden only where it stands as a word.
const DISTINCTIVE_LENGTH: usize = 8;
/// A gateway's error page can be long.
const MAX_MESSAGE_CHARS: usize = 2000;
const MASK: &str = "[redacted]";

/// Hides every credential among `headers` in `message`, and only then cuts it, so that no half is left.
pub(crate) fn redact(message: &str, headers: &Value) -> String {
    let (mut message, mut spellings) = (message.to_owned(), Vec::new());
    for (name, value) in members(headers) {
        if mentions(name, "auth|key|token|secret|cookie|password") {
            let value = value.as_str().unwrap_or_default().trim();
            // What follows a scheme, such as `Bearer`, may be quoted without it.
            for secret in [value, value.split_once(' ').map_or(value, |(_, rest)| rest.trim())] {
                if secret.len() < DISTINCTIVE_LENGTH {
                    message = hide_word(&message, secret);
                } else {
                    redact::learn(secret, &mut spellings);
                }
            }
        }
    }
    redact::mask(&message, &spellings, MASK).chars().take(MAX_MESSAGE_CHARS).collect()
}

fn hide_word(message: &str, secret: &str) -> String {
    let in_word = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    let (mut hidden, mut rest) = (String::new(), message);
    while let Some((before, after)) = rest.split_once(secret).filter(|_| !secret.is_empty()) {
        hidden.push_str(before);
        let by_chance = in_word(hidden.as_bytes().last()) || in_word(after.as_bytes().first());
        hidden.push_str(if by_chance { secret } else { MASK });
        rest = after;
    }
    hidden + rest
}
