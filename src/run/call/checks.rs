//! The host's say on a valid call: its policy, the scope of a standing approval, and its review.
//!
//! What a check says holds only until the call waits or its driver changes, so every start follows
//! checks that were made just before it.

use serde::{Deserialize, Serialize};

use super::{Call, Stage};
use crate::config::Tool;
use crate::json::Value;
use crate::limits;
use crate::message::Outcome;
use crate::run::head::Failure;
use crate::run::input::Completion;
use crate::run::step::Step;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::run) enum Check {
    Policy,
    Scope,
    /// The predicate of `requiresConfirmation`, whose stage is `Gating`.
    Confirmation,
    Review,
    Enabled,
    /// The same question, put before the arguments are validated.
    Admission,
}

impl Call {
    pub(super) fn has_passed(&self, check: Check) -> bool {
        self.passed.contains(&check)
    }

    pub(super) fn begin_check(&mut self, check: Check, step: &mut Step) {
        self.stage = Stage::Checking { check, ticket: step.env.new_id() };
    }

    /// Whether no policy on its path is left to ask. If one is, this asks it.
    pub(super) fn pass_policy(&mut self, step: &mut Step) -> bool {
        let has_passed = self.has_passed(Check::Policy)
            || !step.config.agents_along(&self.path).any(|agent| agent.policy);
        if !has_passed {
            self.begin_check(Check::Policy, step);
        }
        has_passed
    }

    /// Whether a person may be asked about it. After a review, the policy has the last word instead.
    pub(super) fn may_be_put_to_people(&mut self, step: &mut Step) -> bool {
        !self.close_if_twin(step) && (self.review.is_some() || self.pass_policy(step))
    }

    /// Takes a call that is past its confirmation through the rest. Says whether it may start.
    pub(super) fn pass_last_checks(&mut self, tool: &Tool, step: &mut Step) -> bool {
        if !self.has_passed(Check::Review) && self.may_be_put_to_people(step) {
            self.check_review(tool, step);
        }
        self.stage == Stage::Ready && self.pass_policy(step)
    }

    pub(super) fn take_check(&mut self, check: Check, completion: &Completion, step: &mut Step) {
        self.leave_check();
        match (check, completion) {
            (Check::Enabled | Check::Admission, _) => self.take_enabled(completion, step),
            (Check::Review, _) => self.take_rule(completion, step),
            (Check::Policy, Completion::Allowed) => self.passed.push(check),
            (Check::Policy, _) => self.take_objection(completion, step),
            (_, Completion::Gate(Value::String(scope))) if scope.len() <= limits::SCOPE_BYTES => {
                self.scope = Some(scope.clone());
                self.passed.push(check);
            }
            // With no scope, no standing approval covers it, and it gives none.
            _ => {
                self.scope = None;
                self.passed.push(check);
            }
        }
    }

    /// What a policy threw may name what nobody should read, so it is not kept.
    fn take_objection(&mut self, completion: &Completion, step: &mut Step) {
        let reason = match completion {
            Completion::Failed(_) if self.approval().is_some() => {
                let message =
                    format!("The policy failed on the approved call of \"{}\".", self.tool);
                self.failure = Some(Failure::new("policy_failed", message));
                return;
            }
            Completion::Failed(_) => Some("the policy could not be checked."),
            Completion::Gate(verdict) => verdict.get("deny").and_then(Value::as_str),
            _ => None,
        };
        let reason = reason.filter(|reason| !reason.trim().is_empty());
        let reason = step.driver.secrets.redact_text(reason.unwrap_or("a policy denied it."));
        self.deny(&reason, step);
    }

    pub(super) fn deny(&mut self, reason: &str, step: &mut Step) {
        self.gated = true;
        self.refuse(Outcome::Denied, reason, step);
    }

    /// Back to the stage from which what it has passed is skipped.
    pub(super) fn leave_check(&mut self) {
        let is_admission = matches!(self.stage, Stage::Checking { check: Check::Admission, .. });
        self.stage = match (&self.schema, &self.approval) {
            _ if is_admission => Stage::Proposed,
            (None, _) => Stage::Proposed,
            (_, None) => Stage::Valid,
            (_, Some(_)) => Stage::Ready,
        };
    }
}
