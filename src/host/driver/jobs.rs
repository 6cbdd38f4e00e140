//! Driving: keep in flight what the saved run asks for, and hand in each result.

use super::Session;
use crate::error::{Code, Error};
use crate::host::task::settled;
use crate::json;
use crate::run::{Completion, Environment, Failure, Input, Job, Status, Task};

enum Wake {
    Done(Job, String),
    /// Time has passed, someone else has saved the run, or the caller's signal has aborted.
    Tick,
}

impl Session {
    /// Returns when nothing is left that the caller should wait for.
    pub(super) async fn drive(&mut self, awaits_stop: bool) -> Result<(), Error> {
        loop {
            if self.host.is_halted() {
                return self.halt().await;
            }
            if let Some(job) = self.reconcile()? {
                let written = self.host.abort(&job.ticket);
                self.apply(Input::Done(job, Completion::Interrupted(written))).await?;
                continue;
            }
            let run = self.run()?;
            if run.status() == Status::Cancelled {
                self.jobs
                    .iter()
                    .filter(|job| job.executes)
                    .for_each(|job| drop(self.host.abort(&job.ticket)));
                if self.jobs.iter().all(|job| job.executes) {
                    return Ok(());
                }
            }
            if self.jobs.is_empty() && !(awaits_stop && run.awaits_partial_text()) {
                return Ok(());
            }
            match self.next().await {
                Wake::Done(job, completion) => self.hand_in(job, completion).await?,
                Wake::Tick if self.host.is_halted() => {}
                Wake::Tick => match self.tick().await {
                    // The store may well be back by the time there is something to save.
                    Err(error) if error.code == Code::StoreFailed && !self.jobs.is_empty() => {}
                    other => other?,
                },
            }
        }
    }

    /// Begins what is new, and returns a job that is no longer wanted. A tool is never dropped.
    fn reconcile(&mut self) -> Result<Option<Job>, Error> {
        let run = self.run()?;
        let mut is_wanted = vec![false; self.jobs.len()];
        let effects = run.effects_except(&self.driver, &mut |ticket| {
            let mut known = self.jobs.iter().zip(&mut is_wanted);
            known.find(|(job, _)| job.ticket == ticket).map(|(_, wanted)| *wanted = true).is_some()
        });
        // A notice that is under way is awaited too.
        let is_stale = |(job, wanted): (&Job, &bool)| !wanted && !job.executes && !job.notifies;
        if let Some(index) = self.jobs.iter().zip(&is_wanted).position(is_stale) {
            return Ok(Some(self.jobs.swap_remove(index)));
        }
        let mut begun = Vec::new();
        for effect in effects {
            let view = matches!(effect.task, Task::Notify(_)).then(|| json::text(&run.view()));
            self.host.begin(&json::text(&effect), view.as_deref());
            begun.push(effect.job);
        }
        self.jobs.append(&mut begun);
        Ok(None)
    }

    async fn next(&mut self) -> Wake {
        loop {
            let news = settled(self.host.next()).await;
            let mut news = news.ok().and_then(|text| text.as_string()).unwrap_or_default();
            let Some(space) = news.bytes().position(|byte| byte == b' ') else {
                return Wake::Tick;
            };
            let completion = news.split_off(space);
            if let Some(index) = self.jobs.iter().position(|job| job.ticket == news) {
                return Wake::Done(self.jobs.swap_remove(index), completion);
            }
        }
    }

    async fn hand_in(&mut self, job: Job, completion: String) -> Result<(), Error> {
        let saved = self.apply(Input::Done(job.clone(), read_completion(&completion))).await;
        if saved.is_err() && job.executes {
            self.unsaved.keep(job, completion);
        }
        saved
    }

    async fn tick(&mut self) -> Result<(), Error> {
        self.reload().await?;
        self.apply(Input::Tick).await
    }

    async fn halt(&mut self) -> Result<(), Error> {
        self.driver.drives = false;
        self.abort(true);
        self.apply(Input::Release {
            token: self.driver.token.clone(),
            begun: Some(self.tools_in_flight()),
        })
        .await
    }

    /// Gives up all but the tools, whose results still count.
    fn abort(&mut self, tools_too: bool) {
        for job in self.jobs.iter().filter(|job| tools_too || !job.executes) {
            self.host.abort(&job.ticket);
        }
        self.jobs.retain(|job| job.executes);
    }

    fn tools_in_flight(&self) -> Vec<String> {
        self.jobs.iter().filter(|job| job.executes).map(|job| job.ticket.clone()).collect()
    }

    pub(super) fn give_up(&mut self, error: &Error) {
        self.abort(error.code == Code::UnknownRun);
        if error.code == Code::StoreFailed {
            self.leave();
        }
    }

    /// The caller has its answer, but a tool that is still running will have a result to save.
    pub(super) async fn save_stragglers(&mut self) {
        if self.jobs.is_empty() {
            return;
        }
        (self.driver.token, self.driver.drives, self.driver.notifies) =
            (self.host.new_id(), false, false);
        while !self.jobs.is_empty() {
            if let Wake::Done(job, completion) = self.next().await
                // It may have been left with the process too, and saved by a later call.
                && !self.host.has_entry(&job.ticket, None)
                && self
                    .hand_in(job, completion)
                    .await
                    .is_err_and(|error| error.code == Code::StoreFailed)
            {
                self.leave();
            }
        }
    }
}

pub(super) fn read_completion(text: &str) -> Completion {
    json::read(text)
        .unwrap_or_else(|reason| Completion::Unusable(Failure::new("invalid_reply", reason)))
}
