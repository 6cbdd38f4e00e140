//! What a program supplies: its model and its tools.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::config::{Briefing, ReviewRule};
use crate::json::Value;
use crate::message::{Message, ModelTurn};
use crate::request::{Answer, Request};
use crate::run::{Approval, Completion, Failure, Notice, Run, Verdict};

/// An agent's code, and that of its sub-agents. Each call has a thread of its own.
pub trait Code: Send + Sync + 'static {
    /// Calls the model. [`wire`](crate::wire) writes the providers' requests, and reads their replies.
    /// A [`Reply`](crate::message::Reply) becomes a turn with `into`.
    ///
    /// # Errors
    /// The run then fails, and can be resumed. After `context_overflow` it first tries with less.
    fn model(&self, prompt: &Prompt) -> Result<ModelTurn, Failure>;

    /// Runs a tool. Its result is a [`Completion::Value`], or else `Result`, `NeedsInput`, `Failed`
    /// or `Unknown`. A panic is an unknown outcome.
    fn execute(&self, call: &ToolContext) -> Completion;

    /// For a [conditional](crate::config::Tool::conditional) tool: whether this run has it now. It
    /// is asked before each model call, and before a call of the tool goes on.
    ///
    /// # Errors
    /// The run then fails, and can be resumed.
    fn enabled(&self, _tool: &ToolQuery) -> Result<bool, Failure> {
        Err(missing("enabled"))
    }

    /// For a tool with [`Gate::Predicate`](crate::config::Gate): whether a person must approve.
    fn requires_confirmation(&self, _call: &ToolContext) -> bool {
        true
    }

    /// For a tool with [`ReviewGate::Function`](crate::config::ReviewGate): the call's rule, if any.
    ///
    /// # Errors
    /// The call is then denied.
    fn requires_review(&self, _call: &ToolContext) -> Result<Option<ReviewRule>, Failure> {
        Err(missing("requires_review"))
    }

    /// With [`Config::policy`](crate::config::Config::policy): the reason to deny a call, if any.
    ///
    /// # Errors
    /// The call is then denied. If it has an approval the run fails instead, and can be resumed.
    fn policy(&self, _call: &ToolContext) -> Result<Option<String>, Failure> {
        Err(missing("policy"))
    }

    /// For a [scoped](crate::config::Tool::scoped) tool: which calls an approval of this may cover.
    fn scope(&self, _call: &ToolContext) -> Option<String> {
        None
    }

    /// Whether this answer may come in. By default, any may.
    fn authorize(&self, _run: &Run, _request: &Request, _answer: &Answer) -> bool {
        true
    }

    /// With [`Config::notify`](crate::config::Config::notify): tells someone of a request. What this
    /// leaves in the notice's `state` comes back with the request's next notice.
    ///
    /// # Errors
    /// A later call or sweep tries again.
    fn notify(&self, _run: &Run, _request: &Request, _notice: &mut Notice) -> Result<(), Failure> {
        Err(missing("notify"))
    }

    /// With `compact_at_tokens`: summarises the prompt's messages, in the reply's text.
    ///
    /// # Errors
    /// The run then fails, and can be resumed.
    fn summarize(&self, _prompt: &Prompt) -> Result<ModelTurn, Failure> {
        Err(missing("summarize"))
    }

    /// For a [refined](crate::config::Shape::refined) input of this tool, or with no tool for the
    /// agent's output: checks a value.
    ///
    /// # Errors
    /// The value is then not valid.
    fn validate(
        &self,
        _path: &[String],
        _tool: Option<&str>,
        _value: &Value,
    ) -> Result<Verdict, Failure> {
        Err(missing("validate"))
    }
}

fn missing(method: &str) -> Failure {
    Failure::new("invalid_config", format!("The agent's code has no {method}."))
}

/// What a model is asked.
#[derive(Debug)]
#[non_exhaustive]
pub struct Prompt<'a> {
    /// The run.
    pub run_id: &'a str,
    /// The sub-agent tools that lead to the agent whose model is meant.
    pub path: &'a [String],
    /// Its tools, and what to add to your instructions.
    pub briefing: Briefing<'a>,
    /// The transcript, as far as the model is to see it.
    pub messages: Vec<Message>,
    /// The run's.
    pub metadata: Option<&'a Value>,
    /// The run's.
    pub owner: Option<&'a str>,
}

/// A tool that may or may not be enabled for a run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ToolQuery<'a> {
    /// The run.
    pub run_id: &'a str,
    /// The sub-agent tools that lead to the agent whose tool is meant.
    pub path: &'a [String],
    /// The tool's name.
    pub tool: &'a str,
    /// The run's.
    pub metadata: Option<&'a Value>,
    /// The run's.
    pub owner: Option<&'a str>,
}

/// A call, as its tool gets it.
#[derive(Debug)]
#[non_exhaustive]
pub struct ToolContext {
    /// The run.
    pub run_id: String,
    /// The sub-agent tools that lead to the agent whose tool is meant.
    pub path: Vec<String>,
    /// The tool's name.
    pub tool: String,
    /// Exactly what was approved.
    pub args: Value,
    /// The same across retries and restores. Pass it on to the service that the tool calls.
    pub idempotency_key: String,
    /// Who let it run.
    pub approval: Option<Approval>,
    /// After a [`NeedsInput`](crate::request::NeedsInput): `{ input, state }`.
    pub resumed: Option<Value>,
    /// The run's.
    pub metadata: Option<Value>,
    /// The run's.
    pub owner: Option<String>,
    pub(super) aborted: Arc<AtomicBool>,
}

impl ToolContext {
    /// Whether the run was cancelled, or the tool's time is up.
    pub fn is_aborted(&self) -> bool {
        self.aborted.load(Ordering::Relaxed)
    }
}
