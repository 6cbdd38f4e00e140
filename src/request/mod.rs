//! Pauses. Each kind has a file: the tool that raises it, the schema of its answer, and what
//! that answer means for the call.

mod answer;
pub(crate) mod confirmation;
pub(crate) mod external_tool;
pub(crate) mod provide_input;
pub(crate) mod question;
pub(crate) mod tool_input;
pub(crate) mod unknown_outcome;
pub(crate) mod user_input;

pub use answer::Answer;
pub use question::{Question, QuestionOption};
pub use tool_input::NeedsInput;
pub use user_input::Field;

use crate::json::{self, Value};
use crate::message::Outcome;
use crate::schema::Issue;

/// Something that a run needs from outside before a call can go on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// Random, and never reused.
    pub id: String,
    /// What is asked for.
    pub kind: Kind,
    /// Whether, and how, it was settled.
    pub status: RequestStatus,
    /// Makes sense alone, as in a notification.
    pub message: String,
    /// While pending: the JSON Schema of a valid input.
    pub schema: Option<Value>,
    /// The tool that was called.
    pub tool: String,
    /// The model's id of the call.
    pub call_id: String,
    /// The call's arguments, checked and with their defaults.
    pub args: Value,
    /// Of a sub-agent's request: the sub-agent tools, from the root down.
    pub path: Vec<String>,
    /// Of a [`Kind::Question`].
    pub questions: Vec<Question>,
    /// Of a [`Kind::UserInput`].
    pub fields: Vec<Field>,
    /// Whatever else the host wants shown.
    pub details: Option<Value>,
    /// Of a [`Kind::ToolInput`]: whether `null` declines.
    pub declinable: bool,
    /// When asking again: what the tool's own validator refused in the last answer.
    pub issues: Vec<Issue>,
    /// When it opened.
    pub requested_at: u64,
    /// Its deadline.
    pub expires_at: Option<u64>,
    /// The answer.
    pub input: Option<Value>,
    /// What the person added.
    pub note: Option<String>,
    /// When it was settled.
    pub answered_at: Option<u64>,
    /// Who answered.
    pub answered_by: Option<String>,
}

json::stored!(Request {
    id, kind, status, message, tool, call_id as "callId", args, requested_at as "requestedAt";
    schema, path, questions, fields, details, declinable, issues, expires_at as "expiresAt",
    input, note, answered_at as "answeredAt", answered_by as "answeredBy"
} ..);

/// What a request asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// `{ approved, args?, remember?, stop? }`
    Confirmation,
    /// `{ [field name]: value }`
    UserInput,
    /// `{ [question key]: { values, freeText? } }`
    Question,
    /// Prose, or JSON that fits the model's schema.
    ProvideInput,
    /// JSON that fits the schema of a running tool.
    ToolInput,
    /// `{ result }` or `{ error }`
    ExternalTool,
    /// `{ action, result? }`
    UnknownOutcome,
}

json::names!(Kind {
    Confirmation "confirmation", UserInput "user_input", Question "question",
    ProvideInput "provide_input", ToolInput "tool_input", ExternalTool "external_tool",
    UnknownOutcome "unknown_outcome"
});

/// Where a request stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RequestStatus {
    /// It waits.
    Pending,
    /// It has an input.
    Answered,
    /// A person chose not to answer.
    Dismissed,
    /// Its deadline passed.
    Expired,
    /// A new user message, or the tool's own late result, took its place.
    Superseded,
    /// The run was cancelled or stopped.
    Cancelled,
}

json::names!(RequestStatus {
    Pending "pending", Answered "answered", Dismissed "dismissed", Expired "expired",
    Superseded "superseded", Cancelled "cancelled"
});

/// What a valid answer means for its call.
pub(crate) enum Resolution {
    /// The answer is the call's result.
    Result(Outcome, String),
    Approved {
        edit: Option<Value>,
        remember: bool,
    },
    Rejected {
        stop: bool,
    },
    Fields(Value),
    /// The tool is called again, with this input.
    Resume(Value),
    Retry,
}

impl Request {
    /// A request that is not yet tied to a call.
    fn new(kind: Kind, message: String, schema: Value) -> Self {
        Self {
            id: String::new(),
            kind,
            status: RequestStatus::Pending,
            message,
            schema: Some(schema),
            tool: String::new(),
            call_id: String::new(),
            args: Value::Null,
            path: Vec::new(),
            questions: Vec::new(),
            fields: Vec::new(),
            details: None,
            declinable: false,
            issues: Vec::new(),
            requested_at: 0,
            expires_at: None,
            input: None,
            note: None,
            answered_at: None,
            answered_by: None,
        }
    }
}

/// A schema written in this crate. The tests parse every one.
fn literal(schema: &str) -> Value {
    json::parse(schema).unwrap_or_default()
}

/// The schema of an object that has these properties and no others.
fn object_schema(properties: Value, required: Vec<Value>) -> Value {
    json::object([
        ("type", "object".into()),
        ("properties", properties),
        ("required", required.into()),
        ("additionalProperties", false.into()),
    ])
}

/// A member that holds more than white space, trimmed.
fn words(object: &Value, key: &str) -> Option<String> {
    let text = object.get(key)?.as_str()?.trim();
    (!text.is_empty()).then(|| text.into())
}

fn is_blank(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// Mends a list that the model wrote as one item, or with strings in place of `{ [key]: string }`.
fn mend_list(list: &mut Value, key: &str) {
    if list.is_object() {
        *list = vec![list.take()].into();
    }
    for item in list.as_array_mut().into_iter().flatten() {
        if item.is_string() || item.is_number() {
            *item = json::object([(key, item.take())]);
        }
    }
}

/// The items of a list in the model's arguments, unless there are too many.
fn items<'a>(object: &'a Value, key: &str, limit: usize) -> Result<&'a [Value], String> {
    let items = object.get(key).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    if items.len() > limit {
        return Err(format!("/{key}: has {} items, and the limit is {limit}", items.len()));
    }
    Ok(items)
}
