//! Notices: a request that opens or settles is told at least once, because the duty to tell is
//! saved with it and struck out only afterwards.

use serde::{Deserialize, Serialize};

use super::effect::{Effect, Job, Task};
use super::entry::Record;
use super::head::Run;
use super::input::{Completion, Driver};
use super::stall::backoff_ms;
use super::step::Step;
use crate::json::{self, UnknownMembers};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Notice {
    ticket: String,
    request: String,
    /// When anyone may take it on.
    pub(super) due: u64,
    /// The driver that is delivering it.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<String>,
    #[serde(default, skip_serializing_if = "json::is_default")]
    failures: u32,
    #[serde(flatten)]
    unknown: UnknownMembers,
}

impl Run {
    pub(super) fn notices_of<'a>(
        &'a self,
        driver: &Driver,
        begun: &mut dyn FnMut(&str) -> bool,
    ) -> Vec<Effect<'a>> {
        let mine = self.outbox.iter().filter(|notice| notice.by.as_ref() == Some(&driver.token));
        let effect = |notice: &'a Notice| Effect {
            job: Job { ticket: notice.ticket.clone(), notifies: true, ..Job::default() },
            task: Task::Notify(&notice.request),
        };
        mine.filter(|notice| !begun(&notice.ticket)).map(effect).collect()
    }
}

impl Step<'_> {
    /// Adds a notice for each request that this step opened or settled. Only a new caller takes on
    /// older ones, so that a failing delivery is not tried in a loop.
    pub(super) fn post_notices(&mut self, is_new_caller: bool) {
        let delivers = self.config.notify && self.driver.notifies;
        self.run.notifies |= delivers;
        let by = delivers.then(|| self.driver.token.clone());
        let due =
            if by.is_some() { self.now.saturating_add(self.config.lease_ms()) } else { self.now };
        for notice in &mut self.run.outbox {
            if is_new_caller && by.is_some() && notice.due <= self.now {
                (notice.by, notice.due) = (by.clone(), due);
            }
        }
        for record in self.records.iter().filter(|_| self.run.notifies) {
            let request = match record {
                Record::Opened(id) => id,
                Record::Settled(request) => &request.id,
                _ => continue,
            };
            // Once a request is settled, telling that it is open would be untrue.
            self.run.outbox.retain(|notice| notice.request != *request);
            let (ticket, request) = (self.env.new_id(), request.clone());
            self.run.outbox.push(Notice {
                ticket,
                request,
                by: by.clone(),
                due,
                ..Notice::default()
            });
        }
    }

    /// Whether the job was a notice.
    pub(super) fn note_delivery(&mut self, job: &Job, completion: &Completion) -> bool {
        let outbox = &mut self.run.outbox;
        let Some(notice) = outbox.iter_mut().find(|notice| notice.ticket == job.ticket) else {
            return false;
        };
        if matches!(completion, Completion::Notified) {
            outbox.retain(|notice| notice.ticket != job.ticket);
        } else {
            notice.due = self.now.saturating_add(backoff_ms(notice.failures));
            notice.failures = notice.failures.saturating_add(1);
            notice.by = None;
        }
        true
    }
}
