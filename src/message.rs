//! The transcript's messages, and what a model replies.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::json::{self, UnknownMembers, Value};

/// One message of a transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Message {
    /// Who wrote it.
    pub role: Role,
    /// A string, or a list of parts. [`Message::parts`] reads both.
    pub content: Value,
    /// Of a tool message: the call that it answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    /// Of a tool message: the tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Of an assistant message: the calls that it makes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// Of an assistant message: `{ origin, value }`, kept untouched for the provider that wrote it.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub provider_data: Option<Value>,
    /// Of a tool message: what became of the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// Of a tool message: the earlier call, whose result was [`Outcome::Pending`], that it ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_of: Option<String>,
    #[serde(flatten)]
    unknown: UnknownMembers,
}

/// The author of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The person.
    User,
    /// The model.
    Assistant,
    /// The result of a call.
    Tool,
}

/// What became of a tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// A policy, or the rule of its review, would not have it run.
    Denied,
    /// It is with its approvers, and its result follows later.
    Pending,
}

/// A call, as the model wrote it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The provider's id. In a reply it may be empty, and the machine then makes one.
    #[serde(default)]
    pub id: String,
    /// The tool.
    pub name: String,
    /// JSON text, possibly broken. It stays text so that no number is rounded on the way.
    #[serde(default)]
    pub arguments: String,
}

/// One model turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Reply {
    /// What the model said.
    pub text: String,
    /// The calls that it made.
    pub tool_calls: Vec<ToolCall>,
    /// What the turn cost.
    pub usage: Usage,
    /// Why the turn ended.
    pub finish: Finish,
    /// Calls that the token limit cut short. They never run; the model is told so.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cut_calls: Vec<ToolCall>,
    /// Of a refusal: its words, where the provider gives them apart from the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// `{ origin, value }`, stored with the message.
    #[serde(deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub provider_data: Option<Value>,
}

/// A reply, with what is known of the call that gave it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ModelTurn {
    /// The reply.
    pub reply: Reply,
    /// The model that wrote it, as the provider names it.
    pub model: Option<String>,
    /// The parts of the reply's usage that are priced apart.
    pub details: UsageDetails,
}

/// Parts of a [`Usage`]. Each is counted there too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct UsageDetails {
    /// Of the input: tokens that came from the provider's cache.
    #[serde(skip_serializing_if = "json::is_default")]
    pub cache_read: u64,
    /// Of the input: tokens that went into that cache.
    #[serde(skip_serializing_if = "json::is_default")]
    pub cache_write: u64,
    /// Of the output: tokens of reasoning.
    #[serde(skip_serializing_if = "json::is_default")]
    pub reasoning: u64,
}

impl From<Reply> for ModelTurn {
    fn from(reply: Reply) -> Self {
        Self { reply, ..Self::default() }
    }
}

/// As JSON it is the reply, with `model` among its members and the details among those of `usage`.
impl Serialize for ModelTurn {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let parsed = |text: String| json::parse(&text).map_err(ser::Error::custom);
        let mut turn = parsed(json::text(&self.reply))?;
        json::merge(turn.slot("usage"), &parsed(json::text(&self.details))?);
        if let Some(model) = &self.model {
            json::set(&mut turn, "model", model.as_str().into());
        }
        turn.serialize(out)
    }
}

impl<'de> Deserialize<'de> for ModelTurn {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let mut turn = Value::deserialize(reader)?;
        let model = json::take(&mut turn, "model").unwrap_or_default();
        let usage = turn.get("usage").cloned().unwrap_or_else(|| json::object([]));
        let under = |key| move |reason| de::Error::custom(format!("{key}: {reason}"));
        Ok(Self {
            reply: json::decode(turn).map_err(de::Error::custom)?,
            model: json::decode(model).map_err(under("model"))?,
            details: json::decode(usage).map_err(under("usage"))?,
        })
    }
}

/// Why a model turn ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

/// Token counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Tokens read.
    pub input: u64,
    /// Tokens written.
    pub output: u64,
}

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
    /// Any other file, such as a PDF.
    #[non_exhaustive]
    File {
        /// Such as `application/pdf`.
        media_type: &'a str,
        /// Its bytes, or where they are.
        source: FileSource<'a>,
        /// Its file name.
        name: Option<&'a str>,
    },
}

/// Where a file's bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileSource<'a> {
    /// Inline, in base64.
    Data(&'a str),
    /// At this address.
    Url(&'a str),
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
            ("file", url) => {
                let source = match (part.get("url"), part.get("data")) {
                    (Some(_), None) => FileSource::Url(url?),
                    (None, data) => FileSource::Data(data?.as_str()?),
                    _ => return None,
                };
                let name = part.get("name").map_or(Some(None), |name| name.as_str().map(Some))?;
                Some(Part::File { media_type: field("mediaType")?, source, name })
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
            result_of: None,
            unknown: UnknownMembers::new(),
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

    /// How much text the model reads in it.
    pub(crate) fn text_bytes(&self) -> u64 {
        let text = |part: &Part| if let Part::Text(text) = part { text.len() } else { 0 };
        let arguments = self.tool_calls.iter().map(|call| call.arguments.len());
        self.parts().iter().map(text).chain(arguments).sum::<usize>() as u64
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
                "a part must be { type: \"text\", text }, { type: \"image\", url }, \
             { type: \"image\", data, mediaType } or { type: \"file\", mediaType, data or url, name? }"
                    .into()
            })
        }
        other => {
            Err(format!("expected a string or a list of parts, got {}", json::describe(other)))
        }
    }
}
