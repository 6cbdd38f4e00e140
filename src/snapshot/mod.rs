//! The stored format: what a store holds for an id, and a whole run as one JSON text.
//!
//! Every head is read here, so this is where one of an earlier format is migrated.

mod document;
mod import;
mod restore;

use serde::{Deserialize, Serialize};

pub use document::Snapshot;
pub use import::Import;
#[cfg(target_arch = "wasm32")]
pub(crate) use {document::Document, import::Importer};

use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::run::{FEATURES, Run, fetch_parked};

/// The format that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 2;

/// What a store holds as a head.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stored {
    /// A run.
    Run(Box<Run>),
    /// What a deleted run left behind.
    Deleted(Tombstone),
}

/// Keeps an old snapshot from bringing back work that was done since. It holds no user data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    v: u32,
    revision: u64,
    /// The id of the deleted run's last entry, or nothing if the run was damaged.
    deleted: String,
}

impl Stored {
    /// Reads a head that [`Stored::to_json`] wrote.
    ///
    /// # Errors
    /// [`Code::NewerFormat`] or [`Code::InvalidSnapshot`].
    pub fn read(head: &str) -> Result<Self, Error> {
        Self::read_beside_log(head, &|_| None)
    }

    /// Reads any stored head. `parked` gives the log's parked call of that number.
    pub(crate) fn read_beside_log(
        head: &str,
        parked: &dyn Fn(u32) -> Option<String>,
    ) -> Result<Self, Error> {
        let head = json::parse(head).map_err(corrupt)?;
        if head.get("deleted").is_none() {
            return read_run(head, parked).map(|run| Self::Run(Box::new(run)));
        }
        check_format(head.get("v"))?;
        check_features(&head)?;
        json::decode(head).map(Self::Deleted).map_err(corrupt)
    }

    /// The whole head, as it can be stored.
    pub fn to_json(&self) -> String {
        match self {
            Self::Run(run) => run.to_json(),
            Self::Deleted(tombstone) => json::text(tombstone),
        }
    }

    /// The head as it is stored beside its log, where its parked calls are.
    pub(crate) fn beside_log(&self) -> impl Serialize {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Head<'a> {
            Run(&'a Run),
            Deleted(&'a Tombstone),
        }
        match self {
            Self::Run(run) => Head::Run(run),
            Self::Deleted(tombstone) => Head::Deleted(tombstone),
        }
    }

    pub(crate) fn tombstone_over(revision: u64, last_entry: String) -> Self {
        Self::Deleted(Tombstone {
            v: FORMAT,
            revision: revision.saturating_add(1),
            deleted: last_entry,
        })
    }

    /// Revisions keep rising, across deletes and restores.
    pub fn revision(&self) -> u64 {
        match self {
            Self::Run(run) => run.revision,
            Self::Deleted(tombstone) => tombstone.revision,
        }
    }

    /// The run, if it exists for an agent with this owner. An agent with none sees every run.
    pub fn run_of(&self, owner: Option<&str>) -> Option<&Run> {
        match self {
            Self::Run(run) if owner.is_none() || run.owner.as_deref() == owner => Some(run),
            _ => None,
        }
    }
}

impl Run {
    /// What to save, with an empty log, in order to delete the run.
    pub fn tombstone(&self) -> Stored {
        Stored::tombstone_over(self.revision, self.last_entry.clone())
    }
}

fn read_run(mut head: Value, parked: &dyn Fn(u32) -> Option<String>) -> Result<Run, Error> {
    check_format(head.get("v"))?;
    check_features(&head)?;
    if let Some(thread) = head.get_mut("thread") {
        fetch_parked(thread, 0, parked).map_err(corrupt)?;
    }
    let mut run: Run =
        json::decode(head).map_err(|reason| corrupt(format!("in its head, {reason}")))?;
    if run.v == 1 && !run.migrate_from_format_1() {
        return Err(corrupt("its head has a member that format 1 does not".into()));
    }
    run.contradiction().map_or(Ok(run), |reason| Err(corrupt(reason)))
}

fn check_features(head: &Value) -> Result<(), Error> {
    let mut required = head.get("requires").and_then(Value::as_array).into_iter().flatten();
    match required.find(|name| !FEATURES.iter().any(|known| *name == known)) {
        None => Ok(()),
        Some(name) => Err(Code::NewerFormat.because(format!(
            "The run requires {name}, which this release does not know. Upgrade Askance."
        ))),
    }
}

fn check_format(version: Option<&Value>) -> Result<u64, Error> {
    match version.and_then(Value::as_u64) {
        None | Some(0) => Err(corrupt("it has no format version".into())),
        Some(version) if version <= FORMAT.into() => Ok(version),
        Some(version) => Err(Code::NewerFormat.because(format!(
            "The run is in format {version}, and this release reads up to {FORMAT}. Upgrade Askance."
        ))),
    }
}

pub(crate) fn corrupt(reason: String) -> Error {
    Code::InvalidSnapshot.because(format!("The saved run is cut or corrupt: {reason}."))
}
