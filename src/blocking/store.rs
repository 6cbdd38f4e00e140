//! Where runs are kept.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

/// A place for runs, each a head that is replaced and a log that grows. Both are JSON text, the
/// same that the npm package's stores hold.
pub trait Store: Send + Sync + 'static {
    /// The run, with its entries from this index on, all as of one revision.
    ///
    /// # Errors
    /// The agent tries again a few times.
    fn load(&self, id: &str, from: usize) -> io::Result<Option<StoredRun>>;

    /// Writes atomically. Gives `false`, and changes nothing, unless the stored revision is the
    /// expected one. The guarantees rest on that.
    ///
    /// # Errors
    /// The agent finds out whether the change landed, and tries again if it did not.
    fn save(&self, change: &Change) -> io::Result<bool>;
}

/// What a store gives back.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StoredRun {
    /// That of the last change.
    pub revision: u64,
    /// That of the last change.
    pub head: String,
    /// The entries.
    pub log: Vec<String>,
}

impl StoredRun {
    /// A run with this revision, this head and these entries.
    pub fn new(revision: u64, head: String, log: Vec<String>) -> Self {
        Self { revision, head, log }
    }
}

/// One write.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The run's id.
    pub id: String,
    /// The revision that must be stored now, or `None` if there must be none.
    pub expected: Option<u64>,
    /// The new one.
    pub revision: u64,
    /// The new head.
    pub head: String,
    /// Whether to drop the stored log, before `append`.
    pub replace: bool,
    /// The new entries.
    pub append: Vec<String>,
    /// JSON to list the run by. At its `wakeAt`, give the run [`Input::Sweep`](crate::run::Input::Sweep).
    pub summary: String,
}

/// Keeps runs for as long as the process lives. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore(Arc<Mutex<BTreeMap<String, StoredRun>>>);

impl Store for MemoryStore {
    fn load(&self, id: &str, from: usize) -> io::Result<Option<StoredRun>> {
        let runs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(runs.get(id).map(|run| {
            StoredRun::new(
                run.revision,
                run.head.clone(),
                run.log.iter().skip(from).cloned().collect(),
            )
        }))
    }

    fn save(&self, change: &Change) -> io::Result<bool> {
        let mut runs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if runs.get(&change.id).map(|run| run.revision) != change.expected {
            return Ok(false);
        }
        let run = runs.entry(change.id.clone()).or_default();
        if change.replace {
            run.log.clear();
        }
        run.log.extend_from_slice(&change.append);
        (run.revision, run.head) = (change.revision, change.head.clone());
        Ok(true)
    }
}
