//! A call's requests: opening one, and every way in which it can be settled.

use std::mem;

use super::{Amendment, Approval, Call, Stage};
use crate::config::{Config, Expiry, OnExpiry, ReviewGate};
use crate::error::Error;
use crate::json::{self, UnknownMembers, Value};
use crate::message::Outcome;
use crate::request::{Answer, Kind, Request, RequestStatus, Resolution};
use crate::run::entry::Record;
use crate::run::outbox::Reason;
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
    /// The deadline that today's settings give a request: the rule's for approvers, or else the
    /// tool's, or else that of the nearest agent that has one.
    pub(super) fn expiry_in(&self, root: &Config, request: &Request) -> Option<Expiry> {
        let tool = self.tool_in(root);
        if request.is_for_approvers() {
            let ReviewGate::Rule(rule) = &tool?.requires_review else { return None };
            return rule.expiry;
        }
        let of_agents = || root.agents_along(&self.path).rev().find_map(|agent| agent.expiry);
        tool.and_then(|tool| tool.expiry).or_else(of_agents)
    }

    pub(super) fn ask(&mut self, mut request: Request, step: &mut Step) {
        let expiry = match self.review.as_mut().filter(|_| request.kind.follows_review()) {
            Some(review) => {
                review.address(&mut request);
                review.rule.expiry
            }
            None => self.expiry_in(step.config, &request),
        };
        self.passed.clear();
        // An approval, say, does not tell the person that the call may have run.
        self.retries_unasked &= request.kind != Kind::UnknownOutcome;
        request.id = step.env.new_id();
        (request.tool, request.call_id) = (self.tool.clone(), self.id.clone());
        (request.args, request.path) = (self.args.clone(), self.path.clone());
        request.requested_at = step.now;
        request.expires_at = expiry.map(|expiry| step.now.saturating_add(expiry.after_ms));
        step.records.push(Record::Opened(request.id.clone()));
        step.notices.push((request.id.clone(), Reason::Opened));
        let then = expiry.map(|expiry| expiry.then).unwrap_or_default();
        self.stage = Stage::Waiting { request: Box::new(request), then };
    }

    /// Moves the pending request, if there is one, to the log. The caller gives the call its next stage.
    pub(super) fn settle(
        &mut self,
        status: RequestStatus,
        answer: Option<(&Answer, Option<Value>)>,
        step: &mut Step,
    ) {
        if self.request().is_none() {
            return;
        }
        let Stage::Waiting { mut request, .. } = mem::take(&mut self.stage) else { return };
        (request.status, request.schema, request.answered_at) = (status, None, Some(step.now));
        if let Some((answer, input)) = answer {
            request.input = input.map(|input| request.masked(input));
            request.note = answer.note().map(Into::into);
            request.private_note = answer.private_note().map(Into::into);
            request.answered_by.clone_from(&answer.answered_by);
        }
        self.asked.push(request.id.clone());
        self.gated |= matches!(request.kind, Kind::Confirmation | Kind::Review);
        step.notices.push((request.id.clone(), Reason::Settled));
        step.records.push(Record::Settled(request));
    }

    /// Takes the answer to its pending request.
    pub(in crate::run) fn answer(&mut self, answer: &Answer, step: &mut Step) -> Result<(), Error> {
        let Some(mut request) = self.request().cloned() else { return Ok(()) };
        let Some(input) = request.input_of(answer)? else {
            if request.declinable {
                self.settle(RequestStatus::Dismissed, Some((answer, None)), step);
                self.resume_tool("dismissed", true.into());
            } else {
                self.end(Closing::Dismissed, Some(answer), step);
            }
            return Ok(());
        };
        let resolution = match request.resolve(&input, step.env)? {
            Resolution::Fields(fields) if self.schema.is_none() => {
                Resolution::Result(Outcome::Ok, json::text(&fields))
            }
            Resolution::Resume(mut filled) if self.server.is_some() => {
                // A server gets a default of its own only where it demands a value.
                json::retain(&mut filled, &mut |field, _| {
                    input.get(field).is_some() || requires(&request, field)
                });
                Resolution::Resume(filled)
            }
            resolution => resolution,
        };
        if !self.count_vote(answer, step) {
            return Ok(());
        }
        request.votes = self.request().and_then(|counted| counted.votes.clone());
        // Arguments may be large, and are not needed from here on.
        request.args = Value::Null;
        self.settle(RequestStatus::Answered, Some((answer, Some(input.into_owned()))), step);
        let who = request.answerer(Some(answer));
        let with_note = |text: String| noted(text, who, Some(answer));
        match resolution {
            Resolution::Result(outcome, text) => self.finish(outcome, with_note(text), step),
            Resolution::Fields(fields) => self.take_fields(fields, &request, step),
            Resolution::Approved { edit, remember } => {
                self.approve(&request, answer, edit, remember, step)
            }
            Resolution::Rejected { stop } => {
                step.run.refused.extend([self.proposal.clone(), self.digest(&self.args)]);
                step.run.stopped |= stop;
                self.refuse(
                    Outcome::Rejected,
                    &with_note(format!("the {who} rejected this call.")),
                    step,
                );
            }
            Resolution::Resume(input) => self.resume_tool("input", input),
            Resolution::Retry => self.resume_tool("retried", true.into()),
        }
        if self.is_done() { Ok(()) } else { self.check_can_go_on(&request, step) }
    }

    fn approve(
        &mut self,
        request: &Request,
        answer: &Answer,
        edit: Option<Value>,
        remember: bool,
        step: &mut Step,
    ) {
        let mut approval = Approval {
            request_id: request.id.clone(),
            answered_at: step.now,
            answered_by: answer.answered_by.clone(),
            note: answer.note().map(Into::into),
            edited: edit.is_some() || self.edited,
            remembered: false,
            votes: request.votes().into(),
            details: request.details.clone(),
            unknown: UnknownMembers::new(),
        };
        if let Some(review) = self.review.as_mut().filter(|_| request.kind == Kind::Review) {
            approval.details = approval.details.or_else(|| self.approval.as_ref()?.details.clone());
            (review.approval, self.stage) = (Some(approval), Stage::Ready);
            return;
        }
        self.approval = Some(approval);
        if let Some(args) = edit {
            // Nothing stands until the edit is found valid.
            return self.amend(args, request, remember);
        }
        if remember {
            self.grant(step);
        }
        self.stage = Stage::Ready;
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
        let plain = request.fields.iter().filter(|field| !field.secret);
        self.supplied.extend(plain.map(|field| field.name.clone()));
        self.amend(args, request, false);
    }

    fn amend(&mut self, args: Value, request: &Request, remember: bool) {
        let (request, kind) = (request.id.clone(), request.kind);
        self.amendment = Some(Amendment { request, kind, args, remember });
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
        let (at, then) = self.deadline(step.config)?;
        if let Stage::Waiting { request, then: saved } = &mut self.stage {
            (request.expires_at, *saved) = (Some(at), then);
        }
        if at > step.now {
            return None;
        }
        self.end(Closing::Expired, None, step);
        Some(then)
    }

    /// Closes the call and all below it. If `is_patient`, a running tool is left to finish.
    /// From its review on, only a cancel closes it.
    pub(in crate::run) fn close(&mut self, closing: Closing, is_patient: bool, step: &mut Step) {
        let lives_on =
            closing != Closing::Cancelled && (self.is_under_review() || self.detached.is_some());
        match &mut self.stage {
            Stage::Done { .. } => return,
            Stage::Running(_) if is_patient => return,
            Stage::Delegated(child) if lives_on => {
                return child
                    .calls
                    .iter_mut()
                    .for_each(|call| call.close(closing, is_patient, step));
            }
            _ if lives_on => return,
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
        let who = self.request().map_or("user", |request| request.answerer(answer));
        let (status, outcome, why) = closing.terms();
        let why = match (closing, self.request()) {
            (Closing::Dismissed, Some(open)) if open.kind == Kind::Review => "the user withdrew it",
            (Closing::Dismissed, Some(open)) if open.is_for_approvers() => {
                "the approver chose not to answer"
            }
            _ => why,
        };
        let (outcome, what) = match self.request().map(|request| request.kind) {
            _ if self.starts > 0 => (
                Outcome::Unknown,
                "This call was started, and may have had its effect, but has no result",
            ),
            Some(Kind::ExternalTool) => (outcome, "No result was supplied"),
            _ if self.schema.is_none() => (outcome, "No answer"),
            _ => (outcome, "Not run"),
        };
        if self.starts == 0 {
            self.revoke_grant(step);
        }
        self.settle(status, answer.map(|answer| (answer, None)), step);
        self.finish(outcome, noted(format!("{what}: {why}."), who, answer), step);
    }
}

fn requires(request: &Request, field: &str) -> bool {
    let required = request.schema.as_ref().and_then(|schema| schema.get("required")?.as_array());
    required.is_some_and(|names| names.iter().any(|name| name == field))
}

fn noted(text: String, who: &str, answer: Option<&Answer>) -> String {
    match answer.and_then(Answer::note) {
        Some(note) => format!("{text}\nThe {who}'s note: {note}"),
        None => text,
    }
}
