//! A tool that only some callers have. The host is asked before a call is validated, and again
//! whenever the call has waited, since another caller may be driving the run by then.

use super::{Call, Check, Stage};
use crate::config::Config;
use crate::json::Value;
use crate::run::head::Failure;
use crate::run::input::Completion;
use crate::run::step::Step;

impl Call {
    /// Whether nothing is left to ask about the call's tool. If something is, this asks it.
    pub(super) fn pass_enabled(&mut self, step: &mut Step) -> bool {
        let check = match self.stage {
            // A person's answer is validated first, while it can still be refused.
            Stage::Proposed if self.amendment.is_none() => Check::Admission,
            Stage::Valid | Stage::Ready => Check::Enabled,
            _ => return true,
        };
        let has_passed = self.has_passed(Check::Enabled) || !self.is_conditional(step.config);
        if !has_passed {
            self.begin_check(check, step);
        }
        has_passed
    }

    fn is_conditional(&self, root: &Config) -> bool {
        root.tools_along(&self.path, &self.tool).any(|(_, tool)| tool.conditional)
    }

    /// What was thrown may name what nobody should read, so it is not kept.
    pub(super) fn take_enabled(&mut self, completion: &Completion, step: &mut Step) {
        match completion {
            Completion::Gate(Value::Bool(true)) => self.passed.push(Check::Enabled),
            Completion::Gate(_) => self.deny("the tool is not available now.", step),
            // It has not said no, so the call keeps what people gave it for another try.
            _ => {
                let message = format!("Could not tell whether \"{}\" is enabled.", self.tool);
                self.failure = Some(Failure::new("policy_failed", message));
            }
        }
    }
}
