//! What a saved run asks of its driver. Effects follow from the head alone, so a driver that
//! reloads a run knows at once what to begin and what to give up.

use serde::{Deserialize, Serialize};

use super::call::{Approval, Call, Check, Stage};
use super::clip::Clip;
use super::head::Run;
use super::input::Driver;
use super::outbox::Notice;
use super::secrets::Secrets;
use super::thread::{Aside, Phase, Thread};
use crate::json::{self, Value};

/// Work for the host. Give its job back with [`Input::Done`](super::Input::Done).
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Effect<'a> {
    /// Which piece of work this is.
    pub job: Job,
    /// What to do.
    pub task: Task<'a>,
    /// Of a [`Task::Notify`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<Notice>,
}

impl<'a> Effect<'a> {
    pub(super) fn new(job: Job, task: Task<'a>) -> Self {
        Self { job, task, notice: None }
    }
}

/// The identity of an effect.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Job {
    /// Unique. Begin each ticket once.
    pub ticket: String,
    /// The sub-agent tools that lead to the agent whose model or tool is meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub path: Vec<String>,
    /// Whether it runs the tool. Such a job's end must be handed in, whatever has become of the run.
    #[serde(default, skip_serializing_if = "json::is_default")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub executes: bool,
    /// Whether it delivers a notice.
    #[serde(default, skip_serializing_if = "json::is_default")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub notifies: bool,
    /// The tool, if the work is for a call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The model's id of that call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    /// The call's key, if its result goes on the record of decisions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) gated_key: Option<String>,
}

/// What an effect does.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Task<'a> {
    /// Call the model. Ends in [`Completion::Turn`](super::Completion::Turn), or a `Reply`.
    Model(Transcript<'a>),
    /// Summarise these messages. Ends in [`Completion::Summary`](super::Completion::Summary), or a `Turn`.
    Summarize(Transcript<'a>),
    /// Run the tool's own validator, or without a tool that of the agent's output.
    /// Ends in [`Completion::Verdict`](super::Completion::Verdict).
    Validate {
        /// What to validate.
        value: Value,
    },
    /// Ask the tool's predicate. Ends in [`Completion::Gate`](super::Completion::Gate).
    Gate(Invocation<'a>),
    /// Run the tool. Its start is saved.
    Execute(Invocation<'a>),
    /// Tell of this request, as it now stands. Ends in [`Completion::Notified`](super::Completion::Notified).
    Notify(&'a str),
    /// Ask every policy on the job's path. Ends in [`Completion::Allowed`](super::Completion::Allowed),
    /// or in a `Gate` with the first objection, such as `{ deny: reason }`.
    Policy(Invocation<'a>),
    /// Ask the tool for the call's [`ReviewRule`](crate::config::ReviewRule). Ends in a `Gate` with
    /// its JSON, or with `false`.
    Review(Invocation<'a>),
    /// Ask the tool for the scope of a standing approval. Ends in a `Gate` with a string.
    Scope(Invocation<'a>),
    /// Ask whether the tool is enabled, and each sub-agent tool on the job's path. Ends in a `Gate`
    /// with `true` if all are.
    Enabled(Invocation<'a>),
}

/// Which messages to send: `summary` as a user message, if any, then a part of the transcript.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Transcript<'a> {
    /// The index of the first message.
    pub from: u32,
    /// The index after the last.
    pub to: u32,
    /// A sub-agent's thread, or `None` for the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<&'a str>,
    /// What stands in for the messages before `from`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<&'a str>,
    /// To each message, apply the first of these whose `to` is past its index.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<Clip>>", optional))]
    pub clips: &'a [Clip],
    /// The run's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, type = "ToolContext[\"metadata\"]"))]
    pub metadata: Option<&'a Value>,
    /// The run's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<&'a str>,
    /// Each goes before its message, if that is among those sent.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<Aside>>", optional))]
    pub asides: &'a [Aside],
}

/// A call, as its tool's code gets it.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Invocation<'a> {
    /// Exactly what was approved. For [`Task::Execute`], the secrets are in `source`, or else here.
    pub args: Value,
    /// The same across retries and restores.
    pub idempotency_key: &'a str,
    /// Whether the tool's own validator must run first: on `source`, or else on `args`.
    #[serde(skip_serializing_if = "json::is_default")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub reparse: bool,
    /// After a [lossy](super::Verdict::lossy) verdict: the input from which to make the rest of `args`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Value>,
    /// Who let it run.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, type = "Approval"))]
    pub approval: Option<&'a Approval>,
    /// After a [`NeedsInput`](crate::request::NeedsInput): `{ input, state }`, or `{ dismissed, state }`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, type = "ToolContext[\"resumed\"]"))]
    pub resumed: Option<&'a Value>,
    /// The run's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, type = "ToolContext[\"metadata\"]"))]
    pub metadata: Option<&'a Value>,
    /// The run's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<&'a str>,
    /// How long [`Task::Execute`] may take. After that, abort it and hand in an unknown outcome.
    #[serde(skip)]
    pub timeout_ms: Option<u64>,
}

impl Run {
    /// All that this driver should have in flight. Call it on a saved run only.
    pub fn effects<'a>(&'a self, driver: &Driver) -> Vec<Effect<'a>> {
        self.effects_except(driver, &mut |_| false)
    }

    /// The same, without building those whose ticket is `begun`.
    pub(crate) fn effects_except<'a>(
        &'a self,
        driver: &Driver,
        begun: &mut dyn FnMut(&str) -> bool,
    ) -> Vec<Effect<'a>> {
        let mut effects = self.notices_of(driver, begun);
        if self.is_leased_to(&driver.token) {
            for thread in self.working_threads() {
                if thread.phase.ticket().is_some_and(|ticket| !begun(ticket)) {
                    effects.extend(thread.effect(self));
                }
            }
            for call in self.thread.all_calls() {
                if call.stage.ticket().is_some_and(|ticket| !begun(ticket)) {
                    effects.extend(self.effect_of(call, driver));
                }
            }
        }
        effects
    }

    /// The tickets of the [`Run::effects`] but for the notices.
    pub(crate) fn tickets(&self, driver: &Driver) -> Vec<&str> {
        if !self.is_leased_to(&driver.token) {
            return Vec::new();
        }
        let calls = self.thread.all_calls().into_iter().filter_map(|call| call.stage.ticket());
        let threads = self.working_threads().filter_map(|thread| thread.phase.ticket());
        threads.map(String::as_str).chain(calls).collect()
    }

    /// A stopping run wants no more from its model than what it has written so far.
    /// A sub-agent that has left its turn is no part of what is being stopped.
    fn working_threads(&self) -> impl Iterator<Item = &Thread> {
        let outstanding = self.thread.outstanding.iter().filter_map(Call::child);
        let roots = if self.stopped { outstanding.collect() } else { vec![&self.thread] };
        roots.into_iter().flat_map(Thread::all_threads)
    }

    fn effect_of<'a>(&'a self, call: &'a Call, driver: &Driver) -> Option<Effect<'a>> {
        let invoke = |input: Value| {
            let (args, source) = if call.source.is_some() {
                (call.args.clone(), Some(input))
            } else {
                (input, None)
            };
            Invocation {
                args,
                reparse: call.reparse,
                source,
                idempotency_key: &call.key,
                approval: call.approval(),
                owner: self.owner.as_deref(),
                resumed: call.resumed.as_ref(),
                metadata: self.metadata.as_ref(),
                timeout_ms: call.timeout_ms,
            }
        };
        let task = match call.stage {
            Stage::Validating(ref ticket) => return Some(call.validation(ticket, &driver.secrets)),
            Stage::Rechecking(ref ticket) => return Some(call.recheck_effect(ticket)),
            Stage::Gating(_) => Task::Gate(invoke(call.input().clone())),
            Stage::Checking { check, .. } => match (check, invoke(call.input().clone())) {
                (Check::Policy, invocation) => Task::Policy(invocation),
                (Check::Enabled | Check::Admission, invocation) => Task::Enabled(invocation),
                (Check::Review, invocation) => Task::Review(invocation),
                (Check::Scope | Check::Confirmation, invocation) => Task::Scope(invocation),
            },
            Stage::Running(_) => Task::Execute(invoke(call.candidate(&driver.secrets))),
            _ => return None,
        };
        Some(Effect::new(call.job(call.stage.ticket()?), task))
    }
}

impl Call {
    pub(super) fn validation(&self, ticket: &str, secrets: &Secrets) -> Effect<'static> {
        Effect::new(self.job(ticket), Task::Validate { value: self.candidate(secrets) })
    }

    pub(super) fn job(&self, ticket: &str) -> Job {
        Job {
            ticket: ticket.into(),
            path: self.path.clone(),
            tool: Some(self.tool.clone()),
            call_id: Some(self.id.clone()),
            executes: matches!(self.stage, Stage::Running(_)),
            notifies: false,
            gated_key: self.is_gated().then(|| self.key.clone()),
        }
    }
}

impl Thread {
    fn effect<'a>(&'a self, run: &'a Run) -> Option<Effect<'a>> {
        let up_to = |to| Transcript {
            thread: self.id.as_deref(),
            summary: self.summary.as_deref(),
            from: self.summarized,
            to,
            clips: &self.clips,
            metadata: run.metadata.as_ref(),
            owner: run.owner.as_deref(),
            asides: &self.asides,
        };
        let task = match &self.phase {
            Phase::Thinking(_) => Task::Model(up_to(self.messages)),
            Phase::Summarizing(_) => Task::Summarize(up_to(self.summary_end())),
            Phase::Validating { ending, .. } => Task::Validate { value: ending.output.clone()? },
            _ => return None,
        };
        let ticket = self.phase.ticket()?.into();
        Some(Effect::new(Job { ticket, path: self.path.clone(), ..Job::default() }, task))
    }
}
