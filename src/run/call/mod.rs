//! A call's way from the model's words to its one result.
//!
//! ```text
//!             ┌──────── fields, secrets or an edit ────────┐
//!             ▼                                            │
//!  ──▶ Proposed ─▶ Validating ─▶ Gating ──────────────▶ Waiting ──▶ Done
//!                                  │ false      approved │   ▲
//!                                  ▼                     │   │ needsInput, or no result
//!                 Checking ◀───▶ Ready ◀─────────────────┘   │
//!                                  ├──────▶ Running ─────────┴────▶ Done
//!                                  └──────▶ Delegated ────────────▶ Done
//! ```
//!
//! `admit` checks the arguments, `gate` leads from there to `Ready`, `execute` from there on, and
//! `pause` into and out of `Waiting`. `recheck` holds a call that has waited to today's settings.
//! `checks` asks the policy before the gate and before each start, and `review` sends a `Ready` call
//! to wait for its approvers. `enabled` asks whether the driver has the tool at all.

mod admit;
mod checks;
mod decision;
mod enabled;
mod execute;
mod gate;
mod pause;
mod recheck;
mod review;

pub(super) use checks::Check;
pub use decision::{DecidedCall, Decision};
pub(super) use pause::Closing;
pub(super) use recheck::Rechecks;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::review::Review;
use super::entry::{CallRecord, Record};
use super::head::Failure;
use super::secrets::Secrets;
use super::step::Step;
use super::thread::{Detached, Thread};
use crate::config::{Config, Gate, OnExpiry, ReviewGate, Tool};
use crate::json::{self, UnknownMembers, Value};
use crate::message::{self, Message, Outcome};
use crate::request::{Kind, Request, RequestStatus, Vote};
use crate::transcript;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Call {
    /// Ours, and random: the tool's idempotency key.
    pub(super) key: String,
    /// The model's.
    pub(super) id: String,
    pub(super) tool: String,
    /// A digest of the call as the model made it.
    pub(super) proposal: String,
    /// Never with secrets.
    pub(super) args: Value,
    pub(super) stage: Stage,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) path: Vec<String>,
    /// The fingerprint of the schema that its arguments last passed. A tool that only asks has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    schema: Option<String>,
    /// The tool's gate when it was called. A later configuration can only tighten it.
    #[serde(default, skip_serializing_if = "json::is_default")]
    gate: Gate,
    /// Whether the person's fields are in `args`.
    #[serde(default, skip_serializing_if = "json::is_default")]
    filled: bool,
    /// Whether `args` are a person's edit.
    #[serde(default, skip_serializing_if = "json::is_default")]
    edited: bool,
    /// Whether the tool's validator runs again at each use, since its output cannot be saved whole.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) reparse: bool,
    /// The validator's input, if `args` are as much of its output as can be saved.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub(super) source: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    amendment: Option<Amendment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) approval: Option<Approval>,
    /// How often it has started.
    #[serde(default, skip_serializing_if = "json::is_default")]
    starts: u32,
    /// The ticket of the last start, while its result is unheard of.
    #[serde(skip_serializing_if = "Option::is_none")]
    attempt: Option<String>,
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub(super) resumed: Option<Value>,
    /// The validator's input, if `args` are its whole output and differ from that.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    original: Option<Value>,
    /// The fields that a person was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    supplied: Vec<String>,
    /// Whether its tool was idempotent when it was called.
    #[serde(default, skip_serializing_if = "json::is_default")]
    idempotent: bool,
    /// Whether its tool took edits when it was called.
    #[serde(default, skip_serializing_if = "json::is_default")]
    allow_edit: bool,
    /// Whether its tool took standing approvals when it was called.
    #[serde(default, skip_serializing_if = "json::is_default")]
    allow_remember: bool,
    /// Whether its next start is a retry that nobody asked for.
    #[serde(default, skip_serializing_if = "json::is_default")]
    retries_unasked: bool,
    /// The shortest that its tool has had since it was called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) timeout_ms: Option<u64>,
    /// The other party that it was made for. It goes to no other.
    #[serde(skip_serializing_if = "Option::is_none")]
    server: Option<String>,
    /// Its tool's, when it was called. A later configuration can only tighten it.
    #[serde(default, skip_serializing_if = "json::is_default")]
    review_gate: ReviewGate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) review: Option<Box<Review>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) detached: Option<Detached>,
    /// The checks that it has passed since it last waited or changed drivers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    passed: Vec<Check>,
    /// Which calls a standing approval from it would cover.
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<String>,
    /// Why a check could not be made. It keeps its approval, and waits for the run to be resumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) failure: Option<Failure>,
    /// The ids of its settled requests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    asked: Vec<String>,
    /// Whether it was denied, or one of those requests was a confirmation or a review.
    #[serde(default, skip_serializing_if = "json::is_default")]
    gated: bool,
    /// Whether it was made in format 1, which lacks `original`, `supplied` and the tool's permissions.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) migrated: bool,
    /// Whether its result only tells the model that it cannot be used as it was made.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) sent_back: bool,
    /// Its number among the log's parked calls, until it changes.
    #[serde(skip_serializing)]
    pub(super) parked: Option<u32>,
    #[serde(flatten)]
    pub(super) unknown: UnknownMembers,
}

/// A stage with a ticket has an effect in flight.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) enum Stage {
    /// Its arguments are to be checked.
    #[default]
    Proposed,
    Validating(String),
    /// Its arguments are final, and the gate is next.
    Valid,
    Gating(String),
    Waiting {
        request: Box<Request>,
        then: OnExpiry,
    },
    /// It may start.
    Ready,
    /// It has waited, and the tool's own validator must accept it once more.
    Rechecking(String),
    Checking {
        check: Check,
        ticket: String,
    },
    Running(String),
    Delegated(Box<Thread>),
    Done {
        outcome: Outcome,
        /// Shared, since every transition copies the head.
        content: Arc<Value>,
    },
}

/// Arguments from a person. They replace the call's own only once they are found valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Amendment {
    request: String,
    kind: Kind,
    args: Value,
    /// Of an edit: whether its approval is to stand for the rest of the run.
    #[serde(default, skip_serializing_if = "json::is_default")]
    remember: bool,
}

/// Who let a call run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Approval {
    /// The confirmation or review that was answered.
    pub request_id: String,
    /// When.
    pub answered_at: u64,
    /// By whom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_by: Option<String>,
    /// What they added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether they changed the arguments.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub edited: bool,
    /// Whether it was given for an earlier call.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub remembered: bool,
    /// Of a review: the approvals that made its quorum.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub votes: Vec<Vote>,
    /// What was shown with the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Value>,
    #[serde(flatten)]
    unknown: UnknownMembers,
}

impl Stage {
    pub(super) fn ticket(&self) -> Option<&str> {
        match self {
            Self::Validating(ticket)
            | Self::Gating(ticket)
            | Self::Rechecking(ticket)
            | Self::Checking { ticket, .. }
            | Self::Running(ticket) => Some(ticket),
            _ => None,
        }
    }
}

impl Call {
    pub(super) fn request(&self) -> Option<&Request> {
        if let Stage::Waiting { request, .. } = &self.stage { Some(request) } else { None }
    }

    pub(super) fn child(&self) -> Option<&Thread> {
        if let Stage::Delegated(child) = &self.stage { Some(child) } else { None }
    }

    pub(super) fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done { .. })
    }

    /// Who let it run: its approvers, or else whoever confirmed it.
    pub(super) fn approval(&self) -> Option<&Approval> {
        self.review.as_ref().and_then(|review| review.approval.as_ref()).or(self.approval.as_ref())
    }

    /// Whether the host's validator, predicate or policy is at work on it.
    pub(super) fn is_being_checked(&self) -> bool {
        self.stage.ticket().is_some() && !matches!(self.stage, Stage::Running(_))
    }

    pub(super) fn is_coherent(&self) -> bool {
        match &self.stage {
            Stage::Done { content, .. } => message::parts(content).is_ok(),
            Stage::Running(ticket) => self.attempt.as_ref() == Some(ticket),
            Stage::Delegated(child) => child.id.is_some(),
            // What the person is shown must be what would run.
            Stage::Waiting { request, .. } => {
                let is_reviewed = self.review.is_some() && request.kind.follows_review();
                request.status == RequestStatus::Pending
                    && is_reviewed == (request.is_for_approvers() && request.quorum > 0)
                    && (is_reviewed || request.kind != Kind::Review)
                    && request.schema.is_some()
                    && request.args == self.args
            }
            _ => self.args.is_object(),
        }
    }

    pub(super) fn has_work(&self) -> bool {
        match &self.stage {
            Stage::Waiting { .. } | Stage::Done { .. } => false,
            Stage::Delegated(child) => child.has_work(),
            _ => self.failure.is_none(),
        }
    }

    /// Its tool, if the agent still has one of that name which could take the call on.
    pub(super) fn tool_in<'a>(&self, root: &'a Config) -> Option<&'a Tool> {
        let tool = root.agent_at(&self.path)?.tool(&self.tool)?;
        let is_same_kind = tool.only_asks() == self.schema.is_none()
            && (self.child().is_none() || tool.agent().is_some());
        is_same_kind.then_some(tool)
    }

    /// The id of the request whose answer is not validated yet.
    pub(super) fn amended_by(&self) -> Option<&str> {
        self.amendment.as_ref().map(|amendment| amendment.request.as_str())
    }

    /// The arguments as the tool's validator takes them.
    pub(super) fn input(&self) -> &Value {
        self.source.as_ref().unwrap_or(&self.args)
    }

    /// The newest input, with any secrets in hand.
    pub(super) fn candidate(&self, secrets: &Secrets) -> Value {
        let mut args = self.amendment.as_ref().map_or(self.input(), |new| &new.args).clone();
        json::merge(&mut args, secrets.of(&self.key).unwrap_or(&Value::Null));
        args
    }

    /// Goes on until it needs an effect or an answer. It waits for an agent that has its tool.
    pub(super) fn drive(&mut self, step: &mut Step) {
        if !self.has_work() || self.stage.ticket().is_some() {
            return;
        }
        let Some(tool) = self.tool_in(step.config) else { return };
        self.hold_to(tool, step);
        if self.stage == Stage::Proposed && self.pass_enabled(step) {
            self.check(tool, step);
        }
        if matches!(self.stage, Stage::Valid | Stage::Ready) {
            self.recheck(tool, step);
        }
        if self.failure.is_some() || !self.pass_enabled(step) {
            return;
        }
        if self.stage == Stage::Valid && self.may_be_put_to_people(step) {
            self.pass_gate(tool, step);
        }
        if self.stage == Stage::Ready && self.pass_last_checks(tool, step) {
            self.start(tool, step);
        }
        if let (Stage::Delegated(child), Some(agent)) = (&mut self.stage, tool.agent()) {
            child.drive(agent, step);
            self.collect_child(step);
        }
    }

    /// Gives the call its one result.
    fn finish(&mut self, outcome: Outcome, content: impl Into<Value>, step: &mut Step) {
        self.conclude(outcome, content.into(), step);
    }

    /// Ends a call that may not start. Only one that never did is reported as not run.
    fn refuse(&mut self, outcome: Outcome, why: &str, step: &mut Step) {
        if self.starts == 0 {
            self.revoke_grant(step);
            return self.finish(outcome, format!("Not run: {why}"), step);
        }
        let what = "This call was started, and may have had its effect, but was not run again";
        self.finish(Outcome::Unknown, format!("{what}: {why}"), step);
    }

    fn conclude(&mut self, outcome: Outcome, content: Value, step: &mut Step) {
        step.records.push(Record::Finished(CallRecord { outcome: Some(outcome), ..self.record() }));
        if self.is_gated() {
            step.record_decision(&self.key, outcome, false, Some(self.as_decided()));
        }
        self.stage = Stage::Done { outcome, content: self.disclose(content).into() };
        (self.args, self.source, self.amendment) = (Value::Null, None, None);
        (self.attempt, self.resumed, self.original) = (None, None, None);
        (self.failure, self.passed, self.review_gate) = Default::default();
    }

    /// What takes its place in a turn that it leaves.
    pub(super) fn interim(&self) -> Self {
        let content = "This call is with its approvers, and has no result yet. Its result will \
            follow. Do not make it again.";
        let stage = Stage::Done { outcome: Outcome::Pending, content: Arc::new(content.into()) };
        let (key, id, tool) = (self.key.clone(), self.id.clone(), self.tool.clone());
        Self { key, id, tool, stage, ..Self::default() }
    }

    /// Its arguments, without what a person has supplied.
    pub(super) fn as_the_model_knows_it(&self) -> Value {
        let mut args = json::object([]);
        json::merge(&mut args, self.validator_input());
        json::retain(&mut args, &mut |field, _| !self.supplied.iter().any(|name| name == field));
        args
    }

    /// No result is empty, and each tells the model what the approver changed or said.
    fn disclose(&self, content: Value) -> Value {
        let content = or_no_output(content);
        let mut preface = String::new();
        if self.edited {
            preface =
                ["The user edited the arguments to: ", &json::text(&self.args), "\n"].concat();
        }
        if let Some(Approval { note: Some(note), remembered: false, .. }) = &self.approval {
            preface.extend(["The user approved, with the note: ", note, "\n"]);
        }
        if let Some(note) = self.review.as_ref().and_then(|it| it.approval.as_ref()?.note.as_ref())
        {
            preface.extend(["The approver approved, with the note: ", note, "\n"]);
        }
        match content {
            _ if preface.is_empty() => content,
            Value::Array(mut parts) => {
                parts.insert(0, json::object([("type", "text".into()), ("text", preface.into())]));
                parts.into()
            }
            text => [preface, json::as_prose(&text)].join("\n").into(),
        }
    }

    pub(super) fn into_result(self) -> Option<Message> {
        let Stage::Done { outcome, content } = self.stage else { return None };
        // A snapshot that was edited must not lead to a log that cannot be read.
        let content = or_no_output(Arc::unwrap_or_clone(content));
        Some(Message::result(&self.id, &self.tool, outcome, content))
    }

    fn record(&self) -> CallRecord {
        CallRecord::new(&self.id, &self.tool, &self.path)
    }

    /// Names this tool, at this place among the agents, together with `what`.
    fn digest(&self, what: &Value) -> String {
        let (path, tool) = (self.path.join("/").into(), self.tool.as_str().into());
        format!("{:x}", json::digest_of_list([&path, &tool, what]))
    }
}

fn or_no_output(content: Value) -> Value {
    let is_blank = message::parts(&content).is_ok_and(|parts| transcript::is_blank(&parts));
    if is_blank { "(no output)".into() } else { content }
}
