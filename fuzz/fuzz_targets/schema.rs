//! Holds every schema function to its laws. An input is two JSON texts: a schema, then a value.

#![no_main]

#[path = "../../tests/support/schema_laws.rs"]
mod laws;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut texts = serde_json::Deserializer::from_slice(data).into_iter();
    if let (Some(Ok(schema)), Some(Ok(value))) = (texts.next(), texts.next()) {
        laws::hold(&schema, &value, &Substrings);
    }
});

/// Stands in for a regular expression engine, whose faults and speed are not under test.
struct Substrings;

impl askance::schema::Patterns for Substrings {
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        (!pattern.starts_with('(')).then(|| text.contains(pattern))
    }
}
