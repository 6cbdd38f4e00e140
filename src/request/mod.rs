//! Pauses. Each kind has a file: the tool that raises it, the schema of its answer, and what
//! that answer means for the call.

mod answer;
pub(crate) mod confirmation;
pub(crate) mod external_tool;
pub(crate) mod provide_input;
pub(crate) mod question;
pub(crate) mod review;
pub(crate) mod tool_input;
pub(crate) mod unknown_outcome;
pub(crate) mod user_input;

use serde::{Deserialize, Serialize};

pub use answer::Answer;
pub use question::{Question, QuestionOption};
pub use review::{EarlierReview, Person, Standing, Vote};
pub use tool_input::NeedsInput;
pub use user_input::Field;

use crate::config::{Approvers, Reminder};
use crate::json::{self, UnknownMembers, Value};
use crate::message::Outcome;
use crate::schema::Issue;

/// Something that a run needs from outside before a call can go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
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
    /// The tool that was called.
    pub tool: String,
    /// The model's id of the call.
    pub call_id: String,
    /// The call's arguments, checked and with their defaults.
    pub args: Value,
    /// When it opened.
    pub requested_at: u64,
    /// While pending: the JSON Schema of a valid input.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
    /// Of a sub-agent's request: the sub-agent tools, from the root down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    /// Of a [`Kind::Question`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
    /// Of a [`Kind::UserInput`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
    /// Whatever else the host wants shown.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub details: Option<Value>,
    /// Of a [`Kind::ToolInput`]: whether `null` declines.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub declinable: bool,
    /// When asking again: what the tool's own validator refused in the last answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<Issue>,
    /// Its deadline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<u64>,
    /// The answer.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub input: Option<Value>,
    /// What the person added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// When it was settled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_at: Option<u64>,
    /// Who answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_by: Option<String>,
    /// What they added for the record. Neither the model nor the run's owner reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_note: Option<String>,
    /// Of a [`Kind::Confirmation`]: the calls that `remember` would cover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// Who may answer, as of the last reminder. Only an approvers' request has this and the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approvers: Option<Approvers>,
    /// How many must approve, or choose to retry.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub quorum: u32,
    /// In the order that they came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub votes: Option<Vec<Vote>>,
    /// The run's owner and actors, when the review opened.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requested_by: Vec<String>,
    /// Whether those may answer too.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub allow_self: bool,
    /// The rule's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reminders: Vec<Reminder>,
    /// Of a [`Kind::Review`]: the run's last reviews of the tool.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<EarlierReview>,
    #[serde(flatten)]
    unknown: UnknownMembers,
}

/// What a request asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// `{ approved }`, from each of enough approvers.
    Review,
}

/// Where a request stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
            private_note: None,
            scope: None,
            approvers: None,
            quorum: 0,
            votes: None,
            requested_by: Vec::new(),
            allow_self: false,
            reminders: Vec::new(),
            earlier: Vec::new(),
            unknown: UnknownMembers::new(),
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

/// Repairs a list that the model wrote as one item, or with strings in place of `{ [key]: string }`.
fn repair_list(list: &mut Value, key: &str) {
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
