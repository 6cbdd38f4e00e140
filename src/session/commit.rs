//! Saving: decide, compare and swap, and after any doubt reload and decide again.

use super::store::Backoff;
use super::{Action, Change, Deletion, Event, Imported, Io, Session, visible};
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::request::Answer;
use crate::run::{Driver, Entry, History, Input, Job, Record, Run, Start, Transition};
use crate::snapshot::{Import, Stored};

/// What a caller wants. It is kept whole, since a change is never applied to another revision.
pub(super) enum Mutation {
    Start(Start),
    Advance(Vec<Input>),
    Restore(Box<Import>),
    Delete(Option<Deletion>),
}

/// How to know a mutation's entry in the log.
pub(super) struct CommitId {
    pub(super) entry: String,
    pub(super) key: Option<String>,
}

struct Write {
    head: Stored,
    entry: Option<Entry>,
    imported: Option<Imported>,
}

impl Mutation {
    pub(super) fn inputs(&self) -> &[Input] {
        if let Self::Advance(inputs) = self { inputs } else { &[] }
    }

    pub(super) fn answers(&self) -> &[Answer] {
        match self.inputs() {
            [Input::Answer(answers) | Input::Resume { answers, .. }] => answers,
            _ => &[],
        }
    }

    pub(super) fn answers_mut(&mut self) -> Option<&mut Vec<Answer>> {
        let Self::Advance(inputs) = self else { return None };
        match inputs.as_mut_slice() {
            [Input::Answer(answers) | Input::Resume { answers, .. }] => Some(answers),
            _ => None,
        }
    }

    /// The user message that it adds to a run that exists.
    pub(super) fn message(&self) -> Option<&Value> {
        match self.inputs() {
            [Input::Send { content, .. }] => Some(content),
            [Input::Resume { message, .. } | Input::Rewind { message, .. }] => message.as_ref(),
            _ => None,
        }
    }

    /// Tells a repeated command from another, where repeating it would add something twice.
    /// Who says it counts too: the same vote from another person is no repeat.
    pub(super) fn digest(&self, driver: &Driver) -> Option<u64> {
        let (name, brought) = match (self, self.inputs()) {
            (Self::Start(Start { history: History::Tallied(tally), .. }), _) => {
                ("start", tally.digest ^ tally.text_bytes)
            }
            (Self::Start(Start { history: History::Messages(messages), .. }), _) => {
                ("start", json::digest_of_list(messages.iter().map(|message| &message.content)))
            }
            (_, [Input::Send { queue, .. }]) => (if *queue { "queue" } else { "send" }, 0),
            (Self::Start(Start { history: History::Call { tool, args }, .. }), _) => {
                ("call", json::digest_of_list([&tool.as_str().into(), args]))
            }
            (_, [Input::Rewind { before, .. }]) => ("rewind", u64::from(*before)),
            (_, [Input::Answer(_)]) => ("answer", 0),
            (_, [Input::Resume { .. }]) => ("resume", 0),
            _ => return None,
        };
        let own = [name.into(), brought.into(), json::text(&(&driver.owner, &driver.actor)).into()];
        let signatures: Vec<Value> = self.answers().iter().map(signature_of).collect();
        let inputs = self.answers().iter().filter_map(|answer| answer.input.as_ref());
        let brings = signatures.iter().chain(self.message()).chain(inputs);
        Some(json::digest_of_list(own.iter().chain(brings)))
    }
}

/// All of an answer but its input, which may be large.
fn signature_of(answer: &Answer) -> Value {
    let Answer { id, input: _, dismiss, note, answered_by, roles, private_note } = answer;
    json::text(&(id, dismiss, note, answered_by, roles, private_note)).into()
}

/// The job, if the input is the end of a tool.
pub(super) fn executed(input: &Input) -> Option<&Job> {
    if let Input::Done(job, _) = input { Some(job).filter(|job| job.executes) } else { None }
}

impl<I: Io> Session<'_, I> {
    pub(super) async fn apply(&mut self, input: Input) -> Result<(), Error> {
        self.commit(&Mutation::Advance(vec![input]), &self.new_commit_id()).await
    }

    pub(super) fn new_commit_id(&self) -> CommitId {
        CommitId { entry: self.io.new_id(), key: None }
    }

    pub(super) async fn commit(&mut self, mutation: &Mutation, id: &CommitId) -> Result<(), Error> {
        let has_result = mutation.inputs().iter().any(|input| executed(input).is_some());
        let backoff = if has_result { Backoff::FOR_RESULTS } else { Backoff::USUAL };
        self.commit_with(mutation, id, backoff).await
    }

    pub(super) async fn commit_with(
        &mut self,
        mutation: &Mutation,
        id: &CommitId,
        mut backoff: Backoff,
    ) -> Result<(), Error> {
        let mut is_in_doubt = false;
        loop {
            // A late answer is refused, but the expiry that refuses it must be saved all the same.
            let answers = mutation.answers();
            let expires = !answers.is_empty() && self.run()?.is_overdue_for(self.context()?);
            let write = if expires { self.decide_expiry()? } else { self.decide(mutation, id)? };
            let Some(write) = write else { return Ok(()) };
            if let (Stored::Run(run), false) = (&write.head, expires || answers.is_empty()) {
                self.preview(run, answers).await?;
            }

            let expected = self.stored.as_ref().map(Stored::revision);
            let Write { head, entry, imported } = &write;
            let (run_id, entry, imported) = (&self.run_id, entry.as_ref(), *imported);
            self.io.act(Action::Save(Change { run_id, expected, head, entry, imported }));
            let is_conflict = match self.reply().await {
                Event::Saved(true) => {
                    self.take_saved(write);
                    if expires {
                        continue;
                    }
                    return Ok(());
                }
                Event::StoreFailed { reason, may_pass } => {
                    is_in_doubt = true;
                    self.back_off(&mut backoff, &reason, may_pass).await?;
                    false
                }
                _ => true,
            };
            drop(write);

            let holder = self.holder();
            self.reload_with(&mut backoff).await?;
            if self.driver.takes_over && self.holder() != holder {
                if matches!(mutation.inputs(), [Input::Sweep]) {
                    // Another has just done what this sweep came for, whatever its clock says.
                    self.driver.known_alive = self.holder();
                } else {
                    // The lease may have gone to a drive of this very process.
                    self.check_holder().await;
                }
            }
            if let Some(index) = self.committed_at(id) {
                if is_in_doubt {
                    self.announce(Some(index), true);
                }
                return Ok(());
            }
            // A conflict with nobody is a store that lags or is broken.
            if is_conflict && self.stored.as_ref().map(Stored::revision) <= expected {
                let reason = "it refuses a save of the revision that it has";
                self.back_off(&mut backoff, reason, true).await?;
            }
        }
    }

    /// The index of the entry which shows that the mutation is saved.
    pub(super) fn committed_at(&self, id: &CommitId) -> Option<u32> {
        if self.found()?.first_entry.starts_with(&id.entry) {
            return Some(0);
        }
        self.io.find_entry(&id.entry).or_else(|| self.io.find_key(id.key.as_ref()?))
    }

    fn take_saved(&mut self, Write { head, entry, .. }: Write) {
        self.hold(Some(head));
        let records = entry.as_ref().map_or(&[][..], |entry| &entry.records);
        let opens =
            records.iter().any(|record| matches!(record, Record::Opened(_) | Record::Updated(_)));
        self.announce(entry.and_then(|_| self.io.log_len().checked_sub(1)), opens);
    }

    fn announce(&self, entry: Option<u32>, opens: bool) {
        let pending = self.found().filter(|_| opens).map(Run::pending).unwrap_or_default();
        self.io.act(Action::Announce { entry, pending: &pending });
    }

    /// What to save over the stored run, if anything.
    fn decide(&mut self, mutation: &Mutation, id: &CommitId) -> Result<Option<Write>, Error> {
        let (run, entry, imported) = match mutation {
            Mutation::Start(start) => {
                // What was deleted may be this very start, and the new run must not pass for it.
                let entry_id = match &self.stored {
                    Some(deleted) => format!("{}-{}", id.entry, deleted.revision()),
                    None => id.entry.clone(),
                };
                let cx = self.context()?;
                let Transition { run, entry } = Run::start(start, &entry_id, &mut self.driver, cx)?;
                let is_held = matches!(start.history, History::Tallied(_));
                (run.start_over(self.stored.as_ref())?, entry, is_held.then_some(Imported::History))
            }
            Mutation::Advance(inputs) => match self.advance(inputs, &id.entry)? {
                Some(Transition { run, entry }) => (run, entry, None),
                None => return Ok(None),
            },
            Mutation::Restore(import) => match self.restore(import)? {
                Some(run) => (run, None, Some(Imported::LogFrom(self.io.log_len()))),
                None => return Ok(None),
            },
            Mutation::Delete(condition) => {
                let Some(run) = self.found() else { return Ok(None) };
                let is_allowed = condition.as_ref().map_or(Ok(true), |it| it.allows(run))?;
                let write = Write { head: run.tombstone(), entry: None, imported: None };
                return Ok(is_allowed.then_some(write));
            }
        };
        let entry = entry.map(|mut entry| {
            entry.key.clone_from(&id.key);
            entry.trace.clone_from(&self.trace);
            entry
        });
        Ok(Some(Write { head: Stored::Run(Box::new(run)), entry, imported }))
    }

    /// Starts nothing, since the answer that follows may be refused.
    fn decide_expiry(&mut self) -> Result<Option<Write>, Error> {
        let drives = std::mem::take(&mut self.driver.drives);
        let notifies = std::mem::take(&mut self.driver.notifies);
        let write = self.decide(&Mutation::Advance(vec![Input::Tick]), &self.new_commit_id());
        (self.driver.drives, self.driver.notifies) = (drives, notifies);
        write
    }

    fn advance(&mut self, inputs: &[Input], entry_id: &str) -> Result<Option<Transition>, Error> {
        // One start has one result, whoever else has been given it to save.
        let is_saved = |job: &Job| self.io.find_entry(&job.ticket).is_some();
        let inputs: Vec<&Input> =
            inputs.iter().filter(|input| !executed(input).is_some_and(is_saved)).collect();
        let cx = self.context()?;
        let run = visible(self.stored.as_ref(), &self.driver, self.config);
        let run = run.ok_or_else(|| Error::unknown_run(&self.run_id))?;
        let Some(mut next) = run.advance_by(&inputs, entry_id, &mut self.driver, cx)? else {
            return Ok(None);
        };
        if let Some(entry) = &mut next.entry {
            let jobs = inputs.into_iter().filter_map(executed);
            entry.tickets = jobs.map(|job| job.ticket.clone()).collect();
        }
        next.park(run, entry_id);
        Ok(Some(next))
    }

    fn restore(&self, import: &Import) -> Result<Option<Run>, Error> {
        if !import.run.belongs_to(self.config) {
            return Err(Code::Forbidden.because("The snapshot is of another agent's run."));
        }
        // Another agent's run is no more to be moved on than one that went another way.
        let shares_log = self.found().is_some() && self.shares_log(import);
        let (stored, owner) = (self.stored.as_ref(), self.driver.owner.as_deref());
        let mut restored = import.run.restore_over(stored, shares_log, owner)?;
        restored.iter_mut().for_each(|run| run.adopt(self.config));
        Ok(restored)
    }

    /// Whether one of the two logs is the other, or that and more. Entry ids are random.
    fn shares_log(&self, import: &Import) -> bool {
        let shorter = import.entry_ids.len().min(self.io.log_len() as usize);
        shorter.checked_sub(1).is_some_and(|last| {
            self.io.entry_id(last as u32).as_ref() == import.entry_ids.get(last)
        })
    }

    /// Lets the tools' own validators refuse an answer while its request is still open.
    async fn preview(&mut self, unsaved: &Run, answers: &[Answer]) -> Result<(), Error> {
        let cx = self.context()?;
        for effect in unsaved.previews(answers, &self.driver, cx) {
            let ticket = effect.job.ticket.clone();
            self.io.act(Action::Perform { run: unsaved, effects: &[effect] });
            // Without its verdict nothing is lost: the next driver validates too.
            let Some(verdict) = self.completion_of(&ticket).await else { break };
            unsaved.check_preview(&ticket, &verdict, &self.driver, cx)?;
        }
        Ok(())
    }
}
