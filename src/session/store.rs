//! Reading the store, and waiting for one that fails.

use super::{Action, Event, Io, Session};
use crate::error::{Code, Error};
use crate::snapshot::{self, Stored};

/// The waits before each new try at a failing store.
pub(super) struct Backoff(&'static [u32]);

impl Backoff {
    pub(super) const NONE: Self = Self(&[]);
    pub(super) const USUAL: Self = Self(&[0, 25, 100, 400]);
    /// A tool's result cannot be had again, so it is worth a longer wait.
    pub(super) const FOR_RESULTS: Self = Self(&[0, 25, 100, 400, 1600]);
}

impl<I: Io> Session<'_, I> {
    /// Waits for the next try, or gives up.
    pub(super) async fn back_off(
        &mut self,
        backoff: &mut Backoff,
        reason: &str,
        may_pass: bool,
    ) -> Result<(), Error> {
        let Some((&ms, rest)) = backoff.0.split_first().filter(|_| may_pass) else {
            return Err(Code::StoreFailed.because(format!("The store failed: {reason}")));
        };
        backoff.0 = rest;
        self.sleep(ms).await;
        Ok(())
    }

    pub(super) async fn reload(&mut self) -> Result<(), Error> {
        self.reload_with(&mut { Backoff::USUAL }).await
    }

    pub(super) async fn reload_with(&mut self, backoff: &mut Backoff) -> Result<(), Error> {
        let mut from = self.io.log_len();
        loop {
            self.request_load(from);
            match self.reply().await {
                Event::StoreFailed { reason, may_pass } => {
                    self.back_off(backoff, &reason, may_pass).await?;
                }
                Event::Loaded(head) => match self.adopt(head) {
                    // The log may have been replaced, and not have grown.
                    Err(error) if error.code == Code::InvalidSnapshot && from > 0 => from = 0,
                    adopted => return adopted,
                },
                _ => return Ok(()),
            }
        }
    }

    pub(super) fn request_load(&self, from: u32) {
        self.io.act(Action::Load { from, known: self.stored.as_ref().map(Stored::revision) });
    }

    /// Takes a loaded head, if it is that of the host's log.
    pub(super) fn adopt(&mut self, head: Option<(u64, String)>) -> Result<(), Error> {
        // The host's log has moved on, so the old head must go, come what may.
        self.stored = None;
        let stored = head.map(|(_, head)| self.read_head(&head)).transpose()?;
        let length = self.io.log_len();
        let has_id = |index, id: &str| self.io.entry_id(index).is_some_and(|found| found == id);
        let is_whole = match &stored {
            Some(Stored::Run(run)) => {
                run.entries == length
                    && has_id(0, &run.first_entry)
                    && has_id(length.saturating_sub(1), &run.last_entry)
            }
            _ => length == 0,
        };
        if !is_whole {
            return Err(snapshot::corrupt("the store's log does not match its head".into()));
        }
        // Ours was deleted, and another run has taken its id.
        if let (Some(Stored::Run(run)), Some(ours)) = (&stored, &self.first_entry)
            && run.first_entry != *ours
        {
            return Err(Error::unknown_run(&self.run_id));
        }
        self.hold(stored);
        Ok(())
    }

    pub(super) fn read_head(&self, head: &str) -> Result<Stored, Error> {
        Stored::read_beside_log(head, &|number| self.io.parked(number))
    }

    pub(super) fn hold(&mut self, stored: Option<Stored>) {
        self.stored = stored;
        if let Some(run) = self.found() {
            self.first_entry = Some(run.first_entry.clone());
        }
    }
}
