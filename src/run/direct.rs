//! A run that is one call of a tool, made by the host and not by a model.

use serde::{Deserialize, Serialize};

use super::call::Call;
use super::head::Run;
use super::step::Step;
use super::thread::{Phase, Thread, new_call_id};
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::limits;
use crate::message::{Message, Outcome, Role, ToolCall};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Direct {
    /// Of the tool's name and the arguments as they were given.
    digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) result: Option<CallResult>,
}

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CallResult {
    /// What became of it.
    pub outcome: Outcome,
    /// What a model would have read: a string, or a list of parts.
    pub content: Value,
}

fn digest(tool: &str, args: &Value) -> String {
    format!("{:x}", json::digest_of_list([&tool.into(), args]))
}

impl Run {
    /// Whether it was begun as this very call.
    pub(crate) fn is_call(&self, tool: &str, args: &Value) -> bool {
        self.direct.as_ref().is_some_and(|direct| direct.digest == digest(tool, args))
    }
}

impl Direct {
    pub(super) fn take_result(&mut self, message: &Message) {
        if let Some(outcome) = message.outcome {
            self.result = Some(CallResult { outcome, content: message.content.clone() });
        }
    }
}

impl Step<'_> {
    /// Opens a turn with this call, as if a model had made it.
    pub(super) fn begin_call(
        &mut self,
        tool: &str,
        args: &Value,
        root: &mut Thread,
    ) -> Result<(), Error> {
        let Some(known) = self.config.tool(tool) else {
            return Err(Code::InvalidInput.because(format!("The agent has no tool \"{tool}\".")));
        };
        if !args.is_object() {
            return Err(Code::InvalidInput.because("The arguments must be an object."));
        }
        limits::check("The arguments", args, limits::ARGUMENT_BYTES)
            .map_err(|reason| Code::LimitExceeded.because(reason))?;
        self.run.direct = Some(Direct { digest: digest(tool, args), result: None });
        let made =
            ToolCall { id: new_call_id(self), name: tool.into(), arguments: json::text(args) };
        let mut turn = Message::new(Role::Assistant, "");
        turn.tool_calls.push(made.clone());
        root.append(turn, self);
        root.calls.push(Call::receive(&made, false, &[], &[known], self));
        root.phase = Phase::Calling;
        Ok(())
    }

    /// Whether this agent is one that does the run's work, and not one that only answers.
    pub(super) fn is_worker(&self) -> bool {
        self.config.model || self.run.direct.is_some() && !self.config.tools.is_empty()
    }
}
