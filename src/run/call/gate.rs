//! Whether a valid call may start, is refused, or must be put to a person.

use super::{Approval, Call, Check, Stage};
use crate::config::{Gate, ReviewGate, Tool};
use crate::json::{UnknownMembers, Value};
use crate::message::Outcome;
use crate::request::{Request, confirmation};
use crate::run::head::Grant;
use crate::run::step::Step;

impl Call {
    pub(super) fn pass_gate(&mut self, tool: &Tool, step: &mut Step) {
        let gate = self.gate.max(tool.requires_confirmation);
        self.scope.take_if(|_| !tool.scoped);
        if gate == Gate::Never || self.has_passed(Check::Confirmation) {
            self.stage = Stage::Ready;
        } else if step.run.refused.contains(&self.digest(&self.args)) {
            self.refuse_repeat(tool, step);
        } else if tool.scoped && !self.has_passed(Check::Scope) {
            self.begin_check(Check::Scope, step);
        } else if let Some(approval) = self.standing_approval(tool, step) {
            (self.approval, self.stage) = (Some(approval), Stage::Ready);
        } else if gate == Gate::Predicate && tool.requires_confirmation == Gate::Predicate {
            self.stage = Stage::Gating(step.env.new_id());
        } else {
            self.ask(self.confirmation(tool, &Value::Null), step);
        }
    }

    pub(super) fn refuse_repeat(&mut self, tool: &Tool, step: &mut Step) {
        let who = if tool.requires_review == ReviewGate::Never { "the user" } else { "someone" };
        let why = format!("{who} has already rejected this very call. Do not make it again.");
        self.sent_back = true;
        self.refuse(Outcome::Rejected, &why, step);
    }

    fn scope_for(&self, tool: &Tool) -> Option<&str> {
        self.scope.as_deref().filter(|_| tool.scoped)
    }

    pub(super) fn confirmation(&self, tool: &Tool, verdict: &Value) -> Request {
        let allows_edit = tool.allow_edit && (self.allow_edit || self.migrated);
        confirmation::request(tool, allows_edit, self.scope_for(tool), verdict)
    }

    fn standing_approval(&self, tool: &Tool, step: &Step) -> Option<Approval> {
        let name = self.grant_name();
        let is_allowed = tool.allow_remember
            && (self.allow_remember || self.migrated)
            && tool.scoped == self.scope.is_some();
        let grant = step.run.remembered.iter().find(|grant| is_allowed && grant.tool == name)?;
        Some(Approval { remembered: true, edited: false, ..grant.approval.clone() })
    }

    fn grant_name(&self) -> String {
        let [schema, server] = [&self.schema, &self.server].map(Option::as_deref);
        let tool = [schema.unwrap_or_default(), server.unwrap_or_default()].concat().into();
        self.digest(&match &self.scope {
            Some(scope) => vec![tool, scope.as_str().into()].into(),
            None => tool,
        })
    }

    /// Lets the call's approval stand for the rest of the run, unless its tool no longer allows it.
    pub(super) fn grant(&self, step: &mut Step) {
        let tool = self.grant_name();
        if let Some(approval) = self.approval.clone()
            && self.tool_in(step.config).is_none_or(|tool| tool.allow_remember)
            && step.run.remembered.iter().all(|grant| grant.tool != tool)
        {
            // They were about this call alone.
            let approval = Approval { details: None, ..approval };
            step.run.remembered.push(Grant { tool, approval, unknown: UnknownMembers::new() });
        }
    }

    /// A standing approval dies with the approval that gave it.
    pub(super) fn revoke_grant(&self, step: &mut Step) {
        if let Some(own) = self.approval.as_ref().filter(|approval| !approval.remembered) {
            step.run.remembered.retain(|grant| grant.approval.request_id != own.request_id);
        }
    }

    pub(super) fn withdraw_approval(&mut self, step: &mut Step) {
        self.revoke_grant(step);
        self.approval = None;
    }

    /// Takes what the predicate said. Anything but `false` asks.
    pub(super) fn take_gate(&mut self, verdict: &Value, tool: &Tool, step: &mut Step) {
        if *verdict == Value::Bool(false) {
            self.passed.push(Check::Confirmation);
            self.stage = Stage::Ready;
        } else {
            self.ask(self.confirmation(tool, verdict), step);
        }
    }
}
