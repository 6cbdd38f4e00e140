//! Has a history or a snapshot checked, a few pieces at a time.

use super::protocol::Piece;
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::message::Message;
use crate::snapshot::{self, Import, Importer};
use crate::transcript::{Checker, Tally};

/// Gives the JSON of the next few pieces.
type Source<'a> = &'a dyn Fn() -> Option<String>;

fn read_all(
    source: Source,
    unreadable: fn(String) -> Error,
    mut read: impl FnMut(Piece) -> Result<(), Error>,
) -> Result<(), Error> {
    while let Some(pieces) = source().map(|text| json::read::<Vec<Piece>>(&text)) {
        pieces.map_err(unreadable)?.into_iter().try_for_each(&mut read)?;
    }
    Ok(())
}

pub(super) fn history(source: Source) -> Result<Tally, Error> {
    let mut checker = Checker::default();
    // Held back, since the last one has rules of its own.
    let mut last: Option<Message> = None;
    let too_deep = |reason| Code::LimitExceeded.because(format!("The input is {reason}."));
    read_all(source, too_deep, |piece| {
        if let Some(message) = last.take() {
            checker.read(&message).map_err(|reason| checker.refusal(&reason))?;
        }
        match piece {
            Piece::Texts { roles, bytes } => {
                checker.read_texts(roles, bytes).map_err(|reason| checker.refusal(&reason))?;
            }
            Piece::Record(mut record) => {
                let message = record.get_mut("message").map(Value::take).unwrap_or_default();
                last = Some(json::decode(message).map_err(|reason| checker.refusal(&reason))?);
            }
            _ => {}
        }
        Ok(())
    })?;
    checker.finish(last.as_ref())
}

pub(super) fn snapshot(
    source: Source,
    parked: &dyn Fn(u32) -> Option<String>,
) -> Result<Import, Error> {
    let mut importer: Option<Importer> = None;
    read_all(source, snapshot::corrupt, |piece| match (piece, &mut importer) {
        (Piece::Document(mut document), _) => {
            Importer::open(&mut document, parked).map(|opened| importer = Some(opened))
        }
        (Piece::Entry(entry), Some(importer)) => importer.read_entry(&entry),
        (Piece::Record(record), Some(importer)) => importer.read_record(record),
        (Piece::Texts { roles, bytes }, Some(importer)) => {
            importer.transcript.read_texts(roles, bytes).map_err(|reason| importer.refusal(&reason))
        }
        (_, None) => Ok(()),
    })?;
    importer.ok_or_else(|| snapshot::corrupt("it is empty".into()))?.finish()
}
