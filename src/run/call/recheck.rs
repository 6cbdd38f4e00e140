//! A call may wait for months, and its tool may change meanwhile. Before it starts, or starts again,
//! it is held to the stricter of the settings that it was saved with and those of today.

use super::{Call, Stage};
use crate::config::{Config, Gate, OnExpiry, Tool};
use crate::error::{self, Code, Error};
use crate::json::{self, Object, Value};
use crate::message::Outcome;
use crate::request::{Kind, Request, unknown_outcome};
use crate::run::effect::{Effect, Task};
use crate::run::head::Failure;
use crate::run::input::{Completion, Environment, Verdict};
use crate::run::secrets::Secrets;
use crate::run::step::Step;
use crate::schema::Issue;

/// What one driver knows of whether calls still fit its tools.
#[derive(Default)]
pub(crate) struct Rechecks {
    /// By a call's key, the digest of the arguments that fit.
    passed: Object,
    /// By the key of a call whose validator has yet to say, the request that was just answered.
    pub(in crate::run) awaited: Object,
}

impl Rechecks {
    pub(in crate::run) fn request_of(&self, call: &Call) -> Option<&str> {
        self.awaited.get(&call.key).filter(|_| !call.is_done()).and_then(Value::as_str)
    }
}

impl Call {
    /// Applies the settings that do not depend on a validator.
    pub(super) fn hold_to(&mut self, tool: &Tool, step: &mut Step) {
        if !matches!(self.stage, Stage::Proposed | Stage::Valid | Stage::Ready) {
            return;
        }
        if let Some(reason) = self.objection(tool) {
            return self.close_as_outdated(&reason, step);
        }
        self.timeout_ms = self.timeout_ms.into_iter().chain(tool.timeout_ms).min();
        if self.retries_unasked && !tool.idempotent {
            return self.ask(unknown_outcome::request(&self.tool, None), step);
        }
        if self.stage != Stage::Proposed && self.lacks_plain_fields(tool) {
            // What a person has yet to fill in, nobody has approved.
            self.withdraw_approval(step);
            self.args = self.source.take().or(self.original.take()).unwrap_or(self.args.take());
            self.stage = Stage::Proposed;
        }
    }

    fn lacks_plain_fields(&self, tool: &Tool) -> bool {
        !self.filled && !tool.user_input_fields.is_empty()
    }

    /// How the call does what its tool no longer permits, if it does.
    fn objection(&self, tool: &Tool) -> Option<String> {
        if self.server.is_some() && self.server != tool.server {
            return Some("it is now on another server".into());
        }
        let is_edited = self.edited
            || self.amendment.as_ref().is_some_and(|new| new.kind == Kind::Confirmation);
        if is_edited && !tool.allow_edit {
            return Some("it no longer takes edited arguments".into());
        }
        let is_persons = |field: &String| {
            self.supplied.contains(field) || self.filled && (self.edited || self.migrated)
        };
        let plain = tool.user_input_fields.iter().filter(|field| !is_persons(field));
        let mut reserved = plain.chain(&tool.secret_fields);
        let field = reserved.find(|field| self.validator_input().get(field).is_some())?;
        Some(format!("\"{field}\" must now be asked of a person, and is in the arguments already"))
    }

    /// Has the arguments validated again, and then sends a call without an approval of its own back
    /// to the gate. A validator that takes time makes this an effect.
    pub(super) fn recheck(&mut self, tool: &Tool, step: &mut Step) {
        if !self.is_known_to_fit(tool, step) {
            let ticket = step.env.new_id();
            match self.verdict_at_once(&ticket, tool, step.env) {
                Some(ending) => self.take_recheck(&ending, tool, step),
                None => self.stage = Stage::Rechecking(ticket),
            }
        }
        let has_own_approval = self.approval.as_ref().is_some_and(|given| !given.remembered);
        if self.stage == Stage::Ready && !has_own_approval {
            // It has passed the gate that it was saved with, unless by a standing approval.
            if self.approval.take().is_none() {
                self.gate = Gate::Never;
            }
            self.stage = Stage::Valid;
        }
    }

    fn is_known_to_fit(&self, tool: &Tool, step: &Step) -> bool {
        // A validator of the host's may have gained a rule that its JSON Schema does not show.
        // Format 1 kept what the validator was given only with `reparse`.
        let may_be_stricter = tool.input.refined && (self.reparse || !self.migrated);
        (self.schema == tool.fingerprint() && !may_be_stricter)
            || step.driver.rechecks.passed.get(&self.key) == Some(&json::digest(&self.args).into())
    }

    /// Notes that the arguments fit this driver's tool.
    pub(super) fn mark_checked(&mut self, tool: &Tool, step: &mut Step) {
        self.schema = tool.fingerprint();
        if tool.input.refined {
            step.driver.rechecks.passed.insert(self.key.clone(), json::digest(&self.args).into());
        }
    }

    pub(super) fn validator_input(&self) -> &Value {
        self.original.as_ref().unwrap_or(self.input())
    }

    /// The call as it was before its arguments were validated.
    fn as_proposed(&self) -> Self {
        let args = self.validator_input().clone();
        Self { args, filled: self.filled, key: self.key.clone(), ..Self::default() }
    }

    pub(in crate::run) fn recheck_effect(&self, ticket: &str) -> Effect<'static> {
        let value = self.validator_input().clone();
        Effect::new(self.job(ticket), Task::Validate { value })
    }

    fn verdict_at_once(
        &self,
        ticket: &str,
        tool: &Tool,
        env: &dyn Environment,
    ) -> Option<Completion> {
        if !tool.input.refined {
            return Some(Completion::Verdict(self.as_proposed().validate(
                tool,
                &Secrets::default(),
                env,
            )));
        }
        env.validate_at_once(&self.recheck_effect(ticket))
    }

    /// The call as today's tool would have made it, unless that is not what was shown.
    fn refit(
        &self,
        mut verdict: Verdict,
        tool: &Tool,
        env: &dyn Environment,
    ) -> Result<Option<Self>, String> {
        let (mut again, no_secrets) = (self.as_proposed(), Secrets::default());
        let issues = again.relevant(std::mem::take(&mut verdict.issues), tool, &no_secrets);
        if !issues.is_empty() {
            return Err(unfit(&issues));
        }
        // Under the same schema, what was shown runs even if a transform would now give another.
        if self.schema == tool.fingerprint() {
            return Ok(None);
        }
        again.normalize(verdict, tool, &no_secrets, env);
        if again.args != self.args {
            return Err("it would now add to the arguments, or change them".into());
        }
        Ok(Some(again))
    }

    pub(super) fn take_recheck(&mut self, ending: &Completion, tool: &Tool, step: &mut Step) {
        if matches!(self.stage, Stage::Rechecking(_)) {
            self.leave_check();
        }
        if let Completion::Failed(Failure { message, .. }) = ending {
            // It has not said no, so the approval is kept for another try.
            let reason = format!("The validator of \"{}\" failed: {message}", self.tool);
            self.failure = Some(Failure::new("validator_failed", reason));
        } else if let Err(reason) = self.adopt_recheck(ending.to_verdict(), tool, step) {
            self.close_as_outdated(&reason, step);
        }
    }

    fn adopt_recheck(
        &mut self,
        verdict: Verdict,
        tool: &Tool,
        step: &mut Step,
    ) -> Result<(), String> {
        if let Some(again) = self.refit(verdict, tool, step.env)? {
            (self.reparse, self.source, self.original) =
                (again.reparse, again.source, again.original);
        }
        self.mark_checked(tool, step);
        Ok(())
    }

    /// Refuses the answer to `request` if the call could not go on from it. An agent with no model
    /// is not expected to have the tools, and leaves this to the one that drives.
    pub(super) fn check_can_go_on(
        &mut self,
        request: &Request,
        step: &mut Step,
    ) -> Result<(), Error> {
        let Some(tool) = self.tool_in(step.config) else {
            return if step.is_worker() { Err(self.tool_is_gone()) } else { Ok(()) };
        };
        let mut fields = request.fields.iter();
        if let Some(field) = fields.find(|field| field.secret != tool.is_secret(&field.name)) {
            let change = if field.secret { "no longer" } else { "now" };
            return Err(self.tool_changed(&format!("\"{}\" is {change} a secret", field.name)));
        }
        if let Some(reason) = self.objection(tool) {
            return Err(self.tool_changed(&reason));
        }
        if self.amendment.is_some() && !tool.input.refined {
            // The request's schema saw the answer alone; the tool's sees the arguments as a whole.
            let secrets = &step.driver.secrets;
            let (_, issues) = self.validate_with_codes(tool, secrets, step.env);
            return self.check_amendment(issues, tool, secrets);
        }
        if self.stage != Stage::Ready || self.is_known_to_fit(tool, step) {
            return Ok(());
        }
        match self.verdict_at_once(&request.id, tool, step.env) {
            None => {
                step.driver.rechecks.awaited.insert(self.key.clone(), request.id.as_str().into())
            }
            Some(Completion::Failed(_)) => {}
            Some(ending) => {
                let fits = self.adopt_recheck(ending.to_verdict(), tool, step);
                fits.map_err(|reason| self.tool_changed(&reason))?;
            }
        }
        Ok(())
    }

    /// The rest of [`Self::check_can_go_on`], once a validator that takes time has decided.
    pub(in crate::run) fn check_recheck(
        &self,
        ending: &Completion,
        tool: &Tool,
        env: &dyn Environment,
    ) -> Result<(), Error> {
        if matches!(ending, Completion::Failed(_)) {
            return Ok(());
        }
        self.refit(ending.to_verdict(), tool, env)
            .map(drop)
            .map_err(|reason| self.tool_changed(&reason))
    }

    /// Whether a new schema refuses more than the fields that were asked for, which no answer mends.
    pub(super) fn is_outdated_by(&self, issues: &[Issue], tool: &Tool) -> bool {
        let is_persons = |issue: &Issue| {
            let mut fields = self.supplied.iter().chain(&tool.secret_fields);
            fields.any(|field| json::is_within(&issue.path, &json::pointer("", field)))
        };
        self.amendment.as_ref().is_some_and(|new| new.kind == Kind::UserInput)
            && !issues.iter().all(is_persons)
            && self.schema != tool.fingerprint()
    }

    pub(super) fn close_as_outdated(&mut self, reason: &str, step: &mut Step) {
        self.withdraw_approval(step);
        let why = format!("the tool has changed since this call was made: {reason}.");
        self.refuse(Outcome::Error, &why, step);
    }

    pub(super) fn tool_changed(&self, reason: &str) -> Error {
        Code::ToolChanged.because(format!(
            "The tool \"{}\" has changed since it was called: {reason}. Reject or dismiss the call.",
            self.tool
        ))
    }

    pub(in crate::run) fn tool_is_gone(&self) -> Error {
        Code::ToolChanged.because(format!(
            "The tool \"{}\" is gone: this agent has none that can take the open call.",
            self.tool
        ))
    }

    /// The earlier of a pending request's own deadline and the one that its tool would set today.
    pub(in crate::run) fn deadline(&self, config: &Config) -> Option<(u64, OnExpiry)> {
        let Stage::Waiting { request, then } = &self.stage else { return None };
        let saved = request.expires_at.map(|at| (at, *then));
        // Another agent's deadline is not this call's.
        let current = self.tool_in(config).and_then(|_| self.expiry_in(config, request));
        let current = current
            .map(|expiry| (request.requested_at.saturating_add(expiry.after_ms), expiry.then));
        saved.into_iter().chain(current).reduce(|(at, then), (other_at, other_then)| {
            (at.min(other_at), if then == OnExpiry::Cancel { then } else { other_then })
        })
    }
}

pub(super) fn unfit(issues: &[Issue]) -> String {
    format!("it no longer takes these arguments ({})", error::list(issues))
}
