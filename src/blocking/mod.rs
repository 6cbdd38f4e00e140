//! An agent for Rust programs, on threads. You supply a [`Store`] and the agent's [`Code`], and get
//! the same guarantees as the npm package, from the same [`session`](crate::session).
//!
//! Each method blocks until the run pauses or ends. This is the only part of the crate that has a
//! clock, threads or randomness.
#![allow(clippy::disallowed_methods, reason = "this is a host")]

mod code;
mod effects;
mod host;
mod store;
mod system;

use std::sync::{Arc, Mutex};

pub use code::{Code, Prompt, ToolContext, ToolQuery};
pub use store::{Change, MemoryStore, Store, StoredRun};

use crate::config::Config;
use crate::error::Error;
use crate::json::Value;
use crate::message::{Message, Role};
use crate::request::Answer;
use crate::run::{Entry, History, Input, Run};
use crate::session::{Command, Log, Verb};
use crate::snapshot::Snapshot;

/// A checked configuration, with its code and its store. Clones share all three.
#[derive(Clone)]
pub struct Agent(Arc<Shared>);

struct Shared {
    config: Config,
    code: Box<dyn Code>,
    store: Box<dyn Store>,
    memory: Mutex<host::ProcessMemory>,
}

/// A run, as it was last saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedRun {
    /// Where it stands, and what it waits for.
    pub run: Run,
    /// Its messages and its settled requests.
    pub log: Log,
}

impl SavedRun {
    /// The whole run, for [`Agent::restore`] or the npm package's `restore`.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { run: self.run.unleased(), log: self.log.entries().to_vec() }
    }
}

impl Agent {
    /// Checks the configuration. Its `model` is set, since the code has one.
    ///
    /// # Errors
    /// If the configuration cannot be used.
    pub fn new(mut config: Config, code: impl Code, store: impl Store) -> Result<Self, Error> {
        config.model = true;
        config.prepare(&system::Regexes)?;
        let (code, store) = (Box::new(code), Box::new(store));
        Ok(Self(Arc::new(Shared { config, code, store, memory: Mutex::default() })))
    }

    /// A command for [`Agent::serve`], on which to set an owner or an idempotency key.
    pub fn command(&self, run_id: &str, verb: Verb) -> Command {
        Command { authorizes: true, ..Command::new(run_id.into(), system::new_id(), verb) }
    }

    /// Carries out any command but a restore. Gives the run, if there is one.
    ///
    /// # Errors
    /// If the command is refused, or the store fails. So do the methods that are short for this.
    pub fn serve(&self, command: Command) -> Result<Option<SavedRun>, Error> {
        host::serve(&self.0, command, Vec::new())
    }

    /// Starts a run from a user's message, under an id that must be free.
    pub fn run(&self, run_id: &str, message: impl Into<Value>) -> Result<SavedRun, Error> {
        let history = History::Messages(vec![Message::new(Role::User, message)]);
        self.ending_in_run(run_id, Verb::Start { history, metadata: None }, Vec::new())
    }

    /// Saves any answers, and drives the run.
    pub fn resume(&self, run_id: &str, answers: Vec<Answer>) -> Result<SavedRun, Error> {
        self.apply(run_id, Input::Resume { answers, message: None })
    }

    /// Saves any other input: a message, a stop, a cancel or a sweep. See [`Verb::Apply`].
    pub fn apply(&self, run_id: &str, input: Input) -> Result<SavedRun, Error> {
        self.ending_in_run(run_id, Verb::Apply(input), Vec::new())
    }

    /// Reads a run.
    pub fn get(&self, run_id: &str) -> Result<Option<SavedRun>, Error> {
        self.serve(self.command(run_id, Verb::Get))
    }

    /// Puts a snapshot into the store.
    pub fn restore(&self, snapshot: Snapshot) -> Result<SavedRun, Error> {
        let verb = Verb::Restore(Box::new(snapshot.import()));
        self.ending_in_run(snapshot.run.id(), verb, snapshot.log)
    }

    fn ending_in_run(&self, id: &str, verb: Verb, log: Vec<Entry>) -> Result<SavedRun, Error> {
        host::serve(&self.0, self.command(id, verb), log)?.ok_or_else(|| Error::unknown_run(id))
    }
}
