//! A snapshot: `{ "askance": format, "head": head, "log": [entry, ...] }`.

use std::mem;

use serde::Serialize;

use super::import::{Import, Importer};
use super::{FORMAT, corrupt};
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::limits;
use crate::run::{Entry, Run};

/// A whole run.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// Its head.
    pub run: Run,
    /// Its log.
    pub log: Vec<Entry>,
}

impl Snapshot {
    /// Reads a snapshot, however it was formatted on the way.
    ///
    /// # Errors
    /// [`Code::InvalidSnapshot`], [`Code::NewerFormat`] or [`Code::LimitExceeded`].
    pub fn read(text: &str) -> Result<Self, Error> {
        limits::check_size("The snapshot", text.len(), limits::SNAPSHOT_BYTES)
            .map_err(|reason| Code::LimitExceeded.because(reason))?;
        let mut document = json::parse(text).map_err(corrupt)?;
        let log = document.get_mut("log").map(|log| mem::replace(log, Value::Array(Vec::new())));
        let log = log.unwrap_or_default();
        let entries = log.as_array().ok_or_else(|| corrupt("it has no log".into()));
        let parked = |number: u32| {
            let lists = log.as_array()?.iter().filter_map(|entry| entry.get("parked")?.as_array());
            lists.flatten().nth(number as usize)?.as_str().map(Into::into)
        };
        let mut importer = Importer::open(&mut document, &parked)?;
        for entry in entries? {
            importer.read_entry(entry)?;
            let mut records = entry.get("records").and_then(Value::as_array).into_iter().flatten();
            records.try_for_each(|record| importer.read_record(record.clone()))?;
        }
        Ok(Self { run: importer.finish()?.run, log: json::decode(log).map_err(corrupt)? })
    }

    /// The snapshot's text.
    pub fn to_json(&self) -> String {
        json::text(&Document::of(&self.run, &self.log))
    }

    /// What a [`session`](crate::session) needs in order to restore it.
    pub fn import(&self) -> Import {
        let entry_ids = self.log.iter().map(|entry| entry.id.clone()).collect();
        Import { run: self.run.unleased(), entry_ids }
    }
}

/// A snapshot, as it is written.
#[derive(Serialize)]
pub(crate) struct Document<Log> {
    askance: u32,
    head: Run,
    log: Log,
}

impl<Log> Document<Log> {
    pub(crate) fn of(run: &Run, log: Log) -> Self {
        Self { askance: FORMAT, head: run.unleased(), log }
    }
}
