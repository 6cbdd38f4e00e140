//! Notices: what happens to a request is told at least once, because the duty to tell is saved with
//! it and struck out only afterwards.
//!
//! The notices of one request to one notifier form a line, and are delivered one at a time. So each
//! has the state that the last one kept, and a card is never put back to an older text.

use std::mem;

use serde::{Deserialize, Serialize};

use super::effect::{Effect, Job, Task};
use super::head::Run;
use super::input::{Completion, Driver};
use super::stall::backoff_ms;
use super::step::Step;
use crate::json::{self, UnknownMembers, Value};
use crate::limits;

/// Why a request is told of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// It is new.
    #[default]
    Opened,
    /// It has a vote more, and still waits.
    Voted,
    /// One of its reminders is due.
    Reminder,
    /// It is over.
    Settled,
}

/// What goes with a [`Task::Notify`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Notice {
    /// The same each time that this notice is tried.
    pub id: String,
    /// Why.
    pub reason: Reason,
    /// Which of the agent's notifiers is to be told.
    pub notifier: u32,
    /// What that one last kept for this request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Value>,
}

/// A notice that is yet to be delivered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Undelivered {
    ticket: String,
    request: String,
    #[serde(default, skip_serializing_if = "json::is_default")]
    reason: Reason,
    /// Its notifier. An agent without `notify` does not know how many there are, and leaves this out.
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<u32>,
    /// When anyone may take it on.
    due: u64,
    /// The driver that is delivering it.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<String>,
    #[serde(default, skip_serializing_if = "json::is_default")]
    failures: u32,
    #[serde(flatten)]
    unknown: UnknownMembers,
}

/// What a notifier has asked to be given again with a request's next notice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Kept {
    request: String,
    to: u32,
    state: Value,
}

impl Undelivered {
    fn is_in_line_with(&self, other: &Self) -> bool {
        self.to == other.to && self.request == other.request
    }

    /// A notice tells the request as it then stands, so it does for an older one of its kind. And
    /// once a request is settled, any other reason would be untrue.
    fn displaces(&self, older: &Self) -> bool {
        self.is_in_line_with(older) && [older.reason, Reason::Settled].contains(&self.reason)
    }
}

impl Run {
    pub(super) fn notices_of<'a>(
        &'a self,
        driver: &Driver,
        begun: &mut dyn FnMut(&str) -> bool,
    ) -> Vec<Effect<'a>> {
        let mine = self.outbox.iter().filter(|notice| notice.by.as_ref() == Some(&driver.token));
        let effect = |notice: &'a Undelivered| Effect {
            job: Job { ticket: notice.ticket.clone(), notifies: true, ..Job::default() },
            task: Task::Notify(&notice.request),
            notice: Some(self.notice(notice)),
        };
        mine.filter(|notice| !begun(&notice.ticket)).map(effect).collect()
    }

    fn notice(&self, own: &Undelivered) -> Notice {
        let told = self.outbox.iter().rfind(|later| later.displaces(own)).unwrap_or(own);
        let notifier = own.to.unwrap_or(0);
        let kept = self.kept.iter().find(|kept| kept.request == own.request && kept.to == notifier);
        Notice {
            id: told.ticket.clone(),
            // Format 1 saved no reason.
            reason: if self.is_pending(&own.request) { told.reason } else { Reason::Settled },
            notifier,
            state: kept.map(|kept| kept.state.clone()),
        }
    }

    fn is_pending(&self, request: &str) -> bool {
        self.pending().iter().any(|pending| pending.id == request)
    }

    /// The index of each notice that is the first of its line.
    fn next_in_line(&self) -> Vec<usize> {
        let is_first = |(index, notice): &(usize, &Undelivered)| {
            !self.outbox.iter().take(*index).any(|earlier| earlier.is_in_line_with(notice))
        };
        self.outbox.iter().enumerate().filter(is_first).map(|(index, _)| index).collect()
    }

    pub(super) fn next_notice_due(&self) -> Option<u64> {
        self.next_in_line().into_iter().filter_map(|index| Some(self.outbox.get(index)?.due)).min()
    }
}

impl Step<'_> {
    /// Adds this step's notices, and has the driver take on those that it may.
    pub(super) fn post_notices(&mut self, is_new_caller: bool) {
        let delivers = self.config.notify && self.driver.notifies;
        self.run.notifies |= delivers;
        for (request, reason) in mem::take(&mut self.notices) {
            let (due, is_wanted) = (self.now, self.run.notifies);
            self.run.outbox.extend(is_wanted.then(|| {
                let ticket = self.env.new_id();
                Undelivered { ticket, request, reason, due, ..Undelivered::default() }
            }));
        }
        if delivers {
            self.address_notices();
        }
        self.drop_displaced_notices();
        if delivers {
            self.claim_notices(is_new_caller);
        }
        let mut kept = mem::take(&mut self.run.kept);
        kept.retain(|Kept { request, .. }| {
            self.run.outbox.iter().any(|notice| notice.request == *request)
                || self.run.is_pending(request)
        });
        self.run.kept = kept;
    }

    /// Each notifier gets its own copy, so that one that fails does not repeat the others.
    fn address_notices(&mut self) {
        for mut notice in mem::take(&mut self.run.outbox) {
            let others = if notice.to.is_none() { 1..self.config.notifiers } else { 0..0 };
            notice.to.get_or_insert(0);
            self.run.outbox.push(notice.clone());
            self.run.outbox.extend(others.map(|to| Undelivered {
                ticket: self.env.new_id(),
                to: Some(to),
                by: None,
                ..notice.clone()
            }));
        }
    }

    fn drop_displaced_notices(&mut self) {
        let mut later = mem::take(&mut self.run.outbox).into_iter();
        while let Some(notice) = later.next() {
            let is_under_way = notice.by.is_some() && self.now < notice.due;
            if is_under_way || !later.as_slice().iter().any(|newer| newer.displaces(&notice)) {
                self.run.outbox.push(notice);
            }
        }
    }

    /// Only a new caller takes on one that was tried before, so that none fails in a loop.
    fn claim_notices(&mut self, is_new_caller: bool) {
        for index in self.run.next_in_line() {
            let Some(notice) = self.run.outbox.get_mut(index) else { continue };
            let is_untried = notice.by.is_none() && notice.failures == 0;
            if is_untried || is_new_caller && notice.due <= self.now {
                notice.by = Some(self.driver.token.clone());
                notice.due = self.now.saturating_add(self.config.lease_ms());
            }
        }
    }

    /// Whether the job was a notice.
    pub(super) fn note_delivery(&mut self, job: &Job, completion: &Completion) -> bool {
        let Run { outbox, kept, .. } = &mut self.run;
        let Some(notice) = outbox.iter_mut().find(|notice| notice.ticket == job.ticket) else {
            return false;
        };
        if let Completion::Kept { state, .. } = completion
            && limits::check_notice_state(state).is_ok()
        {
            let (request, to) = (notice.request.clone(), notice.to.unwrap_or(0));
            kept.retain(|old| old.request != request || old.to != to);
            kept.push(Kept { request, to, state: state.clone() });
        }
        if matches!(completion, Completion::Notified | Completion::Kept { delivered: true, .. }) {
            outbox.retain(|notice| notice.ticket != job.ticket);
        } else {
            notice.due = self.now.saturating_add(backoff_ms(notice.failures));
            notice.failures = notice.failures.saturating_add(1);
            notice.by = None;
        }
        true
    }
}
