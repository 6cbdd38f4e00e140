//! The one door through which JSON enters and leaves the crate.

mod compare;
mod decode;
mod edit;
mod scan;

pub(crate) use compare::{digest, same};
pub(crate) use decode::{decode, present};
pub(crate) use edit::{merge, retain, set, take};
pub(crate) use scan::inexact_number;

use serde::{Deserialize, Serialize};
pub use serde_json::Value;

/// A JSON object, with its keys in the order they were written.
pub type Object = serde_json::Map<String, Value>;

/// How deep any document may nest. It bounds every recursion, so the stack cannot overflow.
pub(crate) const MAX_DEPTH: usize = 256;

/// Parses JSON text. A leading byte order mark is skipped, and half of a surrogate pair, as
/// left by slicing an emoji, becomes U+FFFD.
pub(crate) fn parse(text: &str) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{feff}');
    if scan::deeper_than(text, MAX_DEPTH) {
        return Err(format!("nested more than {MAX_DEPTH} levels deep"));
    }
    parse_strictly(text).or_else(|_| parse_strictly(&scan::mend_surrogates(text)))
}

/// Parses and decodes.
pub(crate) fn read<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    decode(parse(text)?)
}

/// Parses what a model wrote. The error is for the model, and no number is ever rounded.
pub(crate) fn parse_exactly(text: &str) -> Result<Value, String> {
    let value = parse(text).map_err(|reason| format!("The JSON is broken: {reason}."))?;
    crate::limits::check("The JSON", &value, crate::limits::ARGUMENT_BYTES)?;
    match inexact_number(text) {
        Some(number) => Err(format!(
            "The number {number} would be rounded. Write it as a string, or with fewer digits."
        )),
        None => Ok(value),
    }
}

fn parse_strictly(text: &str) -> Result<Value, String> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let value = Value::deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    value.map_err(|error| error.to_string())
}

/// Writes compact JSON text.
pub(crate) fn text(value: &impl Serialize) -> String {
    // Only a map with non-string keys can fail, and the crate has none.
    serde_json::to_string(value).unwrap_or_default()
}

/// Builds an object. Unlike `json!`, it holds no `unwrap` and links no second serializer.
pub(crate) fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    fn build(members: &mut [(&str, Value)]) -> Value {
        let mut object = Object::new();
        for (key, value) in members {
            object.insert((*key).to_owned(), value.take());
        }
        Value::Object(object)
    }
    build(&mut { members })
}

/// How many levels of arrays and objects a value has.
pub(crate) fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// A value's type, as an error message names it.
pub(crate) fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

/// The JSON Pointer to `key` within `parent`.
pub(crate) fn pointer(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// Whether a JSON Pointer is `parent`, or leads into it.
pub(crate) fn is_within(pointer: &str, parent: &str) -> bool {
    pointer.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A string as it is, and any other value as JSON.
pub(crate) fn as_prose(value: &Value) -> String {
    value.as_str().map_or_else(|| text(value), Into::into)
}

/// For `skip_serializing_if`: what has its default value is not stored.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
