//! Whether a valid call may start, is refused, or must be put to a person.

use super::{Approval, Call, Stage};
use crate::config::{Gate, Tool};
use crate::json::Value;
use crate::message::Outcome;
use crate::request::confirmation;
use crate::run::step::Step;

pub(super) const REFUSED: &str =
    "Not run: the user has already rejected this very call. Do not make it again.";

impl Call {
    pub(super) fn pass_gate(&mut self, tool: &Tool, step: &mut Step) {
        let gate = self.gate.max(tool.requires_confirmation);
        if gate == Gate::Never {
            self.stage = Stage::Ready;
        } else if step.run.refused.contains(&self.digest(self.args.clone())) {
            self.finish(Outcome::Rejected, REFUSED, step);
        } else if let Some(approval) = self.standing_approval(tool, step) {
            (self.approval, self.stage) = (Some(approval), Stage::Ready);
        } else if gate == Gate::Predicate && tool.requires_confirmation == Gate::Predicate {
            self.stage = Stage::Gating(step.env.new_id());
        } else {
            self.ask(confirmation::request(tool, &Value::Null), step);
        }
    }

    fn standing_approval(&self, tool: &Tool, step: &Step) -> Option<Approval> {
        let name = self.grant_name();
        let grant =
            step.run.remembered.iter().find(|grant| tool.allow_remember && grant.tool == name)?;
        Some(Approval { remembered: true, edited: false, ..grant.approval.clone() })
    }

    pub(super) fn grant_name(&self) -> String {
        self.digest(self.schema.as_deref().unwrap_or_default().into())
    }

    /// Takes what the predicate said. Anything but `false` asks.
    pub(super) fn take_gate(&mut self, verdict: &Value, tool: &Tool, step: &mut Step) {
        if *verdict == Value::Bool(false) {
            self.stage = Stage::Ready;
        } else {
            self.ask(confirmation::request(tool, verdict), step);
        }
    }
}
