//! From a [`Value`] to typed values, with errors that name the place.

use super::{Layout, Value, describe};

/// Something that can be read from JSON. It is read in place, so that one function can read
/// every struct.
pub(crate) trait Decode {
    /// What an optional field is when it is not there.
    fn blank() -> Self
    where
        Self: Sized;

    /// Takes what it needs out of `value`.
    fn decode(&mut self, value: &mut Value) -> Result<(), Mismatch>;

    /// Whether `null` is one of its values, and so not the absence of one.
    fn holds_null() -> bool
    where
        Self: Sized,
    {
        false
    }
}

/// Reads `value` as a `T`. An error reads like `tools[2].name: expected a string, got null`.
pub(crate) fn decode<T: Decode>(value: Value) -> Result<T, String> {
    fn into(target: &mut dyn Decode, mut value: Value) -> Result<(), String> {
        target.decode(&mut value).map_err(Mismatch::into_text)
    }
    let mut target = T::blank();
    into(&mut target, value).map(|()| target)
}

/// Parses and decodes.
#[cfg(target_arch = "wasm32")]
pub(crate) fn read<T: Decode>(text: &str) -> Result<T, String> {
    decode(super::parse(text)?)
}

/// A place and a reason. Boxed, so that a result is one word.
pub(crate) struct Mismatch(Box<(String, String)>);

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

    fn into_text(self) -> String {
        let (path, reason) = *self.0;
        if path.is_empty() {
            reason
        } else {
            format!("{}: {reason}", path.strip_prefix('.').unwrap_or(&path))
        }
    }
}

/// Reads an object into a struct's fields, given in the order of its layout.
pub(crate) fn read_fields(
    value: &mut Value,
    layout: &Layout,
    fields: &mut [&mut dyn Decode],
) -> Result<(), Mismatch> {
    let Value::Object(members) = value else { return Err(Mismatch::expected("an object", value)) };
    let mut required = 0;
    for (key, member) in members.iter_mut() {
        let place = layout.keys.iter().position(|known| known == key);
        required += usize::from(place.is_some_and(|place| place < layout.required));
        match place.and_then(|place| fields.get_mut(place)) {
            Some(field) => field.decode(member).map_err(|mismatch| mismatch.under_key(key))?,
            None if layout.is_open => {}
            None => return Err(Mismatch::not_among("field", key, layout.keys)),
        }
    }
    let mut keys =
        layout.keys.iter().take(if required < layout.required { layout.required } else { 0 });
    match keys.find(|key| !members.contains_key(key)) {
        Some(key) => Err(Mismatch::new(format!("\"{key}\" is missing"))),
        None => Ok(()),
    }
}

/// The place of a string among `names`.
pub(crate) fn read_name(value: &Value, names: &[&str]) -> Result<usize, Mismatch> {
    let name = value.as_str().ok_or_else(|| Mismatch::expected("a string", value))?;
    names
        .iter()
        .position(|known| *known == name)
        .ok_or_else(|| Mismatch::not_among("value", name, names))
}

/// Reads a variant, which is its name or `{ name: content }`. `read` gets the name and the content.
pub(crate) fn read_variant(
    value: &mut Value,
    names: &[&str],
    read: &mut dyn FnMut(&str, &mut Value) -> Result<(), Mismatch>,
) -> Result<(), Mismatch> {
    let only = value.as_object_mut().filter(|members| members.len() == 1);
    let (name, mut content) = match only.and_then(|members| members.iter_mut().next()) {
        Some((name, content)) => (name.as_str().into(), content.take()),
        None => (value.take(), Value::Null),
    };
    let name = names.get(read_name(&name, names)?).copied().unwrap_or_default();
    read(name, &mut content).map_err(|mismatch| mismatch.under_key(name))
}

impl Decode for Value {
    fn blank() -> Self {
        Self::Null
    }

    fn decode(&mut self, value: &mut Value) -> Result<(), Mismatch> {
        std::mem::swap(self, value);
        Ok(())
    }

    fn holds_null() -> bool {
        true
    }
}

macro_rules! scalars {
    ($($type:ty, $what:literal, $read:expr;)*) => {$(
        impl Decode for $type {
            fn blank() -> Self {
                Self::default()
            }

            fn decode(&mut self, value: &mut Value) -> Result<(), Mismatch> {
                let read: fn(&mut Value) -> Option<Self> = $read;
                *self = read(value).ok_or_else(|| Mismatch::expected($what, value))?;
                Ok(())
            }
        }
    )*};
}

scalars! {
    bool, "a boolean", |value| value.as_bool();
    u64, "a whole number, zero or more", |value| value.as_u64();
    u32, "a whole number, zero or more", |value| value.as_u64()?.try_into().ok();
    String, "a string", |value| if let Value::String(text) = value { Some(std::mem::take(text)) } else { None };
}

impl<T: Decode> Decode for Option<T> {
    fn blank() -> Self {
        None
    }

    fn decode(&mut self, value: &mut Value) -> Result<(), Mismatch> {
        if value.is_null() && !T::holds_null() {
            Ok(())
        } else {
            self.insert(T::blank()).decode(value)
        }
    }
}

impl<T: Decode> Decode for Box<T> {
    fn blank() -> Self {
        Self::new(T::blank())
    }

    fn decode(&mut self, value: &mut Value) -> Result<(), Mismatch> {
        (**self).decode(value)
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn blank() -> Self {
        Self::new()
    }

    fn decode(&mut self, value: &mut Value) -> Result<(), Mismatch> {
        read_items(value, &mut |item| {
            self.push(T::blank());
            self.last_mut().map_or(Ok(()), |last| last.decode(item))
        })
    }
}

fn read_items(
    value: &mut Value,
    read: &mut dyn FnMut(&mut Value) -> Result<(), Mismatch>,
) -> Result<(), Mismatch> {
    let Value::Array(items) = value else { return Err(Mismatch::expected("an array", value)) };
    for (index, item) in items.iter_mut().enumerate() {
        read(item).map_err(|mismatch| mismatch.under_index(index))?;
    }
    Ok(())
}
