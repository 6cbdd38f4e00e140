//! A run as its users see it, but for what is in the log.

use serde::Serialize;

use super::call::Call;
use super::cost::Tokens;
use super::direct::CallResult;
use super::head::{Failure, Run, Status};
use super::index::Index;
use super::thread::Phase;
use crate::json::{self, Value};
use crate::message::Usage;
use crate::request::{Kind, Request};

/// What a head tells. [`Run::summary`] leaves out the usage, the ending and `queued`.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct View<'a> {
    /// The run's id.
    pub id: &'a str,
    /// Rises with every save.
    pub revision: u64,
    /// Where the run stands.
    pub status: Status,
    /// When it began.
    pub created_at: u64,
    /// When it was last saved.
    pub updated_at: u64,
    /// The open requests.
    pub pending: Vec<&'a Request>,
    /// Whose it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<&'a str>,
    /// Its agent's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    /// Only in a summary: where a store may file it.
    #[serde(skip_serializing_if = "json::is_default")]
    pub index: Index,
    /// The earliest deadline, reminder, lease end or undone work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wake_at: Option<u64>,
    /// What it was started with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<&'a Value>,
    /// The kind of the first pending request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause_reason: Option<Kind>,
    /// Tokens, sub-agents' included.
    #[serde(skip)]
    pub usage: Option<Usage>,
    /// The same, with the parts that are priced apart.
    #[serde(rename = "usage", skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    /// The tokens of summaries, which are not among those.
    #[serde(skip_serializing_if = "json::is_default")]
    pub summary_usage: Tokens,
    /// When completed: the model's last words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<&'a str>,
    /// When completed: the validated output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<&'a Value>,
    /// When a run that is one call has completed: how that ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<&'a CallResult>,
    /// Whether a token limit cut the text short.
    #[serde(skip_serializing_if = "json::is_default")]
    pub truncated: bool,
    /// Whether it was completed by a stop.
    #[serde(skip_serializing_if = "json::is_default")]
    pub stopped: bool,
    /// Why it was cancelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cancel_reason: Option<&'a str>,
    /// Why it failed, or why it is running and cannot move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<&'a Failure>,
    /// The contents of user messages that wait for the open calls.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub queued: &'a [Value],
}

impl Run {
    /// What a store keeps for listing.
    pub fn summary(&self) -> View<'_> {
        let outline = self.outline();
        View { index: self.index(&outline.pending), ..outline }
    }

    fn outline(&self) -> View<'_> {
        let pending = self.pending();
        View {
            id: &self.id,
            revision: self.revision,
            status: self.status,
            owner: self.owner.as_deref(),
            name: self.name.as_deref(),
            created_at: self.created_at,
            updated_at: self.updated_at,
            wake_at: self.wake_at(&pending),
            metadata: self.metadata.as_ref(),
            pause_reason: pending.first().map(|request| request.kind),
            pending,
            error: match self.status {
                Status::Failed => self.failure(),
                _ => self.stall.as_ref().map(|stall| &stall.reason),
            },
            ..View::default()
        }
    }

    /// The summary, and how the run ended.
    pub fn view(&self) -> View<'_> {
        let ending = match &self.thread.phase {
            Phase::Finished(ending) if self.status == Status::Completed => Some(ending),
            _ => None,
        };
        View {
            usage: Some(self.usage.without_details()),
            tokens: Some(self.usage),
            summary_usage: self.summary_usage,
            text: ending.filter(|_| self.direct.is_none()).map(|ending| ending.text.as_str()),
            result: ending.and(self.direct.as_ref()).and_then(|direct| direct.result.as_ref()),
            output: ending.and_then(|ending| ending.output.as_ref()),
            truncated: ending.is_some_and(|ending| ending.truncated),
            stopped: ending.is_some() && self.stopped,
            cancel_reason: self.cancel_reason.as_deref(),
            queued: &self.queued,
            ..self.outline()
        }
    }

    /// Whether a stop waits for the driver to hand in what the model has written.
    pub fn awaits_partial_text(&self) -> bool {
        self.stopped && matches!(self.thread.phase, Phase::Thinking(_))
    }

    fn wake_at(&self, pending: &[&Request]) -> Option<u64> {
        let unleased = self.stall.as_ref().map_or(self.updated_at, |stall| stall.due);
        let lease_end = self.lease.as_ref().map_or(unleased, |lease| lease.until);
        let work = (self.status == Status::Running).then_some(lease_end);
        let deadlines = pending.iter().filter_map(|request| request.expires_at);
        let reminders = self.thread.all_calls().into_iter().filter_map(Call::next_reminder);
        deadlines.chain(reminders).chain(work).chain(self.next_notice_due()).min()
    }
}
