//! The stored format: what a store holds for an id, and a whole run as one JSON text.
//!
//! Everything stored is read here, so this is where a later format will migrate an earlier one.

mod document;
mod restore;

use serde::{Deserialize, Serialize};

pub use document::Snapshot;
#[cfg(target_arch = "wasm32")]
pub(crate) use document::{open, opening};

use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::run::Run;

/// The format that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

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
#[serde(deny_unknown_fields)]
pub struct Tombstone {
    v: u32,
    revision: u64,
    /// The id of the deleted run's last entry.
    deleted: String,
}

impl Stored {
    /// Reads a stored head.
    ///
    /// # Errors
    /// [`Code::NewerFormat`] or [`Code::InvalidSnapshot`].
    pub fn read(head: &str) -> Result<Self, Error> {
        let head = json::parse(head).map_err(corrupt)?;
        if head.get("deleted").is_none() {
            return read_run(head).map(|run| Self::Run(Box::new(run)));
        }
        check_format(head.get("v"))?;
        json::decode(head).map(Self::Deleted).map_err(corrupt)
    }

    /// The head, as it is stored.
    pub fn to_json(&self) -> String {
        match self {
            Self::Run(run) => run.to_json(),
            Self::Deleted(tombstone) => json::text(tombstone),
        }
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
        let revision = self.revision.saturating_add(1);
        Stored::Deleted(Tombstone { v: FORMAT, revision, deleted: self.last_entry.clone() })
    }
}

fn read_run(head: Value) -> Result<Run, Error> {
    check_format(head.get("v"))?;
    let run: Run =
        json::decode(head).map_err(|reason| corrupt(format!("in its head, {reason}")))?;
    run.contradiction().map_or(Ok(run), |reason| Err(corrupt(reason)))
}

fn check_format(version: Option<&Value>) -> Result<(), Error> {
    match version.and_then(Value::as_u64) {
        None | Some(0) => Err(corrupt("it has no format version".into())),
        Some(version) if version <= FORMAT.into() => Ok(()),
        Some(version) => Err(Code::NewerFormat.because(format!(
            "The run is in format {version}, and this release reads up to {FORMAT}. Upgrade Askance."
        ))),
    }
}

pub(crate) fn corrupt(reason: String) -> Error {
    Code::InvalidSnapshot.because(format!("The saved run is cut or corrupt: {reason}."))
}
