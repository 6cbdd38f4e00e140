//! From a call that may start to its result. The start is saved before the tool runs, so a start
//! without a result is known as such, and is never simply run again.

use super::{Call, Stage};
use crate::config::{Action, Tool};
use crate::json::{self, Value};
use crate::limits;
use crate::message::{self, Outcome};
use crate::request::{NeedsInput, RequestStatus, external_tool, tool_input, unknown_outcome};
use crate::run::effect::Job;
use crate::run::entry::{CallRecord, Record};
use crate::run::input::Completion;
use crate::run::parking::PARKED_FROM_BYTES;
use crate::run::secrets::Secrets;
use crate::run::step::Step;
use crate::run::thread::{Phase, Thread};
use crate::schema;

/// Even an idempotent call is put to a person after this many starts: it may be what kills drivers.
const UNASKED_STARTS: u32 = 3;
const EARLIER_ATTEMPT: &str = "An earlier attempt at this call may have had its effect.";

impl Call {
    pub(super) fn start(&mut self, tool: &Tool, step: &mut Step) {
        if !tool.secret_fields.is_empty() && step.driver.secrets.of(&self.key).is_none() {
            return self.ask_for_fields(Vec::new(), tool, step);
        }
        if matches!(tool.execute, Action::External) {
            return self.ask(external_tool::request(&self.tool), step);
        }
        (self.starts, self.retries_unasked) = (self.starts.saturating_add(1), false);
        self.passed.clear();
        // A call that was made in format 1 has none yet.
        self.server.clone_from(&tool.server);
        step.records.push(Record::Started(self.record()));
        self.stage = if tool.agent().is_some() {
            let task = json::as_prose(self.args.get("input").unwrap_or(&self.args));
            if !self.edited
                && !self.keeps_args()
                && self.review.is_none()
                && task.len() >= PARKED_FROM_BYTES
            {
                // The head is written at each of the sub-agent's steps, and nothing reads these again.
                self.args = Value::Null;
            }
            Stage::Delegated(Box::new(Thread::delegated(self, task, step)))
        } else {
            Stage::Running(self.attempt.insert(step.env.new_id()).clone())
        };
    }

    /// Takes the end of an effect, if the ticket is this call's, and says whether it was.
    pub(in crate::run) fn complete(
        &mut self,
        ticket: &str,
        completion: &Completion,
        is_holder: bool,
        step: &mut Step,
    ) -> bool {
        if self.attempt.as_deref() == Some(ticket) {
            self.take_result_of_attempt(completion, step);
            return true;
        }
        if !is_holder || self.stage.ticket() != Some(ticket) {
            return false;
        }
        match (&self.stage, self.tool_in(step.config), completion) {
            (_, None, _) | (_, _, Completion::Interrupted(_)) => self.abandon(step),
            (Stage::Validating(_), Some(tool), _) => {
                self.take_verdict(completion.to_verdict(), tool, step)
            }
            (Stage::Rechecking(_), Some(tool), _) => self.take_recheck(completion, tool, step),
            (Stage::Checking { check, .. }, ..) => self.take_check(*check, completion, step),
            (_, Some(tool), Completion::Gate(verdict)) => self.take_gate(verdict, tool, step),
            (_, Some(tool), _) => self.take_gate(&Value::Null, tool, step),
        }
        true
    }

    fn take_result_of_attempt(&mut self, completion: &Completion, step: &mut Step) {
        let (outcome, content) = result_of(completion, &step.driver.secrets);
        if outcome == Outcome::Unknown && !matches!(completion, Completion::NeedsInput(_)) {
            if matches!(self.stage, Stage::Running(_)) {
                self.mark_unknown(content.as_str(), step);
            }
            return;
        }
        // It may come late, when a person is already being asked what happened.
        self.settle(RequestStatus::Superseded, None, step);
        match completion {
            Completion::NeedsInput(needs) => self.pause_for_tool(needs, step),
            // The server said that it worked, whether or not its result can be recorded.
            _ if self.server.is_some() && !matches!(completion, Completion::Failed(_)) => {
                self.finish(Outcome::Ok, content, step);
            }
            _ if outcome == Outcome::Error && self.was_retried() => {
                let error = json::as_prose(&content);
                self.finish(outcome, format!("{error}\n{EARLIER_ATTEMPT}"), step);
            }
            _ => self.finish(outcome, content, step),
        }
    }

    /// Whether it has started again after a start with no result. A pause's own start is not one.
    fn was_retried(&self) -> bool {
        self.starts > 1 + u32::from(self.resumed.is_some())
    }

    fn pause_for_tool(&mut self, needs: &NeedsInput, step: &mut Step) {
        let secrets = &step.driver.secrets;
        let mut needs = needs.clone();
        needs.message = secrets.redact_text(&needs.message);
        for value in [&mut needs.schema, &mut needs.state].into_iter().flatten() {
            *value = secrets.redact(value.take());
        }
        if self.server.is_some() {
            needs.schema = needs.schema.as_ref().map(schema::with_patterns_told);
        }
        match tool_input::request(&needs, step.env) {
            Ok(request) => {
                let mut resumed = json::object([]);
                if let Some(state) = needs.state {
                    json::set(&mut resumed, "state", state);
                }
                // Each round of a tool that pauses gets its own unasked retries.
                (self.resumed, self.attempt, self.starts) = (Some(resumed), None, 1);
                self.retries_unasked = false;
                self.ask(request, step);
            }
            Err(reason) if self.server.is_some() => {
                let reason = format!("The server's question cannot be asked: {reason}");
                self.mark_unknown(Some(&reason), step);
            }
            Err(reason) => self.finish(
                Outcome::Error,
                format!("The tool's needsInput is not valid: {reason}"),
                step,
            ),
        }
    }

    /// The attempt stays open, so that its result still counts if it comes before a retry starts.
    fn mark_unknown(&mut self, reason: Option<&str>, step: &mut Step) {
        let is_harmless =
            self.idempotent && self.tool_in(step.config).is_some_and(|tool| tool.idempotent);
        if is_harmless && self.starts < UNASKED_STARTS {
            (self.stage, self.retries_unasked) = (Stage::Ready, true);
        } else {
            self.ask(unknown_outcome::request(&self.tool, reason), step);
        }
    }

    /// Gives up on the effect that another driver had in flight.
    pub(in crate::run) fn abandon(&mut self, step: &mut Step) {
        self.passed.clear();
        match self.stage {
            Stage::Validating(_) => self.stage = Stage::Proposed,
            Stage::Gating(_) => self.stage = Stage::Valid,
            Stage::Rechecking(_) | Stage::Checking { .. } => self.leave_check(),
            Stage::Running(_) => self.mark_unknown(None, step),
            _ => {}
        }
    }

    /// Takes back a start whose driver never learned that it was saved, and so never acted on it.
    pub(in crate::run) fn unstart(&mut self, begun: &[String]) {
        if matches!(&self.stage, Stage::Running(ticket) if !begun.contains(ticket)) {
            (self.stage, self.attempt, self.starts) =
                (Stage::Ready, None, self.starts.saturating_sub(1));
            // It may have been one, and asking is the safe side.
            self.retries_unasked =
                self.idempotent && self.starts > u32::from(self.resumed.is_some());
        }
    }

    /// A sub-agent's last words are its call's result.
    pub(in crate::run) fn collect_child(&mut self, step: &mut Step) {
        let Stage::Delegated(child) = &mut self.stage else { return };
        child.tidy(step);
        if let Phase::Finished(ending) = &child.phase {
            let text = ending.output.as_ref().map_or_else(|| ending.text.clone(), json::text);
            if ending.truncated {
                self.finish(Outcome::Error, format!("The sub-agent did not finish. {text}"), step);
            } else {
                self.finish(Outcome::Ok, text, step);
            }
        }
    }
}

impl Step<'_> {
    /// Keeps a tool's result on record, though its call was closed without it.
    pub(in crate::run) fn record_late(
        &mut self,
        job: &Job,
        completion: &Completion,
        root: &Thread,
    ) {
        let (Some(call_id), Some(tool), true) = (&job.call_id, &job.tool, job.executes) else {
            return;
        };
        let (outcome, content) = result_of(completion, &self.driver.secrets);
        self.records.push(Record::Late(CallRecord {
            outcome: Some(outcome),
            content: Some(content),
            ..CallRecord::new(call_id, tool, &job.path)
        }));
        if let Some(key) = &job.gated_key {
            let open =
                root.all_calls().into_iter().find(|call| call.key == *key && !call.is_done());
            self.record_decision(key, outcome, true, open.map(Call::as_decided));
        }
    }
}

/// What a tool's end says about its call, free of secrets.
fn result_of(completion: &Completion, secrets: &Secrets) -> (Outcome, Value) {
    let (outcome, content) = match completion {
        Completion::Result(content) => (Outcome::Ok, secrets.redact_content(content)),
        Completion::Value(Value::String(text)) => (Outcome::Ok, secrets.redact_text(text).into()),
        Completion::Value(value) => {
            (Outcome::Ok, json::as_prose(&secrets.redact(value.clone())).into())
        }
        Completion::Json(text) => (Outcome::Ok, secrets.redact_json(text).into()),
        Completion::Unusable(failure) => {
            (Outcome::Error, unrecordable(&secrets.redact_text(&failure.message)).into())
        }
        Completion::Failed(failure) => {
            (Outcome::Error, secrets.redact_text(&failure.message).into())
        }
        Completion::Unknown(reason) => (Outcome::Unknown, secrets.redact_text(reason).into()),
        Completion::NeedsInput(needs) => {
            (Outcome::Unknown, secrets.redact_text(&needs.message).into())
        }
        _ => (Outcome::Unknown, "The tool was interrupted.".into()),
    };
    match message::parts(&content)
        .and_then(|_| limits::check("it", &content, limits::CONTENT_BYTES))
    {
        Ok(()) => (outcome, content),
        Err(_) if outcome == Outcome::Unknown => (outcome, Value::Null),
        Err(reason) => (Outcome::Error, unrecordable(&reason).into()),
    }
}

/// The model must not take such an error for a call that did nothing.
fn unrecordable(reason: &str) -> String {
    format!("The tool ran, but its result cannot be recorded: {reason}.")
}
