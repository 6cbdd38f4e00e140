//! All that passes between a session and its host.

use serde::Serialize;

use crate::error::Error;
use crate::json::{self, Value};
use crate::request::{Answer, Request};
use crate::run::{Completion, Effect, Entry, Environment, Run, View};
use crate::snapshot::Stored;

/// A session's host. It holds the run's log, as far as that has been loaded or saved.
///
/// [`Action::Load`], [`Action::Save`], [`Action::Authorize`] and [`Action::CheckDriver`] are
/// requests, and each has one reply. A new request replaces the one before it: the host drops that
/// one's reply. It changes its log only when it gives a reply from [`Io::next`].
pub trait Io: Environment {
    /// Begins an action, and does not wait for it.
    fn act(&self, action: Action<'_>);

    /// The next thing that has happened.
    fn next(&self) -> impl Future<Output = Event>;

    /// Milliseconds since the epoch, or `None` if the clock fails.
    fn now(&self) -> Option<u64>;

    /// How many entries its log has.
    fn log_len(&self) -> u32;

    /// The id of the entry at this index.
    fn entry_id(&self, index: u32) -> Option<String>;

    /// The index of the entry that has this as its id, or among its [`Entry::tickets`].
    fn find_entry(&self, id: &str) -> Option<u32>;

    /// The index of the entry that has this [`Entry::key`].
    fn find_key(&self, key: &str) -> Option<u32>;

    /// Of all the log's [`Entry::parked`] in order, the one with this number.
    fn parked(&self, number: u32) -> Option<String>;

    /// What [`Action::Keep`] has left with this process, for this run.
    fn kept(&self) -> Vec<String>;

    /// Whether the caller has asked the session to halt. [`Event::Halted`] comes too.
    fn is_halted(&self) -> bool {
        false
    }

    /// The text that the model call with this ticket has streamed so far.
    fn draft(&self, _ticket: &str) -> String {
        String::new()
    }
}

/// What a session asks of its host. A host may pass over one that it does not know.
#[derive(Debug)]
#[non_exhaustive]
pub enum Action<'a> {
    /// Read the head, and the entries from this index on, in place of those that the log has there.
    /// The reply is [`Event::Loaded`], [`Event::Unchanged`] or [`Event::StoreFailed`].
    #[non_exhaustive]
    Load {
        /// The index.
        from: u32,
        /// The revision that the session has.
        known: Option<u64>,
    },
    /// The reply is [`Event::Saved`] or [`Event::StoreFailed`]. What was saved joins the log.
    Save(Change<'a>),
    /// Ask whether each answer may come in, until one may not. The reply is [`Event::Authorized`].
    #[non_exhaustive]
    Authorize {
        /// As it is before them.
        run: &'a Run,
        /// The answers.
        attempts: &'a [Attempt],
    },
    /// Say what is known of the drive with this token. The reply is [`Event::Liveness`].
    CheckDriver(&'a str),
    /// Begin these. Each ends in one [`Event::Done`].
    #[non_exhaustive]
    Perform {
        /// As it was saved.
        run: &'a Run,
        /// The work.
        effects: &'a [Effect<'a>],
    },
    /// Ask the effect with this ticket to stop. A tool's end must still be told.
    Abort(&'a str),
    /// The reply of the model call with this ticket is about to be saved, in place of its draft.
    EndDraft(&'a str),
    /// Tell the run's listeners how far a tool has come. Nothing is saved.
    #[non_exhaustive]
    ShowProgress {
        /// The tool's.
        ticket: &'a str,
        /// What [`Event::Progress`] brought, without its secrets.
        progress: &'a Value,
    },
    /// Give [`Event::Timer`] after a while.
    #[non_exhaustive]
    SetTimer {
        /// Unique within the session.
        timer: u32,
        /// How long to wait.
        ms: u32,
    },
    /// This timer is no longer needed.
    ClearTimer(u32),
    /// The run was saved: tell its listeners, and give other sessions [`Event::Changed`].
    #[non_exhaustive]
    Announce {
        /// The index of the entry whose records are the events, if the save had one.
        entry: Option<u32>,
        /// The pending requests, if that entry may have opened or updated one.
        pending: &'a [&'a Request],
    },
    /// What the caller brought is saved, and nothing has been begun.
    Accepted(&'a Run),
    /// Hold this in memory for the next session on the run, since the store would not take it.
    #[non_exhaustive]
    Keep {
        /// Its name, for [`Action::Forget`]. It replaces what was kept under that name.
        id: &'a str,
        /// What [`Io::kept`] is to give back. It may hold secrets.
        work: &'a str,
        /// Whether it has a tool's result. Other work only saves time, and may be dropped.
        has_results: bool,
    },
    /// Drop what was kept under this name.
    Forget(&'a str),
    /// The caller's result: the run, if there is one.
    Finish(Result<Option<&'a Run>, Error>),
}

/// One atomic write, on condition that the stored revision is `expected`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Change<'a> {
    /// `None` if nothing may be stored under the run's id.
    pub expected: Option<u64>,
    /// What to append to the log.
    pub entry: Option<&'a Entry>,
    /// What else to append, which the host holds.
    pub imported: Option<Imported>,
    pub(crate) run_id: &'a str,
    pub(crate) head: &'a Stored,
}

/// Part of a save that never passed through the session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Imported {
    /// The history, as records before the entry's own. Only the wasm host holds one.
    #[doc(hidden)]
    History,
    /// The snapshot's entries, from this index on.
    LogFrom(u32),
}

/// What a store keeps for listing.
#[derive(Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "there is only ever one at a time")]
pub enum Summary<'a> {
    /// See [`Run::summary`].
    Run(View<'a>),
    /// It is in no list.
    #[non_exhaustive]
    Deleted {
        /// The run's id.
        id: &'a str,
        /// The tombstone's.
        revision: u64,
        /// `deleted`
        status: &'static str,
    },
}

impl Change<'_> {
    /// The new revision.
    pub fn revision(&self) -> u64 {
        self.head.revision()
    }

    /// The new head.
    pub fn head(&self) -> String {
        json::text(&self.head.beside_log())
    }

    /// Whether the stored log is to be dropped.
    pub fn deletes(&self) -> bool {
        matches!(self.head, Stored::Deleted(_))
    }

    /// What to keep for listing.
    pub fn summary(&self) -> Summary<'_> {
        match self.head {
            Stored::Run(run) => Summary::Run(run.summary()),
            _ => Summary::Deleted { id: self.run_id, revision: self.revision(), status: "deleted" },
        }
    }
}

/// An answer that wants to come in.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// What it answers.
    pub request: Request,
    /// Without its secrets.
    pub answer: Answer,
}

/// What a host tells its session.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// The store's revision and the head, if it has any under the id.
    Loaded(Option<(u64, String)>),
    /// The stored revision is the known one.
    Unchanged,
    /// Whether the stored revision was the expected one.
    Saved(bool),
    /// The store threw, so a save may or may not have landed.
    StoreFailed {
        /// Its words.
        reason: String,
        /// Whether trying again could help.
        may_pass: bool,
    },
    /// How many of the attempts were let in before one was not.
    Authorized(usize),
    /// What is known of the drive that was asked about.
    Liveness(Liveness),
    /// The effect with this ticket has ended.
    Done(String, Completion),
    /// The tool with this ticket says how far it has come. The host limits how often, and how much.
    Progress(String, Value),
    /// This timer's time is up.
    Timer(u32),
    /// Someone else has saved the run. Without this, the session finds out by polling.
    Changed,
    /// The caller has asked the session to halt.
    Halted,
}

/// What a host knows of a drive, apart from what the clock says of its lease.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Liveness {
    /// It is at work in this very process.
    Alive,
    /// Its process or tab has ended.
    Gone,
    /// Only its lease can tell.
    Unknown,
}
