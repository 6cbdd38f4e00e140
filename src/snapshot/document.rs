//! A snapshot: `{ "askance": format, "head": head, "log": [entry, ...] }`.

use super::{FORMAT, check_format, corrupt, read_run};
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::limits;
use crate::message::Message;
use crate::request::{Request, RequestStatus};
use crate::run::{Entry, Run};
use crate::transcript::Checker;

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
        let log = document.get("log").cloned().unwrap_or_default();
        let run = open(&mut document, None)?;
        Ok(Self { run, log: json::decode(log).map_err(corrupt)? })
    }

    /// The snapshot's text.
    pub fn to_json(&self) -> String {
        format!("{}{}}}", opening(&self.run), json::text(&self.log))
    }
}

/// A snapshot's text up to its log, which a host can then add without passing it through here.
pub(crate) fn opening(run: &Run) -> String {
    format!(r#"{{"askance":{FORMAT},"head":{},"log":"#, run.unleased().to_json())
}

/// Checks a snapshot and returns its head. A host that has left plain messages out of the log
/// tells how many `messages` the root's transcript really has.
pub(crate) fn open(document: &mut Value, messages: Option<u32>) -> Result<Run, Error> {
    if document.get("askance").is_none() {
        return Err(Code::InvalidSnapshot.because("This is not a snapshot of an Askance run."));
    }
    check_format(document.get("askance"))?;
    let run = read_run(document.get_mut("head").map(Value::take).unwrap_or_default())?;
    crate::run::check_id(&run.id).map_err(|error| corrupt(error.message))?;

    let log = document.get_mut("log").and_then(Value::as_array_mut);
    let log = log.ok_or_else(|| corrupt("it has no log".into()))?;
    let mut reader = LogReader::default();
    for (index, entry) in log.iter_mut().enumerate() {
        check_format(entry.get("v"))?;
        reader
            .read_entry(entry)
            .map_err(|reason| corrupt(format!("in entry {index}, {reason}")))?;
    }
    let is_entry = |entry: Option<&Value>, id: &str| {
        entry.and_then(|entry| entry.get("id")).is_some_and(|found| found == id)
    };
    let is_whole = log.len() == run.entries as usize
        && is_entry(log.first(), &run.first_entry)
        && is_entry(log.last(), &run.last_entry)
        && messages.unwrap_or(reader.messages) == run.message_count()
        && reader.transcript.open.iter().rev().eq(run.open_calls());
    if is_whole {
        Ok(run.unleased())
    } else {
        Err(corrupt("its log does not match its head".into()))
    }
}

#[derive(Default)]
struct LogReader {
    transcript: Checker,
    messages: u32,
}

impl LogReader {
    fn read_entry(&mut self, entry: &mut Value) -> Result<(), String> {
        let is_stamped = entry.get("id").is_some_and(Value::is_string)
            && entry.get("at").is_some_and(Value::is_number);
        let records = entry.get_mut("records").and_then(Value::as_array_mut).filter(|_| is_stamped);
        records
            .ok_or("the id, time or records are missing")?
            .iter_mut()
            .try_for_each(|record| self.read_record(record))
    }

    fn read_record(&mut self, record: &mut Value) -> Result<(), String> {
        let only = record.as_object_mut().filter(|members| members.len() == 1);
        let (kind, body) =
            only.and_then(|members| members.iter_mut().next()).ok_or("a record is malformed")?;
        let has_text = |key| body.get(key).is_some_and(Value::is_string);
        let is_sound = match kind.as_str() {
            "message" => {
                self.messages = self.messages.saturating_add(1);
                return self.transcript.read(&json::decode(body.take())?);
            }
            "child" => {
                has_text("thread")
                    && json::decode::<Message>(json::take(body, "message").unwrap_or_default())
                        .is_ok()
            }
            "settled" => json::decode::<Request>(body.take())?.status != RequestStatus::Pending,
            "started" | "finished" | "late" => has_text("callId") && has_text("tool"),
            "compacted" => has_text("summary"),
            "opened" | "status" => body.is_string(),
            _ => false,
        };
        if is_sound { Ok(()) } else { Err(format!("the record \"{kind}\" is malformed")) }
    }
}
