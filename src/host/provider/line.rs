//! The host's side of one model call: see `src/js/providers/line.ts`. No method throws.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

use crate::host::task;
use crate::wire::Failure;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type Line;

    #[wasm_bindgen(method)]
    pub fn open(line: &Line, timeout_ms: u32) -> AbortSignal;
    #[wasm_bindgen(method)]
    pub fn send(line: &Line, request: &JsValue) -> Promise;
    #[wasm_bindgen(method)]
    pub fn read(line: &Line) -> Promise;
    #[wasm_bindgen(method)]
    pub fn heard(line: &Line);
    #[wasm_bindgen(method, js_name = hangUp)]
    pub fn hang_up(line: &Line);
    #[wasm_bindgen(method)]
    pub fn sleep(line: &Line, ms: f64) -> Promise;
    #[wasm_bindgen(method)]
    pub fn halted(line: &Line) -> bool;
    #[wasm_bindgen(method)]
    pub fn emit(line: &Line, kind: &str, text: &str);
    #[wasm_bindgen(method, js_name = dropDraft)]
    pub fn drop_draft(line: &Line);
    #[wasm_bindgen(method)]
    pub fn now(line: &Line) -> f64;
    #[wasm_bindgen(method)]
    pub fn random(line: &Line) -> f64;
}

/// Awaits one of the line's promises, which reject with the words of a network failure.
pub async fn settled(promise: Promise) -> Result<JsValue, Failure> {
    let outcome = task::settled(promise).await;
    outcome.map_err(|reason| Failure::network(&reason.as_string().unwrap_or_default()))
}
