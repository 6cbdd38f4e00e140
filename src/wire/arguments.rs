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

/// Arguments as an object, if they are one.
pub(super) fn as_object(text: &str) -> Option<Value> {
    json::parse(text).ok().filter(Value::is_object)
}
