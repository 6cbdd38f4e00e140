//! A hash on which equal values agree.

use super::Value;

/// Digests are stored, so this function must never change.
pub(crate) fn digest(value: &Value) -> u64 {
    match value {
        Value::Null => hash(0, &[]),
        Value::Bool(flag) => hash(1, &[u8::from(*flag)]),
        Value::Number(number) => {
            let decimal = number.decimal();
            let scale = hash(2, &(decimal.magnitude * 3 + i64::from(decimal.sign)).to_le_bytes());
            hash(scale, &decimal.digits)
        }
        Value::String(text) => hash(3, text.as_bytes()),
        Value::Array(items) => digest_of_list(items),
        Value::Object(members) => {
            let hashes = members.iter().map(|(key, value)| hash(digest(value), key.as_bytes()));
            hash(5, &hashes.fold(0, u64::wrapping_add).to_le_bytes())
        }
    }
}

/// The digest of an array with these items.
pub(crate) fn digest_of_list<'a>(items: impl IntoIterator<Item = &'a Value>) -> u64 {
    items.into_iter().fold(4, |sum, item| hash(sum, &digest(item).to_le_bytes()))
}

/// FNV-1a over the seed and the bytes, with a last shift so that sums of hashes do not cancel.
fn hash(seed: u64, bytes: &[u8]) -> u64 {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = seed.to_le_bytes().iter().chain(bytes).fold(0xcbf2_9ce4_8422_2325, step);
    (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}
