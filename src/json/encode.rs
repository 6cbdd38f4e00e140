//! From typed values to compact JSON text.

use std::borrow::Cow;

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
    let mut out = Writer(Vec::with_capacity(1024));
    value.encode(&mut out);
    String::from_utf8(out.0).unwrap_or_default()
}

/// Bytes, since pushing one costs a fraction of pushing a `char`. They are always UTF-8.
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    pub(crate) fn string(&mut self, text: &str) {
        self.0.push(b'"');
        let mut rest = text.as_bytes();
        while let Some((plain, special)) = rest.split_at_checked(unescaped_len(rest)) {
            self.0.extend_from_slice(plain);
            let Some((&byte, after)) = special.split_first() else { break };
            self.escape(byte);
            rest = after;
        }
        self.0.push(b'"');
    }

    fn escape(&mut self, byte: u8) {
        match byte {
            b'"' => self.raw("\\\""),
            b'\\' => self.raw("\\\\"),
            b'\n' => self.raw("\\n"),
            b'\r' => self.raw("\\r"),
            b'\t' => self.raw("\\t"),
            control => self.raw(&format!("\\u{control:04x}")),
        }
    }

    fn raw(&mut self, json: &str) {
        self.0.extend_from_slice(json.as_bytes());
    }

    /// `{ name: content }`
    pub(crate) fn variant(&mut self, name: &str, content: &dyn Encode) {
        self.0.push(b'{');
        self.member(name, content);
        self.close(b'}');
    }

    fn member(&mut self, key: &str, value: &dyn Encode) {
        self.string(key);
        self.0.push(b':');
        self.item(value);
    }

    fn item(&mut self, value: &dyn Encode) {
        value.encode(self);
        self.0.push(b',');
    }

    fn close(&mut self, bracket: u8) {
        self.0.pop_if(|last| *last == b',');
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
        out.0.push(b'{');
        for (index, (key, value)) in self.0.keys.iter().zip(self.1).enumerate() {
            if index < self.0.required || !value.is_blank() {
                // Our own keys need no escapes.
                out.0.push(b'"');
                out.raw(key);
                out.0.push(b'"');
                out.0.push(b':');
                out.item(*value);
            }
        }
        out.close(b'}');
    }
}

impl Encode for Value {
    fn encode(&self, out: &mut Writer) {
        match self {
            Self::Null => out.raw("null"),
            Self::Bool(flag) => flag.encode(out),
            Self::Number(number) => out.raw(number.as_str()),
            Self::String(text) => out.string(text),
            Self::Array(items) => items.encode(out),
            Self::Object(members) => {
                out.0.push(b'{');
                members.iter().for_each(|(key, value)| out.member(key, value));
                out.close(b'}');
            }
        }
    }
}

impl Encode for bool {
    fn encode(&self, out: &mut Writer) {
        out.raw(if *self { "true" } else { "false" });
    }

    fn is_blank(&self) -> bool {
        !self
    }
}

impl Encode for u64 {
    fn encode(&self, out: &mut Writer) {
        fn digits(number: u64, out: &mut Writer) {
            if number >= 10 {
                digits(number / 10, out);
            }
            out.0.push(b'0' + (number % 10) as u8);
        }
        digits(*self, out);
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
            None => out.raw("null"),
        }
    }

    fn is_blank(&self) -> bool {
        self.is_none()
    }
}

impl<T: Encode> Encode for [T] {
    fn encode(&self, out: &mut Writer) {
        out.0.push(b'[');
        self.iter().for_each(|item| out.item(item));
        out.close(b']');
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
