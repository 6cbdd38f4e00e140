//! Server-sent events, from bytes that may be split anywhere.

use std::mem::take;

use super::Failure;

/// The most that one event, or a whole JSON body, may hold.
pub(super) const MAX_EVENT_BYTES: usize = 8 << 20;

pub(super) struct Event {
    pub name: String,
    pub data: String,
}

#[derive(Default)]
pub(super) struct Reader {
    line: Vec<u8>,
    after_cr: bool,
    name: String,
    data: String,
}

impl Reader {
    /// Consumes `bytes` up to the end of the next event, if there is one.
    pub fn next(&mut self, bytes: &mut &[u8]) -> Result<Option<Event>, Failure> {
        while !bytes.is_empty() {
            if take(&mut self.after_cr) {
                *bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
            }
            let end = bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            let (text, rest) =
                end.and_then(|end| bytes.split_at_checked(end)).unwrap_or((bytes, &[]));
            if self.data.len() + self.line.len() + text.len() > MAX_EVENT_BYTES {
                return Err(Failure::limit("8 MiB in one event"));
            }
            self.line.extend_from_slice(text);
            *bytes = rest;
            let Some(terminator) = bytes.split_off_first() else { break };
            self.after_cr = *terminator == b'\r';
            if let Some(event) = self.end_line() {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    /// The last event of a stream that ends without a blank line.
    pub fn finish(&mut self) -> Option<Event> {
        self.end_line().or_else(|| self.end_line())
    }

    /// How much of a line has arrived. Comments, which only keep a connection open, do not count.
    pub fn unfinished(&self) -> usize {
        if self.line.starts_with(b":") { 0 } else { self.line.len() }
    }

    fn end_line(&mut self) -> Option<Event> {
        let line = take(&mut self.line);
        if line.is_empty() {
            let event = Event { name: take(&mut self.name), data: take(&mut self.data) };
            return (!event.data.trim().is_empty()).then_some(event);
        }
        let line = String::from_utf8_lossy(&line);
        let (field, value) = line.split_once(':')?;
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field.trim_start_matches('\u{feff}') {
            "event" => self.name = value.trim().into(),
            // Older builds of llama.cpp make up a field for errors.
            "error" => (self.name, self.data) = ("error".into(), value.into()),
            "data" => self.data.extend([value, "\n"]),
            _ => {}
        }
        None
    }
}
