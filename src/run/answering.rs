//! Answers, from their arrival until each has reached its call.

use super::call::Call;
use super::effect::Effect;
use super::entry::Record;
use super::head::Run;
use super::input::{Completion, Context, Driver, Environment};
use super::step::Step;
use super::thread::Thread;
use crate::error::{Code, Error};
use crate::json::Object;
use crate::request::{Answer, Kind, Request, RequestStatus};

impl Run {
    /// The request that an answer is for, pending or settled.
    ///
    /// # Errors
    /// If there is none.
    pub fn request_for(&self, answer: &Answer, env: &dyn Environment) -> Result<Request, Error> {
        let id = addressee(answer, &self.thread)?;
        let open = self.pending().into_iter().find(|request| request.id == id);
        open.cloned().or_else(|| env.settled(&id)).ok_or_else(|| unknown(&id))
    }

    /// Whether a deadline has passed that no transition has yet seen.
    pub fn is_overdue(&self, now: u64) -> bool {
        self.pending().iter().any(|request| request.expires_at.is_some_and(|at| at <= now))
    }

    /// The same, counting the deadlines that this agent would set.
    pub(crate) fn is_overdue_for(&self, cx: Context) -> bool {
        let mut deadlines =
            self.thread.all_calls().into_iter().filter_map(|call| call.deadline(cx.config));
        deadlines.any(|(at, _)| at <= cx.now)
    }

    /// On a run that is not saved yet: what the tools' own validators should say to the arguments
    /// that these answers bring or approve. Each job's ticket is the request's id. A host that skips this loses
    /// nothing: the driver validates too, and asks again.
    pub fn previews<'a>(
        &'a self,
        answers: &[Answer],
        driver: &Driver,
        cx: Context,
    ) -> Vec<Effect<'a>> {
        let preview = |call: &Call| {
            if let Some(request) = driver.rechecks.request_of(call) {
                return Some(call.recheck_effect(request));
            }
            let request = call.amended_by()?;
            let is_new = answers.iter().any(|answer| answer.id.as_deref() == Some(request));
            (is_new && call.tool_in(cx.config)?.input.refined)
                .then(|| call.validation(request, &driver.secrets))
        };
        self.thread.all_calls().into_iter().filter_map(preview).collect()
    }

    /// Takes the end of one of the [`Run::previews`].
    ///
    /// # Errors
    /// [`Code::InvalidAnswer`] or [`Code::ToolChanged`]. Do not save the run then.
    pub fn check_preview(
        &self,
        request: &str,
        completion: &Completion,
        driver: &Driver,
        cx: Context,
    ) -> Result<(), Error> {
        let mut calls = self.thread.all_calls().into_iter();
        let is_meant =
            |call: &&Call| call.amended_by().or(driver.rechecks.request_of(call)) == Some(request);
        let Some(call) = calls.find(is_meant) else { return Ok(()) };
        let Some(tool) = call.tool_in(cx.config) else { return Ok(()) };
        if call.amended_by().is_none() {
            return call.check_recheck(completion, tool, cx.env);
        }
        let issues = completion.to_verdict().issues.into_iter().map(Into::into).collect();
        call.check_amendment(issues, tool, &driver.secrets)
    }
}

impl Step<'_> {
    /// `may_drive` tells `resume` from `answer`.
    pub(super) fn answer(
        &mut self,
        answers: &[Answer],
        may_drive: bool,
        root: &mut Thread,
    ) -> Result<(), Error> {
        self.driver.rechecks.awaited = Object::new();
        for answer in answers {
            let id = addressee(answer, root)?;
            let mut result = None;
            root.each_call(&mut |call| {
                if let Some(request) = call.request().filter(|request| request.id == id) {
                    let admitted = self.admit(answer, request, may_drive);
                    result = Some(admitted.and_then(|()| call.answer(answer, self)));
                }
            });
            result.unwrap_or_else(|| self.check_repeat(&id, answer))?;
        }
        Ok(())
    }

    fn admit(&mut self, answer: &Answer, request: &Request, may_drive: bool) -> Result<(), Error> {
        if request.is_for_approvers() {
            return self.check_answerer(answer, request);
        }
        self.run.add_actor(self.driver.actor.as_deref());
        // Without a name there are no reviews, and `answeredBy` may be anything, and new each time.
        self.run.add_actor(answer.answered_by.as_deref().filter(|_| self.config.name.is_some()));
        let needs_driver = request.has_secrets() && !answer.dismiss;
        if needs_driver { self.check_can_hold_secrets(may_drive) } else { Ok(()) }
    }

    fn check_answerer(&self, answer: &Answer, request: &Request) -> Result<(), Error> {
        let caller = self.driver.actor.as_ref().or(self.driver.owner.as_ref());
        request.check_answerer(answer, caller.map(String::as_str), self.now)
    }

    /// A secret is never saved, so it is of use only to the driver that will start the tool.
    fn check_can_hold_secrets(&self, may_drive: bool) -> Result<(), Error> {
        if !may_drive {
            let reason = "A secret is never saved, so it must be given to resume, not to answer.";
            return Err(Code::InvalidInput.because(reason));
        }
        if self.live_holder().is_some_and(|token| token != self.driver.token) {
            let reason = "Another driver has the run. Give the secret when it has paused.";
            return Err(Code::RunBusy.because(reason));
        }
        Ok(())
    }

    fn check_repeat(&self, id: &str, answer: &Answer) -> Result<(), Error> {
        let just_now = self.records.iter().find_map(|record| match record {
            Record::Settled(request) if request.id == id => Some(Request::clone(request)),
            _ => None,
        });
        let request = just_now.or_else(|| self.env.settled(id)).ok_or_else(|| unknown(id))?;
        self.check_answerer(answer, &request)?;
        if request.was_given(answer)? {
            return Ok(());
        }
        let how = match request.status {
            RequestStatus::Cancelled if self.run.cancelled => {
                return Err(Code::RunEnded.because("The run was cancelled."));
            }
            RequestStatus::Cancelled => "was cancelled",
            RequestStatus::Dismissed => "was dismissed",
            RequestStatus::Expired => "has expired",
            RequestStatus::Superseded => "was superseded",
            _ => "already has another answer",
        };
        Err(Code::AlreadySettled.because(format!("Request {id} {how}.")))
    }
}

/// An answer without an id can only be prose or data for an open question, never consent.
fn addressee(answer: &Answer, root: &Thread) -> Result<String, Error> {
    let pending = root.all_calls().into_iter().filter_map(Call::request);
    let mut pending = pending.filter(|request| !request.is_for_approvers());
    match (&answer.id, pending.next(), pending.next()) {
        (Some(id), ..) => Ok(id.clone()),
        (None, Some(only), None) if only.kind == Kind::ProvideInput => Ok(only.id.clone()),
        _ => Err(Code::InvalidAnswer.because(
            "An answer needs the id of its request, unless the only one pending is a provide_input.",
        )),
    }
}

fn unknown(id: &str) -> Error {
    Code::UnknownRequest.because(format!("The run has no request with the id \"{id}\"."))
}
