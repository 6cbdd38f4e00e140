//! The head: all that the machine needs in order to go on. Its size does not grow with history.

use serde::{Deserialize, Serialize};

use super::call::{Approval, Call};
use super::cost::Tokens;
use super::direct::Direct;
use super::lease::Lease;
use super::outbox::{Kept, Undelivered};
use super::stall::Stall;
use super::thread::Thread;
use crate::config::Config;
use crate::json::{self, UnknownMembers, Value};
use crate::message;
use crate::request::{EarlierReview, Request};

/// All that a head may say it `requires`.
pub(crate) const FEATURES: [&str; 5] =
    ["parked_calls", "agent_name", "reviews", "direct_call", "rewinds"];

/// The head of a run. [`Run::to_json`] stores it, and [`Stored::read`](crate::snapshot::Stored::read)
/// brings it back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub(crate) v: u32,
    pub(crate) id: String,
    /// The id of the first entry. It tells this run from a later one that reuses its id.
    pub(crate) first_entry: String,
    pub(crate) last_entry: String,
    pub(crate) entries: u32,
    pub(crate) revision: u64,
    pub(crate) status: Status,
    pub(super) created_at: u64,
    pub(crate) updated_at: u64,
    pub(super) usage: Tokens,
    pub(super) thread: Thread,
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) summary_usage: Tokens,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) owner: Option<String>,
    /// Its agent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    /// Who, but for its owner, has sent it a message or answered other than as an approver.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) actors: Vec<String>,
    /// The last few of each tool.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) reviews: Vec<EarlierReview>,
    /// When its first and its last decision were recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) decided: Option<[u64; 2]>,
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub(super) metadata: Option<Value>,
    /// Set if it is one call by the host, and no conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) direct: Option<Direct>,
    /// Whether its log has messages that are no longer in its transcript.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) rewound: bool,
    /// User messages that wait for the open turn to close.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) queued: Vec<Value>,
    /// Approvals that stand for the rest of the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) remembered: Vec<Grant>,
    /// Digests of the calls rejected since the last user message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) refused: Vec<String>,
    /// Whether an agent with `notify` has touched the run. Agents without it then leave notices too.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) notifies: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) outbox: Vec<Undelivered>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) kept: Vec<Kept>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) lease: Option<Lease>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<Failure>,
    /// Set when a stop is asked for. The run completes once nothing is in flight.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) stopped: bool,
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) cancelled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cancel_reason: Option<String>,
    /// Why the last driver could not move it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) stall: Option<Stall>,
    /// How many drivers in a row left a model call, or other work that is not a tool, unfinished.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(super) interruptions: u32,
    /// How many calls its log has parked.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(crate) parked: u32,
    /// The features without which a release may not touch it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) requires: Vec<String>,
    #[serde(flatten)]
    pub(super) unknown: UnknownMembers,
}

/// Where a run stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It has work to do, whether or not a driver is at it.
    #[default]
    Running,
    /// It can do nothing until a request is settled.
    AwaitingInput,
    /// The model has answered, or the run was stopped. A new message reopens it.
    Completed,
    /// The model failed, or a limit was reached. It can be resumed.
    Failed,
    /// It has ended for good.
    Cancelled,
}

/// Why a run, or an effect, failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Failure {
    /// Such as `model_failed`, `rate_limit` or `step_limit`.
    pub code: String,
    /// The cause, for a person.
    pub message: String,
}

impl Failure {
    /// A failure with this code and message.
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }
}

/// An approval of every later call to one tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Grant {
    /// A digest of the tool's path, name and schema.
    pub(super) tool: String,
    pub(super) approval: Approval,
    #[serde(flatten)]
    pub(super) unknown: UnknownMembers,
}

impl Run {
    /// The run's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Rises with every save.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Where the run stands.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The open requests, sub-agents' included, in the order of their calls.
    pub fn pending(&self) -> Vec<&Request> {
        self.thread.all_calls().into_iter().filter_map(Call::request).collect()
    }

    /// The whole head, as it can be stored.
    pub fn to_json(&self) -> String {
        json::text(&self.unparked())
    }

    /// Whether it exists to an agent of this name and these former names.
    pub fn belongs_to(&self, agent: &Config) -> bool {
        agent.names().any(|name| name == self.name.as_deref())
    }

    /// Gives it this agent's name, as every save does.
    pub(crate) fn adopt(&mut self, agent: &Config) {
        self.name.clone_from(&agent.name);
        self.derive_requires();
    }

    pub(super) fn derive_requires(&mut self) {
        let uses = [
            self.has_parked_calls(),
            self.name.is_some(),
            self.was_reviewed(),
            self.direct.is_some(),
            self.rewound,
        ];
        let used = FEATURES.into_iter().zip(uses).filter(|(_, is_used)| *is_used);
        self.requires = used.map(|(feature, _)| feature.into()).collect();
    }

    pub(crate) fn has_open_calls(&self) -> bool {
        self.thread.all_calls().into_iter().any(|call| !call.is_done())
    }

    /// Why its model, or a check on one of its calls, could not go on.
    pub(super) fn failure(&self) -> Option<&Failure> {
        let of_call = || self.thread.all_calls().into_iter().find_map(|call| call.failure.as_ref());
        self.error.as_ref().or_else(of_call)
    }

    /// Brings a head of format 1 to format 2. Returns whether it had only members of its format.
    pub(crate) fn migrate_from_format_1(&mut self) -> bool {
        let mut is_known = self.unknown.is_empty();
        self.thread.each_thread(&mut |thread| is_known &= thread.unknown.is_empty());
        self.thread.each_call(&mut |call| {
            is_known &= call.unknown.is_empty();
            call.migrated = true;
        });
        self.v = 2;
        is_known
    }

    /// The ids of the root's calls whose results are not in the log yet.
    pub(crate) fn open_calls(&self) -> Vec<&str> {
        self.thread.calls.iter().map(|call| call.id.as_str()).collect()
    }

    pub(crate) fn message_count(&self) -> u32 {
        self.thread.messages
    }

    /// What shows that the machine did not write this head, and so might not finish it.
    pub(crate) fn contradiction(&self) -> Option<String> {
        if let Some(call) = self.thread.all_calls().into_iter().find(|call| !call.is_coherent()) {
            return Some(format!(
                "call \"{}\" disagrees with its own request or stage, as after an edit",
                call.id
            ));
        }
        if let Some(reason) = self.queued.iter().find_map(|content| message::parts(content).err()) {
            return Some(format!("in a queued message, {reason}"));
        }
        let fits = self.thread.id.is_none()
            && self.thread.all_threads().into_iter().all(Thread::is_coherent)
            && self.status == self.derived_status();
        (!fits).then(|| "its status or phase disagrees with its calls".into())
    }

    /// The status is never set: it follows from the rest.
    pub(super) fn derived_status(&self) -> Status {
        if self.cancelled {
            Status::Cancelled
        } else if self.thread.has_jobs()
            || self.thread.has_released_calls()
            || self.error.is_none() && self.thread.has_work()
        {
            Status::Running
        } else if self.failure().is_some() {
            Status::Failed
        } else if self.thread.is_finished() && self.thread.outstanding.is_empty() {
            Status::Completed
        } else {
            Status::AwaitingInput
        }
    }
}
