//! The lease: at most one driver starts things. Safety rests on its token and on the store's
//! compare-and-swap, never on clocks; its time only says when another may take over.

use serde::{Deserialize, Serialize};

use super::head::Run;
use super::step::Step;
use super::thread::Thread;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lease {
    token: String,
    pub(super) until: u64,
    /// Its length, so that agents with different settings judge it alike.
    ms: u64,
}

impl Lease {
    /// One that ends more than two lengths ahead was written by a clock that is wrong.
    fn is_live(&self, now: u64) -> bool {
        now < self.until && self.until - now <= self.ms.saturating_mul(2)
    }
}

impl Run {
    pub(super) fn is_leased_to(&self, token: &str) -> bool {
        self.lease.as_ref().is_some_and(|lease| lease.token == token)
    }

    pub(super) fn has_live_lease(&self, now: u64) -> bool {
        self.live_holder(now).is_some()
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
    /// Whether this driver has the lease, or could take it and did.
    pub(super) fn take_lease(&mut self, root: &mut Thread) -> bool {
        if self.run.is_leased_to(&self.driver.token) {
            return true;
        }
        if self.run.has_live_lease(self.now) || !self.config.model {
            return false;
        }
        // What the last driver had in flight will not be heard of, or not in time.
        root.each_thread(&mut Thread::abandon);
        root.each_call(&mut |call| call.abandon(self));
        let ms = self.config.lease_ms();
        self.run.lease = Some(Lease { token: self.driver.token.clone(), until: 0, ms });
        true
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
