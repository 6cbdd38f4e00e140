//! What crosses to and from `src/js/runtime`, whose `protocol.ts` is generated from these types.
//!
//! Actions go out, and events come in, through serde-wasm-bindgen. Whatever a user wrote is JSON
//! text within them: that crate would round a number, pass over a misspelt option, and take a
//! member named `__proto__` for a prototype.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only its types are wanted"))]

use serde::{Deserialize, Serialize};

#[cfg(target_arch = "wasm32")]
use super::text::Text;
use crate::json::{self, Value};
use crate::run::{Failure, Status};
use crate::session::{Imported, Liveness};

#[cfg(not(target_arch = "wasm32"))]
type Text = String;

/// One call of an agent's method. It comes as JSON.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Command {
    pub(super) verb: Verb,
    pub(super) run_id: String,
    pub(super) token: String,
    pub(super) owner: Option<String>,
    pub(super) actor: Option<String>,
    pub(super) idempotency_key: Option<String>,
    pub(super) trace: Option<String>,
    /// Whether the agent has `authorize`.
    pub(super) authorizes: bool,
    /// Whether the caller wants the action `accepted`.
    pub(super) acknowledges: bool,
    pub(super) poll_ms: Option<u64>,
    pub(super) max_poll_ms: Option<u64>,
    pub(super) answers: Option<Value>,
    #[serde(default, deserialize_with = "json::present")]
    pub(super) message: Option<Value>,
    pub(super) metadata: Option<Value>,
    pub(super) reason: Option<String>,
    pub(super) before: Option<u32>,
    pub(super) tool: Option<String>,
    #[serde(default, deserialize_with = "json::present")]
    pub(super) args: Option<Value>,
    /// With `sweep`: whether the run comes from a list of those that are due.
    pub(super) is_due: Option<bool>,
    pub(super) updated_before: Option<u64>,
    #[cfg_attr(test, ts(optional, type = "readonly string[]"))]
    pub(super) statuses: Option<Vec<Status>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) enum Verb {
    Get,
    Snapshot,
    Start,
    Call,
    Answer,
    Resume,
    Send,
    Queue,
    Rewind,
    Stop,
    Cancel,
    Sweep,
    Delete,
    DeleteAsOwner,
    Prune,
    Restore,
}

/// A history or a snapshot comes in pieces, as JSON, and the wasm keeps none of them.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) enum Piece {
    /// A snapshot, with its log emptied.
    Document(Value),
    /// Its next entry, with its records emptied.
    Entry(Value),
    Record(Value),
    /// Records of messages that are only a role and a string: their roles, and their size in UTF-8.
    Texts {
        roles: Vec<String>,
        bytes: u64,
    },
}

/// `session::Action`, which says what each one asks for.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Action<'a> {
    Load {
        from: u32,
        known: Option<f64>,
    },
    Save {
        expected: Option<f64>,
        head: Text,
        #[cfg_attr(test, ts(type = "JsonText<Entry> | undefined"))]
        entry: Option<Text>,
        #[cfg_attr(test, ts(type = "JsonText<Change[\"summary\"]>"))]
        summary: Text,
        imported: Option<Imported>,
    },
    Authorize {
        #[cfg_attr(test, ts(type = "JsonText<View>"))]
        run: Text,
        #[cfg_attr(test, ts(type = "JsonText<Omit<Attempt, \"run\">[]>"))]
        attempts: Text,
    },
    CheckDriver {
        token: &'a str,
    },
    Perform {
        #[cfg_attr(test, ts(type = "JsonText<Effect[]>"))]
        effects: Text,
        /// Only with a notice.
        #[cfg_attr(test, ts(type = "JsonText<View> | undefined"))]
        run: Option<Text>,
    },
    Abort {
        ticket: &'a str,
    },
    EndDraft {
        ticket: &'a str,
    },
    ShowProgress {
        ticket: &'a str,
        progress: Text,
    },
    SetTimer {
        timer: u32,
        ms: u32,
    },
    ClearTimer {
        timer: u32,
    },
    Announce {
        entry: Option<u32>,
        #[cfg_attr(test, ts(type = "JsonText<InputRequest[]> | undefined"))]
        pending: Option<Text>,
    },
    Accepted {
        #[cfg_attr(test, ts(type = "JsonText<View>"))]
        run: Text,
    },
    Keep {
        id: &'a str,
        work: &'a str,
        has_results: bool,
    },
    Forget {
        id: &'a str,
    },
    Finish {
        #[cfg_attr(test, ts(type = "JsonText<View> | undefined"))]
        run: Option<Text>,
        /// Without its log.
        #[cfg_attr(test, ts(type = "JsonText<object> | undefined"))]
        snapshot: Option<Text>,
    },
    Fail {
        #[cfg_attr(
            test,
            ts(type = "JsonText<Pick<AskanceError, \"code\" | \"message\" | \"issues\">>")
        )]
        error: Text,
    },
}

/// `session::Event`, which says what each one means.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Event {
    Loaded(Option<(f64, Text)>),
    Unchanged,
    Saved(bool),
    StoreFailed { reason: String, may_pass: bool },
    Authorized(u32),
    Liveness(Liveness),
    Done { ticket: String, ending: Ending },
    Progress { ticket: String, json: Text },
    Timer(u32),
    Changed,
    Halted,
}

/// How an effect ended.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) enum Ending {
    /// A tool returned this string.
    Text(Text),
    /// A tool returned any other value.
    Json(#[cfg_attr(test, ts(type = "JsonText<unknown>"))] Text),
    Completion(#[cfg_attr(test, ts(type = "JsonText<Completion>"))] Text),
    /// It returned something that JSON cannot hold.
    Unusable(Failure),
    /// A model returned. What that cost is told apart, so that it counts even if the rest is unusable.
    Paid {
        ending: Box<Ending>,
        #[cfg_attr(test, ts(type = "JsonText<unknown>"))]
        cost: Text,
    },
}
