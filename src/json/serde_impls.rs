//! Serde's traits for [`Value`], and what the crate's `#[serde(...)]` attributes name.
//!
//! With this crate's own serializer and deserializer, a number keeps its digits. With any other it
//! is a 64-bit integer, or else the nearest float.

use std::fmt;

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::error::is_ours;
use super::{Number, Object, Value};

/// For `skip_serializing_if`: a member with its default value is left out.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// For `deserialize_with`: a member that is `null` is there, unlike one that is absent.
pub(crate) fn present<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(reader).map(Some)
}

/// Reads through the strict deserializer. Some others, such as serde-wasm-bindgen's, hide the
/// members that a struct does not name, and so defeat `deny_unknown_fields`.
pub(crate) fn strictly<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    reader: D,
    derived: fn(D) -> Result<T, D::Error>,
) -> Result<T, D::Error> {
    if is_ours::<D::Error>() {
        return derived(reader);
    }
    super::decode(Value::deserialize(reader)?).map_err(de::Error::custom)
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_unit(),
            Self::Bool(flag) => out.serialize_bool(*flag),
            Self::Number(Number(digits)) if is_ours::<S::Error>() => {
                out.serialize_bytes(digits.as_bytes())
            }
            Self::Number(Number(digits)) => {
                let number = digits.parse::<serde_json::Number>();
                number.map_err(serde::ser::Error::custom)?.serialize(out)
            }
            Self::String(text) => out.serialize_str(text),
            Self::Array(items) => out.collect_seq(items),
            Self::Object(members) => members.serialize(out),
        }
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter().map(|(key, value)| (key.as_str(), value)))
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        if is_ours::<D::Error>() {
            reader.deserialize_any(ValueVisitor)
        } else {
            serde_json::Value::deserialize(reader).map(Self::from)
        }
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        match reader.deserialize_map(ValueVisitor)? {
            Value::Object(members) => Ok(members),
            _ => Err(de::Error::custom("expected an object")),
        }
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_byte_buf<E: de::Error>(self, digits: Vec<u8>) -> Result<Value, E> {
        String::from_utf8(digits).map(|digits| Number(digits).into()).map_err(E::custom)
    }

    fn visit_bytes<E: de::Error>(self, digits: &[u8]) -> Result<Value, E> {
        self.visit_byte_buf(digits.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_string<E>(self, text: String) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut array = Vec::with_capacity(items.size_hint().unwrap_or(0));
        while let Some(item) = items.next_element()? {
            array.push(item);
        }
        Ok(Value::Array(array))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Object::with_capacity(members.size_hint().unwrap_or(0));
        while let Some((key, value)) = members.next_entry()? {
            object.insert(key, value);
        }
        Ok(Value::Object(object))
    }
}
