//! A call's arguments stay text from the wire to the tool, so that no number is rounded.

use crate::json::{self, Value};

/// Follows JSON text as it arrives, to tell where its outermost value closes.
#[derive(Default)]
pub(super) struct Nesting {
    depth: usize,
    quoted: bool,
    escaped: bool,
    pub closed: bool,
}

impl Nesting {
    /// Reads on. If the value closes within `text`, returns how many bytes that took.
    pub fn read(&mut self, text: &str) -> Option<usize> {
        let last = text.bytes().position(|byte| {
            match byte {
                b'"' if !self.escaped => self.quoted = !self.quoted,
                b'{' if !self.quoted => self.depth += 1,
                b'}' if !self.quoted => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            self.escaped = self.quoted && byte == b'\\' && !self.escaped;
            byte == b'}' && !self.quoted && self.depth == 0
        })?;
        self.closed = true;
        Some(last + 1)
    }
}

/// Arguments as text, whether they came as a string, as an object or not at all.
pub(super) fn as_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => json::text(other),
    }
}

/// Whether the text is the `{}` that some servers send ahead of the arguments, or after them.
pub(super) fn is_placeholder(text: &str) -> bool {
    text.trim().strip_prefix('{').is_some_and(|rest| rest.trim_start() == "}")
}

/// The one object in a text that holds it several times, or among placeholders.
pub(super) fn only_object(mut text: &str) -> Option<&str> {
    let mut only = "{}";
    while !text.trim_start().is_empty() {
        let (next, rest) = text.split_at_checked(Nesting::default().read(text)?)?;
        if is_placeholder(only) {
            only = next;
        } else if !is_placeholder(next) && !are_same(only, next) {
            return None;
        }
        text = rest;
    }
    Some(only)
}

/// Whether two texts are the same object, however each is written.
pub(super) fn are_same(one: &str, other: &str) -> bool {
    one == other || as_object(one).is_some_and(|one| Some(one) == as_object(other))
}

/// Arguments as an object, if they are one.
pub(super) fn as_object(text: &str) -> Option<Value> {
    json::parse(text).ok().filter(Value::is_object)
}
