//! The serializer: from any `Serialize` to compact JSON text, in which a number keeps its digits.

use serde::Serialize;
use serde::ser::{self, Impossible};

use super::error::Error;

/// How much text [`write`] gathers before it hands that on.
const CHUNK_BYTES: usize = 1 << 18;

/// The value as JSON.
pub(crate) fn text<T: Serialize + ?Sized>(value: &T) -> String {
    let mut passed = 0;
    let mut count = |chunk: &str| passed += chunk.len();
    let rest = Writer { text: Vec::with_capacity(1024), sink: Some(&mut count) }.finish(value);
    if passed == 0 {
        return rest;
    }
    // A large text is written again at its exact size, since growing would take three times that.
    Writer { text: Vec::with_capacity(passed + rest.len()), sink: None }.finish(value)
}

/// The same text in chunks, so that a large value need not be in memory twice.
#[cfg(target_arch = "wasm32")]
pub(crate) fn write<T: Serialize + ?Sized>(value: &T, sink: &mut dyn FnMut(&str)) {
    let rest = Writer { text: Vec::with_capacity(1024), sink: Some(&mut *sink) }.finish(value);
    sink(&rest);
}

/// How many bytes at the start of a string stand for themselves in JSON.
pub(super) fn unescaped_len(bytes: &[u8]) -> usize {
    let is_special = |byte: &u8| *byte < b' ' || *byte == b'"' || *byte == b'\\';
    bytes.iter().position(is_special).unwrap_or(bytes.len())
}

struct Writer<'a> {
    /// Always UTF-8. Pushing a byte costs a fraction of pushing a `char`.
    text: Vec<u8>,
    sink: Option<&'a mut dyn FnMut(&str)>,
}

impl<'a> Writer<'a> {
    fn finish<T: Serialize + ?Sized>(mut self, value: &T) -> String {
        // Only floats, tuple structs and tuple variants are refused, and no type of this crate has one.
        let written = value.serialize(&mut self);
        debug_assert!(written.is_ok());
        String::from_utf8(self.text).unwrap_or_default()
    }

    fn push(&mut self, json: &str) {
        match &mut self.sink {
            Some(sink) if self.text.len() + json.len() > CHUNK_BYTES => {
                sink(str::from_utf8(&self.text).unwrap_or_default());
                sink(json);
                self.text.clear();
            }
            _ => self.text.extend_from_slice(json.as_bytes()),
        }
    }

    fn string(&mut self, mut rest: &str) {
        self.text.push(b'"');
        while let Some((plain, special)) = rest.split_at_checked(unescaped_len(rest.as_bytes())) {
            self.push(plain);
            let mut letters = special.chars();
            match letters.next() {
                None => break,
                Some('"') => self.push("\\\""),
                Some('\\') => self.push("\\\\"),
                Some('\n') => self.push("\\n"),
                Some('\r') => self.push("\\r"),
                Some('\t') => self.push("\\t"),
                Some(control) => self.push(&format!("\\u{:04x}", u32::from(control))),
            }
            rest = letters.as_str();
        }
        self.text.push(b'"');
    }

    fn open<'w>(&'w mut self, opening: u8, closing: &'static str) -> Members<'w, 'a> {
        self.text.push(opening);
        Members { writer: self, is_empty: true, closing }
    }
}

/// An array or an object that is being written.
struct Members<'w, 'a> {
    writer: &'w mut Writer<'a>,
    is_empty: bool,
    closing: &'static str,
}

impl Members<'_, '_> {
    fn separate(&mut self) {
        if !std::mem::take(&mut self.is_empty) {
            self.writer.text.push(b',');
        }
    }

    /// A field's or a variant's name, which needs no escapes.
    fn name(&mut self, name: &'static str) {
        self.separate();
        self.writer.text.push(b'"');
        self.writer.text.extend_from_slice(name.as_bytes());
        self.writer.text.extend_from_slice(b"\":");
    }

    fn close(self) -> Result<(), Error> {
        self.writer.text.extend_from_slice(self.closing.as_bytes());
        Ok(())
    }
}

fn unsupported(what: &str) -> Error {
    Error::new(format!("{what} cannot be written"))
}

macro_rules! integers {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, number: $type) -> Result<(), Error> {
            self.push(itoa::Buffer::new().format(number));
            Ok(())
        }
    )*};
}

impl<'w, 'a> ser::Serializer for &'w mut Writer<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Members<'w, 'a>;
    type SerializeMap = Members<'w, 'a>;
    type SerializeStruct = Members<'w, 'a>;
    type SerializeStructVariant = Members<'w, 'a>;
    type SerializeTuple = Members<'w, 'a>;
    type SerializeTupleStruct = Impossible<(), Error>;
    type SerializeTupleVariant = Impossible<(), Error>;

    integers! {
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
    }

    fn serialize_bool(self, flag: bool) -> Result<(), Error> {
        self.push(if flag { "true" } else { "false" });
        Ok(())
    }

    fn serialize_str(self, text: &str) -> Result<(), Error> {
        self.string(text);
        Ok(())
    }

    fn serialize_char(self, letter: char) -> Result<(), Error> {
        self.serialize_str(letter.encode_utf8(&mut [0; 4]))
    }

    /// JSON has no bytes, so they are free to stand for the digits of a [`super::Number`].
    fn serialize_bytes(self, digits: &[u8]) -> Result<(), Error> {
        self.push(str::from_utf8(digits).map_err(|_| unsupported("bytes"))?);
        Ok(())
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.push("null");
        Ok(())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &'static str) -> Result<(), Error> {
        self.serialize_str(name)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        let mut variant = self.open(b'{', "}");
        variant.name(name);
        value.serialize(&mut *variant.writer)?;
        variant.close()
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Members<'w, 'a>, Error> {
        self.open(b'{', "}").name(name);
        Ok(self.open(b'{', "}}"))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Members<'w, 'a>, Error> {
        Ok(self.open(b'[', "]"))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Members<'w, 'a>, Error> {
        Ok(self.open(b'{', "}"))
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Members<'w, 'a>, Error> {
        self.serialize_map(None)
    }

    fn serialize_f32(self, _: f32) -> Result<(), Error> {
        Err(unsupported("a float"))
    }

    fn serialize_f64(self, _: f64) -> Result<(), Error> {
        Err(unsupported("a float"))
    }

    fn serialize_tuple(self, len: usize) -> Result<Self::SerializeTuple, Error> {
        self.serialize_seq(Some(len))
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Impossible<(), Error>, Error> {
        Err(unsupported("a tuple struct"))
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: usize,
    ) -> Result<Impossible<(), Error>, Error> {
        Err(unsupported("a tuple variant"))
    }
}

impl ser::SerializeSeq for Members<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        self.separate();
        item.serialize(&mut *self.writer)
    }

    fn end(self) -> Result<(), Error> {
        self.close()
    }
}

impl ser::SerializeTuple for Members<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        ser::SerializeSeq::serialize_element(self, item)
    }

    fn end(self) -> Result<(), Error> {
        self.close()
    }
}

impl ser::SerializeMap for Members<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.separate();
        key.serialize(&mut *self.writer)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.writer.text.push(b':');
        value.serialize(&mut *self.writer)
    }

    fn end(self) -> Result<(), Error> {
        self.close()
    }
}

impl ser::SerializeStruct for Members<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        self.name(name);
        value.serialize(&mut *self.writer)
    }

    fn end(self) -> Result<(), Error> {
        self.close()
    }
}

impl ser::SerializeStructVariant for Members<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        ser::SerializeStruct::serialize_field(self, name, value)
    }

    fn end(self) -> Result<(), Error> {
        self.close()
    }
}
