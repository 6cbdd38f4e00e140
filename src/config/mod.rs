//! An agent, as far as the machine needs to know it. Its code stays with the host.

mod briefing;
mod check;
mod review;

use serde::{Deserialize, Deserializer, Serialize};

pub use briefing::{Briefing, ModelTool};
pub(crate) use check::check_schema;
pub use review::{Approvers, Reminder, ReviewGate, ReviewRule};

use crate::json::{self, Value};
use crate::schema;

/// An agent's settings. [`Config::prepare`] checks them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase", default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// Whether the host has a model. Without one, runs can be answered but not driven.
    pub model: bool,
    /// What the model may call.
    pub tools: Vec<Tool>,
    /// Saved with new runs. Other owners' runs do not exist to this agent.
    pub owner: Option<String>,
    /// Bounds on a run.
    pub limits: Limits,
    /// The deadline of every request whose tool sets none.
    pub expiry: Option<Expiry>,
    /// When the calls of one turn may go ahead.
    pub order: Order,
    /// What the final reply must fit.
    pub output: Option<Shape>,
    /// The history is summarised once it takes this many tokens.
    pub compact_at_tokens: Option<u64>,
    /// Whether the host wants to be told of requests that open or settle.
    pub notify: bool,
    /// How long a silent driver keeps a run. Default 30,000.
    pub lease_ms: Option<u64>,
    /// Saved with new runs. Runs of another name, or of none, do not exist to this agent.
    pub name: Option<String>,
    /// It adopts the runs of these names at their next save. `None` is for runs without one.
    pub former_names: Vec<Option<String>>,
    /// Whether the host has a policy, which may deny any call.
    pub policy: bool,
    /// With `notify`: how many notifiers the host has, if more than one.
    pub notifiers: u32,
}

/// Bounds on a run.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// Model calls since the last user message, across pauses.
    pub steps: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 50 }
    }
}

/// A deadline for answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Expiry {
    /// From when the request opens.
    pub after_ms: u64,
    /// What happens then.
    pub then: OnExpiry,
}

/// What a missed deadline does to the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OnExpiry {
    /// The model is told that nobody answered.
    #[default]
    Continue,
    /// The run is cancelled.
    Cancel,
}

/// When the calls of one turn may go ahead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Order {
    /// Each as soon as it may.
    #[default]
    Eager,
    /// One at a time, in the model's order.
    Strict,
}

/// What a value must look like.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Shape {
    /// Its JSON Schema.
    pub schema: Value,
    /// Whether the host has a validator of its own, such as a Zod schema. That one then decides.
    #[serde(default)]
    pub refined: bool,
}

impl From<Value> for Shape {
    fn from(schema: Value) -> Self {
        Self { schema, refined: false }
    }
}

impl Default for Shape {
    fn default() -> Self {
        json::object([("type", "object".into()), ("properties", json::object([]))]).into()
    }
}

/// Something that the model may call.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase", default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Tool {
    /// Up to 64 letters, digits, `_` and `-`.
    pub name: String,
    /// For the model.
    pub description: String,
    /// Its arguments. The tools that ask a person have their own.
    pub input: Shape,
    /// What a call does, once it may go ahead.
    pub execute: Action,
    /// Whether it exists only for the callers for whom the host's `enabled` says so.
    pub conditional: bool,
    /// Whether a person must approve.
    pub requires_confirmation: Gate,
    /// Whether approvers must, after that.
    pub requires_review: ReviewGate,
    /// Arguments that the person supplies, and the model does not see.
    pub user_input_fields: Vec<String>,
    /// The same, but never stored or shown.
    pub secret_fields: Vec<String>,
    /// Whether an approval may change the arguments.
    pub allow_edit: bool,
    /// Whether an approval may stand for the rest of the run.
    pub allow_remember: bool,
    /// Whether it then covers only the calls for which the host's function gives the same scope.
    pub scoped: bool,
    /// Whether running it twice is harmless.
    pub idempotent: bool,
    /// The deadline of its requests.
    pub expiry: Option<Expiry>,
    /// How long a call may run. After that it is aborted, and its outcome is unknown.
    pub timeout_ms: Option<u64>,
    /// Names the other party that runs it and wrote its schemas, as an MCP server does.
    pub(crate) server: Option<String>,
    /// Its fingerprint, once nothing can change it any more.
    #[serde(skip)]
    pinned: Option<String>,
}

/// What a call does.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Action {
    /// The host runs it.
    Function,
    /// Its result comes as an answer.
    #[default]
    External,
    /// Another agent works on it.
    Agent(Box<Config>),
    /// It asks multiple-choice questions.
    AskUserQuestion {
        /// Whether the person may answer in their own words.
        allow_free_text: bool,
    },
    /// It asks for the fields that the model names.
    GetUserInput,
    /// It asks an open question.
    AskUser,
}

/// Whether a call needs approval. Later variants are stricter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Gate {
    /// No.
    #[default]
    Never,
    /// Unless the host's predicate says `false`.
    Predicate,
    /// Yes.
    Always,
}

// A misspelt `requiresConfirmation` must be refused, whichever deserializer a program uses.
impl<'de> Deserialize<'de> for Config {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        json::strictly(reader, Self::deserialize)
    }
}

impl<'de> Deserialize<'de> for Tool {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let mut tool = json::strictly(reader, Self::deserialize)?;
        if tool.server.is_some() {
            let input = &mut tool.input.schema;
            *input = schema::with_defaults_told(schema::with_patterns_told(input));
        }
        Ok(tool)
    }
}

impl Config {
    pub(crate) fn lease_ms(&self) -> u64 {
        self.lease_ms.unwrap_or(30_000)
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// For sharing between calls, each of which would otherwise fingerprint its tools at every step.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn into_shared(mut self) -> std::rc::Rc<Self> {
        self.tools.iter_mut().for_each(|tool| tool.pinned = tool.fingerprint());
        self.into()
    }

    /// The names of the runs that exist to it.
    pub fn names(&self) -> impl Iterator<Item = Option<&str>> {
        [&self.name].into_iter().chain(&self.former_names).map(Option::as_deref)
    }

    /// This agent, and each sub-agent on the way that these tool names lead.
    pub(crate) fn agents_along(&self, path: &[String]) -> impl DoubleEndedIterator<Item = &Self> {
        (0..=path.len()).filter_map(|depth| self.agent_at(path.get(..depth)?))
    }

    /// Each sub-agent tool on this path and then the tool at its end, with the path to each.
    pub(crate) fn tools_along<'a>(
        &'a self,
        path: &'a [String],
        tool: &'a str,
    ) -> impl Iterator<Item = (&'a [String], &'a Tool)> {
        (0..=path.len()).filter_map(move |depth| {
            let (above, name) = (path.get(..depth)?, path.get(depth).map_or(tool, String::as_str));
            Some((above, self.agent_at(above)?.tool(name)?))
        })
    }

    /// The sub-agent that these tool names lead to.
    pub(crate) fn agent_at(&self, path: &[String]) -> Option<&Self> {
        path.iter().try_fold(self, |agent, name| agent.tool(name)?.agent())
    }
}

impl Tool {
    /// A tool with no arguments and no gate.
    pub fn new(name: &str, execute: Action) -> Self {
        Self { name: name.into(), execute, ..Self::default() }
    }

    pub(crate) fn agent(&self) -> Option<&Config> {
        match &self.execute {
            Action::Agent(agent) => Some(agent),
            _ => None,
        }
    }

    /// Whether asking is all that it does.
    pub(crate) fn only_asks(&self) -> bool {
        !matches!(self.execute, Action::Function | Action::External | Action::Agent(_))
    }

    pub(crate) fn is_secret(&self, field: &str) -> bool {
        self.secret_fields.iter().any(|name| name == field)
    }

    pub(crate) fn is_for_person(&self, field: &str) -> bool {
        self.is_secret(field) || self.user_input_fields.iter().any(|name| name == field)
    }

    /// Changes when its arguments would mean something else. A tool that only asks has none.
    pub(crate) fn fingerprint(&self) -> Option<String> {
        let compute = || format!("{:x}", schema::fingerprint(&self.input.schema));
        self.pinned.clone().or_else(|| (!self.only_asks()).then(compute))
    }
}
