//! A run that has work, which the agent that drives it cannot do. It says why, and sweeps come back
//! to it less and less often. It is not ended, since another agent on the store may have the tool.

use serde::{Deserialize, Serialize};

use super::head::{Failure, Status};
use super::step::Step;
use super::thread::Thread;
use crate::error::Error;

const LONGEST_BACKOFF_MS: u64 = 3_600_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stall {
    pub(super) reason: Failure,
    /// When a sweep is to try again.
    pub(super) due: u64,
    tries: u32,
}

/// The wait after this many earlier failures: none, then 1 s, 3 s, 7 s and so on, up to an hour.
pub(super) fn backoff_ms(failures: u32) -> u64 {
    (((1_u64 << failures.min(12)) - 1) * 1000).min(LONGEST_BACKOFF_MS)
}

impl Step<'_> {
    /// The refusal for the first call that has work and whose tool this agent lacks.
    pub(super) fn missing_tool(&self, root: &Thread) -> Option<Error> {
        let mut calls = root.all_calls().into_iter().filter(|call| call.has_work());
        calls.find(|call| call.tool_in(self.config).is_none()).map(|call| call.tool_is_gone())
    }

    /// Notes that this driver could not move the run, or forgets that an earlier one could not.
    pub(super) fn update_stall(&mut self) {
        let is_idle = self.run.status == Status::Running && !self.run.thread.has_jobs();
        if !is_idle || !self.records.is_empty() {
            self.run.stall = None;
        }
        let is_due = self.run.stall.as_ref().is_none_or(|stall| stall.due <= self.now);
        if !(is_idle && is_due && self.driver.drives && self.is_worker()) {
            return;
        }
        let Some(error) = self.missing_tool(&self.run.thread) else { return };
        let tries = self.run.stall.as_ref().map_or(0, |stall| stall.tries);
        self.run.stall = Some(Stall {
            reason: Failure::new("tool_changed", error.message),
            due: self.now.saturating_add(backoff_ms(tries)),
            tries: tries.saturating_add(1),
        });
    }
}
