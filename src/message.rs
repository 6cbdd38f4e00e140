//! The transcript's messages, and what a model replies.

use crate::json::{self, Value};

/// One message of a transcript.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// Who wrote it.
    pub role: Role,
    /// Of a tool message: the call that it answers.
    pub tool_call_id: Option<String>,
    /// Of a tool message: the tool.
    pub name: Option<String>,
    /// A string, or a list of text and image parts. [`Message::parts`] reads both.
    pub content: Value,
    /// Of an assistant message: the calls that it makes.
    pub tool_calls: Vec<ToolCall>,
    /// Of an assistant message: `{ origin, value }`, kept untouched for the provider that wrote it.
    pub provider_data: Option<Value>,
    /// Of a tool message: what became of the call.
    pub outcome: Option<Outcome>,
}

json::stored!(Message {
    role, content;
    tool_call_id as "toolCallId", name, tool_calls as "toolCalls",
    provider_data as "providerData", outcome
} ..);

/// The author of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The person.
    User,
    /// The model.
    Assistant,
    /// The result of a call.
    Tool,
}

json::names!(Role { User "user", Assistant "assistant", Tool "tool" });

/// What became of a tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It ran and returned.
    Ok,
    /// It failed, or was not fit to run.
    Error,
    /// A person said no.
    Rejected,
    /// A person chose not to answer.
    Dismissed,
    /// Nobody answered in time.
    Expired,
    /// A new user message took its place.
    Superseded,
    /// The run was cancelled or stopped first.
    Cancelled,
    /// It started, and nobody knows how it ended.
    Unknown,
}

json::names!(Outcome {
    Ok "ok", Error "error", Rejected "rejected", Dismissed "dismissed", Expired "expired",
    Superseded "superseded", Cancelled "cancelled", Unknown "unknown"
});

/// A call, as the model wrote it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolCall {
    /// The provider's id. In a reply it may be empty, and the machine then makes one.
    pub id: String,
    /// The tool.
    pub name: String,
    /// JSON text, possibly broken. It stays text so that no number is rounded on the way.
    pub arguments: String,
}

json::encodes!(ToolCall { id, name, arguments });
json::decodes!(ToolCall { name; id, arguments } ..);

/// One model turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// What the model said.
    pub text: String,
    /// The calls that it made.
    pub tool_calls: Vec<ToolCall>,
    /// Calls that the token limit cut short. They never run; the model is told so.
    pub cut_calls: Vec<ToolCall>,
    /// What the turn cost.
    pub usage: Usage,
    /// Why the turn ended.
    pub finish: Finish,
    /// Of a refusal: its words, where the provider gives them apart from the text.
    pub refusal: Option<String>,
    /// `{ origin, value }`, stored with the message.
    pub provider_data: Option<Value>,
}

json::encodes!(Reply {
    text, tool_calls as "toolCalls", usage, finish;
    cut_calls as "cutCalls", refusal, provider_data as "providerData"
});
json::decodes!(Reply {
    ;
    text, tool_calls as "toolCalls", cut_calls as "cutCalls", usage, finish, refusal,
    provider_data as "providerData"
});

/// Why a model turn ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// The model was done, or wants its calls answered.
    #[default]
    Stop,
    /// A token limit cut it short.
    Length,
    /// The model or a filter refused.
    Refusal,
    /// The provider wants the turn sent back, so that it can go on.
    Continue,
}

json::names!(Finish { Stop "stop", Length "length", Refusal "refusal", Continue "continue" });

/// Token counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Tokens read.
    pub input: u64,
    /// Tokens written.
    pub output: u64,
}

json::encodes!(Usage { input, output });
json::decodes!(Usage { ; input, output } ..);

/// A piece of a message's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part<'a> {
    /// Text.
    Text(&'a str),
    /// An image, by its address.
    ImageUrl(&'a str),
    /// An image, inline.
    Image {
        /// Such as `image/png`.
        media_type: &'a str,
        /// The bytes, in base64.
        data: &'a str,
    },
}

impl<'a> Part<'a> {
    fn read(part: &'a Value) -> Option<Self> {
        let field = |name| part.get(name).and_then(Value::as_str);
        match (field("type")?, field("url")) {
            ("text", _) => field("text").map(Part::Text),
            ("image", Some(url)) => Some(Part::ImageUrl(url)),
            ("image", None) => {
                Some(Part::Image { media_type: field("mediaType")?, data: field("data")? })
            }
            _ => None,
        }
    }
}

impl Message {
    /// A message with nothing but content.
    pub fn new(role: Role, content: impl Into<Value>) -> Self {
        Self {
            role,
            tool_call_id: None,
            name: None,
            content: content.into(),
            tool_calls: Vec::new(),
            provider_data: None,
            outcome: None,
        }
    }

    /// The result of a call.
    pub fn result(call_id: &str, tool: &str, outcome: Outcome, content: impl Into<Value>) -> Self {
        Self {
            tool_call_id: Some(call_id.into()),
            name: Some(tool.into()),
            outcome: Some(outcome),
            ..Self::new(Role::Tool, content)
        }
    }

    /// The content, part by part.
    pub fn parts(&self) -> Vec<Part<'_>> {
        parts(&self.content).unwrap_or_default()
    }
}

/// Reads content, or says what is wrong with it.
pub(crate) fn parts(content: &Value) -> Result<Vec<Part<'_>>, String> {
    match content {
        Value::String(text) => Ok(vec![Part::Text(text)]),
        Value::Array(parts) => {
            parts.iter().map(Part::read).collect::<Option<_>>().ok_or_else(|| {
                "a part must be { type: \"text\", text }, { type: \"image\", url } \
             or { type: \"image\", data, mediaType }"
                    .into()
            })
        }
        other => {
            Err(format!("expected a string or a list of parts, got {}", json::describe(other)))
        }
    }
}
