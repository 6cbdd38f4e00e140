//! The conditions on a delete. They are judged on the head that the delete would replace.

use crate::error::{Code, Error};
use crate::run::{Run, Status};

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
