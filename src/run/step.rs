//! One transition: expire, apply the input, do the work that follows, and derive the rest.

use std::mem;

use super::call::Closing;
use super::effect::Job;
use super::entry::{Entry, Record};
use super::head::{Run, Status};
use super::input::{Completion, Context, Driver, Environment, History, Input, Start};
use super::outbox::Reason;
use super::thread::Thread;
use crate::config::{Config, OnExpiry};
use crate::error::{Code, Error};
use crate::json::{UnknownMembers, Value};
use crate::request::Answer;
use crate::snapshot::FORMAT;
use crate::{limits, transcript};

/// What to save.
#[derive(Debug)]
#[non_exhaustive]
pub struct Transition {
    /// The next head.
    pub run: Run,
    /// What to append. Only a change of bookkeeping, such as the lease, has none.
    pub entry: Option<Entry>,
}

/// A transition in the making. The root thread is held apart, so that both can change at once.
pub(super) struct Step<'a> {
    pub(super) run: Run,
    pub(super) config: &'a Config,
    pub(super) env: &'a dyn Environment,
    pub(super) now: u64,
    pub(super) driver: &'a mut Driver,
    pub(super) records: Vec<Record>,
    /// The requests that there is something to tell of.
    pub(super) notices: Vec<(String, Reason)>,
    /// See [`Thread::digests_under_review`].
    pub(super) under_review: Vec<String>,
}

impl Run {
    /// Begins a run. Save it on condition that its id is free.
    ///
    /// # Errors
    /// If the id, metadata or history cannot be used, or the agent has no model.
    pub fn start(
        start: &Start,
        entry_id: &str,
        driver: &mut Driver,
        cx: Context,
    ) -> Result<Transition, Error> {
        check_id(&start.id)?;
        if let Some(metadata) = &start.metadata {
            if !metadata.is_object() {
                return Err(Code::InvalidInput.because("metadata must be an object."));
            }
            limits::check("metadata", metadata, limits::METADATA_BYTES)
                .map_err(|reason| Code::LimitExceeded.because(reason))?;
        }
        let run = Self {
            v: FORMAT,
            id: start.id.clone(),
            first_entry: entry_id.into(),
            owner: driver.owner.clone().or_else(|| cx.config.owner.clone()),
            metadata: start.metadata.clone(),
            created_at: cx.now,
            ..Self::default()
        };
        let (mut step, mut root) = Step::begin(run, driver, cx);
        step.run.add_actor(step.driver.actor.as_deref());
        match &start.history {
            #[allow(deprecated)]
            History::Held(count) => root.messages = *count,
            History::Tallied(tally) => root.begin_with(tally),
            History::Call { tool, args } => step.begin_call(tool, args, &mut root)?,
            History::Messages(messages) => {
                root.begin_with(&transcript::check_history(messages)?);
                step.records.extend(messages.iter().cloned().map(Record::Message));
            }
        }
        step.records.push(Record::Status(Status::Running));
        step.check_can_drive(&root)?;
        step.work(&mut root);
        Ok(step.finish(root, true).seal(entry_id))
    }

    /// Applies an input. `None` means that nothing changed, so there is nothing to save.
    ///
    /// # Errors
    /// If the input is refused. The run is then as it was.
    pub fn advance(
        &self,
        input: &Input,
        entry_id: &str,
        driver: &mut Driver,
        cx: Context,
    ) -> Result<Option<Transition>, Error> {
        self.unparked().advance_by(&[input], entry_id, driver, cx)
    }

    /// Applies several inputs, all or none, for one save.
    pub(crate) fn advance_by(
        &self,
        inputs: &[&Input],
        entry_id: &str,
        driver: &mut Driver,
        cx: Context,
    ) -> Result<Option<Transition>, Error> {
        if !self.belongs_to(cx.config) {
            return Err(Error::unknown_run(&self.id));
        }
        driver.takes_over &= !self.is_leased_to(&driver.token);
        let (mut step, mut root) = Step::begin(self.clone(), driver, cx);
        step.expire(&mut root);
        inputs.iter().try_for_each(|input| step.apply(input, &mut root))?;
        step.work(&mut root);
        let is_routine =
            |input: &&Input| matches!(input, Input::Done(..) | Input::Tick | Input::Release { .. });
        let mut step = step.finish(root, !inputs.iter().all(is_routine));
        if step.run == *self && step.records.is_empty() && !step.lease_needs_renewal() {
            return Ok(None);
        }
        // These leave no record, yet a copy of the run that lacks them is a different run.
        let is_milestone = step.run.queued != self.queued || step.run.stopped != self.stopped;
        if step.records.is_empty() && !is_milestone {
            step.bump();
            return Ok(Some(Transition { run: step.run, entry: None }));
        }
        Ok(Some(step.seal(entry_id)))
    }

    /// Counts an entry into the head, as of its last save, and returns it.
    pub(super) fn append_entry(&mut self, id: &str, records: Vec<Record>) -> Entry {
        self.last_entry = id.into();
        self.entries = self.entries.saturating_add(1);
        Entry {
            v: FORMAT,
            id: id.into(),
            at: self.updated_at,
            records,
            key: None,
            tickets: Vec::new(),
            parked: Vec::new(),
            trace: None,
            unknown: UnknownMembers::new(),
        }
    }
}

impl<'a> Step<'a> {
    fn begin(mut run: Run, driver: &'a mut Driver, cx: Context<'a>) -> (Self, Thread) {
        let root = mem::take(&mut run.thread);
        let Context { config, env, now } = cx;
        let (records, notices, under_review) =
            (Vec::new(), Vec::new(), root.digests_under_review());
        (Self { run, config, env, now, driver, records, notices, under_review }, root)
    }

    fn apply(&mut self, input: &Input, root: &mut Thread) -> Result<(), Error> {
        match input {
            Input::Answer(answers) => self.answer(answers, false, root)?,
            Input::Resume { answers, message } => self.resume(answers, message.as_ref(), root)?,
            Input::Send { content, queue } => self.send(content, *queue, root)?,
            Input::Rewind { before, message } => self.rewind(*before, message.as_ref(), root)?,
            Input::Stop => self.run.stopped |= !self.run.cancelled && !root.is_finished(),
            Input::Cancel { reason } => {
                if self.run.status == Status::Completed {
                    return Err(Code::RunEnded.because("The run has already completed."));
                }
                self.cancel(reason.as_deref(), root);
            }
            Input::Done(job, completion) => self.complete(job, completion, root),
            Input::Release { token, begun } => self.release(token, begun.as_deref(), root),
            Input::Tick | Input::Sweep => {}
        }
        Ok(())
    }

    fn resume(
        &mut self,
        answers: &[Answer],
        message: Option<&Value>,
        root: &mut Thread,
    ) -> Result<(), Error> {
        self.answer(answers, true, root)?;
        if let Some(content) = message {
            self.enqueue(content, root)?;
        }
        self.clear_failures(root);
        self.check_can_drive(root)
    }

    fn clear_failures(&mut self, root: &mut Thread) {
        self.run.error = None;
        root.each_call(&mut |call| call.failure = None);
    }

    fn rewind(&mut self, to: u32, message: Option<&Value>, root: &mut Thread) -> Result<(), Error> {
        let said = root.said_at(to, self)?;
        self.check_is_free(root)?;
        (self.run.lease, self.run.stopped) = (None, false);
        root.rewind(to, self)?;
        self.enqueue(message.unwrap_or(&said), root)?;
        self.clear_failures(root);
        self.check_has_model()
    }

    fn check_is_free(&self, root: &Thread) -> Result<(), Error> {
        let is_paused =
            root.all_calls().iter().any(|call| call.request().is_some() || call.is_under_review());
        let is_stuck = self.config.model && self.missing_tool(root).is_some();
        let is_busy = self.run.status == Status::Running && !is_paused && !is_stuck;
        if is_busy || self.live_holder().is_some() {
            return Err(Code::RunBusy.because("The run is running. Wait for it, or stop it first."));
        }
        Ok(())
    }

    fn send(&mut self, content: &Value, queue: bool, root: &mut Thread) -> Result<(), Error> {
        self.check_is_free(root)?;
        self.enqueue(content, root)?;
        if !queue {
            root.close(Closing::Superseded, false, self);
            // Any driver still at it has lost its lease, and with it its place.
            self.run.lease = None;
        }
        self.clear_failures(root);
        // A reviewed call that has lost its tool stalls, and must not keep the user from talking.
        if queue { self.check_can_drive(root) } else { self.check_has_model() }
    }

    fn enqueue(&mut self, content: &Value, root: &Thread) -> Result<(), Error> {
        if self.run.cancelled {
            return Err(Code::RunEnded.because("The run was cancelled."));
        }
        if self.run.direct.is_some() {
            return Err(Code::InvalidInput.because("This run is one call, and takes no messages."));
        }
        transcript::check_user_content(content)?;
        self.run.stopped &= !root.is_finished();
        self.run.add_actor(self.driver.actor.as_deref());
        self.run.queued.push(content.clone());
        Ok(())
    }

    fn cancel(&mut self, reason: Option<&str>, root: &mut Thread) {
        if !mem::replace(&mut self.run.cancelled, true) {
            self.run.cancel_reason = reason.map(Into::into);
            (self.run.error, self.run.stopped) = (None, false);
            root.close(Closing::Cancelled, false, self);
        }
    }

    fn expire(&mut self, root: &mut Thread) {
        let mut ends_run = false;
        root.each_call(&mut |call| ends_run |= call.expire(self) == Some(OnExpiry::Cancel));
        if ends_run {
            self.cancel(Some("A request expired."), root);
        }
        root.each_call(&mut |call| call.remind(self));
    }

    fn complete(&mut self, job: &Job, completion: &Completion, root: &mut Thread) {
        // A notice that another driver has struck out is no progress either.
        if self.note_delivery(job, completion) || job.notifies {
            return;
        }
        // A tool's result is taken from anyone; all else only from the holder of the lease.
        let is_holder = self.run.is_leased_to(&self.driver.token);
        // A call's checks are no progress, since the next driver makes them all again. Nor is a
        // reply that was given up while this driver was without the lease.
        let awaits = |thread: &&Thread| thread.phase.ticket() == Some(&job.ticket);
        let is_progress = job.executes || root.all_threads().iter().any(awaits);
        if is_holder && is_progress && !matches!(completion, Completion::Interrupted(_)) {
            self.run.interruptions = 0;
        }
        let mut is_taken = false;
        root.each_thread(&mut |thread| {
            if is_holder && thread.phase.ticket() == Some(&job.ticket) {
                thread.complete(completion, self);
            }
        });
        root.each_call(&mut |call| {
            is_taken |= call.complete(&job.ticket, completion, is_holder, self)
        });
        if !is_taken {
            self.record_late(job, completion, root);
        }
    }

    /// Refuses to spend a decision that this agent could not act on.
    fn check_can_drive(&self, root: &Thread) -> Result<(), Error> {
        let is_active = root.has_work() || !self.run.queued.is_empty() && root.calls.is_empty();
        if !self.driver.drives || !is_active || self.run.cancelled || self.run.stopped {
            return Ok(());
        }
        self.check_has_model()?;
        self.missing_tool(root).map_or(Ok(()), Err)
    }

    fn check_has_model(&self) -> Result<(), Error> {
        if self.is_worker() || !self.driver.drives {
            return Ok(());
        }
        Err(Code::InvalidConfig.because("This agent has no model, so it cannot drive a run."))
    }

    /// Does all that can be done before the next effect.
    fn work(&mut self, root: &mut Thread) {
        if self.run.stopped && !root.is_finished() {
            self.run.error = None;
            let is_driven =
                self.run.is_leased_to(&self.driver.token) || self.live_holder().is_some();
            root.close(Closing::Stopped, is_driven, self);
        }
        root.tidy(self);
        let is_open = !self.run.cancelled && (!self.run.stopped || root.has_released_calls());
        if !(is_open && self.driver.drives && self.take_lease(root)) {
            return;
        }
        if root.has_released_calls() {
            root.each_call(&mut |call| {
                if call.is_released() {
                    call.drive(self);
                }
            });
            root.tidy(self);
        }
        if !self.run.stopped {
            root.drive(self.config, self);
        }
    }

    fn finish(mut self, root: Thread, is_new_caller: bool) -> Self {
        self.run.thread = root;
        if !self.run.thread.has_jobs() {
            self.run.lease = None;
        }
        let status = self.run.derived_status();
        if mem::replace(&mut self.run.status, status) != status {
            self.records.push(Record::Status(status));
        }
        self.update_stall();
        self.update_earlier_reviews();
        self.post_notices(is_new_caller);
        self
    }

    fn bump(&mut self) {
        self.run.revision = self.run.revision.saturating_add(1);
        self.run.updated_at = self.now;
        self.run.adopt(self.config);
        self.renew_lease();
    }

    fn seal(mut self, entry_id: &str) -> Transition {
        self.bump();
        let entry = self.run.append_entry(entry_id, self.records);
        Transition { run: self.run, entry: Some(entry) }
    }
}

pub(crate) fn check_id(id: &str) -> Result<(), Error> {
    if id.is_empty()
        || id.len() > limits::ID_BYTES
        || id.bytes().any(|byte| byte.is_ascii_control())
    {
        let rule =
            format!("A run's id is 1 to {} bytes, without control characters.", limits::ID_BYTES);
        return Err(Code::InvalidInput.because(rule));
    }
    Ok(())
}
