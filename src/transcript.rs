//! What makes a list of messages a transcript: every call has one result, in order, right after it.

use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::limits;
use crate::message::{self, Message, Part, Role};

/// What the head needs to know of a transcript.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub(crate) messages: u32,
    /// How many there are without the user messages at the end.
    pub(crate) answered: u32,
    pub(crate) text_bytes: u64,
    /// Of the last message's content, which tells a repeated start from another.
    pub(crate) digest: u64,
}

/// Reads a transcript message by message, and keeps none.
#[derive(Default)]
pub(crate) struct Checker {
    /// The ids of the calls that still lack a result, the next one last.
    pub(crate) open: Vec<String>,
    pub(crate) tally: Tally,
    /// The index of each user message.
    said: Vec<u32>,
}

impl Checker {
    pub(crate) fn read(&mut self, message: &Message) -> Result<(), String> {
        self.check(message)?;
        self.said.extend((message.role == Role::User).then_some(self.tally.messages));
        self.tally.messages = self.tally.messages.saturating_add(1);
        self.tally.text_bytes = self.tally.text_bytes.saturating_add(message.text_bytes());
        if message.role != Role::User {
            self.tally.answered = self.tally.messages;
        }
        Ok(())
    }

    /// Drops a user message and all that follows it.
    pub(crate) fn rewind(&mut self, to: u32) -> Result<(), String> {
        let place = self.said.binary_search(&to).ok().filter(|_| self.open.is_empty());
        self.said.truncate(place.ok_or("it is rewound to what is no user message")?);
        self.tally.messages = to;
        Ok(())
    }

    /// Reads messages that are only a role and a string. What they say can break no rule.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn read_texts(&mut self, roles: Vec<String>, bytes: u64) -> Result<(), String> {
        self.tally.text_bytes = self.tally.text_bytes.saturating_add(bytes);
        let mut message = Message::new(Role::User, "");
        roles.into_iter().try_for_each(|role| {
            message.role = json::decode(role.into()).map_err(|reason| format!("role: {reason}"))?;
            self.read(&message)
        })
    }

    /// Refuses a history's message, naming it by its index.
    pub(crate) fn refusal(&self, reason: &str) -> Error {
        Code::InvalidInput.because(format!("input[{}]: {reason}.", self.tally.messages))
    }

    /// Reads the last message of the history that a run begins with.
    pub(crate) fn finish(mut self, last: Option<&Message>) -> Result<Tally, Error> {
        let refuse = |reason: String| Err(Code::InvalidInput.because(reason));
        let Some(last) = last else { return refuse("A run needs at least one message.".into()) };
        self.read(last).map_err(|reason| self.refusal(&reason))?;
        if let Some(id) = self.open.last() {
            return refuse(format!("The history has no result for the call \"{id}\"."));
        }
        if last.role == Role::User {
            check_user_content(&last.content)?;
        }
        Ok(Tally { digest: json::digest(&last.content), ..self.tally })
    }

    fn check(&mut self, message: &Message) -> Result<(), String> {
        let parts =
            message::parts(&message.content).map_err(|reason| format!("content: {reason}"))?;
        match (message.role, self.open.pop()) {
            (Role::Tool, _) if message.name.is_none() || message.outcome.is_none() => {
                Err("a tool message needs a toolCallId, a name and an outcome".into())
            }
            (Role::Tool, _) if is_blank(&parts) => Err("a result must not be empty".into()),
            (Role::Tool, Some(id)) if message.tool_call_id.as_ref() == Some(&id) => Ok(()),
            (_, Some(id)) => Err(format!("the result of the call \"{id}\" must come here")),
            (Role::Tool, None) => {
                Err("it answers no call of the assistant message before it".into())
            }
            (Role::Assistant, None) if !message.content.is_string() => {
                Err("an assistant's content must be a string".into())
            }
            (Role::User, None) if !message.tool_calls.is_empty() => {
                Err("only an assistant makes calls".into())
            }
            (_, None) => {
                if message.tool_calls.len() > limits::CALLS_IN_A_TURN {
                    return Err(format!("it has more than {} calls", limits::CALLS_IN_A_TURN));
                }
                for call in message.tool_calls.iter().rev() {
                    if call.id.is_empty() || self.open.contains(&call.id) {
                        return Err("each of its calls needs an id of its own".into());
                    }
                    self.open.push(call.id.clone());
                }
                Ok(())
            }
        }
    }
}

/// Checks the messages that a run begins with. None of their calls can ever be executed.
pub(crate) fn check_history(messages: &[Message]) -> Result<Tally, Error> {
    let mut checker = Checker::default();
    for message in messages.split_last().map_or(messages, |(_, earlier)| earlier) {
        checker.read(message).map_err(|reason| checker.refusal(&reason))?;
    }
    checker.finish(messages.last())
}

pub(crate) fn check_user_content(content: &Value) -> Result<(), Error> {
    let parts = message::parts(content)
        .map_err(|reason| Code::InvalidInput.because(format!("The message: {reason}.")))?;
    if is_blank(&parts) {
        return Err(Code::InvalidInput.because("The message is empty."));
    }
    limits::check("The message", content, limits::CONTENT_BYTES)
        .map_err(|reason| Code::LimitExceeded.because(reason))
}

pub(crate) fn is_blank(parts: &[Part]) -> bool {
    parts.iter().all(|part| matches!(part, Part::Text(text) if text.trim().is_empty()))
}
