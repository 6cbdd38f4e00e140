//! A run's log in memory, for a host in Rust. It answers the lookups of [`Io`](super::Io).

use std::collections::BTreeMap;
use std::ops::Range;

use crate::message::{Message, Role};
use crate::request::Request;
use crate::run::{Clip, Entry, Record, Transcript};

/// The entries that a host has loaded or saved.
#[derive(Clone, Debug, Default)]
pub struct Log {
    entries: Vec<Entry>,
    /// By an entry's id and by its tickets, its index.
    places: BTreeMap<String, u32>,
}

impl Log {
    /// Its entries.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Puts these entries in the place of those from the index `from` on.
    pub fn replace_from(&mut self, from: u32, entries: impl IntoIterator<Item = Entry>) {
        if (from as usize) < self.entries.len() {
            self.entries.truncate(from as usize);
            self.places.retain(|_, index| *index < from);
        }
        for entry in entries {
            let index = self.entries.len() as u32;
            self.places
                .extend(entry.tickets.iter().chain([&entry.id]).map(|id| (id.clone(), index)));
            self.entries.push(entry);
        }
    }

    /// See [`Io::find_entry`](super::Io::find_entry).
    pub fn find_entry(&self, id: &str) -> Option<u32> {
        self.places.get(id).copied()
    }

    /// See [`Io::find_key`](super::Io::find_key).
    pub fn find_key(&self, key: &str) -> Option<u32> {
        let index = self.entries.iter().position(|entry| entry.key.as_deref() == Some(key))?;
        Some(index as u32)
    }

    /// See [`Io::parked`](super::Io::parked).
    pub fn parked(&self, number: u32) -> Option<String> {
        self.entries.iter().flat_map(|entry| &entry.parked).nth(number as usize).cloned()
    }

    /// The settled requests, in the order that they were settled.
    pub fn settled(&self) -> impl Iterator<Item = &Request> {
        self.records().filter_map(|record| match record {
            Record::Settled(request) => Some(&**request),
            _ => None,
        })
    }

    /// A sub-agent's transcript, or with `None` the root's.
    pub fn messages<'a>(&'a self, of: Option<&'a str>) -> impl Iterator<Item = &'a Message> {
        self.transcript(of).into_iter().map(|(_, message)| message)
    }

    /// Each message with the place of its record.
    fn transcript(&self, of: Option<&str>) -> Vec<(usize, &Message)> {
        let mut messages = Vec::new();
        for (place, record) in self.records().enumerate() {
            match (record, of) {
                (Record::Message(message), None) => messages.push((place, message)),
                (Record::Rewound(to), None) => messages.truncate(*to as usize),
                (Record::Child { thread, message, .. }, Some(id)) if id == thread => {
                    messages.push((place, message));
                }
                _ => {}
            }
        }
        messages
    }

    /// See [`Environment::read_records`](crate::run::Environment::read_records).
    pub fn records_after(&self, messages: u32) -> impl Iterator<Item = &Record> {
        let last = self.transcript(None).into_iter().take(messages as usize).next_back();
        self.records().skip(last.map_or(0, |(place, _)| place + 1))
    }

    /// What to send to the model.
    pub fn prompt(&self, transcript: &Transcript) -> Vec<Message> {
        let summary = transcript.summary.map(|summary| Message::new(Role::User, summary));
        let range = transcript.from..transcript.to;
        let shown = range.clone().zip(self.messages_in(transcript.thread, range)).flat_map(
            |(index, message)| {
                let clipped =
                    Clip::at(transcript.clips, index).and_then(|clip| clip.apply(message));
                let aside = transcript.asides.iter().find(|aside| aside.before == index);
                let aside = aside.map(|aside| Message::new(Role::User, aside.text.as_str()));
                aside.into_iter().chain([clipped.unwrap_or_else(|| message.clone())])
            },
        );
        summary.into_iter().chain(shown).collect()
    }

    /// See [`Environment::read_messages`](crate::run::Environment::read_messages).
    pub fn messages_in<'a>(
        &'a self,
        of: Option<&'a str>,
        range: Range<u32>,
    ) -> impl Iterator<Item = &'a Message> {
        self.messages(of).take(range.end as usize).skip(range.start as usize)
    }

    fn records(&self) -> impl Iterator<Item = &Record> {
        self.entries.iter().flat_map(|entry| &entry.records)
    }
}
