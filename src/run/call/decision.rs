//! The record of how each gated or denied call ended, for those who audit it.

use serde::{Deserialize, Serialize};

use super::Call;
use crate::json::{self, UnknownMembers, Value};
use crate::message::Outcome;
use crate::run::entry::Record;
use crate::run::step::Step;

/// The end of a gated or denied call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Decision {
    /// The tool's `idempotencyKey`.
    pub key: String,
    /// How it ended.
    pub outcome: Outcome,
    /// Whether this is a result that came after the call was closed.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub late: bool,
    /// A late result may leave this to the earlier decision with its key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<DecidedCall>,
    #[serde(flatten)]
    unknown: UnknownMembers,
}

/// What a [`Decision`] was about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DecidedCall {
    /// The tool.
    pub tool: String,
    /// The sub-agent tools, from the root down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    /// The ids of its settled requests, after that of any standing approval.
    pub requests: Vec<String>,
    /// Left out if they are those of its last request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Value>,
}

impl Call {
    pub(in crate::run) fn is_gated(&self) -> bool {
        self.gated || self.approval.is_some()
    }

    /// Whether its record has to repeat its arguments.
    pub(super) fn keeps_args(&self) -> bool {
        self.is_gated() && (self.asked.is_empty() || self.edited || self.filled)
    }

    pub(in crate::run) fn as_decided(&self) -> DecidedCall {
        let given = self.approval.iter().map(|approval| &approval.request_id);
        let elsewhere = given.filter(|id| !self.asked.contains(id));
        DecidedCall {
            tool: self.tool.clone(),
            path: self.path.clone(),
            requests: elsewhere.chain(&self.asked).cloned().collect(),
            args: self.keeps_args().then(|| self.args.clone()),
        }
    }
}

impl Step<'_> {
    pub(in crate::run) fn record_decision(
        &mut self,
        key: &str,
        outcome: Outcome,
        late: bool,
        call: Option<DecidedCall>,
    ) {
        let (key, unknown) = (key.into(), UnknownMembers::new());
        self.records.push(Record::Decided(Decision { key, outcome, late, call, unknown }));
        let [first, last] = self.run.decided.unwrap_or([self.now; 2]);
        self.run.decided = Some([first.min(self.now), last.max(self.now)]);
    }
}
