//! All that can happen to a run, and what the machine may ask of its surroundings meanwhile.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::call::Rechecks;
use super::effect::{Effect, Job};
use super::entry::Record;
use super::head::Failure;
use super::secrets::Secrets;
use crate::config::Config;
use crate::json::{self, Value};
use crate::message::{Message, ModelTurn, Reply};
use crate::request::{Answer, NeedsInput, Request};
use crate::schema::{Issue, Patterns};
use crate::transcript::Tally;

/// What the machine cannot know by itself.
pub trait Environment: Patterns {
    /// A random id of letters and digits, at least nine long, that was never given before.
    fn new_id(&self) -> String;

    /// The request with this id, if the run's log has it as settled.
    fn settled(&self, request: &str) -> Option<Request>;

    /// Shows `visit` these messages of a sub-agent's transcript, or with `None` of the root's.
    /// Without them, a transcript that is too long for the model cannot be clipped.
    fn read_messages(
        &self,
        _thread: Option<&str>,
        _range: Range<u32>,
        _visit: &mut dyn FnMut(&Message),
    ) {
    }

    /// Shows `visit` the log's records that follow the first so many messages of the root's
    /// transcript. A host that rewinds runs must have this, and [`Environment::read_messages`].
    fn read_records(&self, _after_messages: u32, _visit: &mut dyn FnMut(&Record)) {}

    /// The end of a [`Task::Validate`](super::Task::Validate), if the host has it without waiting.
    /// That spares a save. Otherwise the task comes back as an effect, with the same ticket.
    fn validate_at_once(&self, _effect: &Effect) -> Option<Completion> {
        None
    }

    /// A JSON number as the host's code would get it. By default, as the nearest double.
    fn round(&self, number: &str) -> String {
        number.parse::<f64>().map_or_else(|_| String::new(), |double| format!("{double:e}"))
    }
}

/// The surroundings of one transition.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The agent, checked by [`Config::prepare`].
    pub config: &'a Config,
    /// Ids, patterns and the log.
    pub env: &'a dyn Environment,
    /// Milliseconds since the epoch.
    pub now: u64,
}

/// One caller's dealings with one run. It lives in memory only.
pub struct Driver {
    pub(crate) token: String,
    pub(crate) drives: bool,
    /// Whether it takes on notices, if the agent has `notify`.
    pub(crate) notifies: bool,
    /// Whether it may take a lease that has expired. Only at its start: see `Step::take_lease`.
    pub(crate) takes_over: bool,
    /// The token of another drive that is at work, whatever the clock says of its lease.
    pub(crate) known_alive: Option<String>,
    /// Whether a lease holds until its end, however far ahead that is.
    pub(crate) trusts_far_leases: bool,
    /// Who is calling. With a message or an answer, they become one of the run's requesters.
    pub(crate) actor: Option<String>,
    /// Whose runs it may see, if not the configuration's owner's.
    pub(crate) owner: Option<String>,
    pub(crate) secrets: Secrets,
    pub(super) rechecks: Rechecks,
}

impl Driver {
    /// Takes the lease when the run has work and nobody else is at it. The token must be new.
    pub fn new(token: String) -> Self {
        Self {
            token,
            drives: true,
            notifies: true,
            takes_over: true,
            known_alive: None,
            trusts_far_leases: false,
            actor: None,
            owner: None,
            secrets: Secrets::default(),
            rechecks: Rechecks::default(),
        }
    }

    /// Records inputs, and runs nothing but its own notices.
    pub fn passive(token: String) -> Self {
        Self { drives: false, ..Self::new(token) }
    }
}

/// How a run begins.
#[derive(Clone, Debug)]
pub struct Start {
    /// Up to 256 bytes of text.
    pub id: String,
    /// An object, saved with the run.
    pub metadata: Option<Value>,
    /// The transcript so far.
    pub history: History,
}

/// The messages that a run begins with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum History {
    /// They are checked, and go into the first entry.
    Messages(Vec<Message>),
    /// The host has checked this many, and puts them into the first entry itself.
    #[deprecated = "`compact` cannot count these messages. Use `Messages`."]
    Held(u32),
    /// The wasm host's: it has had them checked piece by piece, and puts them into the first entry.
    #[doc(hidden)]
    Tallied(Tally),
    /// No conversation: the run is this one call, and completes with its result.
    Call {
        /// One of the agent's tools.
        tool: String,
        /// An object.
        args: Value,
    },
}

/// Something that happens to a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "`Done` is released, and cannot be boxed")]
pub enum Input {
    /// Records answers, all or none.
    Answer(Vec<Answer>),
    /// Records any answers, and lets a failed run try again.
    Resume {
        /// As for [`Input::Answer`].
        answers: Vec<Answer>,
        /// The content of a user message, which follows the results.
        message: Option<Value>,
    },
    /// The next user message.
    Send {
        /// A string, or a list of parts.
        content: Value,
        /// Whether it waits for pending requests, instead of superseding them.
        queue: bool,
    },
    /// Drops a user message and all that follows it, and goes on from there.
    Rewind {
        /// Its index in the transcript.
        before: u32,
        /// What takes its place. Default: the same message.
        message: Option<Value>,
    },
    /// Completes the run as soon as what has started has finished.
    Stop,
    /// Ends the run for good.
    Cancel {
        /// Kept with the run.
        reason: Option<String>,
    },
    /// An effect has ended.
    Done(Job, Completion),
    /// Time has passed: deadlines are checked, and the driver's lease is renewed.
    Tick,
    /// A tick that also takes on the notices that nobody delivered.
    Sweep,
    /// The drive with this token is over, so nobody need wait out its lease.
    Release {
        /// The drive's token.
        token: String,
        /// If known, the tickets of all the tools that it began and has no saved result for.
        begun: Option<Vec<String>>,
    },
}

/// How an effect ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Completion {
    /// The model replied.
    Reply(#[cfg_attr(test, ts(type = "unknown"))] Reply),
    /// The host wrote a summary.
    Summary(String),
    /// The host's validator decided.
    Verdict(Verdict),
    /// The predicate, or the function of another check, returned this.
    Gate(Value),
    /// The tool returned this content: a string, or a list of parts.
    Result(Value),
    /// The tool returned this value. The model reads it as JSON, or as it is if it is a string.
    Value(Value),
    /// The effect returned something that cannot be handed in.
    Unusable(Failure),
    /// The tool needs input.
    NeedsInput(#[cfg_attr(test, ts(type = "unknown"))] NeedsInput),
    /// The tool cannot tell what it did, for this reason.
    Unknown(String),
    /// The notice was delivered.
    Notified,
    /// The driver gave the effect up. A model had written this much.
    Interrupted(String),
    /// The effect threw.
    Failed(Failure),
    /// The tool returned a value whose JSON is this text. Unlike a `Value`, it need not be parsed.
    Json(String),
    /// The model replied. Unlike a `Reply`, this also tells what the call cost.
    Turn(#[cfg_attr(test, ts(type = "unknown"))] Box<ModelTurn>),
    /// No policy has an objection.
    Allowed,
    /// The notifier wants this state with the request's next notice.
    Kept {
        /// Any JSON.
        state: Value,
        /// Whether it then delivered the notice.
        delivered: bool,
    },
    /// The model's reply cannot be handed in, but it cost what this turn says.
    Wasted(Failure, #[cfg_attr(test, ts(type = "unknown"))] Box<ModelTurn>),
    /// The model replied, and had not been shown all of its agent's tools.
    Restricted {
        /// The reply.
        #[cfg_attr(test, ts(type = "unknown"))]
        turn: Box<ModelTurn>,
        /// The [conditional](crate::config::Tool::conditional) tools that were not enabled.
        hidden: Vec<String>,
    },
}

/// What the host's validator made of a value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields)]
pub struct Verdict {
    /// Empty if the value is valid.
    pub issues: Vec<Issue>,
    /// The value, normalised.
    #[serde(deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// Whether `value` lacks secrets that are yet to come, or has stand-ins for what is not JSON.
    pub lossy: bool,
    /// The schema as of now, if the host computes defaults. They go into input that is parsed again.
    #[serde(deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
}

impl Completion {
    pub(super) fn hidden_tools(&self) -> &[String] {
        if let Self::Restricted { hidden, .. } = self { hidden } else { &[] }
    }

    /// A validator that fails has not accepted the value.
    pub(crate) fn to_verdict(&self) -> Verdict {
        let refuse = |why: &str| Verdict {
            issues: vec![Issue { path: String::new(), message: why.into() }],
            ..Verdict::default()
        };
        match self {
            Self::Verdict(verdict) => match &verdict.value {
                Some(value) if json::depth(value) > crate::limits::NESTING => {
                    refuse("is nested too deeply")
                }
                _ => verdict.clone(),
            },
            Self::Failed(failure) | Self::Unusable(failure) => refuse(&failure.message),
            _ => refuse("could not be validated"),
        }
    }
}
