//! Equality as JSON means it: the order of keys and the spelling of numbers do not count.

use super::Value;

/// Whether two values are the same JSON. `1` equals `1.0`.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// A hash on which [`same`] values agree. Digests are stored, so this function must never change.
pub(crate) fn digest(value: &Value) -> u64 {
    match value {
        Value::Null => hash(0, &[]),
        Value::Bool(flag) => hash(1, &[u8::from(*flag)]),
        // Adding zero turns -0 into 0.
        Value::Number(number) => hash(2, &(number.as_f64().unwrap_or(0.0) + 0.0).to_le_bytes()),
        Value::String(text) => hash(3, text.as_bytes()),
        Value::Array(items) => {
            items.iter().fold(4, |sum, item| hash(sum, &digest(item).to_le_bytes()))
        }
        Value::Object(members) => {
            let hashes = members.iter().map(|(key, value)| hash(digest(value), key.as_bytes()));
            hash(5, &hashes.fold(0, u64::wrapping_add).to_le_bytes())
        }
    }
}

/// FNV-1a over the seed and the bytes, with a last shift so that sums of hashes do not cancel.
fn hash(seed: u64, bytes: &[u8]) -> u64 {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = seed.to_le_bytes().iter().chain(bytes).fold(0xcbf2_9ce4_8422_2325, step);
    (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}
