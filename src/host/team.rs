//! The rules that JavaScript needs across runs, or on requests that it holds: inboxes and owners.

use wasm_bindgen::prelude::*;

use super::agent::AgentHandle;
use crate::request::{Person, Request, Standing};
use crate::{json, limits};

fn read<T: serde::de::DeserializeOwned>(json: &str) -> Result<T, JsError> {
    json::read(json).map_err(|reason| JsError::new(&reason))
}

#[wasm_bindgen]
impl AgentHandle {
    /// The names of the runs that exist to this agent, as JSON. `null` is for runs without one.
    pub fn names(&self) -> String {
        json::text(&self.config.names().collect::<Vec<_>>())
    }

    /// Takes the JSON of a `Person`, and throws if it is none.
    #[wasm_bindgen(js_name = inboxKeys)]
    pub fn inbox_keys(&self, person: &str) -> Result<Vec<String>, JsError> {
        Ok(self.config.inbox_keys(&read(person)?))
    }

    /// See [`Config::decision_keys`](crate::config::Config::decision_keys).
    #[wasm_bindgen(js_name = decisionKeys)]
    pub fn decision_keys(&self) -> Vec<String> {
        self.config.decision_keys()
    }
}

/// Whether a request waits for a person, or nothing if it is none of their business. Both are JSON.
#[wasm_bindgen(js_name = waitsFor)]
pub fn waits_for(request: &str, person: &str, now: f64) -> Result<Option<bool>, JsError> {
    let standing = read::<Request>(request)?.standing(&read::<Person>(person)?, now as u64);
    Ok((standing != Standing::Outsider).then_some(standing == Standing::Asked))
}

/// See [`Request::members_for_owner`].
#[wasm_bindgen(js_name = membersForOwner)]
pub fn members_for_owner(members: Vec<String>) -> Vec<String> {
    Request::members_for_owner(members)
}

/// Throws if a notifier may not keep this JSON.
#[wasm_bindgen(js_name = checkNoticeState)]
pub fn check_notice_state(state: &str) -> Result<(), JsError> {
    limits::check_notice_state(&read(state)?).map_err(|reason| JsError::new(&reason))
}
