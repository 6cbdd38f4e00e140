//! From typed values to compact JSON text.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Layout, Value};

/// Something that can be written as JSON.
pub(crate) trait Encode {
    fn encode(&self, out: &mut Writer);

    /// Whether it is what an optional field is without being written.
    fn is_blank(&self) -> bool {
        false
    }
}

pub(crate) fn text(value: &dyn Encode) -> String {
    let mut out = Writer(String::with_capacity(128));
    value.encode(&mut out);
    out.0
}

pub(crate) struct Writer(String);

impl Writer {
    pub(crate) fn string(&mut self, text: &str) {
        self.0.push('"');
        let mut rest = text;
        while let Some((plain, special)) = rest.split_at_checked(unescaped_len(rest.as_bytes())) {
            self.0.push_str(plain);
            let mut letters = special.chars();
            match letters.next() {
                None => break,
                Some('"') => self.0.push_str("\\\""),
                Some('\\') => self.0.push_str("\\\\"),
                Some('\n') => self.0.push_str("\\n"),
                Some('\r') => self.0.push_str("\\r"),
                Some('\t') => self.0.push_str("\\t"),
                Some(control) => drop(write!(self.0, "\\u{:04x}", u32::from(control))),
            }
            rest = letters.as_str();
        }
        self.0.push('"');
    }

    /// `{ name: content }`
    pub(crate) fn variant(&mut self, name: &str, content: &dyn Encode) {
        self.0.push('{');
        self.member(name, content);
        self.close('}');
    }

    fn member(&mut self, key: &str, value: &dyn Encode) {
        self.string(key);
        self.0.push(':');
        self.item(value);
    }

    fn item(&mut self, value: &dyn Encode) {
        value.encode(self);
        self.0.push(',');
    }

    fn close(&mut self, bracket: char) {
        if self.0.ends_with(',') {
            self.0.pop();
        }
        self.0.push(bracket);
    }
}

/// How many bytes at the start of a string stand for themselves.
pub(super) fn unescaped_len(bytes: &[u8]) -> usize {
    let mut count = 0;
    while let Some(&byte) = bytes.get(count)
        && byte >= b' '
        && byte != b'"'
        && byte != b'\\'
    {
        count += 1;
    }
    count
}

/// A struct's fields, in the order of its layout.
pub(crate) struct Fields<'a>(pub(crate) &'a Layout, pub(crate) &'a [&'a dyn Encode]);

impl Encode for Fields<'_> {
    #[inline(never)]
    fn encode(&self, out: &mut Writer) {
        out.0.push('{');
        for (index, (key, value)) in self.0.keys.iter().zip(self.1).enumerate() {
            if index < self.0.required || !value.is_blank() {
                out.member(key, *value);
            }
        }
        out.close('}');
    }
}

impl Encode for Value {
    fn encode(&self, out: &mut Writer) {
        match self {
            Self::Null => out.0.push_str("null"),
            Self::Bool(flag) => flag.encode(out),
            Self::Number(number) => out.0.push_str(number.as_str()),
            Self::String(text) => out.string(text),
            Self::Array(items) => items.encode(out),
            Self::Object(members) => {
                out.0.push('{');
                members.iter().for_each(|(key, value)| out.member(key, value));
                out.close('}');
            }
        }
    }
}

impl Encode for bool {
    fn encode(&self, out: &mut Writer) {
        out.0.push_str(if *self { "true" } else { "false" });
    }

    fn is_blank(&self) -> bool {
        !self
    }
}

impl Encode for u64 {
    fn encode(&self, out: &mut Writer) {
        let _ = write!(out.0, "{self}");
    }

    fn is_blank(&self) -> bool {
        *self == 0
    }
}

impl Encode for u32 {
    fn encode(&self, out: &mut Writer) {
        u64::from(*self).encode(out);
    }

    fn is_blank(&self) -> bool {
        *self == 0
    }
}

impl Encode for str {
    fn encode(&self, out: &mut Writer) {
        out.string(self);
    }
}

impl Encode for String {
    fn encode(&self, out: &mut Writer) {
        out.string(self);
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, out: &mut Writer) {
        match self {
            Some(value) => value.encode(out),
            None => out.0.push_str("null"),
        }
    }

    fn is_blank(&self) -> bool {
        self.is_none()
    }
}

impl<T: Encode> Encode for [T] {
    fn encode(&self, out: &mut Writer) {
        out.0.push('[');
        self.iter().for_each(|item| out.item(item));
        out.close(']');
    }

    fn is_blank(&self) -> bool {
        self.is_empty()
    }
}

/// Pointers and containers, written as what they hold.
macro_rules! transparent {
    ($([$($bounds:tt)*] $type:ty;)*) => {$(
        impl<$($bounds)*> Encode for $type {
            fn encode(&self, out: &mut Writer) {
                (**self).encode(out);
            }

            fn is_blank(&self) -> bool {
                (**self).is_blank()
            }
        }
    )*};
}

transparent! {
    [T: Encode + ?Sized] &T;
    [T: Encode] Box<T>;
    [T: Encode] Vec<T>;
    [] Cow<'_, Value>;
}
