//! The log: what happened, one entry per save that changed more than bookkeeping.

use serde::{Deserialize, Serialize};

use super::head::Status;
use crate::json::{self, Value};
use crate::message::{Message, Outcome};
use crate::request::Request;

/// What one save added to the log. It is never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Entry {
    /// The stored format.
    pub v: u32,
    /// Chosen before the first attempt to save, so that finding it proves that the save landed.
    pub id: String,
    /// When it was made.
    pub at: u64,
    /// What happened, in order. Each is an event.
    pub records: Vec<Record>,
    /// The caller's idempotency key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Record {
    /// The transcript grew.
    Message(Message),
    /// A sub-agent's transcript grew.
    Child {
        /// Which transcript.
        thread: String,
        /// The sub-agent tools, from the root down.
        path: Vec<String>,
        /// The new message.
        message: Message,
    },
    /// The request with this id opened.
    Opened(String),
    /// A request was settled.
    Settled(Box<Request>),
    /// A tool is about to run.
    Started(CallRecord),
    /// A call got its result.
    Finished(CallRecord),
    /// A tool's result came after its call was closed.
    Late(CallRecord),
    /// From here on, the model reads a summary in place of what came before.
    Compacted {
        /// The summary.
        summary: String,
        /// The sub-agent tools, from the root down.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        path: Vec<String>,
    },
    /// The run's status changed.
    Status(Status),
}

/// A call, as a record describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct CallRecord {
    /// The model's id of the call.
    pub call_id: String,
    /// The tool.
    pub tool: String,
    /// The sub-agent tools, from the root down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    /// How it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// A late result. Any other is in the transcript.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub content: Option<Value>,
}
