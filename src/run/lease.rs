//! The lease: at most one driver starts things. Safety rests on its token and on the store's
//! compare-and-swap, never on clocks; its time only says when another may take over.

use serde::{Deserialize, Serialize};

use super::head::{Failure, Run};
use super::step::Step;
use super::thread::Thread;
use crate::json::UnknownMembers;

/// How many drivers in a row may leave a model call unfinished. Each of those calls is paid for.
const MOST_INTERRUPTIONS: u32 = 5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Lease {
    token: String,
    pub(super) until: u64,
    /// Its length, so that agents with different settings judge it alike.
    ms: u64,
    #[serde(flatten)]
    unknown: UnknownMembers,
}

impl Lease {
    /// One that ends more than two lengths ahead was written by a clock that is wrong.
    fn is_live(&self, now: u64) -> bool {
        now < self.until && self.until - now <= self.ms.saturating_mul(2)
    }
}

impl Run {
    /// The token in the lease, whether or not its time is up.
    pub(crate) fn holder(&self) -> Option<&str> {
        self.lease.as_ref().map(|lease| lease.token.as_str())
    }

    pub(super) fn is_leased_to(&self, token: &str) -> bool {
        self.holder() == Some(token)
    }

    /// The token of the drive that has the run now.
    pub fn live_holder(&self, now: u64) -> Option<&str> {
        self.lease.as_ref().filter(|lease| lease.is_live(now)).map(|lease| lease.token.as_str())
    }

    /// The run as a copy must have it: no driver is at work on a copy.
    pub(crate) fn unleased(&self) -> Self {
        Self { lease: None, ..self.clone() }
    }
}

impl Step<'_> {
    /// The drive that has the run, by the clock or because it is known to be at work.
    pub(super) fn live_holder(&self) -> Option<&str> {
        let lease = self.run.lease.as_ref()?;
        let is_vouched_for = self.driver.known_alive.as_ref() == Some(&lease.token);
        let is_trusted = self.driver.trusts_far_leases && self.now < lease.until;
        (lease.is_live(self.now) || is_vouched_for || is_trusted).then_some(&lease.token)
    }

    /// Whether this driver has the lease, or could take it and did.
    pub(super) fn take_lease(&mut self, root: &mut Thread) -> bool {
        if self.run.is_leased_to(&self.driver.token) {
            return true;
        }
        // One that took over at any time would fight for ever with another whose clock differs.
        let is_barred = self.run.lease.is_some() && !self.driver.takes_over;
        if is_barred || self.live_holder().is_some() || !self.is_worker() {
            return false;
        }
        self.count_interruption(root);
        // What the last driver had in flight will not be heard of, or not in time.
        root.each_thread(&mut Thread::abandon);
        root.each_call(&mut |call| call.abandon(self));
        let (token, ms) = (self.driver.token.clone(), self.config.lease_ms());
        self.run.lease = Some(Lease { token, ms, ..Lease::default() });
        true
    }

    /// Tools are left out, since each counts its own starts.
    fn count_interruption(&mut self, root: &mut Thread) {
        let was_working = root.all_threads().iter().any(|thread| thread.phase.ticket().is_some())
            || root.all_calls().iter().any(|call| call.is_being_checked());
        self.run.interruptions = self.run.interruptions.saturating_add(was_working.into());
        if self.run.interruptions >= MOST_INTERRUPTIONS {
            let reason = format!(
                "The run was interrupted {MOST_INTERRUPTIONS} times in a row. Each time its driver \
                 died, was halted, could not save, or lost its lease to one whose clock differs."
            );
            let failure = Failure::new("interrupted", reason);
            // These would go on in a failed run.
            root.each_call(&mut |call| {
                if call.is_released() && call.is_being_checked() {
                    call.failure = Some(failure.clone());
                }
            });
            (self.run.error, self.run.interruptions) = (Some(failure), 0);
        }
    }

    pub(super) fn lease_needs_renewal(&self) -> bool {
        let lease = self.run.lease.as_ref().filter(|lease| lease.token == self.driver.token);
        lease.is_some_and(|lease| {
            let left = lease.until.saturating_sub(self.now);
            left <= lease.ms - lease.ms / 4 || left > lease.ms
        })
    }

    pub(super) fn renew_lease(&mut self) {
        if let Some(lease) =
            self.run.lease.as_mut().filter(|lease| lease.token == self.driver.token)
        {
            lease.until = self.now.saturating_add(lease.ms);
        }
    }

    pub(super) fn release(&mut self, token: &str, begun: Option<&[String]>, root: &mut Thread) {
        if self.run.is_leased_to(token) {
            self.run.lease = None;
            if let Some(begun) = begun {
                root.each_call(&mut |call| call.unstart(begun));
            }
        }
    }
}
