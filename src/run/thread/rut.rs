//! A model that goes on giving replies that cannot be used is not paid until its steps are spent.

use serde::{Deserialize, Serialize};

use crate::json;
use crate::message::ToolCall;
use crate::run::call::Call;
use crate::run::head::Failure;

const MOST_ALIKE: usize = 3;
const MOST_IN_A_ROW: usize = 10;

/// The latest replies, for as long as each was sent back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Rut {
    /// Their digests. The last may be of the open turn.
    replies: Vec<String>,
    /// Whether no call of that turn has been sent back so far.
    #[serde(skip_serializing_if = "json::is_default")]
    sound: bool,
}

impl Rut {
    /// Ids and the words around the calls differ each time, and are left out. So are the arguments
    /// of all but the first `whole` calls, since where a call is cut is chance.
    pub(super) fn open_turn(&mut self, calls: &[Call], made: &[ToolCall], whole: usize) {
        let mut reply = String::new();
        for (index, (call, made)) in calls.iter().zip(made).enumerate() {
            let is_broken = call.sent_back && index < whole;
            let args = if is_broken { &made.arguments } else { &call.proposal };
            reply.extend([&made.name, " ", args, "\n"]);
        }
        self.add(reply);
        self.sound = true;
    }

    pub(super) fn close_call(&mut self, call: &Call) {
        if call.sent_back {
            self.sound = false;
        } else if let Some(last) = self.replies.last().cloned() {
            // The model is getting somewhere, unless it is with the very same reply.
            self.replies.retain(|reply| *reply == last);
        }
    }

    pub(super) fn close_turn(&mut self) {
        if self.sound {
            *self = Self::default();
        }
    }

    pub(super) fn add(&mut self, reply: String) {
        self.replies.push(format!("{:x}", json::digest(&reply.into())));
    }

    /// Why the model is not to be called again, if so. A `resume` then gives it as many tries anew.
    pub(super) fn give_up(&mut self) -> Option<Failure> {
        let last = self.replies.last()?;
        let alike = self.replies.iter().filter(|reply| *reply == last).count();
        let what = match self.replies.len() {
            _ if alike >= MOST_ALIKE => format!("the same unusable reply {alike} times"),
            count @ MOST_IN_A_ROW.. => format!("{count} unusable replies in a row"),
            _ => return None,
        };
        *self = Self::default();
        let reason = format!("The model gave {what}. The messages that it got back say why.");
        Some(Failure::new("invalid_reply", reason))
    }
}
