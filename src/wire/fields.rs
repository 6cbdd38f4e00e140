//! Forgiving access to JSON. Servers omit a field, or send `null` or `""`, to mean the same thing.

use crate::json::{self, Object, Value};
use crate::message::Part;

pub(super) trait Fields {
    /// The member, or `null`.
    fn at(&self, key: &str) -> &Value;
    /// The member if it is a string, or `""`.
    fn text(&self, key: &str) -> &str;
    /// The member if it is an array, or no items.
    fn items(&self, key: &str) -> &[Value];
    /// Removes the member, and keeps the others in order.
    fn unset(&mut self, key: &str);

    /// Whether the member says anything.
    fn has(&self, key: &str) -> bool {
        !is_blank(self.at(key))
    }

    /// Of a schema: whether its `type` names this one.
    fn allows(&self, kind: &str) -> bool {
        self.text("type") == kind || self.items("type").iter().any(|named| *named == kind)
    }

    /// Sets a string member.
    fn put(&mut self, key: &str, text: &str) {
        self.set(key, text.into());
    }

    fn set(&mut self, key: &str, value: Value);

    /// Copies those members of `other` that say anything.
    fn merge(&mut self, other: &Value);

    /// Adds to the end of a string member.
    fn append(&mut self, key: &str, more: &str);

    /// Adds to the end of an array member.
    fn add(&mut self, key: &str, item: Value);
}

impl Fields for Value {
    fn at(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Value::Null)
    }

    fn text(&self, key: &str) -> &str {
        self.at(key).as_str().unwrap_or_default()
    }

    fn items(&self, key: &str) -> &[Value] {
        self.at(key).as_array().map(Vec::as_slice).unwrap_or_default()
    }

    fn unset(&mut self, key: &str) {
        json::take(self, key);
    }

    fn set(&mut self, key: &str, value: Value) {
        *self.slot(key) = value;
    }

    fn merge(&mut self, other: &Value) {
        for (key, value) in members(other) {
            if !is_blank(value) {
                self.set(key, value.clone());
            }
        }
    }

    fn append(&mut self, key: &str, more: &str) {
        match self.slot(key) {
            Value::String(text) => text.push_str(more),
            other => *other = more.into(),
        }
    }

    fn add(&mut self, key: &str, item: Value) {
        match self.slot(key) {
            Value::Array(items) => items.push(item),
            other => *other = Value::Array(vec![item]),
        }
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        _ => false,
    }
}

/// An object's members. Anything else has none.
pub(super) fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = value.as_object().into_iter().flat_map(Object::iter);
    members.map(|(name, value)| (name.as_str(), value))
}

/// The parts as an array.
pub(super) fn list(parts: &[Part], encode: fn(Part) -> Value) -> Value {
    let mut items = Vec::new();
    for part in parts {
        items.push(encode(*part));
    }
    Value::Array(items)
}

/// An object of strings.
pub(super) fn strings(members: &[(&str, &str)]) -> Value {
    let mut object = json::object([]);
    for (key, text) in members {
        object.put(key, text);
    }
    object
}

/// An object of one member.
pub(super) fn wrap(key: &str, value: Value) -> Value {
    let mut object = Value::Null;
    object.set(key, value);
    object
}

/// A text part, which every API writes alike.
pub(super) fn text_part(text: &str) -> Value {
    strings(&[("type", "text"), ("text", text)])
}

pub(super) fn message(role: &str, content: Value) -> Value {
    let mut message = strings(&[("role", role)]);
    message.set("content", content);
    message
}

/// Whether `word` is one of the `|`-separated words.
pub(super) fn is_among(word: &str, words: &str) -> bool {
    words.split('|').any(|known| known == word)
}

/// Whether `text` holds any of the `|`-separated phrases, which are in lower case.
pub(super) fn mentions(text: &str, phrases: &str) -> bool {
    let text = text.to_ascii_lowercase();
    phrases.split('|').any(|phrase| text.contains(phrase))
}
