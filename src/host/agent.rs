//! An agent's handle: its configuration, checked once, for any number of owners and calls.

use std::rc::Rc;

use js_sys::JsString;
use wasm_bindgen::prelude::*;

use super::session::{Host, Session};
use super::text::Text;
use crate::config::Config;
use crate::message::Message;
use crate::run::Clip;
use crate::run::revive::revive;
use crate::schema::Patterns;
use crate::session::Polling;
use crate::{json, limits};

#[wasm_bindgen]
extern "C" {
    /// Matches with `RegExp`.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Matcher;
    #[wasm_bindgen(method)]
    pub(super) fn matches(this: &Matcher, pattern: &str, text: &str) -> Option<bool>;
}

impl Patterns for Matcher {
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        self.matches(pattern, text)
    }
}

/// A configuration that has been checked.
#[wasm_bindgen]
pub struct AgentHandle {
    pub(super) config: Rc<Config>,
    briefing: JsString,
}

#[wasm_bindgen]
impl AgentHandle {
    /// Throws an `Error` that says what is wrong with the configuration, which is JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(config: &str, matcher: &Matcher) -> Result<Self, JsError> {
        let config: Config = json::read(config).map_err(|reason| JsError::new(&reason))?;
        let briefing = config.prepare(matcher).map_err(|error| JsError::new(&error.message))?;
        Ok(Self { briefing: Text::json(&briefing).0, config: config.into_shared() })
    }

    /// What to tell the model, as JSON.
    pub fn briefing(&self) -> JsString {
        self.briefing.clone()
    }

    /// Makes the session for a command, which is JSON. Its first step begins it.
    pub fn serve(&self, host: Host, command: JsString) -> Session {
        Session::new(host, Rc::clone(&self.config), Text(command))
    }

    /// How long a watcher waits before it looks again at a run that has been idle for so long.
    #[wasm_bindgen(js_name = pollDelay)]
    pub fn poll_delay(&self, every_ms: Option<f64>, max_ms: Option<f64>, idle_ms: f64) -> u32 {
        let polling =
            Polling { every_ms: every_ms.map(|ms| ms as u64), max_ms: max_ms.map(|ms| ms as u64) };
        polling.delay_ms(&self.config, idle_ms as u64)
    }
}

/// The longest snapshot, which the host refuses before it parses one.
#[wasm_bindgen(js_name = snapshotLimit)]
pub fn snapshot_limit() -> usize {
    limits::SNAPSHOT_BYTES
}

/// The JSON of a message as the model is to see it under a clip, or nothing if that is as it is.
#[wasm_bindgen(js_name = clipMessage)]
pub fn clip_message(message: JsString, bytes: u32) -> Option<JsString> {
    let clipped = Clip { to: 0, bytes }.apply(&read_message(Text(message)).ok()?)?;
    Some(Text::json(&clipped).0)
}

pub(super) fn read_message(json: Text) -> Result<Message, String> {
    json.parse_input("it", limits::JSON_BYTES).and_then(json::decode)
}

/// From the JSON of a `Reparse` to that of its `Revival`. Throws if the tool may not run.
#[wasm_bindgen(js_name = reviveArguments)]
pub fn revive_arguments(reparse: &str) -> Result<String, JsError> {
    let revival = json::read(reparse).and_then(revive);
    revival.map(|revival| json::text(&revival)).map_err(|reason| JsError::new(&reason))
}
