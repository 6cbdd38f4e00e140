//! Putting a run where something is already stored. Neither way may undo what was done.

use super::Stored;
use crate::error::{Code, Error};
use crate::run::Run;

impl Run {
    /// What to save so that a snapshot of this run is restored, along with the entries that the
    /// store lacks. `None` means that the stored run is the same or further on, and stays.
    ///
    /// `shares_log` tells whether the shorter of the two logs ends in an entry that the longer one
    /// has at the same place.
    ///
    /// # Errors
    /// [`Code::Conflict`] if the two went different ways, and [`Code::Forbidden`] for another
    /// owner's snapshot.
    pub fn restore_over(
        &self,
        stored: Option<&Stored>,
        shares_log: bool,
        owner: Option<&str>,
    ) -> Result<Option<Self>, Error> {
        let mut run = self.clone();
        match (owner, &self.owner) {
            (Some(ours), Some(theirs)) if ours != theirs => {
                return Err(Code::Forbidden.because("The snapshot is of another owner's run."));
            }
            (Some(ours), None) => run.owner = Some(ours.into()),
            _ => {}
        }
        let Some(stored) = stored else { return Ok(Some(run)) };
        let conflict = |reason| Err(Code::Conflict.because(reason));
        match (stored, stored.run_of(run.owner.as_deref())) {
            (Stored::Deleted(tombstone), _) if tombstone.deleted == run.last_entry => {}
            (Stored::Deleted(_), _) => {
                return conflict("The run was deleted, at another revision than the snapshot's.");
            }
            (_, Some(live)) if shares_log && live.entries >= run.entries => return Ok(None),
            (_, Some(live)) if shares_log => run.owner.clone_from(&live.owner),
            _ => return conflict("The stored run and the snapshot have gone different ways."),
        }
        run.revision = run.revision.max(stored.revision().saturating_add(1));
        Ok(Some(run))
    }

    /// This new run, numbered to follow what is stored under its id.
    ///
    /// # Errors
    /// [`Code::RunExists`], unless that is nothing or a tombstone.
    pub fn start_over(mut self, stored: Option<&Stored>) -> Result<Self, Error> {
        match stored {
            None => {}
            Some(Stored::Deleted(tombstone)) => {
                self.revision = tombstone.revision.saturating_add(1)
            }
            Some(_) => {
                return Err(
                    Code::RunExists.because(format!("A run with the id \"{}\" exists.", self.id))
                );
            }
        }
        Ok(self)
    }
}
