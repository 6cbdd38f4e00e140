//! Any JSON value.

use std::mem;

use super::{Number, Object};

/// Any JSON value. Equality is JSON's: the order of keys and the spelling of numbers do not count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    /// `null`
    #[default]
    Null,
    /// `true` or `false`
    Bool(bool),
    /// A number, exactly as it was written.
    Number(Number),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Value>),
    /// An object.
    Object(Object),
}

/// For each variant: whether a value is of it, and its content if so.
macro_rules! accessors {
    ($($variant:ident: $is:ident, $get:ident -> $content:ty;)*) => {$(
        #[doc = concat!("Whether it is a [`Value::", stringify!($variant), "`].")]
        pub fn $is(&self) -> bool {
            matches!(self, Self::$variant(_))
        }

        #[doc = concat!("The content of a [`Value::", stringify!($variant), "`].")]
        pub fn $get(&self) -> Option<&$content> {
            if let Self::$variant(content) = self { Some(content) } else { None }
        }
    )*};
}

impl Value {
    accessors! {
        Number: is_number, as_number -> Number;
        String: is_string, as_str -> str;
        Array: is_array, as_array -> Vec<Value>;
        Object: is_object, as_object -> Object;
    }

    /// Whether it is `null`.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether it is `true` or `false`.
    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::Bool(_))
    }

    /// The content of a [`Value::Bool`].
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// The value, if it is a whole number that fits.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_number()?.as_u64()
    }

    /// The items of an array, to change.
    pub fn as_array_mut(&mut self) -> Option<&mut Vec<Self>> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    /// The members of an object, to change.
    pub fn as_object_mut(&mut self) -> Option<&mut Object> {
        if let Self::Object(members) = self { Some(members) } else { None }
    }

    /// A member of an object.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_object()?.get(key)
    }

    /// A member of an object, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.as_object_mut()?.get_mut(key)
    }

    /// A member, added as `null` if it is not there. Anything but an object becomes one first.
    pub(crate) fn slot(&mut self, key: &str) -> &mut Self {
        if !self.is_object() {
            *self = Self::Object(Object::new());
        }
        match self {
            Self::Object(members) => members.slot(key),
            other => other,
        }
    }

    /// The value, leaving `null` in its place.
    pub fn take(&mut self) -> Self {
        mem::take(self)
    }
}

macro_rules! conversions {
    ($($from:ty => $variant:ident;)*) => {$(
        impl From<$from> for Value {
            fn from(content: $from) -> Self {
                Self::$variant(content.into())
            }
        }
    )*};
}

conversions! {
    bool => Bool;
    u64 => Number;
    Number => Number;
    &str => String;
    String => String;
    Vec<Value> => Array;
    Object => Object;
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        (count as u64).into()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

impl PartialEq<str> for Value {
    fn eq(&self, text: &str) -> bool {
        self.as_str() == Some(text)
    }
}

impl PartialEq<&str> for Value {
    fn eq(&self, text: &&str) -> bool {
        *self == **text
    }
}

impl PartialEq<String> for Value {
    fn eq(&self, text: &String) -> bool {
        *self == **text
    }
}
