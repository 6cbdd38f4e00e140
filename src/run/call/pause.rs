//! A call's requests: opening one, and every way in which it can be settled.

use std::mem;

use super::{Amendment, Approval, Call, Stage};
use crate::config::OnExpiry;
use crate::error::Error;
use crate::json::{self, Value};
use crate::message::Outcome;
use crate::request::{Answer, Kind, Request, RequestStatus, Resolution};
use crate::run::entry::Record;
use crate::run::head::Grant;
use crate::run::step::Step;

/// A way for a call to end without an answer or a result. Silence is never consent.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::run) enum Closing {
    Dismissed,
    Expired,
    Superseded,
    Stopped,
    Cancelled,
}

impl Closing {
    fn terms(self) -> (RequestStatus, Outcome, &'static str) {
        use {Outcome as O, RequestStatus as S};
        match self {
            Self::Dismissed => (S::Dismissed, O::Dismissed, "the user chose not to answer"),
            Self::Expired => (S::Expired, O::Expired, "nobody answered in time"),
            Self::Superseded => {
                (S::Superseded, O::Superseded, "the user sent a new message instead")
            }
            Self::Stopped => (S::Cancelled, O::Cancelled, "the user stopped the run"),
            Self::Cancelled => (S::Cancelled, O::Cancelled, "the run was cancelled"),
        }
    }
}

impl Call {
    pub(super) fn ask(&mut self, mut request: Request, step: &mut Step) {
        // The tool's deadline, or else that of the nearest agent that has one.
        let agents = (0..=self.path.len())
            .rev()
            .filter_map(|depth| step.config.agent_at(self.path.get(..depth)?));
        let of_tool = self.tool_in(step.config).and_then(|tool| tool.expiry);
        let expiry = of_tool.into_iter().chain(agents.filter_map(|agent| agent.expiry)).next();

        request.id = step.env.new_id();
        (request.tool, request.call_id) = (self.tool.clone(), self.id.clone());
        (request.args, request.path) = (self.args.clone(), self.path.clone());
        request.requested_at = step.now;
        request.expires_at = expiry.map(|expiry| step.now.saturating_add(expiry.after_ms));
        step.records.push(Record::Opened(request.id.clone()));
        let then = expiry.map(|expiry| expiry.then).unwrap_or_default();
        self.stage = Stage::Waiting { request: Box::new(request), then };
    }

    /// Moves the pending request, if there is one, to the log. The caller gives the call its next stage.
    pub(super) fn settle(
        &mut self,
        status: RequestStatus,
        answer: Option<&Answer>,
        step: &mut Step,
    ) {
        if self.request().is_none() {
            return;
        }
        let Stage::Waiting { mut request, .. } = mem::take(&mut self.stage) else { return };
        (request.status, request.schema, request.answered_at) = (status, None, Some(step.now));
        if let Some(answer) = answer {
            request.input = answer.input.clone().map(|input| request.masked(input));
            request.note = answer.note().map(Into::into);
            request.answered_by.clone_from(&answer.answered_by);
        }
        step.records.push(Record::Settled(request));
    }

    /// Takes the answer to its pending request.
    pub(in crate::run) fn answer(&mut self, answer: &Answer, step: &mut Step) -> Result<(), Error> {
        let Some(request) = self.request().cloned() else { return Ok(()) };
        let mut answer = answer.clone();
        answer.input = request.input_of(&answer)?;
        let Some(input) = &answer.input else {
            if request.declinable {
                self.settle(RequestStatus::Dismissed, Some(&answer), step);
                self.resume_tool("dismissed", true.into());
            } else {
                self.end(Closing::Dismissed, Some(&answer), step);
            }
            return Ok(());
        };
        let resolution = request.resolve(input, step.env)?;
        self.settle(RequestStatus::Answered, Some(&answer), step);
        let with_note = |text: String| noted(text, Some(&answer));
        match resolution {
            Resolution::Result(outcome, text) => self.finish(outcome, with_note(text), step),
            Resolution::Fields(fields) if self.schema.is_none() => {
                self.finish(Outcome::Ok, with_note(json::text(&fields)), step);
            }
            Resolution::Fields(fields) => self.take_fields(fields, &request, step),
            Resolution::Approved { edit, remember } => {
                self.approve(&request, &answer, edit, remember, step)
            }
            Resolution::Rejected { stop } => {
                step.run.refused.extend([self.proposal.clone(), self.digest(self.args.clone())]);
                step.run.stopped |= stop;
                self.finish(
                    Outcome::Rejected,
                    with_note("Not run: the user rejected this call.".into()),
                    step,
                );
            }
            Resolution::Resume(input) => self.resume_tool("input", input),
            Resolution::Retry => self.resume_tool("retried", true.into()),
        }
        // The request's schema judged the answer alone; the tool's judges the arguments as a whole.
        match self
            .tool_in(step.config)
            .filter(|tool| self.amendment.is_some() && !tool.input.refined)
        {
            Some(tool) => {
                self.check_amendment(self.validate(tool, step).issues, tool, &step.driver.secrets)
            }
            None => Ok(()),
        }
    }

    fn approve(
        &mut self,
        request: &Request,
        answer: &Answer,
        edit: Option<Value>,
        remember: bool,
        step: &mut Step,
    ) {
        let approval = Approval {
            request_id: request.id.clone(),
            answered_at: step.now,
            answered_by: answer.answered_by.clone(),
            note: answer.note().map(Into::into),
            edited: edit.is_some() || self.edited,
            remembered: false,
        };
        let tool = self.grant_name();
        if remember && step.run.remembered.iter().all(|grant| grant.tool != tool) {
            step.run.remembered.push(Grant { tool, approval: approval.clone() });
        }
        self.approval = Some(approval);
        match edit {
            Some(args) => self.amend(args, request),
            None => self.stage = Stage::Ready,
        }
    }

    fn take_fields(&mut self, mut fields: Value, request: &Request, step: &mut Step) {
        if request.has_secrets() {
            let mut secrets = json::object([]);
            for field in request.fields.iter().filter(|field| field.secret) {
                if let Some(value) = json::take(&mut fields, &field.name) {
                    json::set(&mut secrets, &field.name, value);
                }
            }
            step.driver.secrets.hold(&self.key, secrets);
        }
        let mut args = self.input().clone();
        json::merge(&mut args, &fields);
        self.amend(args, request);
    }

    fn amend(&mut self, args: Value, request: &Request) {
        self.amendment = Some(Amendment { request: request.id.clone(), kind: request.kind, args });
        self.stage = Stage::Proposed;
    }

    fn resume_tool(&mut self, key: &str, value: Value) {
        if let Some(resumed) = &mut self.resumed {
            json::set(resumed, key, value);
        }
        self.stage = Stage::Ready;
    }

    /// Closes the call if its request is overdue, and returns what that does to the run.
    pub(in crate::run) fn expire(&mut self, step: &mut Step) -> Option<OnExpiry> {
        let Stage::Waiting { request, then } = &self.stage else { return None };
        let then = request.expires_at.filter(|deadline| *deadline <= step.now).map(|_| *then)?;
        self.end(Closing::Expired, None, step);
        Some(then)
    }

    /// Closes the call and all below it. If `is_patient`, a running tool is left to finish.
    pub(in crate::run) fn close(&mut self, closing: Closing, is_patient: bool, step: &mut Step) {
        match &mut self.stage {
            Stage::Done { .. } => return,
            Stage::Running(_) if is_patient => return,
            Stage::Delegated(child) => {
                child.close(closing, is_patient, step);
                self.collect_child(step);
                if self.child().is_none_or(|child| child.has_jobs()) {
                    return;
                }
            }
            _ => {}
        }
        self.end(closing, None, step);
    }

    /// Only a call that never started is reported as not run.
    fn end(&mut self, closing: Closing, answer: Option<&Answer>, step: &mut Step) {
        let (status, outcome, why) = closing.terms();
        let (outcome, what) = match self.request().map(|request| request.kind) {
            _ if self.starts > 0 => (
                Outcome::Unknown,
                "This call was started, and may have had its effect, but has no result",
            ),
            Some(Kind::ExternalTool) => (outcome, "No result was supplied"),
            _ if self.schema.is_none() => (outcome, "No answer"),
            _ => (outcome, "Not run"),
        };
        self.settle(status, answer, step);
        self.finish(outcome, noted(format!("{what}: {why}."), answer), step);
    }
}

fn noted(text: String, answer: Option<&Answer>) -> String {
    match answer.and_then(Answer::note) {
        Some(note) => format!("{text}\nThe user's note: {note}"),
        None => text,
    }
}
