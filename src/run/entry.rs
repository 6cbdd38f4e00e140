//! The log: what happened, one entry per save that changed more than bookkeeping.

use super::head::Status;
use crate::json::{self, Value};
use crate::message::{Message, Outcome};
use crate::request::Request;

/// What one save added to the log. It is never changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// The stored format.
    pub v: u32,
    /// Chosen before the first attempt to save, so that finding it proves that the save landed.
    pub id: String,
    /// When it was made.
    pub at: u64,
    /// The caller's idempotency key.
    pub key: Option<String>,
    /// What happened, in order. Each is an event.
    pub records: Vec<Record>,
}

json::stored!(Entry { v, id, at, records; key });

/// One thing that happened.
#[derive(Clone, Debug, PartialEq)]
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
        /// The sub-agent tools, from the root down.
        path: Vec<String>,
        /// The summary.
        summary: String,
    },
    /// The run's status changed.
    Status(Status),
}

json::variants!(stored Record = Self::Status(Status::Running), {
    Message(body) "message",
    Child { thread, path, message } "child",
    Opened(body) "opened",
    Settled(body) "settled",
    Started(body) "started",
    Finished(body) "finished",
    Late(body) "late",
    Compacted { summary; path } "compacted",
    Status(body) "status"
});

/// A call, as a record describes it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CallRecord {
    /// The model's id of the call.
    pub call_id: String,
    /// The tool.
    pub tool: String,
    /// The sub-agent tools, from the root down.
    pub path: Vec<String>,
    /// How it ended.
    pub outcome: Option<Outcome>,
    /// A late result. Any other is in the transcript.
    pub content: Option<Value>,
}

json::stored!(CallRecord { call_id as "callId", tool; path, outcome, content });
