//! JSON: the one door through which data enters and leaves the crate.
//!
//! It is the crate's own, because `serde_json` and derived code made up a quarter of the wasm (see
//! `docs/performance.md`), and because a number can then keep its text, and is never rounded.
//! [`Value`] converts to and from `serde_json`'s, and implements serde's traits.

mod decode;
mod digest;
mod edit;
mod encode;
mod interop;
mod layout;
mod number;
mod object;
mod parse;
mod value;

#[cfg(target_arch = "wasm32")]
pub(crate) use decode::read;
pub(crate) use decode::{Decode, Mismatch, decode, read_fields, read_name, read_variant};
pub(crate) use digest::digest;
pub(crate) use edit::{merge, retain, set, take};
pub(crate) use encode::{Encode, Fields, Writer, text};
pub(crate) use layout::{Layout, decodes, encodes, key, names, stored, variants};
pub use number::Number;
pub use object::Object;
pub(crate) use parse::parse;
#[doc(hidden)]
pub use serde_json::json as serde_literal;
pub use value::Value;

/// A [`Value`] from JSON syntax, as `serde_json::json!` takes it.
#[macro_export]
macro_rules! json {
    ($($literal:tt)+) => {
        $crate::json::Value::from($crate::json::serde_literal!($($literal)+))
    };
}

/// Builds an object.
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

/// The first number in a value that is `wanted`.
pub(crate) fn find_number<'a>(
    value: &'a Value,
    wanted: &dyn Fn(&Number) -> bool,
) -> Option<&'a Number> {
    match value {
        Value::Number(number) => wanted(number).then_some(number),
        Value::Array(items) => items.iter().find_map(|item| find_number(item, wanted)),
        Value::Object(members) => members.values().find_map(|item| find_number(item, wanted)),
        _ => None,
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
    let mut pointer = [parent, "/"].concat();
    for letter in key.chars() {
        match letter {
            '~' => pointer.push_str("~0"),
            '/' => pointer.push_str("~1"),
            _ => pointer.push(letter),
        }
    }
    pointer
}

/// Whether a JSON Pointer is `parent`, or leads into it.
pub(crate) fn is_within(pointer: &str, parent: &str) -> bool {
    pointer.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A string as it is, and any other value as JSON.
pub(crate) fn as_prose(value: &Value) -> String {
    value.as_str().map_or_else(|| text(value), Into::into)
}
