//! For Rust programs: JSON as text, and serde. The wasm uses none of this.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Number, Object, Value};
use crate::config::{Briefing, Config, Tool};
use crate::error::Error;
use crate::message::{Message, Reply, Usage};
use crate::request::{Answer, NeedsInput, Request};
use crate::run::{Completion, Entry, View};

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

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        serde_json::Value::deserialize(reader).map(Self::from)
    }
}

/// A number that is no 64-bit integer becomes the nearest float.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_unit(),
            Self::Bool(flag) => out.serialize_bool(*flag),
            Self::Number(number) => {
                let number = number.as_str().parse::<serde_json::Number>();
                number.map_err(serde::ser::Error::custom)?.serialize(out)
            }
            Self::String(text) => out.serialize_str(text),
            Self::Array(items) => out.collect_seq(items),
            Self::Object(members) => {
                out.collect_map(members.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

/// Gives a public type serde's traits, with the same JSON as the wasm reads and writes.
macro_rules! with_serde {
    (read: $($read:ty),*; written: $($written:ty),*;) => {
        $(impl<'de> Deserialize<'de> for $read {
            fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                super::decode(Value::deserialize(reader)?).map_err(serde::de::Error::custom)
            }
        })*
        $(impl Serialize for $written {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                super::parse(&super::text(self)).map_err(serde::ser::Error::custom)?.serialize(out)
            }
        })*
    };
}

with_serde! {
    read: Answer, Completion, Config, Entry, Message, NeedsInput, Reply, Request, Tool;
    written: Answer, Briefing<'_>, Entry, Error, Message, Reply, Request, Usage, View<'_>;
}
