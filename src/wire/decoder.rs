//! From a response's bytes to a reply, in time linear in their number.

use std::mem::take;

use super::draft::{Delta, Draft};
use super::fields::Fields;
use super::retry::Hints;
use super::sse::{self, Event, MAX_EVENT_BYTES};
use super::tools::Aliases;
use super::{Api, Failure, ai_sdk, anthropic, arguments, openai, responses};
use crate::json;
use crate::message::{ModelTurn, Reply};

const MAX_RESPONSE_BYTES: usize = 64 << 20;
/// Enough of an error page to tell what it says.
const MAX_ERROR_BYTES: usize = 64 << 10;

/// What must be known of a request to read its reply.
#[derive(Clone, Default)]
pub(super) struct Asked {
    pub model: String,
    pub origin: String,
    /// A digest of the request, as signatures in the reply will be bound to it.
    pub prefix: String,
    pub aliases: Aliases,
}

/// Reads one response, whether it is a stream, a JSON document or an error.
pub struct Decoder {
    api: Api,
    asked: Asked,
    status: u16,
    hints: Hints,
    body: Body,
    events: sse::Reader,
    draft: Draft,
    bytes_read: usize,
    events_read: usize,
}

/// The first byte tells, since servers mislabel their content type.
enum Body {
    Unknown,
    Stream,
    Document(Vec<u8>),
}

impl Decoder {
    pub(super) fn new(api: Api, asked: Asked, status: u16, hints: Hints) -> Self {
        let body = if is_success(status) { Body::Unknown } else { Body::Document(Vec::new()) };
        let (events, draft) = Default::default();
        Self { api, asked, status, hints, body, events, draft, bytes_read: 0, events_read: 0 }
    }

    /// Takes the next bytes, split anywhere.
    ///
    /// # Errors
    ///
    /// The stream reports an error, is malformed, or passes a limit.
    pub fn push(&mut self, mut bytes: &[u8]) -> Result<(), Failure> {
        self.bytes_read = self.bytes_read.saturating_add(bytes.len());
        if self.bytes_read > MAX_RESPONSE_BYTES {
            return Err(Failure::limit("64 MiB in one response"));
        }
        while let (Body::Unknown, [first, rest @ ..]) = (&self.body, bytes) {
            match first {
                // White space, and the bytes of a byte order mark.
                b' ' | b'\t' | b'\r' | b'\n' | 0xEF | 0xBB | 0xBF => bytes = rest,
                b'{' | b'[' | b'<' => self.body = Body::Document(Vec::new()),
                _ => self.body = Body::Stream,
            }
        }
        if let Body::Document(document) = &mut self.body {
            if is_success(self.status) && document.len() + bytes.len() > MAX_EVENT_BYTES {
                return Err(Failure::limit("8 MiB in one JSON document"));
            }
            document.extend_from_slice(bytes);
            self.draft.closed = !is_success(self.status) && document.len() > MAX_ERROR_BYTES;
            return Ok(());
        }
        while !self.draft.closed {
            let Some(event) = self.events.next(&mut bytes)? else { break };
            self.read_event(&event)?;
        }
        Ok(())
    }

    /// The text and reasoning that have arrived since this was last called.
    pub fn deltas(&mut self) -> Vec<Delta> {
        take(&mut self.draft.deltas)
    }

    /// Whether to call [`Decoder::finish`] without waiting for the connection to close.
    pub fn is_done(&self) -> bool {
        self.draft.closed
    }

    /// A number that changes as the reply advances, but not for comments and pings.
    pub fn progress(&self) -> usize {
        match &self.body {
            Body::Document(document) => document.len(),
            _ => self.events_read + self.events.unfinished(),
        }
    }

    /// Ends the response. This may yield more [`Decoder::deltas`].
    ///
    /// # Errors
    ///
    /// The response is an error, or ends before the reply does.
    pub fn finish(&mut self) -> Result<Reply, Failure> {
        self.finish_turn().map(|turn| turn.reply)
    }

    /// Whether a stop sequence ended the turn.
    pub(super) fn was_stopped(&self) -> bool {
        self.draft.was_stopped
    }

    /// [`Decoder::finish`], with the model's name and the details of its usage.
    pub(super) fn finish_turn(&mut self) -> Result<ModelTurn, Failure> {
        if let Body::Document(document) = &mut self.body {
            let document = take(document);
            self.read_document(&String::from_utf8_lossy(&document))?;
        } else if !self.draft.closed
            && let Some(event) = self.events.finish()
            // What does not parse was cut off with the connection.
            && (event.data.trim() == "[DONE]" || json::parse(&event.data).is_ok())
        {
            self.read_event(&event)?;
        }
        if !(self.draft.begun && self.draft.whole) {
            return Err(ended_early());
        }
        self.draft.flush();
        let mut draft = take(&mut self.draft);
        (self.draft.deltas, self.draft.was_stopped) = (take(&mut draft.deltas), draft.was_stopped);
        if self.api == Api::Anthropic {
            anthropic::close(&mut draft);
        }
        let Asked { model, origin, prefix, aliases } = &self.asked;
        draft.name_model(model);
        let (model, details) = (draft.model.take(), draft.details);
        let mut reply = draft.into_reply(origin, prefix);
        for call in reply.tool_calls.iter_mut().chain(&mut reply.cut_calls) {
            aliases.undo(call);
        }
        Ok(ModelTurn { reply, model, details })
    }

    /// The failure of a response whose connection broke or fell silent, for this `reason`.
    pub fn broken(&mut self, reason: Failure) -> Failure {
        if is_success(self.status) { reason } else { self.finish().err().unwrap_or(reason) }
    }

    fn read_document(&mut self, text: &str) -> Result<(), Failure> {
        if !is_success(self.status) {
            let mut failure = Failure::from_status(self.status, text);
            self.hints.overrule(&mut failure.0.advice);
            return Err(failure);
        }
        if text.starts_with('{') && arguments::Nesting::default().read(text).is_none() {
            return Err(ended_early());
        }
        self.read_json(text, false)?;
        self.draft.whole = true;
        if self.draft.begun { Ok(()) } else { Err(Failure::unreadable(text)) }
    }

    fn read_event(&mut self, Event { name, data }: &Event) -> Result<(), Failure> {
        if name == "ping" || name == "keepalive" {
            return Ok(());
        }
        self.events_read += data.len();
        if data.trim() == "[DONE]" {
            // To the other APIs it means nothing, but gateways add it.
            self.draft.whole |= self.api == Api::OpenAiChat;
            self.draft.closed = true;
            return Ok(());
        }
        self.read_json(data, name == "error")
    }

    fn read_json(&mut self, text: &str, is_error: bool) -> Result<(), Failure> {
        let event = match json::parse(text) {
            Ok(event) => event,
            Err(_) if is_error => text.into(),
            Err(_) => return Err(Failure::unreadable(text)),
        };
        let first = event.as_array().and_then(|all| all.first()).unwrap_or(&event);
        if is_error
            || first.has("error")
            || [first.text("type"), first.text("object")].contains(&"error")
        {
            return Err(Failure::from_event(&event));
        }
        match self.api {
            Api::OpenAiChat => openai::read(&event, &mut self.draft),
            Api::OpenAiResponses => responses::read(&event, &mut self.draft),
            Api::Anthropic => anthropic::read(&event, &mut self.draft),
            Api::AiSdk => ai_sdk::read(&event, &mut self.draft),
        }
    }
}

fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}

pub(super) fn ended_early() -> Failure {
    Failure::network("The response ended before the reply was complete.")
}
