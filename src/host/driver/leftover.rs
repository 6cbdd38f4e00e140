//! When the store fails, a drive leaves what it knows with the process. The next call for that run
//! then goes on at once, with no lease to wait out and no result to ask a person about.

use std::mem;

use serde::{Deserialize, Serialize};

use super::Session;
use super::jobs::read_completion;
use crate::error::Error;
use crate::host::task::settled;
use crate::json;
use crate::run::{Input, Job};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Leftover {
    token: String,
    /// The tools that the drive began, and saved no result for.
    begun: Vec<String>,
    /// Those of them that have ended, and how.
    jobs: Vec<Job>,
    completions: Vec<String>,
    /// What must be kept out of those results.
    secrets: Vec<String>,
    /// A digest of the command and the id of its entry, so that repeating it adds nothing.
    pub(super) command: String,
    /// The run's first entry, since another run may have taken its id since.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) entry: Option<String>,
}

impl Leftover {
    pub(super) fn keep(&mut self, job: Job, completion: String) {
        self.begun.push(job.ticket.clone());
        self.jobs.push(job);
        self.completions.push(completion);
    }
}

impl Session {
    pub(super) fn leave(&mut self) {
        let mut leftover = mem::take(&mut self.unsaved);
        leftover.run = self.found().map(|run| run.first_entry.clone());
        leftover.token.clone_from(&self.driver.token);
        for job in self.jobs.iter().filter(|job| job.executes) {
            match self.host.completion_of(&job.ticket) {
                Some(completion) => leftover.keep(job.clone(), completion),
                None => leftover.begun.push(job.ticket.clone()),
            }
        }
        leftover.secrets.clone_from(&self.driver.secrets.spellings);
        self.host.leave(&json::text(&leftover));
    }

    pub(super) fn leftovers(&self) -> Vec<Leftover> {
        self.host.leftovers().and_then(|list| json::read(&list).ok()).unwrap_or_default()
    }

    /// Settles the affairs of drives that are known to be over, and starts nothing.
    pub(super) async fn reclaim(&mut self, leftovers: Vec<Leftover>) -> Result<(), Error> {
        let Some(run) = self.found() else { return Ok(()) };
        let mut inputs = Vec::new();
        if let Some(token) = run.live_holder(self.now()?)
            && settled(self.host.is_gone(token)).await.is_ok_and(|is_gone| is_gone == true)
        {
            inputs.push(Input::Release { token: token.into(), begun: None });
        }
        let has_leftovers = !leftovers.is_empty();
        let first_entry = Some(run.first_entry.clone());
        for Leftover { run, token, begun, jobs, completions, mut secrets, .. } in leftovers {
            if run != first_entry && !jobs.is_empty() {
                continue;
            }
            self.driver.secrets.spellings.append(&mut secrets);
            // The drive's own account comes first: it knows which starts it never acted on.
            inputs.insert(0, Input::Release { token, begun: Some(begun) });
            for (job, completion) in jobs.into_iter().zip(completions) {
                let completion = read_completion(&completion);
                inputs.push(Input::Done(job, completion));
            }
        }
        let drives = mem::take(&mut self.driver.drives);
        for input in inputs {
            if !matches!(&input, Input::Done(job, _) if self.host.has_entry(&job.ticket, None)) {
                self.apply(input).await?;
            }
        }
        self.driver.drives = drives;
        if has_leftovers {
            self.host.clear_leftovers();
        }
        Ok(())
    }
}
