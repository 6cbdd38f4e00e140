//! Text that stays in JavaScript's memory, since that of the wasm never shrinks.

use js_sys::JsString;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::{json, limits};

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

    /// Copies it in, unless it is plain from its length that `what` is too large.
    pub(super) fn copy(&self, what: &str, max_bytes: usize) -> Result<String, String> {
        limits::check_size(what, self.0.length() as usize, max_bytes)?;
        Ok(JsValue::as_string(&self.0).unwrap_or_default())
    }

    /// Parses the JSON of an input, unless that would take too much memory.
    pub(super) fn parse_input(&self, what: &str) -> Result<json::Value, String> {
        let text = self.copy(what, limits::JSON_BYTES)?;
        limits::check_values(what, &text)?;
        // The host wrote it, so only its depth can be wrong.
        json::parse(&text).map_err(|reason| format!("{what} is {reason}"))
    }
}
