//! Driving: keep in flight what the saved run asks for, and hand in each result.

use std::mem;

use super::commit::Mutation;
use super::store::Backoff;
use super::{Action, Event, Io, Session};
use crate::error::{Code, Error};
use crate::run::{Input, Job, Status, Task};
use crate::snapshot::Stored;

impl<I: Io> Session<'_, I> {
    /// Returns when nothing is left that the caller should wait for.
    pub(super) async fn drive(&mut self, awaits_stop: bool) -> Result<(), Error> {
        let mut reconciled = None;
        while !self.io.is_halted() {
            let revision = self.stored.as_ref().map(Stored::revision);
            if mem::replace(&mut reconciled, revision) != revision || revision.is_none() {
                self.reconcile()?;
            }
            let can_wait = !self.waits.is_stale && self.jobs.can_wait_for_notices();
            if !self.jobs.ended.is_empty() && !can_wait {
                self.hand_in().await?;
            } else if self.is_at_rest(awaits_stop)? {
                return Ok(());
            } else {
                self.idle().await?;
            }
        }
        self.halt().await
    }

    /// Begins what is new, and gives up what is no longer wanted. A tool is never dropped.
    fn reconcile(&mut self) -> Result<(), Error> {
        let run = self.run()?;
        let effects = run.effects_except(&self.driver, &mut |ticket| self.jobs.has(ticket));
        let wanted = run.tickets(&self.driver);
        // A notice that is under way is awaited too.
        let is_stale =
            |job: &&Job| !job.executes && !job.notifies && !wanted.contains(&job.ticket.as_str());
        let stale: Vec<String> =
            self.jobs.awaited().filter(is_stale).map(|job| job.ticket.clone()).collect();
        let is_cancelled = run.status() == Status::Cancelled;

        if !effects.is_empty() {
            self.io.act(Action::Perform { run, effects: &effects });
        }
        let timeout_of =
            |task: &Task| if let Task::Execute(call) = task { call.timeout_ms } else { None };
        let begun: Vec<_> =
            effects.into_iter().map(|effect| (timeout_of(&effect.task), effect.job)).collect();
        for (timeout_ms, job) in begun {
            if let Some(ms) = timeout_ms {
                self.set_timeout(job.ticket.clone(), ms);
            }
            self.jobs.begin(job);
        }
        stale.iter().for_each(|ticket| self.jobs.interrupt(self.io, ticket));
        self.jobs.abort(self.io, &|job| is_cancelled && job.executes);
        Ok(())
    }

    fn is_at_rest(&self, awaits_stop: bool) -> Result<bool, Error> {
        let run = self.run()?;
        let is_cancelled = run.status() == Status::Cancelled;
        Ok(self.jobs.awaited().all(|job| is_cancelled && job.executes)
            && !(awaits_stop && run.awaits_partial_text()))
    }

    /// Saves the jobs that have ended.
    async fn hand_in(&mut self) -> Result<(), Error> {
        self.keep_polling();
        let batch = self.jobs.take_batch();
        for input in &batch {
            if let Input::Done(Job { ticket, tool: None, notifies: false, .. }, _) = input {
                self.io.act(Action::EndDraft(ticket));
            }
        }
        let mutation = Mutation::Advance(batch);
        let saved = self.commit(&mutation, &self.new_commit_id()).await;
        if let (Err(_), Mutation::Advance(batch)) = (&saved, mutation) {
            self.jobs.put_back(batch);
        }
        self.waits.idle_ms = 0;
        saved
    }

    /// Waits for one event. A look at the store is not waited for, so that one that hangs holds up
    /// neither a result nor the lease.
    async fn idle(&mut self) -> Result<(), Error> {
        self.keep_polling();
        if mem::take(&mut self.waits.is_stale) {
            if mem::replace(&mut self.waits.is_polling, true) {
                return self.tick().await;
            }
            self.request_load(self.io.log_len());
        }
        let reply = match self.receive().await {
            Some(reply @ (Event::Loaded(_) | Event::Unchanged | Event::StoreFailed { .. })) => {
                reply
            }
            _ => return Ok(()),
        };
        self.waits.is_polling = false;
        let needs_reload = match reply {
            Event::Loaded(head) => {
                self.waits.idle_ms = 0;
                self.adopt(head).is_err()
            }
            // With no result to save, there is no reason to outwait a failing store.
            Event::StoreFailed { .. } => self.jobs.is_empty(),
            _ => false,
        };
        if needs_reload {
            self.reload().await?;
        }
        self.tick().await
    }

    async fn tick(&mut self) -> Result<(), Error> {
        match self.apply(Input::Tick).await {
            // The store may well be back by the time there is something to save.
            Err(error) if error.code == Code::StoreFailed && !self.jobs.is_empty() => Ok(()),
            outcome => outcome,
        }
    }

    async fn halt(&mut self) -> Result<(), Error> {
        self.driver.drives = false;
        self.jobs.abort(self.io, &|_| true);
        self.jobs.keep_only_tools(self.io);
        let (token, begun) = (self.driver.token.clone(), Some(self.jobs.tool_tickets()));
        self.apply(Input::Release { token, begun }).await
    }

    pub(super) fn give_up(&mut self, error: &Error) {
        self.jobs.abort(self.io, &|_| error.code == Code::UnknownRun);
        self.jobs.keep_only_tools(self.io);
        if error.code == Code::StoreFailed {
            self.leave_unsaved_work();
        }
        // A caller that left may not have waited for the store, so they are tried again.
        if !self.is_caller_leaving() {
            self.jobs.ended.clear();
        }
    }

    /// The caller has its answer, but a tool that is still running will have a result to save.
    pub(super) async fn save_late_results(&mut self) {
        if self.jobs.is_empty() {
            return;
        }
        (self.driver.token, self.driver.drives, self.driver.notifies) =
            (self.io.new_id(), false, false);
        while !self.jobs.is_empty() {
            // A tool may hang for good, and its run is not held in memory for that.
            self.stored = None;
            while self.jobs.ended.is_empty() {
                self.receive().await;
            }
            let saved = match self.reload_with(&mut { Backoff::FOR_RESULTS }).await {
                Ok(()) => self.hand_in().await,
                failed => failed,
            };
            if let Err(error) = saved {
                self.give_up(&error);
            }
            self.stop_waiting();
        }
    }
}
