//! Regular expressions and random ids, which a JavaScript host has built in.

use crate::schema::Patterns;

/// ECMAScript's regular expressions, as JSON Schema has them.
pub(super) struct Regexes;

impl Patterns for Regexes {
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        // Unicode mode refuses some that people write, such as `\-`.
        let regex =
            regress::Regex::with_flags(pattern, "u").or_else(|_| regress::Regex::new(pattern));
        Some(regex.ok()?.find(text).is_some())
    }
}

pub(super) fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
