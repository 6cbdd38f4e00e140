//! Which runs may be deleted. That is judged on the head that the delete would replace.

use super::store::Backoff;
use super::{Action, Change, Event, Io, Session, visible};
use crate::error::{Code, Error};
use crate::run::{Run, Status};
use crate::snapshot::Stored;

const ENDED: [Status; 3] = [Status::Completed, Status::Failed, Status::Cancelled];

/// When a run may be deleted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Deletion {
    /// Its owner asks, who must not erase what approvers have decided.
    Unreviewed,
    /// It is being pruned. One that does not qualify is left as it is.
    Stale {
        /// It was last saved before this time.
        updated_before: u64,
        /// It has one of these. Default: it has ended. One that has ended must have no open call.
        statuses: Option<Vec<Status>>,
    },
}

impl Deletion {
    pub(super) fn allows(&self, run: &Run) -> Result<bool, Error> {
        match self {
            Self::Unreviewed if run.was_reviewed() => Err(Code::Forbidden
                .because("A run that has had a review is on record. Its owner cannot delete it.")),
            Self::Unreviewed => Ok(true),
            Self::Stale { updated_before, statuses } => {
                let status = run.status();
                Ok(run.updated_at < *updated_before
                    && statuses.as_deref().unwrap_or(&ENDED).contains(&status)
                    && !(ENDED.contains(&status) && run.has_open_calls()))
            }
        }
    }
}

impl<I: Io> Session<'_, I> {
    /// Deletes a run that cannot be loaded, or else gives `damage`, which says why it cannot.
    pub(super) async fn delete_damaged(&mut self, damage: Error) -> Result<(), Error> {
        self.request_load(0);
        let Event::Loaded(Some((revision, head))) = self.reply().await else { return Err(damage) };
        let is_ours = match self.read_head(&head) {
            Ok(stored) => visible(Some(&stored), &self.driver, self.config).is_some(),
            // Nothing tells whose it is, so only an agent that sees every owner's runs may.
            Err(error) => error.code == Code::InvalidSnapshot && self.driver.owner.is_none(),
        };
        if !is_ours {
            return Err(damage);
        }
        let (run_id, head) = (&self.run_id, &Stored::tombstone_over(revision, String::new()));
        let change = Change { run_id, expected: Some(revision), head, entry: None, imported: None };
        self.io.act(Action::Save(change));
        match self.reply().await {
            Event::Saved(true) => {
                self.io.act(Action::Announce { entry: None, pending: &[] });
                Ok(())
            }
            Event::StoreFailed { reason, may_pass } => {
                self.back_off(&mut { Backoff::NONE }, &reason, may_pass).await
            }
            _ => Err(damage),
        }
    }
}
