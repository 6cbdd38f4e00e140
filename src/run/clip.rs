//! Clipping: what a model is shown of a transcript that is too long for it. The log stays whole.

use serde::{Deserialize, Serialize};

use crate::json::{self, Value};
use crate::limits;
use crate::message::{FileSource, Message, Part, Role};

/// No message is cut to less, so that the model can still tell what it was.
const LEAST_BYTES: u64 = 256;
/// What was said cannot be fetched again as a result can, so it may be this many times as long.
const WORDS_PER_RESULT: u64 = 16;
/// An image takes few tokens for its bytes, but a request has a limit in bytes too.
const IMAGE_BYTES: u64 = 4096;
const IMAGE_DISCOUNT: u64 = 16;
/// A guess at a file of which we have only the address.
const LINKED_FILE_BYTES: u64 = 1 << 18;

const WHY: &str = ": the conversation is too long for the model.";

/// Cuts the long ones among a transcript's first messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Clip {
    /// The index after the last message that it applies to.
    pub to: u32,
    /// How much of a result is shown.
    pub bytes: u32,
}

/// How much room a message takes.
pub(super) struct Weight {
    pub(super) role: Role,
    /// What no clip can take away.
    fixed: u64,
    content: u64,
}

impl Clip {
    /// The message as the model is to see it, or `None` if that is as it is.
    pub fn apply(&self, message: &Message) -> Option<Message> {
        let mut room = allowance(message.role, self.bytes);
        if Weight::of(message).content <= room {
            return None;
        }
        let parts = message.parts();
        let share = fair_share(&parts, room).max(LEAST_BYTES / 2);
        let mut shown = Vec::new();
        let originals = message.content.as_array().into_iter().flatten().map(Some);
        for (part, original) in parts.iter().zip(originals.chain([None])) {
            if room == 0 {
                let rest = parts.len() - shown.len();
                shown.push(text_part(format!("[{rest} more parts were left out{WHY}]")));
                break;
            }
            let most = share.min(room);
            room -= weigh(part).min(most);
            shown.push(match original {
                Some(original) if weigh(part) <= most => original.clone(),
                _ => text_part(shorten(part, most as usize)),
            });
        }
        let mut clipped = message.clone();
        clipped.content = match shown.first().and_then(|part| part.get("text")) {
            Some(text) if message.content.is_string() => text.clone(),
            _ => shown.into(),
        };
        Some(clipped)
    }

    /// The mildest clip that takes `wanted` bytes from these messages, and the fewest of the newest.
    /// Failing that, `Err` has the harshest, if it takes anything.
    pub(super) fn choose(weights: &[Weight], from: u32, wanted: u64) -> Result<Self, Option<Self>> {
        let mut harshest = None;
        // Only powers of two, so that a thread never has many.
        let mut bytes = limits::CONTENT_BYTES as u32;
        while u64::from(bytes) * WORDS_PER_RESULT >= LEAST_BYTES {
            let (mut taken, mut clip) = (0, Self { to: from, bytes });
            for weight in weights {
                clip.to = clip.to.saturating_add(1);
                taken += weight.content.saturating_sub(allowance(weight.role, bytes));
                if taken >= wanted.max(1) {
                    return Ok(clip);
                }
            }
            harshest = (taken > 0).then_some(clip);
            bytes /= 2;
        }
        Err(harshest)
    }

    /// Adds this to a thread's clips, which are in the order of their `bytes`, and so of their `to`.
    pub(super) fn add_to(self, clips: &mut Vec<Self>) {
        clips.retain(|old| old.to > self.to || old.bytes < self.bytes);
        clips.insert(clips.partition_point(|old| old.bytes < self.bytes), self);
    }

    /// The one of a thread's clips that holds for the message at this index.
    pub(crate) fn at(clips: &[Self], index: u32) -> Option<&Self> {
        clips.iter().find(|clip| index < clip.to)
    }
}

impl Weight {
    pub(super) fn of(message: &Message) -> Self {
        let content: u64 = message.parts().iter().map(weigh).sum();
        let calls: u64 = message.tool_calls.iter().map(|call| call.arguments.len() as u64).sum();
        // A provider may have signed its own turn.
        match message.provider_data {
            Some(_) => Self { role: message.role, fixed: calls + content, content: 0 },
            None => Self { role: message.role, fixed: calls, content },
        }
    }

    pub(super) fn under(mut self, clip: Option<&Clip>) -> Self {
        if let Some(clip) = clip {
            self.content = self.content.min(allowance(self.role, clip.bytes));
        }
        self
    }

    pub(super) fn total(&self) -> u64 {
        self.fixed + self.content
    }
}

fn allowance(role: Role, bytes: u32) -> u64 {
    let factor = if role == Role::Tool { 1 } else { WORDS_PER_RESULT };
    (u64::from(bytes) * factor).max(LEAST_BYTES)
}

fn weigh(part: &Part) -> u64 {
    match *part {
        Part::Text(text) | Part::File { source: FileSource::Data(text), .. } => text.len() as u64,
        Part::File { source: FileSource::Url(url), .. } => LINKED_FILE_BYTES.max(url.len() as u64),
        Part::ImageUrl(data) | Part::Image { data, .. } => {
            IMAGE_BYTES + data.len() as u64 / IMAGE_DISCOUNT
        }
    }
}

/// The most that each part may take. Short ones, such as the question beside a file, stay whole.
fn fair_share(parts: &[Part], room: u64) -> u64 {
    let (mut fits, mut too_much) = (0, room + 1);
    while too_much - fits > 1 {
        let share = fits.midpoint(too_much);
        let taken: u64 = parts.iter().map(|part| weigh(part).min(share)).sum();
        if taken <= room { fits = share } else { too_much = share }
    }
    fits
}

/// A text keeps its start and its end, where a log has its error. Media are all or nothing.
fn shorten(part: &Part, most: usize) -> String {
    let what = match *part {
        Part::Text(text) => {
            let start = boundary(text, most - most / 4);
            let end = boundary(text, text.len().saturating_sub(most / 4)).max(start);
            let (kept, rest) = (text.get(..start), text.get(end..));
            let note =
                format!("\n[{} of {} bytes were clipped here{WHY}]\n", end - start, text.len());
            return [kept.unwrap_or_default(), &note, rest.unwrap_or_default()].concat();
        }
        Part::File { name, media_type, .. } => {
            let name = name.unwrap_or(media_type);
            ["The file ", name.get(..boundary(name, 80)).unwrap_or_default()].concat()
        }
        _ => "An image".into(),
    };
    format!("[{what} was left out{WHY}]")
}

/// The last place up to `at` where the text can be cut.
fn boundary(text: &str, at: usize) -> usize {
    (0..=at).rev().find(|at| text.is_char_boundary(*at)).unwrap_or_default()
}

fn text_part(text: String) -> Value {
    json::object([("type", "text".into()), ("text", text.into())])
}
