//! A [`session`] that JavaScript steps through: see `src/js/runtime/session.ts`.
//!
//! It only ever runs within a step, and so within its caller's own `await`: in that caller's async
//! context and, in workerd, its request.

use std::cell::Cell;
use std::future::poll_fn;
use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use js_sys::JsString;
use wasm_bindgen::prelude::*;

use super::agent::Matcher;
use super::agent::read_message;
use super::import;
use super::protocol::{self, Ending};
use super::text::Text;
use crate::config::Config;
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::limits;
use crate::message::Message;
use crate::request::{Answer, Request};
use crate::run::{Completion, Effect, Environment, Failure, History, Input, Record, Run, Task};
use crate::schema::Patterns;
use crate::session::{self, Action, Command, Deletion, Event, Io, Polling, Verb};
use crate::snapshot::Document;

#[wasm_bindgen]
extern "C" {
    /// The JavaScript side of one session. No method throws or waits.
    #[wasm_bindgen(extends = Matcher, typescript_type = "object")]
    pub type Host;
    #[wasm_bindgen(method)]
    fn act(this: &Host, action: JsValue);
    #[wasm_bindgen(method)]
    fn now(this: &Host) -> f64;
    #[wasm_bindgen(method, js_name = newId)]
    fn new_id(this: &Host) -> String;
    #[wasm_bindgen(method)]
    fn round(this: &Host, number: &str) -> String;
    #[wasm_bindgen(method, js_name = isHalted)]
    fn is_halted(this: &Host) -> bool;
    #[wasm_bindgen(method)]
    fn draft(this: &Host, ticket: &str) -> String;
    #[wasm_bindgen(method)]
    fn kept(this: &Host) -> Vec<String>;
    /// The `Ending` of a validation, unless it takes waiting.
    #[wasm_bindgen(method, js_name = validateAtOnce)]
    fn validate_at_once(this: &Host, effect: JsValue) -> JsValue;
    /// The JSON of the next few `Piece`s of the history or the snapshot.
    #[wasm_bindgen(method, js_name = nextPieces)]
    fn next_pieces(this: &Host) -> Option<JsString>;
    /// The snapshot's parked call of this number.
    #[wasm_bindgen(method, js_name = importedCall)]
    fn imported_call(this: &Host, number: u32) -> Option<JsString>;
    #[wasm_bindgen(method, getter)]
    fn log(this: &Host) -> Log;

    /// See `src/js/runtime/log.ts`.
    type Log;
    #[wasm_bindgen(method, getter)]
    fn length(this: &Log) -> u32;
    #[wasm_bindgen(method, js_name = entryId)]
    fn entry_id(this: &Log, index: u32) -> Option<String>;
    #[wasm_bindgen(method, js_name = findEntry)]
    fn find_entry(this: &Log, id: &str) -> Option<u32>;
    #[wasm_bindgen(method, js_name = findKey)]
    fn find_key(this: &Log, key: &str) -> Option<u32>;
    #[wasm_bindgen(method)]
    fn parked(this: &Log, number: u32) -> Option<JsString>;
    #[wasm_bindgen(method, js_name = messageJson)]
    fn message_json(this: &Log, thread: Option<&str>, index: u32) -> Option<JsString>;
    #[wasm_bindgen(method, js_name = recordJson)]
    fn record_json(this: &Log, after_messages: u32, offset: u32) -> Option<JsString>;
    #[wasm_bindgen(method, js_name = settledJson)]
    fn settled_json(this: &Log, request: &str) -> Option<JsString>;
}

/// One call of an agent's method.
#[wasm_bindgen]
pub struct Session {
    work: Pin<Box<dyn Future<Output = ()>>>,
    event: Rc<Cell<Option<Event>>>,
}

#[wasm_bindgen]
impl Session {
    /// Takes an `Event`, or at first nothing, and goes on. Returns whether it wants another.
    pub fn step(&mut self, event: JsValue) -> Result<bool, JsValue> {
        let event: Option<protocol::Event> = serde_wasm_bindgen::from_value(event)?;
        self.event.set(event.map(Event::from));
        Ok(self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending())
    }
}

impl Session {
    pub(super) fn new(host: Host, config: Rc<Config>, command: Text) -> Self {
        let event = Rc::default();
        let mut io = JsIo {
            log: host.log(),
            host,
            event: Rc::clone(&event),
            acknowledges: false,
            snapshot_of: None,
        };
        let work = Box::pin(async move {
            match io.read(&command) {
                Ok(command) => session::serve(&io, &config, command).await,
                Err(error) => io.act(Action::Finish(Err(error))),
            }
        });
        Self { work, event }
    }
}

struct JsIo {
    host: Host,
    log: Log,
    event: Rc<Cell<Option<Event>>>,
    acknowledges: bool,
    /// The run's id, if the caller wants a snapshot of it.
    snapshot_of: Option<String>,
}

impl JsIo {
    fn read(&mut self, command: &Text) -> Result<Command, Error> {
        use protocol::Verb as Named;
        let command = command
            .parse_input("The input", limits::CONTENT_BYTES)
            .map_err(|reason| Code::LimitExceeded.because(reason + "."))?;
        let given: protocol::Command =
            json::decode(command).map_err(|reason| Code::InvalidInput.because(reason))?;
        let pieces = || self.host.next_pieces().map(copied);
        let verb = match given.verb {
            Named::Get | Named::Snapshot => Verb::Get,
            Named::Start => Verb::Start {
                history: History::Tallied(import::history(&pieces)?),
                metadata: given.metadata,
            },
            Named::Call => Verb::Start {
                history: History::Call {
                    tool: given.tool.unwrap_or_default(),
                    args: given.args.unwrap_or_else(|| json::object([])),
                },
                metadata: given.metadata,
            },
            Named::Rewind => Verb::Apply(Input::Rewind {
                before: given
                    .before
                    .ok_or_else(|| Code::InvalidInput.because("rewind needs before."))?,
                message: given.message,
            }),
            Named::Answer => Verb::Apply(Input::Answer(read_answers(given.answers)?)),
            Named::Resume => Verb::Apply(Input::Resume {
                answers: read_answers(given.answers)?,
                message: given.message,
            }),
            Named::Send | Named::Queue => Verb::Apply(Input::Send {
                content: given.message.unwrap_or_default(),
                queue: given.verb == Named::Queue,
            }),
            Named::Stop => Verb::Apply(Input::Stop),
            Named::Cancel => Verb::Apply(Input::Cancel { reason: given.reason }),
            Named::Sweep if given.is_due == Some(true) => Verb::SweepDue,
            Named::Sweep => Verb::Apply(Input::Sweep),
            Named::Delete => Verb::Delete,
            Named::DeleteAsOwner => Verb::DeleteIf(Deletion::Unreviewed),
            Named::Prune => Verb::DeleteIf(Deletion::Stale {
                updated_before: given.updated_before.unwrap_or(0),
                statuses: given.statuses,
            }),
            Named::Restore => Verb::Restore(Box::new(import::snapshot(&pieces, &|number| {
                self.host.imported_call(number).map(copied)
            })?)),
        };
        self.acknowledges = given.acknowledges;
        self.snapshot_of = (given.verb == Named::Snapshot).then(|| given.run_id.clone());
        Ok(Command {
            owner: given.owner,
            actor: given.actor,
            idempotency_key: given.idempotency_key,
            authorizes: given.authorizes,
            trace: given.trace,
            polling: Polling { every_ms: given.poll_ms, max_ms: given.max_poll_ms },
            ..Command::new(given.run_id, given.token, verb)
        })
    }

    fn translate<'a>(&self, action: Action<'a>) -> Option<protocol::Action<'a>> {
        use protocol::Action as Out;
        let as_number = |revision: u64| revision as f64;
        let view = |run: &Run| Text::json(&run.view());
        Some(match action {
            Action::Load { from, known } => Out::Load { from, known: known.map(as_number) },
            Action::Save(change) => Out::Save {
                expected: change.expected.map(as_number),
                head: Text::json(&change.head.beside_log()),
                entry: change.entry.map(Text::json),
                summary: Text::json(&change.summary()),
                imported: change.imported,
            },
            Action::Authorize { run, attempts } => {
                Out::Authorize { run: view(run), attempts: Text::json(attempts) }
            }
            Action::CheckDriver(token) => Out::CheckDriver { token },
            Action::Perform { run, effects } => {
                let notifies = effects.iter().any(|effect| matches!(effect.task, Task::Notify(_)));
                Out::Perform { effects: Text::json(effects), run: notifies.then(|| view(run)) }
            }
            Action::Abort(ticket) => Out::Abort { ticket },
            Action::EndDraft(ticket) => Out::EndDraft { ticket },
            Action::ShowProgress { ticket, progress } => {
                Out::ShowProgress { ticket, progress: Text::json(progress) }
            }
            Action::SetTimer { timer, ms } => Out::SetTimer { timer, ms },
            Action::ClearTimer(timer) => Out::ClearTimer { timer },
            Action::Announce { entry, pending } => {
                Out::Announce { entry, pending: (!pending.is_empty()).then(|| Text::json(pending)) }
            }
            Action::Accepted(run) => Out::Accepted { run: self.acknowledges.then(|| view(run))? },
            Action::Keep { id, work, has_results } => Out::Keep { id, work, has_results },
            Action::Forget(id) => Out::Forget { id },
            Action::Finish(outcome) => match (outcome, &self.snapshot_of) {
                (Err(error), _) => Out::Fail { error: Text::json(&error) },
                (Ok(run), None) => Out::Finish { run: run.map(view), snapshot: None },
                (Ok(None), Some(id)) => Out::Fail { error: Text::json(&Error::unknown_run(id)) },
                (Ok(Some(run)), Some(_)) => {
                    Out::Finish { run: None, snapshot: Some(Text::json(&Document::of(run, ()))) }
                }
            },
        })
    }
}

fn copied(text: JsString) -> String {
    Text(text).copy()
}

fn read_answers(answers: Option<Value>) -> Result<Vec<Answer>, Error> {
    answers.map_or(Ok(Vec::new()), json::decode).map_err(|reason| {
        Code::InvalidAnswer.because(format!(
            "An answer is {{ id, input }} or {{ id, dismiss: true }}, but answers{reason}."
        ))
    })
}

/// A report that cannot be shown must not fail its tool, so the reason is shown in its place.
fn read_progress(text: &Text) -> Value {
    text.copy_input("it", limits::PROGRESS_BYTES)
        .and_then(|text| json::parse(&text).map_err(|reason| format!("it is {reason}")))
        .unwrap_or_else(|reason| format!("The progress cannot be shown: {reason}.").into())
}

impl From<protocol::Event> for Event {
    fn from(event: protocol::Event) -> Self {
        use protocol::Event as In;
        match event {
            In::Loaded(head) => {
                Self::Loaded(head.map(|(revision, head)| (revision as u64, head.copy())))
            }
            In::Unchanged => Self::Unchanged,
            In::Saved(is_saved) => Self::Saved(is_saved),
            In::StoreFailed { reason, may_pass } => Self::StoreFailed { reason, may_pass },
            In::Authorized(count) => Self::Authorized(count as usize),
            In::Liveness(liveness) => Self::Liveness(liveness),
            In::Done { ticket, ending } => Self::Done(ticket, ending.into()),
            In::Progress { ticket, json } => Self::Progress(ticket, read_progress(&json)),
            In::Timer(timer) => Self::Timer(timer),
            In::Changed => Self::Changed,
            In::Halted => Self::Halted,
        }
    }
}

impl From<Ending> for Completion {
    fn from(ending: Ending) -> Self {
        let unusable = |code, reason| Self::Unusable(Failure::new(code, reason));
        let read = match ending {
            Ending::Text(text) => {
                text.copy_input("it", limits::CONTENT_BYTES).map(|text| Self::Value(text.into()))
            }
            Ending::Json(json) => json.copy_input("it", limits::CONTENT_BYTES).map(Self::Json),
            Ending::Completion(json) => json.parse_input("it", limits::JSON_BYTES).map(|value| {
                json::decode(value).unwrap_or_else(|reason| unusable("invalid_reply", reason))
            }),
            Ending::Unusable(failure) => Ok(Self::Unusable(failure)),
            Ending::Paid { ending, cost } => Ok(match Self::from(*ending) {
                Self::Unusable(failure) => {
                    let cost =
                        cost.parse_input("it", limits::METADATA_BYTES).and_then(json::decode);
                    Self::Wasted(failure, Box::new(cost.unwrap_or_default()))
                }
                usable => usable,
            }),
        };
        read.unwrap_or_else(|reason| unusable("limit_exceeded", reason))
    }
}

impl Patterns for JsIo {
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        self.host.matches(pattern, text)
    }
}

impl Environment for JsIo {
    fn new_id(&self) -> String {
        self.host.new_id()
    }

    fn settled(&self, request: &str) -> Option<Request> {
        json::read(&copied(self.log.settled_json(request)?)).ok()
    }

    fn read_messages(
        &self,
        thread: Option<&str>,
        range: Range<u32>,
        visit: &mut dyn FnMut(&Message),
    ) {
        for json in range.map_while(|index| self.log.message_json(thread, index)) {
            let Ok(message) = read_message(Text(json)) else { return };
            visit(&message);
        }
    }

    fn read_records(&self, after_messages: u32, visit: &mut dyn FnMut(&Record)) {
        for json in (0..).map_while(|offset| self.log.record_json(after_messages, offset)) {
            json::read(&copied(json)).iter().for_each(&mut *visit);
        }
    }

    fn validate_at_once(&self, effect: &Effect) -> Option<Completion> {
        let ending = self.host.validate_at_once(Text::json(effect).0.into());
        serde_wasm_bindgen::from_value::<Option<Ending>>(ending).ok()?.map(Completion::from)
    }

    fn round(&self, number: &str) -> String {
        self.host.round(number)
    }
}

impl Io for JsIo {
    fn act(&self, action: Action<'_>) {
        if let Some(action) = self.translate(action) {
            self.host.act(serde_wasm_bindgen::to_value(&action).unwrap_or_default());
        }
    }

    fn next(&self) -> impl Future<Output = Event> {
        poll_fn(|_| self.event.take().map_or(Poll::Pending, Poll::Ready))
    }

    fn now(&self) -> Option<u64> {
        Some(self.host.now()).filter(|now| (0.0..=8.64e15).contains(now)).map(|now| now as u64)
    }

    fn log_len(&self) -> u32 {
        self.log.length()
    }

    fn entry_id(&self, index: u32) -> Option<String> {
        self.log.entry_id(index)
    }

    fn find_entry(&self, id: &str) -> Option<u32> {
        self.log.find_entry(id)
    }

    fn find_key(&self, key: &str) -> Option<u32> {
        self.log.find_key(key)
    }

    fn parked(&self, number: u32) -> Option<String> {
        self.log.parked(number).map(copied)
    }

    fn kept(&self) -> Vec<String> {
        self.host.kept()
    }

    fn is_halted(&self) -> bool {
        self.host.is_halted()
    }

    fn draft(&self, ticket: &str) -> String {
        self.host.draft(ticket)
    }
}
