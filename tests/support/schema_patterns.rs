//! ECMAScript regular expressions, as a JavaScript host supplies them.

pub struct Regexes;

impl askance::schema::Patterns for Regexes {
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        Some(regress::Regex::with_flags(pattern, "u").ok()?.find(text).is_some())
    }
}
