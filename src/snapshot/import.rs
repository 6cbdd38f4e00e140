//! Checks a snapshot piece by piece, so that a host need not hold its whole log in this crate.

use super::{check_format, corrupt, read_run};
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::message::Message;
use crate::request::{Request, RequestStatus};
use crate::run::{Decision, Run, check_id};
use crate::transcript::Checker;

/// A checked snapshot, without its log.
#[derive(Clone, Debug)]
pub struct Import {
    pub(crate) run: Run,
    pub(crate) entry_ids: Vec<String>,
}

pub(crate) struct Importer {
    import: Import,
    pub(crate) transcript: Checker,
    parked: usize,
    /// Of the entry that was read last.
    format: u64,
}

impl Importer {
    /// Takes the head out of a snapshot. The entries of its log are to be read after this.
    /// `parked` gives that log's parked call of a number.
    pub(crate) fn open(
        document: &mut Value,
        parked: &dyn Fn(u32) -> Option<String>,
    ) -> Result<Self, Error> {
        if document.get("askance").is_none() {
            return Err(Code::InvalidSnapshot.because("This is not a snapshot of an Askance run."));
        }
        check_format(document.get("askance"))?;
        let run = read_run(document.get_mut("head").map(Value::take).unwrap_or_default(), parked)?;
        check_id(&run.id).map_err(|error| corrupt(error.message))?;
        if !document.get("log").is_some_and(Value::is_array) {
            return Err(corrupt("it has no log".into()));
        }
        let import = Import { run: run.unleased(), entry_ids: Vec::new() };
        Ok(Self { import, transcript: Checker::default(), parked: 0, format: 0 })
    }

    /// Reads an entry but for its records, which are to be read after this.
    pub(crate) fn read_entry(&mut self, entry: &Value) -> Result<(), Error> {
        self.format = check_format(entry.get("v"))?;
        let id = entry.get("id").and_then(Value::as_str);
        self.import.entry_ids.push(id.unwrap_or_default().into());
        let is_texts = |key| {
            entry.get(key).is_none_or(|list| {
                list.as_array().is_some_and(|items| items.iter().all(Value::is_string))
            })
        };
        self.parked += entry.get("parked").and_then(Value::as_array).map_or(0, Vec::len);
        let is_whole = id.is_some()
            && entry.get("at").is_some_and(Value::is_number)
            && entry.get("records").is_some_and(Value::is_array);
        match (is_whole, is_texts("parked") && is_texts("tickets")) {
            (false, _) => Err(self.refusal("the id, time or records are missing")),
            (_, false) => Err(self.refusal("its tickets or parked calls are malformed")),
            _ => Ok(()),
        }
    }

    pub(crate) fn read_record(&mut self, mut record: Value) -> Result<(), Error> {
        self.check_record(&mut record).map_err(|reason| self.refusal(&reason))
    }

    /// Refuses the snapshot for something in the entry that was read last.
    pub(crate) fn refusal(&self, reason: &str) -> Error {
        corrupt(format!("in entry {}, {reason}", self.import.entry_ids.len().saturating_sub(1)))
    }

    pub(crate) fn finish(self) -> Result<Import, Error> {
        let Import { run, entry_ids } = &self.import;
        let is_whole = entry_ids.len() == run.entries as usize
            && entry_ids.first() == Some(&run.first_entry)
            && entry_ids.last() == Some(&run.last_entry)
            && self.parked == run.parked as usize
            && self.transcript.tally.messages == run.message_count()
            && self.transcript.open.iter().rev().eq(run.open_calls());
        if is_whole {
            Ok(self.import)
        } else {
            Err(corrupt("its log does not match its head".into()))
        }
    }

    fn check_record(&mut self, record: &mut Value) -> Result<(), String> {
        let only = record.as_object_mut().filter(|members| members.len() == 1);
        let (kind, body) =
            only.and_then(|members| members.iter_mut().next()).ok_or("a record is malformed")?;
        let has_text = |key| body.get(key).is_some_and(Value::is_string);
        let is_sound = match kind.as_str() {
            "message" => return self.transcript.read(&json::decode(body.take())?),
            "rewound" => return self.transcript.rewind(json::decode(body.take())?),
            "child" => {
                has_text("thread")
                    && json::decode::<Message>(json::take(body, "message").unwrap_or_default())
                        .is_ok()
            }
            "settled" => json::decode::<Request>(body.take())?.status != RequestStatus::Pending,
            "started" | "finished" | "late" => has_text("callId") && has_text("tool"),
            "compacted" => has_text("summary"),
            "model" => body.get("usage").is_some_and(Value::is_object),
            "opened" | "updated" | "status" => body.is_string(),
            "decided" => json::decode::<Decision>(body.take()).is_ok(),
            // Since format 2, a later release may add records.
            _ => self.format > 1,
        };
        if is_sound { Ok(()) } else { Err(format!("the record \"{kind}\" is malformed")) }
    }
}
