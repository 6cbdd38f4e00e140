//! Finds the image or file that a provider complains of, by sending the request without it.

use super::bytes::Bytes;
use super::{STAND_IN, all, note};
use crate::json::Value;
use crate::message::Message;
use crate::wire::fields::{Fields, mentions};

const ABOUT_MEDIA: &str = "image|media type|media_type|mime|file|pdf|document |download|base64|\
    audio|video|vision|multimodal|multi-modal|content must be a string";
const ABOUT_ADDRESS: &str = "download|fetch|retriev|url|robots";
const ABOUT_SIZE: &str = "large|exceed|size|maximum";
const TOO_MANY_BYTES: &str = "(http 413)";
/// So many suspects are left out alone. Then it is the likeliest two, four and so on, up to all.
const LONE_GUESSES: usize = 4;

/// Which parts are left out, by their places among all the images and files.
#[derive(Default)]
pub struct Suspects {
    /// A complaint has quoted their addresses.
    named: Vec<usize>,
    guessed: Vec<usize>,
    guesses: usize,
    /// Everything has been left out, to no avail.
    exhausted: bool,
}

impl Suspects {
    /// Leaves out each part whose address the complaint quotes. Returns whether any is new.
    pub fn name(&mut self, messages: &mut [Message], complaint: &str) -> bool {
        let known = self.named.len();
        for (place, part) in all(messages).into_iter().enumerate() {
            if !self.named.contains(&place) && quotes(complaint, part.text("url")) {
                self.named.push(place);
                (self.guessed, self.guesses) = (Vec::new(), 0);
            }
        }
        self.named.len() > known
    }

    /// Chooses what to leave out next. Returns whether there is anything new to try.
    pub fn guess(&mut self, messages: &mut [Message], complaint: &str) -> bool {
        let is_oversize = mentions(complaint, TOO_MANY_BYTES);
        let mut ranked = Vec::new();
        for (place, part) in all(messages).into_iter().enumerate() {
            if !self.named.contains(&place) {
                let weight = suspicion(part, complaint, is_oversize);
                // Among equals the oldest goes first: the model has had its look at that one.
                let rank = ranked.partition_point(|(other, _)| *other >= weight);
                ranked.insert(rank, (weight, place));
            }
        }
        if self.exhausted || ranked.is_empty() || !(is_oversize || mentions(complaint, ABOUT_MEDIA))
        {
            return false;
        }
        let (skipped, count) = match self.guesses.checked_sub(LONE_GUESSES.min(ranked.len())) {
            None => (self.guesses, 1),
            Some(doublings) => (0, 2 << doublings),
        };
        self.guessed = ranked.iter().skip(skipped).take(count).map(|(_, place)| *place).collect();
        self.guesses += 1;
        self.exhausted = count >= ranked.len();
        true
    }

    /// Gives a stand-in to each part that is left out, and to no other.
    pub fn mark(&self, messages: &mut [Message]) {
        for (place, part) in all(messages).into_iter().enumerate() {
            part.unset(STAND_IN);
            if self.named.contains(&place) || self.guessed.contains(&place) {
                part.put(STAND_IN, &note(part, "the provider refused a request that held it"));
            }
        }
    }
}

/// Whether the complaint holds this address, and not just a longer one.
fn quotes(complaint: &str, url: &str) -> bool {
    let ends = |rest: &str| {
        let rest = rest.trim_start_matches(['.', ',', ':', ')']);
        rest.is_empty() || rest.starts_with([' ', '\n', '"', '\'', '`'])
    };
    url.contains(':') && complaint.split(url).skip(1).any(ends)
}

/// How well the part fits the complaint, and then its size if that is the matter.
fn suspicion(part: &Value, complaint: &str, is_oversize: bool) -> (usize, usize) {
    let (data, media_type) = (part.text("data"), part.text("mediaType"));
    let is_unknown = !data.is_empty() && Bytes(data).media_type().is_none();
    let kind = if part.text("type") == "image" { "image" } else { "file|pdf|document" };
    let signs = [
        is_unknown,
        is_unknown && !media_type.is_empty() && complaint.contains(media_type),
        part.has("url") && mentions(complaint, ABOUT_ADDRESS),
        mentions(complaint, kind),
    ];
    let fit = if is_oversize { 0 } else { signs.iter().filter(|sign| **sign).count() };
    (fit, if is_oversize || mentions(complaint, ABOUT_SIZE) { data.len() } else { 0 })
}
