//! For Rust programs: a [`Value`] as text, by index, and from `serde_json`.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use super::{Number, Object, Value};

impl FromStr for Value {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        super::parse(text)
    }
}

/// Compact JSON.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&super::text(self))
    }
}

/// A member, or `null`.
impl Index<&str> for Value {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&Self::Null)
    }
}

/// A member, added if need be. Anything but an object becomes one first.
impl IndexMut<&str> for Value {
    fn index_mut(&mut self, key: &str) -> &mut Self {
        self.slot(key)
    }
}

impl<K: Into<String>> FromIterator<(K, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, Self)>>(members: I) -> Self {
        let mut object = Object::new();
        members.into_iter().for_each(|(key, value)| object.insert(key.into(), value));
        Self::Object(object)
    }
}

/// An item, or `null`.
impl Index<usize> for Value {
    type Output = Self;

    fn index(&self, index: usize) -> &Self {
        self.as_array().and_then(|items| items.get(index)).unwrap_or(&Self::Null)
    }
}

impl From<serde_json::Value> for Value {
    fn from(value: serde_json::Value) -> Self {
        use serde_json::Value as Theirs;
        match value {
            Theirs::Null => Self::Null,
            Theirs::Bool(flag) => Self::Bool(flag),
            Theirs::Number(number) => Self::Number(Number(number.to_string())),
            Theirs::String(text) => Self::String(text),
            Theirs::Array(items) => items.into_iter().collect(),
            Theirs::Object(members) => {
                members.into_iter().map(|(key, value)| (key, value.into())).collect()
            }
        }
    }
}
