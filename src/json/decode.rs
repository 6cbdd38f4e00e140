//! Turns a [`Value`] into a typed one, with errors that name the place.
//!
//! `serde_json::from_value` gives no path, and links a second, positional reader for every struct.

use std::fmt::{self, Display};

use serde::de::{self, Deserialize, DeserializeOwned, DeserializeSeed, Visitor};

use super::{Value, describe};

/// Reads `value` as a `T`. An error reads like `tools[2].name: expected a string, got null`.
pub(crate) fn decode<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    T::deserialize(Reader(value)).map_err(|mismatch| mismatch.to_string())
}

/// For `deserialize_with`, on an `Option<Value>` in which `null` is a value.
pub(crate) fn present<'de, D: de::Deserializer<'de>>(reader: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(reader).map(Some)
}

/// Boxed, so that every `Result` in derived code stays small.
#[derive(Debug)]
struct Mismatch(Box<(String, String)>);

impl Mismatch {
    fn new(reason: String) -> Self {
        Self(Box::new((String::new(), reason)))
    }

    fn expected(what: &str, found: &Value) -> Self {
        Self::new(format!("expected {what}, got {}", describe(found)))
    }

    fn not_among(what: &str, name: &str, known: &[&str]) -> Self {
        Self::new(format!("unknown {what} \"{name}\"; expected one of: {}", known.join(", ")))
    }

    fn under_key(mut self, key: &str) -> Self {
        self.0.0 = format!(".{key}{}", self.0.0);
        self
    }

    fn under_index(mut self, index: usize) -> Self {
        self.0.0 = format!("[{index}]{}", self.0.0);
        self
    }
}

impl Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.0.trim_start_matches('.'), &self.0.1) {
            ("", reason) => out.write_str(reason),
            (path, reason) => write!(out, "{path}: {reason}"),
        }
    }
}

impl std::error::Error for Mismatch {}

// The default messages would link float formatting, which is large.
impl de::Error for Mismatch {
    fn custom<T: Display>(reason: T) -> Self {
        Self::new(reason.to_string())
    }

    fn invalid_type(_: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::new(format!("expected {expected}"))
    }

    fn invalid_value(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::not_among("value", name, known)
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Self::not_among("field", name, known)
    }

    fn missing_field(name: &'static str) -> Self {
        Self::new(format!("\"{name}\" is missing"))
    }
}

struct Reader(Value);

impl Reader {
    fn string(self) -> Result<String, Mismatch> {
        match self.0 {
            Value::String(text) => Ok(text),
            other => Err(Mismatch::expected("a string", &other)),
        }
    }

    fn whole_number(self) -> Result<u64, Mismatch> {
        let spelled_as_float = || self.0.as_f64().filter(|n| *n >= 0.0 && *n == (*n as u64) as f64);
        let number = self.0.as_u64().or_else(|| spelled_as_float().map(|n| n as u64));
        number.ok_or_else(|| Mismatch::new("expected a whole number, zero or more".into()))
    }

    fn items(self) -> Result<Items, Mismatch> {
        match self.0 {
            Value::Array(items) => Ok(Items(items.into_iter().enumerate())),
            other => Err(Mismatch::expected("an array", &other)),
        }
    }

    fn members(self) -> Result<Members, Mismatch> {
        match self.0 {
            Value::Object(members) => {
                Ok(Members { rest: members.into_iter(), key: String::new(), value: Value::Null })
            }
            other => Err(Mismatch::expected("an object", &other)),
        }
    }

    /// A variant is its name, or an object with its name as the only key.
    fn variant(self) -> Result<Members, Mismatch> {
        let mut members = match self.0 {
            Value::String(name) => Reader(super::object([(&name, Value::Null)])).members()?,
            Value::Object(ref members) if members.len() == 1 => self.members()?,
            other => return Err(Mismatch::expected("a name", &other)),
        };
        members.advance();
        Ok(members)
    }
}

/// Each `deserialize_*` method calls one `visit_*` method, so the others are never linked.
macro_rules! read_as {
    ($($method:ident($($unused:ty),*) => $visit:ident($read:ident);)*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value, Mismatch> {
            visitor.$visit(self.$read()?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(flag),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Value::String(text) => visitor.visit_string(text),
            Value::Array(_) => visitor.visit_seq(self.items()?),
            Value::Object(_) => visitor.visit_map(self.members()?),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor
            .visit_bool(self.0.as_bool().ok_or_else(|| Mismatch::expected("a boolean", &self.0))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    read_as! {
        deserialize_u32() => visit_u64(whole_number);
        deserialize_u64() => visit_u64(whole_number);
        deserialize_string() => visit_string(string);
        deserialize_seq() => visit_seq(items);
        deserialize_map() => visit_map(members);
        deserialize_struct(&'static str, &'static [&'static str]) => visit_map(members);
        deserialize_enum(&'static str, &'static [&'static str]) => visit_enum(variant);
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct identifier
    }
}

struct Items(std::iter::Enumerate<std::vec::IntoIter<Value>>);

impl<'de> de::SeqAccess<'de> for Items {
    type Error = Mismatch;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Mismatch> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Reader(item)).map(Some).map_err(|error| error.under_index(index))
    }
}

struct Members {
    rest: serde_json::map::IntoIter,
    key: String,
    value: Value,
}

impl Members {
    fn advance(&mut self) -> bool {
        self.rest.next().map(|member| (self.key, self.value) = member).is_some()
    }

    fn key(&self) -> de::value::StrDeserializer<'_, Mismatch> {
        de::value::StrDeserializer::new(&self.key)
    }
}

impl<'de> de::MapAccess<'de> for Members {
    type Error = Mismatch;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Mismatch> {
        if self.advance() { seed.deserialize(self.key()).map(Some) } else { Ok(None) }
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Mismatch> {
        seed.deserialize(Reader(self.value.take())).map_err(|error| error.under_key(&self.key))
    }
}

impl<'de> de::EnumAccess<'de> for Members {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<K: DeserializeSeed<'de>>(self, seed: K) -> Result<(K::Value, Self), Mismatch> {
        Ok((seed.deserialize(self.key())?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Members {
    type Error = Mismatch;

    fn unit_variant(self) -> Result<(), Mismatch> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(
        mut self,
        seed: T,
    ) -> Result<T::Value, Mismatch> {
        de::MapAccess::next_value_seed(&mut self, seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_seq(Reader(self.value).items()?)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let read = Reader(self.value).members().and_then(|members| visitor.visit_map(members));
        read.map_err(|error| error.under_key(&self.key))
    }
}
