//! What a thread makes of its model's reply, a summary, or the verdict on its output.

use std::borrow::Cow;
use std::mem;

use super::{Ending, Phase, Thread};
use crate::config::{Config, Shape};
use crate::error;
use crate::json::Value;
use crate::limits;
use crate::message::{Finish, Message, ModelTurn, Reply, Role, ToolCall};
use crate::run::call::Call;
use crate::run::entry::Record;
use crate::run::head::Failure;
use crate::run::input::{Completion, Verdict};
use crate::run::step::Step;
use crate::run::written;
use crate::schema;

impl Thread {
    /// Takes the end of this thread's own effect.
    pub(in crate::run) fn complete(&mut self, completion: &Completion, step: &mut Step) {
        let Some(agent) = step.config.agent_at(&self.path) else { return self.abandon() };
        let phase = mem::take(&mut self.phase);
        let is_summary = matches!(phase, Phase::Summarizing(_));
        let turn = turn_in(completion).filter(|_| !matches!(phase, Phase::Validating { .. }));
        let asked_at = self.asked_at.take().unwrap_or(step.now);
        if let Some(turn) = &turn {
            step.pay(turn, asked_at, is_summary, &self.path);
        }
        let taken = match (phase, completion) {
            (Phase::Validating { ending, .. }, completion) => {
                self.take_verdict(ending, completion.to_verdict(), step);
                Ok(())
            }
            (_, Completion::Interrupted(text)) if self.is_stopping(step) && !is_summary => {
                self.keep_partial(text, step);
                Ok(())
            }
            (_, Completion::Failed(failure)) => {
                let is_overflow = failure.code == "context_overflow";
                let tries_again = is_overflow && self.make_room(is_summary, agent, step);
                if tries_again { Ok(()) } else { Err(failure.clone()) }
            }
            (_, Completion::Unusable(failure) | Completion::Wasted(failure, _)) => {
                let reason = format!("The reply cannot be used: {}.", failure.message);
                Err(Failure::new(&failure.code, reason))
            }
            _ => turn.map_or(Ok(()), |turn| {
                self.overflows = 0;
                check(&turn.reply)?;
                if is_summary {
                    return self.take_summary(&turn.reply, step);
                }
                self.take_reply(&turn.reply, completion.hidden_tools(), agent, step);
                Ok(())
            }),
        };
        if let Err(failure) = taken {
            step.run.error = Some(failure);
        }
    }

    fn take_reply(&mut self, reply: &Reply, hidden: &[String], agent: &Config, step: &mut Step) {
        let made = with_unique_ids(reply, step);
        let whole = match reply.finish {
            // Unless the provider says which calls were cut, the last one may have been.
            Finish::Length if reply.cut_calls.is_empty() => made.len().saturating_sub(1),
            _ => reply.tool_calls.len(),
        };
        let mut message = Message::new(Role::Assistant, reply.text.as_str());
        message.tool_calls.clone_from(&made);
        message.provider_data.clone_from(&reply.provider_data);
        self.append(message, step);
        self.steps = self.steps.saturating_add(1);
        if reply.usage.input > 0 {
            self.tokens = reply.usage.input.saturating_add(reply.usage.output);
        }

        let shown: Vec<_> = agent.tools.iter().filter(|it| !hidden.contains(&it.name)).collect();
        let has_calls = !made.is_empty();
        for (index, call) in made.iter().enumerate() {
            self.calls.push(Call::receive(call, index >= whole, &self.path, &shown, step));
        }
        let ending = Ending {
            text: reply.text.clone(),
            truncated: reply.finish == Finish::Length,
            ..Ending::default()
        };
        match &agent.output {
            _ if has_calls => {
                (self.phase, self.order) = (Phase::Calling, agent.order);
                self.rut.open_turn(&self.calls, &made, whole);
            }
            _ if reply.finish == Finish::Continue => {}
            Some(shape) if !self.is_stopping(step) => self.take_output(ending, shape, step),
            _ => self.phase = Phase::Finished(ending),
        }
    }

    /// A sub-agent that is still at work during a stop is one that lives on.
    fn is_stopping(&self, step: &Step) -> bool {
        step.run.stopped && self.id.is_none()
    }

    fn keep_partial(&mut self, text: &str, step: &mut Step) {
        if !text.trim().is_empty() {
            self.append(Message::new(Role::Assistant, text), step);
            self.phase = Phase::Finished(Ending { text: text.into(), ..Ending::default() });
        }
    }

    fn take_summary(&mut self, reply: &Reply, step: &mut Step) -> Result<(), Failure> {
        let summary = reply.text.as_str();
        if !reply.tool_calls.is_empty() {
            return Err(Failure::new("invalid_reply", "compact.summarize returned a tool call."));
        }
        if summary.trim().is_empty() {
            return Err(Failure::new("invalid_reply", "compact.summarize returned no text."));
        }
        let open = self.restate_outstanding();
        self.summary = Some(format!("A summary of the conversation so far:\n\n{summary}{open}"));
        (self.summarized, self.tokens, self.summary_to) = (self.summary_end(), 0, None);
        self.clips.retain(|clip| clip.to > self.summarized);
        step.records.push(Record::Compacted { path: self.path.clone(), summary: summary.into() });
        Ok(())
    }

    fn take_output(&mut self, mut ending: Ending, shape: &Shape, step: &mut Step) {
        let mut value = match written::parse(unfenced(&ending.text)) {
            Ok(value) => value,
            Err(reason) => return self.ask_again(&ending, &reason, step),
        };
        schema::repair(&shape.schema, &mut value, step.env);
        if let Err(reason) = written::check_numbers(&value, step.env) {
            self.ask_again(&ending, &reason, step);
        } else if shape.refined {
            ending.output = Some(value);
            self.phase = Phase::Validating { ticket: None, ending };
        } else {
            schema::fill_defaults(&shape.schema, &mut value, step.env);
            let issues = schema::validate(&shape.schema, &value, step.env);
            let verdict = Verdict { issues, value: Some(value), ..Verdict::default() };
            self.take_verdict(ending, verdict, step);
        }
    }

    fn take_verdict(&mut self, ending: Ending, verdict: Verdict, step: &mut Step) {
        match verdict.value {
            _ if !verdict.issues.is_empty() => {
                self.ask_again(&ending, &error::list(&verdict.issues), step)
            }
            output @ Some(_) if !verdict.lossy => {
                self.phase = Phase::Finished(Ending { output, ..ending });
            }
            _ => {
                let reason = "The output schema must yield plain JSON, since run.output is saved.";
                step.run.error = Some(Failure::new("invalid_config", reason));
            }
        }
    }

    /// Unlike a person's message, this one gives the model no new steps.
    fn ask_again(&mut self, ending: &Ending, reason: &str, step: &mut Step) {
        self.rut.add(ending.text.clone());
        let text = format!(
            "Your reply does not fit the schema: {reason}\nReply again, with the JSON alone."
        );
        self.append(Message::new(Role::User, text), step);
    }
}

/// The reply in a completion, however the host gave it.
fn turn_in(completion: &Completion) -> Option<Cow<'_, ModelTurn>> {
    let reply = match completion {
        Completion::Turn(turn)
        | Completion::Restricted { turn, .. }
        | Completion::Wasted(_, turn) => return Some(Cow::Borrowed(turn)),
        Completion::Reply(reply) => reply.clone(),
        Completion::Summary(text) => Reply { text: text.clone(), ..Reply::default() },
        _ => return None,
    };
    Some(Cow::Owned(reply.into()))
}

fn check(reply: &Reply) -> Result<(), Failure> {
    if reply.finish == Finish::Refusal {
        let words = reply.refusal.as_deref().unwrap_or(&reply.text).trim();
        return Err(Failure::new(
            "refusal",
            if words.is_empty() { "The model refused." } else { words },
        ));
    }
    let too_much = |reason| Failure::new("limit_exceeded", reason);
    let calls = reply.tool_calls.len() + reply.cut_calls.len();
    if calls > limits::CALLS_IN_A_TURN {
        let limit = limits::CALLS_IN_A_TURN;
        return Err(too_much(format!(
            "The model made {calls} calls in one turn, and the limit is {limit}."
        )));
    }
    let data = reply.provider_data.as_ref().unwrap_or(&Value::Null);
    limits::check("providerData", data, limits::CONTENT_BYTES)
        .and_then(|()| limits::check_size("The reply", reply.text.len(), limits::CONTENT_BYTES))
        .map_err(too_much)
}

/// A result finds its call by id, so a missing or repeated one is replaced.
fn with_unique_ids(reply: &Reply, step: &Step) -> Vec<ToolCall> {
    let mut calls: Vec<ToolCall> = Vec::new();
    for mut call in reply.tool_calls.iter().chain(&reply.cut_calls).cloned() {
        if call.id.is_empty() || calls.iter().any(|earlier| earlier.id == call.id) {
            call.id = super::new_call_id(step);
        }
        calls.push(call);
    }
    calls
}

/// The text within a Markdown code fence, which models add unasked.
fn unfenced(text: &str) -> &str {
    let text = text.trim();
    if text.starts_with(['{', '[', '"']) {
        return text;
    }
    let inside = text.split_once("```").and_then(|(_, rest)| rest.rsplit_once("```"));
    inside.map_or(text, |(code, _)| code.strip_prefix("json").unwrap_or(code))
}
