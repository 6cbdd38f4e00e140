//! When the store fails, a session leaves what it knows with its process. The next one for that run
//! then goes on at once, with no lease to wait out and no result to ask a person about.

use std::mem;

use serde::{Deserialize, Serialize};

use super::commit::{CommitId, Mutation};
use super::jobs::unheard_of;
use super::store::Backoff;
use super::{Action, Event, Io, Liveness, Session};
use crate::error::{Code, Error};
use crate::json;
use crate::run::{Completion, Input, Job};

/// For this long after a failure the same words are a retry, even if the run has moved on.
const RETRY_WINDOW_MS: u64 = 30_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct UnsavedWork {
    id: String,
    /// The run's first entry, since another run may have taken its id since.
    run: Option<String>,
    /// Of the drive.
    token: String,
    /// The tools that the drive began, and saved no result for.
    begun: Vec<String>,
    /// Those of them that have ended.
    results: Vec<ToolResult>,
    /// What must be kept out of those results.
    secrets: Vec<String>,
    /// Whether the store has refused those results while it took other saves.
    was_refused: bool,
    sent: Option<SentCommand>,
}

#[derive(Serialize, Deserialize)]
struct ToolResult {
    job: Job,
    completion: Completion,
}

/// A command that may have been saved, so that repeating it must add nothing.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SentCommand {
    digest: Option<u64>,
    entry: String,
    /// When it failed.
    at: u64,
    /// How long the log was then.
    entries: u32,
}

impl SentCommand {
    pub(super) fn new(digest: Option<u64>, id: &CommitId) -> Self {
        Self { digest, entry: id.entry.clone(), at: 0, entries: 0 }
    }

    fn is_recent(&self, now: u64) -> bool {
        now.saturating_sub(self.at) < RETRY_WINDOW_MS
    }
}

impl<I: Io> Session<'_, I> {
    /// Leaves nothing after a mere read, or a command that never got as far as a save.
    pub(super) fn leave_unsaved_work(&mut self) {
        if self.sent.is_none() && self.jobs.is_empty() {
            return;
        }
        let (at, entries) = (self.io.now().unwrap_or(0), self.io.log_len());
        let result = |input: &Input| match input {
            Input::Done(job, completion) => {
                Some(ToolResult { job: job.clone(), completion: completion.clone() })
            }
            _ => None,
        };
        let work = UnsavedWork {
            id: self.io.new_id(),
            run: self.first_entry.clone(),
            token: self.driver.token.clone(),
            begun: self.jobs.tool_tickets(),
            results: self.jobs.ended.iter().filter_map(result).collect(),
            secrets: self.driver.secrets.spellings.clone(),
            was_refused: false,
            sent: self.sent.take().map(|sent| SentCommand { at, entries, ..sent }),
        };
        self.keep(&work);
    }

    fn keep(&self, work: &UnsavedWork) {
        let has_results = !work.results.is_empty();
        self.io.act(Action::Keep { id: &work.id, work: &json::text(work), has_results });
    }

    pub(super) fn unsaved_work(&self) -> Vec<UnsavedWork> {
        self.io.kept().into_iter().filter_map(|work| json::read(&work).ok()).collect()
    }

    /// This same command, if it failed before. Retries that follow each other keep its window open.
    pub(super) fn earlier_try(
        &self,
        unsaved: &mut [UnsavedWork],
        digest: Option<u64>,
    ) -> Result<Option<SentCommand>, Error> {
        let is_same = |sent: &SentCommand| digest.is_some() && sent.digest == digest;
        let found = unsaved.iter_mut().rfind(|work| work.sent.as_ref().is_some_and(is_same));
        let Some(work) = found else { return Ok(None) };
        let now = self.now()?;
        if let Some(sent) = work.sent.as_mut().filter(|sent| sent.is_recent(now)) {
            sent.at = now;
            self.keep(work);
        }
        Ok(work.sent.clone())
    }

    /// The id of its entry, unless the same words are now a new message: people do say them again.
    /// What counts is when they were said, however long the store has taken since.
    pub(super) fn entry_to_reuse(
        &self,
        sent: SentCommand,
        mutation: &Mutation,
        said_at: Option<u64>,
    ) -> Option<String> {
        let own = self.io.find_entry(&sent.entry).map_or(0, |index| index.saturating_add(1));
        let has_moved_on = self.io.log_len() > sent.entries.max(own);
        let is_recent = said_at.is_some_and(|at| sent.is_recent(at));
        let is_said =
            mutation.message().is_some() || matches!(mutation.inputs(), [Input::Rewind { .. }]);
        (!is_said || !has_moved_on || is_recent).then_some(sent.entry)
    }

    /// Settles the affairs of other drives before this one acts, and starts nothing.
    pub(super) async fn reclaim(
        &mut self,
        unsaved: Vec<UnsavedWork>,
        mutation: &Mutation,
    ) -> Result<(), Error> {
        let drives = mem::take(&mut self.driver.drives);
        if self.found().is_some() && !matches!(mutation, Mutation::Delete(None)) {
            // A drive's own account comes first: it knows which starts it never acted on.
            for work in &unsaved {
                let (token, begun) = (work.token.clone(), Some(work.begun.clone()));
                self.apply(Input::Release { token, begun }).await?;
            }
            if let Some((token, Liveness::Gone)) = self.check_holder().await {
                self.apply(Input::Release { token, begun: None }).await?;
            }
        }
        // Another owner's session finds no run, and must not drop its results.
        let is_theirs = self.found().is_none()
            && self.stored.as_ref().is_some_and(|stored| stored.run_of(None).is_some());
        for mut work in unsaved.into_iter().filter(|_| !is_theirs) {
            let is_wanted = self.found().is_some() && work.run == self.first_entry;
            let id = work.id.clone();
            if is_wanted && !matches!(mutation, Mutation::Delete(None)) {
                self.driver.secrets.spellings.extend_from_slice(&work.secrets);
                self.save_results(&mut work).await?;
                if !work.results.is_empty() {
                    self.keep(&UnsavedWork {
                        id: self.io.new_id(),
                        was_refused: true,
                        sent: None,
                        ..work
                    });
                }
            }
            self.io.act(Action::Forget(&id));
        }
        self.driver.drives = drives;
        Ok(())
    }

    /// The token in the lease, if it is another drive's.
    pub(super) fn holder(&self) -> Option<String> {
        self.found()?.holder().filter(|token| *token != self.driver.token).map(String::from)
    }

    /// Asks the host about the drive that has the lease. Its word counts for more than the clock's.
    pub(super) async fn check_holder(&mut self) -> Option<(String, Liveness)> {
        let token = self.holder()?;
        self.io.act(Action::CheckDriver(&token));
        let Event::Liveness(liveness) = self.reply().await else { return None };
        if matches!(liveness, Liveness::Alive) {
            self.driver.known_alive = Some(token.clone());
        }
        Some((token, liveness))
    }

    /// Leaves in `work` the results that the store refuses. Their calls are then put to a person,
    /// so that one result that is too large for the store does not keep the run from all else.
    async fn save_results(&mut self, work: &mut UnsavedWork) -> Result<(), Error> {
        for ToolResult { job, completion } in mem::take(&mut work.results) {
            let mutation = Mutation::Advance(vec![Input::Done(job, completion)]);
            let backoff = if work.was_refused { Backoff::NONE } else { Backoff::FOR_RESULTS };
            let error = match self.commit_with(&mutation, &self.new_commit_id(), backoff).await {
                Err(error) if error.code == Code::StoreFailed => error,
                outcome => {
                    outcome?;
                    continue;
                }
            };
            if let Mutation::Advance(mut inputs) = mutation
                && let Some(Input::Done(job, completion)) = inputs.pop()
            {
                let reason = format!("The tool ran, but its result cannot be saved. {error}");
                self.apply(unheard_of(&job, reason)).await?;
                work.results.push(ToolResult { job, completion });
            }
        }
        Ok(())
    }
}
