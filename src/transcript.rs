//! What makes a list of messages a transcript: every call has one result, in order, right after it.

use crate::error::{Code, Error};
use crate::json::Value;
use crate::limits;
use crate::message::{self, Message, Part, Role};

/// Reads a transcript message by message.
#[derive(Default)]
pub(crate) struct Checker {
    /// The ids of the calls that still lack a result, the next one last.
    pub(crate) open: Vec<String>,
}

impl Checker {
    pub(crate) fn read(&mut self, message: &Message) -> Result<(), String> {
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
pub(crate) fn check_history(messages: &[Message]) -> Result<(), Error> {
    let refuse = |reason: String| Err(Code::InvalidInput.because(reason));
    let mut checker = Checker::default();
    for (index, message) in messages.iter().enumerate() {
        if let Err(reason) = checker.read(message) {
            return refuse(format!("input[{index}]: {reason}."));
        }
    }
    match (checker.open.last(), messages.last()) {
        (Some(id), _) => refuse(format!("The history has no result for the call \"{id}\".")),
        (_, None) => refuse("A run needs at least one message.".into()),
        (_, Some(last)) if last.role == Role::User => check_user_content(&last.content),
        _ => Ok(()),
    }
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
