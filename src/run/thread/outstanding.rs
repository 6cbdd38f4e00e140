//! The conversation goes on while approvers decide. A call under review leaves its turn with an
//! interim result, and is outstanding until its end has been told, between two later turns.

use std::mem;

use serde::{Deserialize, Serialize};

use super::{Phase, Thread};
use crate::json;
use crate::message::{Message, Role, ToolCall};
use crate::run::call::Call;
use crate::run::step::Step;

/// How much of an outstanding call's arguments a summary repeats.
const RESTATED_CHARS: usize = 1000;

/// What a call keeps once it has left its turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::run) struct Detached {
    /// For the call that will stand for it in the transcript.
    arguments: String,
    /// The digests of its sub-agent's reviewed calls, whose ends the root's model has not heard.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reviewed: Vec<String>,
}

impl Thread {
    /// Lets the turn close without its calls under review, but for any that `stays`.
    pub(in crate::run) fn detach(&mut self, stays: &dyn Fn(&Call) -> bool) {
        for call in self.calls.iter_mut().filter(|call| call.is_under_review() && !stays(call)) {
            let mut call = mem::replace(call, call.interim());
            let arguments = json::text(&call.as_the_model_knows_it());
            call.detached = Some(Detached { arguments, reviewed: Vec::new() });
            self.outstanding.push(call);
        }
    }

    /// Whether nothing but approvers keep its turn open.
    pub(super) fn waits_for_approvers_alone(&self) -> bool {
        self.calls.iter().all(|call| call.is_done() || call.is_under_review() && !call.has_work())
    }

    /// The digests of the reviewed calls whose results the model has yet to get.
    pub(in crate::run) fn digests_under_review(&self) -> Vec<String> {
        let mut digests = Vec::new();
        for call in self.all_calls() {
            digests.extend(call.review.as_ref().map(|review| review.digest.clone()));
            digests.extend(call.detached.iter().flat_map(|detached| detached.reviewed.clone()));
        }
        digests
    }

    pub(super) fn tidy_outstanding(&mut self, step: &mut Step) {
        for call in &mut self.outstanding {
            let below = call.child().map(Self::digests_under_review).unwrap_or_default();
            if let Some(Detached { reviewed, .. }) = &mut call.detached {
                for digest in below {
                    reviewed.extend((!reviewed.contains(&digest)).then_some(digest));
                }
            }
            call.collect_child(step);
        }
    }

    /// Appends each end as a call with its result, so that no tool's output is the user's words.
    pub(super) fn tell_ends(&mut self, step: &mut Step) {
        let ended: Vec<Call> = self.outstanding.extract_if(.., |call| call.is_done()).collect();
        for mut call in ended {
            let result_of = mem::replace(&mut call.id, super::new_call_id(step));
            let arguments = call.detached.take().map(|it| it.arguments).unwrap_or_default();
            let mut again = Message::new(Role::Assistant, "");
            again.tool_calls.push(ToolCall {
                id: call.id.clone(),
                name: call.tool.clone(),
                arguments,
            });
            self.append(again, step);
            if let Some(mut result) = call.into_result() {
                result.result_of = Some(result_of);
                self.append(result, step);
            }
            self.renew();
            if !step.run.cancelled {
                (self.phase, step.run.error) = (Phase::Due, None);
            }
        }
    }

    /// For the end of a summary, which may have left them out.
    pub(super) fn restate_outstanding(&self) -> String {
        let line = |call: &Call| {
            let arguments = call.detached.iter().flat_map(|detached| detached.arguments.chars());
            let arguments: String = arguments.take(RESTATED_CHARS).collect();
            format!("\n\nThe call of {} with {arguments} is with its approvers.", call.tool)
                + " Its result will follow. Do not make it again."
        };
        self.outstanding.iter().map(line).collect()
    }
}
