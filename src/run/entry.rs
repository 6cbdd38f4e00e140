//! The log: what happened, one entry per save that changed more than bookkeeping.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::call::Decision;
use super::cost::ModelRecord;
use super::head::Status;
use crate::json::{self, UnknownMembers, Value};
use crate::message::{Message, Outcome};
use crate::request::Request;

/// What one save added to the log. It is never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// The tickets of the tool starts whose results it took in, so that none is taken twice.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tickets: Vec<String>,
    /// The JSON of open calls that the head refers to by number, in place of repeating them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parked: Vec<String>,
    /// The W3C `traceparent` of the drive that saved it, if that was traced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    #[serde(flatten)]
    pub(super) unknown: UnknownMembers,
}

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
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
    /// A model replied, whether or not the reply could be used.
    Model(ModelRecord),
    /// The request with this id got a vote or a reminder, and still waits.
    Updated(String),
    /// A gated or denied call ended.
    Decided(Decision),
    /// The transcript was cut back to this many messages.
    Rewound(u32),
    /// A record that a later release added, as it was written.
    #[serde(skip)]
    Unknown(Value),
}

const KNOWN_RECORDS: [&str; 13] = [
    "message",
    "child",
    "opened",
    "settled",
    "started",
    "finished",
    "late",
    "compacted",
    "status",
    "updated",
    "decided",
    "rewound",
    "model",
];

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unknown(record) => record.serialize(out),
            known => Self::serialize(known, out),
        }
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let record = Value::deserialize(reader)?;
        let only = record.as_object().filter(|members| members.len() == 1);
        match only.and_then(|members| members.keys().next()) {
            None => Err(de::Error::custom("a record is malformed")),
            Some(kind) if !KNOWN_RECORDS.contains(&kind.as_str()) => Ok(Self::Unknown(record)),
            Some(_) => Self::deserialize(json::Reader(record)).map_err(de::Error::custom),
        }
    }
}

/// A call, as a record describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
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
    #[serde(flatten)]
    pub(super) unknown: UnknownMembers,
}

impl CallRecord {
    pub(super) fn new(call_id: &str, tool: &str, path: &[String]) -> Self {
        Self {
            call_id: call_id.into(),
            tool: tool.into(),
            path: path.into(),
            outcome: None,
            content: None,
            unknown: UnknownMembers::new(),
        }
    }
}
