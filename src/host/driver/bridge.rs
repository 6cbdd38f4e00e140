//! What the driver asks of JavaScript. `src/js/agent/operation.ts` is the other side.
//!
//! Only text and numbers cross. No method throws, and only the store's promises reject.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::jobs::read_completion;
use crate::json;
use crate::request::Request;
use crate::run::{Completion, Effect, Environment};
use crate::schema::Patterns;

#[wasm_bindgen]
extern "C" {
    /// Matches with `RegExp`.
    pub type Matcher;
    #[wasm_bindgen(method)]
    fn matches(this: &Matcher, pattern: &str, text: &str) -> Option<bool>;

    /// The host's side of one call of an agent's method.
    #[wasm_bindgen(extends = Matcher)]
    pub type Host;
    #[wasm_bindgen(method)]
    pub fn now(this: &Host) -> f64;
    #[wasm_bindgen(method, js_name = newId)]
    fn random_id(this: &Host) -> String;
    #[wasm_bindgen(method, js_name = round)]
    fn as_double(this: &Host, number: &str) -> String;
    #[wasm_bindgen(method)]
    pub fn sleep(this: &Host, ms: u32) -> Promise;

    /// The head, or `null`. It rejects with whether trying again could help, as `save` does.
    #[wasm_bindgen(method)]
    pub fn load(this: &Host) -> Promise;
    /// Whether the revision last loaded or saved was still the stored one.
    #[wasm_bindgen(method)]
    pub fn save(this: &Host, head: &str, entry: Option<&str>, summary: &str) -> Promise;
    #[wasm_bindgen(method, js_name = logLength)]
    pub fn log_length(this: &Host) -> u32;
    #[wasm_bindgen(method, js_name = hasEntry)]
    pub fn has_entry(this: &Host, id: &str, key: Option<&str>) -> bool;
    /// Tells the events of an entry that landed without the store saying so.
    #[wasm_bindgen(method)]
    pub fn announce(this: &Host, entry: &str, summary: &str);
    #[wasm_bindgen(method, js_name = settled)]
    fn settled_json(this: &Host, request: &str) -> Option<String>;
    /// Whether the stored log and the snapshot's agree, as far as the shorter goes.
    #[wasm_bindgen(method, js_name = sharesLog)]
    pub fn shares_log(this: &Host) -> bool;

    #[wasm_bindgen(method)]
    pub fn authorize(this: &Host, view: &str, request: &str, answer: &str) -> Promise;
    /// Performs an effect, and resolves with its completion.
    #[wasm_bindgen(method)]
    pub fn perform(this: &Host, effect: &str) -> Promise;
    /// The completion of a validation, unless it takes waiting.
    #[wasm_bindgen(method, js_name = validateAtOnce)]
    fn validate_json(this: &Host, effect: &str) -> Option<String>;
    /// Begins an effect. Its completion comes through `next`.
    #[wasm_bindgen(method)]
    pub fn begin(this: &Host, effect: &str, view: Option<&str>);
    /// Aborts an effect's signal, and returns the text that a model had written.
    #[wasm_bindgen(method)]
    pub fn abort(this: &Host, ticket: &str) -> String;
    /// Whether the caller's signal has aborted.
    #[wasm_bindgen(method, js_name = isHalted)]
    pub fn is_halted(this: &Host) -> bool;
    /// `tick`, or a ticket, a space and its completion.
    #[wasm_bindgen(method)]
    pub fn next(this: &Host) -> Promise;
    /// The completion of an effect that has ended, and that `next` has yet to give.
    #[wasm_bindgen(method, js_name = completionOf)]
    pub fn completion_of(this: &Host, ticket: &str) -> Option<String>;
    /// Whether the drive with this token is known to be dead.
    #[wasm_bindgen(method, js_name = isGone)]
    pub fn is_gone(this: &Host, token: &str) -> Promise;

    /// What earlier drives of this run, in this process, could not save: a JSON list.
    #[wasm_bindgen(method)]
    pub fn leftovers(this: &Host) -> Option<String>;
    #[wasm_bindgen(method, js_name = clearLeftovers)]
    pub fn clear_leftovers(this: &Host);
    #[wasm_bindgen(method)]
    pub fn leave(this: &Host, leftover: &str);

    /// What the caller brought is saved.
    #[wasm_bindgen(method)]
    pub fn saved(this: &Host, view: &str) -> Promise;
    /// Ends the caller's wait, with a result or an error. Tools may still be running.
    #[wasm_bindgen(method)]
    pub fn finish(this: &Host, result: Option<&str>, is_error: bool);
}

impl Patterns for Matcher {
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        self.matches(pattern, text)
    }
}

impl Patterns for Host {
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        self.matches(pattern, text)
    }
}

impl Environment for Host {
    fn new_id(&self) -> String {
        self.random_id()
    }

    fn validate_at_once(&self, effect: &Effect) -> Option<Completion> {
        self.validate_json(&json::text(effect)).as_deref().map(read_completion)
    }

    fn round(&self, number: &str) -> String {
        self.as_double(number)
    }

    fn settled(&self, request: &str) -> Option<Request> {
        json::read(&self.settled_json(request)?).ok()
    }
}
