//! A thread is one agent's conversation: the root's, or a sub-agent's within a call.
//!
//! ```text
//!   ┌──────────────────── every call has its result ─────────────────────┐
//!   ▼                                                                    │
//!  Due ──▶ Thinking ──┬── calls ─────────────────────────────────────▶ Calling
//!  │ ▲                ├── text ──────────────────▶ Finished
//!  ▼ │                └── output ─▶ Validating ───▶ Finished, or Due if it does not fit
//!  Summarizing
//! ```

mod outstanding;
mod overflow;
mod reply;
mod rewind;
mod rut;

use serde::{Deserialize, Serialize};

pub(super) use self::outstanding::Detached;
pub use self::rewind::Aside;
use self::rut::Rut;
use super::call::{Call, Closing, Stage};
use super::clip::Clip;
use super::entry::Record;
use super::head::Failure;
use super::parking::numbers_or_calls;
use super::step::Step;
use crate::config::{Config, Order};
use crate::json::{self, UnknownMembers, Value};
use crate::message::{Message, Role};
use crate::transcript::Tally;

/// Roughly, for text that no provider has counted.
const BYTES_PER_TOKEN: u64 = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Thread {
    pub(super) phase: Phase,
    /// Model replies since the last user message.
    steps: u64,
    /// What the next model call will read, roughly.
    tokens: u64,
    /// The length of the transcript.
    pub(super) messages: u32,
    /// Its length without the user messages at its end, which a summary leaves as they are.
    pub(super) answered: u32,
    /// Of a sub-agent: the key of its call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) path: Vec<String>,
    /// The open turn's calls, from the first whose result is not in the log.
    #[serde(default, skip_serializing_if = "Vec::is_empty", serialize_with = "numbers_or_calls")]
    pub(super) calls: Vec<Call>,
    /// Of the root: calls under review that have left their turns, until their ends are told.
    #[serde(default, skip_serializing_if = "Vec::is_empty", serialize_with = "numbers_or_calls")]
    pub(super) outstanding: Vec<Call>,
    /// The strictest that the open turn has been under, so that no deploy lets a call overtake.
    #[serde(default, skip_serializing_if = "json::is_default")]
    order: Order,
    /// How many messages `summary` stands in for.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) summarized: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) summary: Option<String>,
    /// When the model call that is in flight was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    asked_at: Option<u64>,
    /// What the model is not shown, since it found the transcript too long.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) clips: Vec<Clip>,
    /// Of the root: what the model is told of the calls that rewinds have dropped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) asides: Vec<Aside>,
    /// How many calls in a row have found it so.
    #[serde(default, skip_serializing_if = "json::is_default")]
    overflows: u32,
    /// Where the next summary ends, if all that was answered is too much for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    summary_to: Option<u32>,
    #[serde(default, skip_serializing_if = "json::is_default")]
    rut: Rut,
    #[serde(flatten)]
    pub(super) unknown: UnknownMembers,
}

/// A phase with a ticket has an effect in flight.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) enum Phase {
    /// The model is to be called.
    #[default]
    Due,
    Summarizing(String),
    Thinking(String),
    Calling,
    /// The output awaits the host's validator. It has no ticket until a driver gives it one.
    Validating {
        ticket: Option<String>,
        ending: Ending,
    },
    Finished(Ending),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ending {
    pub(super) text: String,
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub(super) output: Option<Value>,
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) truncated: bool,
    #[serde(flatten)]
    pub(super) unknown: UnknownMembers,
}

impl Phase {
    pub(super) fn ticket(&self) -> Option<&String> {
        match self {
            Self::Summarizing(ticket) | Self::Thinking(ticket) => Some(ticket),
            Self::Validating { ticket, .. } => ticket.as_ref(),
            _ => None,
        }
    }
}

impl Thread {
    /// A sub-agent's thread, with its task as the first message.
    pub(super) fn delegated(call: &Call, task: String, step: &mut Step) -> Self {
        let path = [call.path.as_slice(), std::slice::from_ref(&call.tool)].concat();
        let mut thread = Self { id: Some(call.key.clone()), path, ..Self::default() };
        thread.append(Message::new(Role::User, task), step);
        thread
    }

    pub(super) fn is_finished(&self) -> bool {
        matches!(self.phase, Phase::Finished(_))
    }

    pub(super) fn is_coherent(&self) -> bool {
        let has_output =
            !matches!(&self.phase, Phase::Validating { ending, .. } if ending.output.is_none());
        has_output
            && (self.phase == Phase::Calling) != self.calls.is_empty()
            && self.calls.iter().all(|call| call.detached.is_none())
            && self.outstanding.iter().all(|call| call.detached.is_some() && self.id.is_none())
    }

    /// Whether an effect is in flight, or was when its driver was last heard of.
    pub(super) fn has_jobs(&self) -> bool {
        self.phase.ticket().is_some()
            || self.own_calls().any(|call| {
                call.stage.ticket().is_some() || call.child().is_some_and(Self::has_jobs)
            })
    }

    /// Whether a driver could do anything without an answer.
    pub(super) fn has_work(&self) -> bool {
        self.turn_has_work() || self.outstanding.iter().any(Call::has_work)
    }

    /// Whether approvers have let a call go on. That one waits for no stop, failure or order.
    pub(super) fn has_released_calls(&self) -> bool {
        self.all_calls().into_iter().any(Call::is_released)
    }

    fn own_calls(&self) -> impl Iterator<Item = &Call> {
        self.outstanding.iter().chain(&self.calls)
    }

    fn own_calls_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        self.outstanding.iter_mut().chain(&mut self.calls)
    }

    fn turn_has_work(&self) -> bool {
        let mut open = self.calls.iter().filter(|call| !call.is_done());
        match (&self.phase, self.order) {
            (Phase::Finished(_), _) => false,
            (Phase::Calling, Order::Strict) => open.next().is_none_or(Call::has_work),
            (Phase::Calling, Order::Eager) => {
                open.clone().next().is_none() || open.any(Call::has_work)
            }
            _ => true,
        }
    }

    /// This thread and all below it.
    pub(super) fn all_threads(&self) -> Vec<&Self> {
        let mut threads = vec![self];
        threads.extend(self.all_calls().into_iter().filter_map(Call::child));
        threads
    }

    /// Its calls in order, each followed by its sub-agent's.
    pub(super) fn all_calls(&self) -> Vec<&Call> {
        let mut calls = Vec::new();
        for call in self.own_calls() {
            calls.push(call);
            calls.append(&mut call.child().map(Self::all_calls).unwrap_or_default());
        }
        calls
    }

    pub(super) fn each_thread(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        for call in self.own_calls_mut() {
            if let Stage::Delegated(child) = &mut call.stage {
                child.each_thread(visit);
            }
        }
    }

    pub(super) fn each_call(&mut self, visit: &mut dyn FnMut(&mut Call)) {
        self.each_thread(&mut |thread| thread.own_calls_mut().for_each(&mut *visit));
    }

    /// Counts the history that a run begins with.
    pub(super) fn begin_with(&mut self, history: &Tally) {
        (self.messages, self.answered) = (history.messages, history.answered);
        self.tokens = history.text_bytes / BYTES_PER_TOKEN;
    }

    pub(super) fn append(&mut self, message: Message, step: &mut Step) {
        self.tokens = self.tokens.saturating_add(message.text_bytes() / BYTES_PER_TOKEN);
        self.messages = self.messages.saturating_add(1);
        if message.role != Role::User {
            self.answered = self.messages;
        }
        if let (Some(direct), None) = (&mut step.run.direct, &self.id) {
            direct.take_result(&message);
        }
        step.records.push(match &self.id {
            Some(id) => Record::Child { thread: id.clone(), path: self.path.clone(), message },
            None => Record::Message(message),
        });
    }

    /// Does what needs no driver: results go to the log in call order, and queued messages follow.
    pub(super) fn tidy(&mut self, step: &mut Step) {
        self.calls.iter_mut().for_each(|call| call.collect_child(step));
        if self.id.is_none() && !step.run.queued.is_empty() && self.waits_for_approvers_alone() {
            self.detach(&|_| false);
        }
        self.tidy_outstanding(step);
        // A reviewed call stays while its twin is open, which would otherwise not know of it.
        let has_twin = |call: &Call| self.calls.iter().any(|other| call.is_repeated_by(other));
        let done = self.calls.iter().take_while(|call| call.is_done() && !has_twin(call)).count();
        self.calls.iter().take(done).for_each(|call| self.rut.close_call(call));
        let results: Vec<Message> =
            self.calls.drain(..done).filter_map(Call::into_result).collect();
        results.into_iter().for_each(|result| self.append(result, step));
        if self.phase == Phase::Calling && self.calls.is_empty() {
            self.phase = Phase::Due;
            self.rut.close_turn();
        }
        if self.id.is_some() || !matches!(self.phase, Phase::Due | Phase::Finished(_)) {
            return;
        }
        self.tell_ends(step);
        for content in std::mem::take(&mut step.run.queued) {
            self.append(Message::new(Role::User, content), step);
            self.renew();
            step.run.refused.clear();
            if !step.run.stopped {
                self.phase = Phase::Due;
            }
        }
        if (step.run.stopped || step.run.direct.is_some()) && self.phase == Phase::Due {
            self.phase = Phase::Finished(Ending::default());
        }
        // The turn is stopped, and the run goes on.
        step.run.stopped &= self.outstanding.is_empty();
    }

    /// Gives the model its full limits again, since it has something new to answer.
    fn renew(&mut self) {
        (self.steps, self.overflows, self.rut) = Default::default();
    }

    /// Takes every call as far as it can go, and then calls the model if it is due.
    pub(super) fn drive(&mut self, agent: &Config, step: &mut Step) {
        if step.run.error.is_some() {
            return;
        }
        if agent.order == Order::Strict && self.phase == Phase::Calling {
            self.order = Order::Strict;
        }
        self.outstanding.iter_mut().for_each(|call| call.drive(step));
        for call in &mut self.calls {
            call.drive(step);
            if self.order == Order::Strict && !call.is_done() {
                break;
            }
        }
        self.tidy(step);
        match &mut self.phase {
            Phase::Due => self.think(agent, step),
            Phase::Validating { ticket: ticket @ None, .. } => *ticket = Some(step.env.new_id()),
            _ => {}
        }
    }

    fn think(&mut self, agent: &Config, step: &mut Step) {
        if self.steps < agent.limits.steps {
            if let Some(failure) = self.rut.give_up() {
                step.run.error = Some(failure);
                return;
            }
            let is_long = agent.compact_at_tokens.is_some_and(|limit| self.tokens >= limit);
            let phase = if is_long && self.summary_end() > self.summarized {
                Phase::Summarizing
            } else {
                Phase::Thinking
            };
            (self.phase, self.asked_at) = (phase(step.env.new_id()), Some(step.now));
            return;
        }
        let text = format!("The limit of {} model calls was reached.", agent.limits.steps);
        match self.id {
            None => step.run.error = Some(Failure::new("step_limit", text)),
            // The parent's model can do something about it, so it is told.
            Some(_) => {
                self.phase = Phase::Finished(Ending { text, truncated: true, ..Ending::default() })
            }
        }
    }

    /// Forgets the effect that another driver had in flight.
    pub(super) fn abandon(&mut self) {
        match &mut self.phase {
            Phase::Summarizing(_) | Phase::Thinking(_) => self.phase = Phase::Due,
            Phase::Validating { ticket, .. } => *ticket = None,
            _ => {}
        }
    }

    /// Closes every open call. If `is_patient`, running tools and the root's model are waited for.
    pub(super) fn close(&mut self, closing: Closing, is_patient: bool, step: &mut Step) {
        let is_meant = |call: &&mut Call| closing != Closing::Stopped || call.detached.is_none();
        self.own_calls_mut()
            .filter(is_meant)
            .for_each(|call| call.close(closing, is_patient, step));
        if self.id.is_none() {
            self.detach(&|call| is_patient && matches!(call.stage, Stage::Running(_)));
        }
        let is_writing =
            is_patient && self.id.is_none() && matches!(self.phase, Phase::Thinking(_));
        if !is_writing && !matches!(self.phase, Phase::Calling | Phase::Finished(_)) {
            self.phase = Phase::Due;
        }
    }
}

pub(super) fn new_call_id(step: &Step) -> String {
    // Nine is the one length that every provider takes.
    step.env.new_id().chars().take(9).collect()
}
