//! Taking a conversation back to one of its user's messages. The log keeps all that is dropped.
//! What tools did meanwhile cannot be taken back, so the model is told of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Phase, Thread};
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::message::{Message, Outcome, Role};
use crate::request::Kind;
use crate::run::call::{Call, Closing};
use crate::run::entry::{CallRecord, Record};
use crate::run::step::Step;

const MOST_CALLS_TOLD: usize = 50;
const MOST_ARGUMENT_CHARS: usize = 300;

/// Words for the model alone. They are no part of the transcript.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Aside {
    /// The index of the message that it comes before.
    pub before: u32,
    /// To be sent as a user message.
    pub text: String,
}

/// What happened in the part that is dropped.
#[derive(Default)]
struct Dropped {
    /// By a call's path and id, the arguments of the last call that had them.
    arguments: BTreeMap<(Vec<String>, String), String>,
    ran: Vec<Ran>,
    opened: Vec<String>,
    has_review: bool,
}

struct Ran {
    call: CallRecord,
    arguments: String,
}

impl Dropped {
    fn read(&mut self, record: &Record) {
        match record {
            Record::Message(message) => self.read_message(&[], message),
            Record::Child { path, message, .. } => self.read_message(path, message),
            Record::Started(call) => self.add(call.clone()),
            Record::Finished(call) | Record::Late(call) => {
                let open = self.ran.iter_mut().rfind(|ran| ran.is_open(call));
                open.into_iter().for_each(|ran| ran.call.outcome = call.outcome);
            }
            Record::Opened(id) => self.opened.push(id.clone()),
            Record::Settled(request) => {
                self.has_review |= request.is_for_approvers();
                // The host may have run it, whether or not it gave a result.
                if request.kind == Kind::ExternalTool {
                    self.add(CallRecord::new(&request.call_id, &request.tool, &request.path));
                }
            }
            _ => {}
        }
    }

    fn read_message(&mut self, path: &[String], message: &Message) {
        self.has_review |= message.result_of.is_some();
        for call in &message.tool_calls {
            let start = call.arguments.chars().take(MOST_ARGUMENT_CHARS).collect();
            self.arguments.insert((path.into(), call.id.clone()), start);
        }
    }

    /// A call that starts again is still one call.
    fn add(&mut self, call: CallRecord) {
        if let Some(arguments) = self.arguments.remove(&(call.path.clone(), call.call_id.clone())) {
            self.ran.push(Ran { call, arguments });
        }
    }

    fn aside(&self, before: u32) -> Option<Aside> {
        let mut text = String::from(
            "Note from the system: the conversation was taken back to this point. These calls had \
             already run after it, and their effects remain:",
        );
        for Ran { call, arguments } in self.ran.iter().take(MOST_CALLS_TOLD) {
            let outcome = json::text(&call.outcome.unwrap_or(Outcome::Unknown));
            text += &format!("\n- {} with {arguments}, outcome {outcome}", call.tool);
        }
        if let more @ 1.. = self.ran.len().saturating_sub(MOST_CALLS_TOLD) {
            text += &format!("\n- and {more} more");
        }
        (!self.ran.is_empty()).then_some(Aside { before, text })
    }
}

impl Ran {
    fn is_open(&self, ended: &CallRecord) -> bool {
        self.call.outcome.is_none()
            && self.call.call_id == ended.call_id
            && self.call.path == ended.path
    }
}

impl Thread {
    /// The content of the user's message at this index.
    pub(in crate::run) fn said_at(&self, index: u32, step: &Step) -> Result<Value, Error> {
        let mut said = None;
        step.env.read_messages(
            None,
            index..index.saturating_add(1).min(self.messages),
            &mut |message| {
                said = (message.role == Role::User).then(|| message.content.clone());
            },
        );
        let reason = || format!("before must be the index of a user message, and {index} is not.");
        said.ok_or_else(|| Code::InvalidInput.because(reason()))
    }

    /// Closes the open turn, and drops the messages from this index on.
    pub(in crate::run) fn rewind(&mut self, to: u32, step: &mut Step) -> Result<(), Error> {
        let drops_review = self.calls.iter().any(Call::is_under_review);
        self.close(Closing::Superseded, false, step);
        self.tidy(step);

        let mut dropped = Dropped::default();
        step.env.read_records(to, &mut |record| dropped.read(record));
        step.records.iter().for_each(|record| dropped.read(record));
        let mut pending = self.all_calls().into_iter().filter_map(Call::request);
        if drops_review
            || dropped.has_review
            || pending.any(|open| dropped.opened.contains(&open.id))
        {
            let reason =
                "A call that was put to approvers cannot be dropped from the conversation.";
            return Err(Code::Forbidden.because(reason));
        }

        step.records.push(Record::Rewound(to));
        step.run.rewound = true;
        self.asides.retain(|aside| aside.before < to);
        self.asides.extend(dropped.aside(to));
        self.forget_from(to, step);
        Ok(())
    }

    fn forget_from(&mut self, to: u32, step: &Step) {
        (self.messages, self.phase) = (to, Phase::Due);
        let is_said = |index| self.said_at(index, step).is_ok();
        self.answered = (0..to).rfind(|index| !is_said(*index)).map_or(0, |last| last + 1);
        if self.summarized > to {
            (self.summarized, self.summary) = (0, None);
        }
        self.summary_to = None;
        self.clips.iter_mut().for_each(|clip| clip.to = clip.to.min(to));
    }
}
