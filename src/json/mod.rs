//! JSON: the one door through which data enters and leaves the crate.
//!
//! [`Value`] is the crate's own so that a number keeps its digits, and is never rounded on its way
//! to a tool. It converts from `serde_json`'s, and implements serde's traits.

mod census;
mod de;
mod digest;
mod edit;
mod error;
mod interop;
mod number;
mod object;
mod parse;
mod ser;
mod serde_impls;
mod value;

pub(crate) use census::Census;
pub(crate) use de::{Reader, decode, read};
pub(crate) use digest::{digest, digest_of_list};
pub(crate) use edit::{merge, retain, set, take};
pub use number::Number;
pub use object::Object;
pub(crate) use parse::parse;
pub(crate) use ser::text;
#[cfg(target_arch = "wasm32")]
pub(crate) use ser::write;
pub(crate) use serde_impls::{is_default, present, strictly};
#[doc(hidden)]
pub use serde_json::json as serde_literal;
pub use value::Value;

/// The members of a stored object that a later release added. They are written back untouched.
pub(crate) type UnknownMembers = Object;

/// A [`Value`] from JSON syntax, as `serde_json::json!` takes it.
#[macro_export]
macro_rules! json {
    ($($literal:tt)+) => {
        $crate::json::Value::from($crate::json::serde_literal!($($literal)+))
    };
}

/// Builds an object.
pub(crate) fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    members.into_iter().collect()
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
