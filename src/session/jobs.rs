//! The effects that a session has in flight, and those that have ended and are not saved yet.

use super::commit::executed;
use super::{Action, Io};
use crate::message::Reply;
use crate::run::{Completion, Input, Job};

/// Results that end together are saved together, up to a size that every store takes.
const BATCH_BYTES: usize = 1 << 18;

/// Up to this many notices under way, each is struck out as soon as it is delivered.
const FEW_NOTICES: usize = 32;

#[derive(Default)]
pub(super) struct Jobs {
    /// In the order of their tickets.
    running: Vec<Running>,
    /// Each is an [`Input::Done`].
    pub(super) ended: Vec<Input>,
}

struct Running {
    job: Job,
    is_aborted: bool,
    /// Whether it has passed its tool's timeout. Nobody waits for it then, but its result counts.
    is_overdue: bool,
}

impl Jobs {
    fn place(&self, ticket: &str) -> Result<usize, usize> {
        self.running.binary_search_by(|running| running.job.ticket.as_str().cmp(ticket))
    }

    pub(super) fn begin(&mut self, job: Job) {
        let (Ok(place) | Err(place)) = self.place(&job.ticket);
        self.running.insert(place, Running { job, is_aborted: false, is_overdue: false });
    }

    /// Whether the job with this ticket has been begun, and its end is not saved.
    pub(super) fn has(&self, ticket: &str) -> bool {
        self.is_running(ticket) || self.ended_jobs().any(|job| job.ticket == ticket)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.running.is_empty() && self.ended.is_empty()
    }

    pub(super) fn is_running(&self, ticket: &str) -> bool {
        self.place(ticket).is_ok()
    }

    /// Those that the caller waits for.
    pub(super) fn awaited(&self) -> impl Iterator<Item = &Job> {
        self.running.iter().filter(|running| !running.is_overdue).map(|running| &running.job)
    }

    fn ended_jobs(&self) -> impl Iterator<Item = &Job> {
        self.ended.iter().filter_map(|input| match input {
            Input::Done(job, _) => Some(job),
            _ => None,
        })
    }

    /// The tickets of the tools that have been begun and have no saved result.
    pub(super) fn tool_tickets(&self) -> Vec<String> {
        let jobs = self.running.iter().map(|running| &running.job).chain(self.ended_jobs());
        jobs.filter(|job| job.executes).map(|job| job.ticket.clone()).collect()
    }

    pub(super) fn end(&mut self, ticket: &str, completion: Completion, is_halted: bool) {
        let Ok(place) = self.place(ticket) else { return };
        let Running { job, is_aborted, .. } = self.running.remove(place);
        let completion = match completion {
            // A tool that we interrupted may have done any part of its work.
            Completion::Failed(failure) if job.executes && (is_aborted || is_halted) => {
                Completion::Unknown(failure.message)
            }
            other => other,
        };
        self.ended.push(Input::Done(job, completion));
    }

    /// Aborts the jobs that are `meant`. They stay, until they end or are dropped.
    pub(super) fn abort(&mut self, io: &impl Io, meant: &dyn Fn(&Job) -> bool) {
        for running in self.running.iter_mut().filter(|running| meant(&running.job)) {
            if !std::mem::replace(&mut running.is_aborted, true) {
                io.act(Action::Abort(&running.job.ticket));
            }
        }
    }

    /// Ends a job that the run no longer wants, with what its model had written.
    pub(super) fn interrupt(&mut self, io: &impl Io, ticket: &str) {
        let written = io.draft(ticket);
        self.abort(io, &|job| job.ticket == ticket);
        self.end(ticket, Completion::Interrupted(written), false);
    }

    /// Gives up on a tool's result for now. The real one may yet come, and settle the matter.
    pub(super) fn time_out(&mut self, io: &impl Io, ticket: &str, ms: u32) {
        self.abort(io, &|job| job.ticket == ticket);
        if let Some(running) = self.place(ticket).ok().and_then(|place| self.running.get_mut(place))
        {
            running.is_overdue = true;
            let reason = format!("The tool did not finish within its timeout of {ms} ms.");
            self.ended.push(unheard_of(&running.job, reason));
        }
    }

    /// Gives up all but the tools, whose results still count.
    pub(super) fn keep_only_tools(&mut self, io: &impl Io) {
        self.abort(io, &|job| !job.executes);
        self.running.retain(|running| running.job.executes);
        self.ended.retain(|input| executed(input).is_some());
    }

    /// Whether only notices have ended, and more are about to. Each save writes all that are left,
    /// so a save for each would cost their square.
    pub(super) fn can_wait_for_notices(&self) -> bool {
        let under_way = || self.awaited().filter(|job| job.notifies).count();
        self.ended_jobs().all(|job| job.notifies) && under_way() > self.ended.len().max(FEW_NOTICES)
    }

    /// Takes the first of those that have ended, and as many more as fit into one save.
    pub(super) fn take_batch(&mut self) -> Vec<Input> {
        let mut bytes = 0;
        let fitting = self.ended.iter().take_while(|input| {
            bytes += size(input);
            bytes <= BATCH_BYTES
        });
        let count = fitting.count().max(1).min(self.ended.len());
        self.ended.drain(..count).collect()
    }

    /// Puts back the results of a batch that could not be saved.
    pub(super) fn put_back(&mut self, mut batch: Vec<Input>) {
        batch.retain(|input| executed(input).is_some());
        batch.append(&mut self.ended);
        self.ended = batch;
    }
}

/// Says that a tool's start has no result. Unlike a result, this leaves the start's ticket unspent.
pub(super) fn unheard_of(job: &Job, reason: String) -> Input {
    Input::Done(Job { executes: false, ..job.clone() }, Completion::Unknown(reason))
}

fn size(input: &Input) -> usize {
    match input {
        Input::Done(_, Completion::Json(text)) => text.len(),
        Input::Done(_, Completion::Value(value) | Completion::Result(value)) => {
            crate::limits::size(value)
        }
        Input::Done(_, Completion::Reply(reply)) => size_of_reply(reply),
        Input::Done(_, Completion::Turn(turn) | Completion::Restricted { turn, .. }) => {
            size_of_reply(&turn.reply)
        }
        _ => 0,
    }
}

fn size_of_reply(reply: &Reply) -> usize {
    reply.text.len() + reply.tool_calls.iter().map(|call| call.arguments.len()).sum::<usize>()
}
