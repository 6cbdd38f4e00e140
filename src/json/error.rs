//! What the serializer and the deserializer refuse, and where.

use std::fmt;

use serde::de::{Expected, Unexpected};

/// Reads like `tools[2].name: expected a string, got null`. Boxed, so that a result is one word.
#[derive(Debug)]
pub(crate) struct Error(Box<Mismatch>);

#[derive(Debug)]
struct Mismatch {
    path: String,
    reason: String,
}

/// Whether `E` is the error of this crate's own serializer and deserializer.
pub(super) fn is_ours<E>() -> bool {
    typeid::of::<E>() == typeid::of::<Error>()
}

impl Error {
    pub(super) fn new(reason: String) -> Self {
        Self(Box::new(Mismatch { path: String::new(), reason }))
    }

    pub(super) fn expected(what: &str, found: &super::Value) -> Self {
        Self::new(format!("expected {what}, got {}", super::describe(found)))
    }

    fn not_among(what: &str, name: &str, known: &[&str]) -> Self {
        Self::new(format!("unknown {what} \"{name}\"; expected one of: {}", known.join(", ")))
    }

    pub(super) fn under_key(mut self, key: &str) -> Self {
        self.0.path = format!(".{key}{}", self.0.path);
        self
    }

    pub(super) fn under_index(mut self, index: usize) -> Self {
        self.0.path = format!("[{index}]{}", self.0.path);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mismatch { path, reason } = &*self.0;
        match path.strip_prefix('.').unwrap_or(path) {
            "" => out.write_str(reason),
            path => write!(out, "{path}: {reason}"),
        }
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        Self::new(reason.to_string())
    }
}

/// No message repeats a value, which may be a secret.
impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        Self::new(reason.to_string())
    }

    fn invalid_type(_: Unexpected, wanted: &dyn Expected) -> Self {
        Self::new(format!("expected {wanted}"))
    }

    fn invalid_value(found: Unexpected, wanted: &dyn Expected) -> Self {
        Self::invalid_type(found, wanted)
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
