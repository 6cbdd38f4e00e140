//! Text that stays in JavaScript's memory, since that of the wasm never shrinks.

use js_sys::JsString;
use serde::{Deserialize, Serialize};

use crate::{json, limits};

/// How many UTF-16 units are copied in at a time.
const CHUNK_UNITS: u32 = 1 << 16;

/// A JavaScript string.
#[derive(Serialize, Deserialize)]
pub(super) struct Text(#[serde(with = "serde_wasm_bindgen::preserve")] pub(super) JsString);

impl Text {
    /// The value's JSON. It is never in this memory as a whole.
    pub(super) fn json<T: Serialize + ?Sized>(value: &T) -> Self {
        let mut whole: Option<JsString> = None;
        json::write(value, &mut |chunk| {
            let chunk = JsString::from(chunk);
            whole = Some(whole.take().map_or_else(|| chunk.clone(), |start| start.concat(&chunk)));
        });
        Self(whole.unwrap_or_else(|| "".into()))
    }

    /// Copies it in, whatever its size.
    pub(super) fn copy(&self) -> String {
        self.copy_exactly(self.utf8_len())
    }

    /// Copies it in, unless `what` is too large.
    pub(super) fn copy_input(&self, what: &str, max_bytes: usize) -> Result<String, String> {
        limits::check_size(what, self.0.length() as usize, max_bytes)?;
        let bytes = self.utf8_len();
        limits::check_size(what, bytes, max_bytes).map(|()| self.copy_exactly(bytes))
    }

    /// Parses the JSON of an input, unless it is too large or has a string that is.
    pub(super) fn parse_input(&self, what: &str, max_string: usize) -> Result<json::Value, String> {
        limits::check_size(what, self.0.length() as usize, limits::JSON_BYTES)?;
        let mut census = json::Census::default();
        if !self.is_short() {
            self.each_chunk(&mut |chunk| census.read(chunk));
        }
        limits::check_size(what, census.longest_string, max_string)?;
        limits::check_size(what, census.bytes, limits::JSON_BYTES)?;
        limits::check_count(what, census.values)?;
        // The host wrote it, so only its depth can be wrong.
        json::parse(&self.copy_exactly(census.bytes))
            .map_err(|reason| format!("{what} is {reason}"))
    }

    /// Too short to pass any limit, or to be worth measuring.
    fn is_short(&self) -> bool {
        self.0.length() <= CHUNK_UNITS
    }

    /// Zero if it is short.
    fn utf8_len(&self) -> usize {
        let mut bytes = 0;
        if !self.is_short() {
            self.each_chunk(&mut |chunk| bytes += chunk.len());
        }
        bytes
    }

    /// In one go, wasm-bindgen would reserve three bytes for each unit of a text that is not ASCII.
    fn copy_exactly(&self, bytes: usize) -> String {
        if self.is_short() {
            return String::from(&self.0);
        }
        // With room to spare, the hole that it leaves takes a copy of what was parsed from it, even
        // after small things have moved in.
        let mut text = String::with_capacity(bytes + bytes / 16);
        self.each_chunk(&mut |chunk| text.push_str(chunk));
        text
    }

    fn each_chunk(&self, visit: &mut dyn FnMut(&str)) {
        let (mut start, length) = (0, self.0.length());
        while start < length {
            let end = length.min(start + CHUNK_UNITS);
            let splits_pair = (0xD800..0xDC00).contains(&(self.0.char_code_at(end - 1) as u32));
            let end = end - u32::from(splits_pair && end < length);
            visit(&String::from(self.0.slice(start, end)));
            start = end;
        }
    }
}
