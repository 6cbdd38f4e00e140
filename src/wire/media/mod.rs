//! Images and files, as a reader takes them. One that it refused would fail every later request.
//!
//! What is mislabelled is corrected, and what the reader is known to refuse becomes a note.
//! [`Suspects`] finds the rest from its complaints. Only the request's copy of a message changes.

mod bytes;
mod suspects;

use bytes::Bytes;
pub(super) use suspects::Suspects;

use super::Api;
use super::fields::{Fields, is_among, text_part};
use super::quirks::Quirks;
use crate::json::Value;
use crate::message::Message;

/// The member of a part that holds the note to send in its place, for now.
pub(super) const STAND_IN: &str = "standIn";
const PDF: &str = "application/pdf";
/// Anthropic's limits in pixels: for any image, and for each of more than [`FEW_IMAGES`].
const MAX_SIDE: usize = 8000;
const MAX_SIDE_AMONG_MANY: usize = 2000;
const FEW_IMAGES: usize = 20;

/// Corrects each image and file, or puts text in its place.
pub(super) fn screen(messages: &mut [Message], api: Api, quirks: Quirks) {
    for part in all(messages) {
        correct(part);
        if let Some(text) =
            as_text(part).or_else(|| Some(note(part, objection(part, api, quirks)?)))
        {
            *part = text_part(&text);
        }
    }
    let mut images = all(messages);
    images.retain(|part| part.text("type") == "image");
    if quirks.has(Quirks::CLAUDE) && images.iter().any(|part| exceeds(part, MAX_SIDE_AMONG_MANY)) {
        for part in images.into_iter().rev().skip(FEW_IMAGES) {
            *part = text_part(&note(part, "there are too many images"));
        }
    }
}

/// Every image and file, the oldest first.
fn all(messages: &mut [Message]) -> Vec<&mut Value> {
    let mut found = Vec::new();
    for message in messages {
        if let Value::Array(parts) = &mut message.content {
            found.extend(parts.iter_mut().filter(|part| part.text("type") != "text"));
        }
    }
    found
}

/// Leaves the part with plain Base64 or an address, and the type that its bytes have.
fn correct(part: &mut Value) {
    part.unset(STAND_IN);
    let source = part.at("url").as_str().unwrap_or(part.text("data"));
    if let Some((label, data)) =
        source.strip_prefix("data:").and_then(|url| url.split_once(";base64,"))
    {
        let (label, data) = (Value::from(label), Value::from(data));
        part.unset("url");
        part.set("data", data);
        if !part.has("mediaType") {
            part.set("mediaType", label);
        }
    }
    if let Some(data) = bytes::standardized(part.text("data")) {
        part.set("data", data.into());
    }
    let label = part.text("mediaType").split(';').next().unwrap_or_default();
    let label = label.trim().to_ascii_lowercase();
    let media_type = Bytes(part.text("data")).media_type().unwrap_or(&label);
    if !media_type.is_empty() {
        part.put("type", if media_type.starts_with("image/") { "image" } else { "file" });
    }
    part.put("mediaType", if media_type == "image/jpg" { "image/jpeg" } else { media_type });
}

/// A text file's content, which every reader takes as text.
fn as_text(part: &Value) -> Option<String> {
    let media_type = part.text("mediaType");
    let is_text = media_type.starts_with("text/")
        || media_type.rsplit(['/', '+']).next().is_some_and(|end| is_among(end, "json|xml|yaml"));
    if !is_text || part.text("type") != "file" || !part.has("data") {
        return None;
    }
    Some(["(", &name_of(part), ":)\n", &Bytes(part.text("data")).text()?].concat())
}

/// Why the reader is sure to refuse the part.
fn objection(part: &Value, api: Api, quirks: Quirks) -> Option<&'static str> {
    let (media_type, is_file) = (part.text("mediaType"), part.text("type") == "file");
    let is_claude = quirks.has(Quirks::CLAUDE);
    let is_choosy =
        (is_claude || quirks.has(Quirks::GPT)) && !(is_file && api == Api::OpenAiResponses);
    let scheme = part.text("url").split(':').next().unwrap_or_default().to_ascii_lowercase();
    let takes_address = match api {
        Api::OpenAiChat if is_file => false,
        Api::AiSdk => true,
        _ => !is_choosy || is_among(&scheme, "http|https"),
    };
    // An SDK's provider knows more types than we do, and refuses the others without a request.
    let takes_type = bytes::is_common(media_type)
        || !is_choosy
        || (is_file && api == Api::AiSdk)
        || (!is_file && part.has("url"));
    if !part.has("url") && !part.has("data") {
        Some("it is empty")
    } else if part.has("url") && !takes_address {
        Some("this model cannot open its address")
    } else if !takes_type || (is_file && api == Api::Anthropic && media_type != PDF) {
        Some("this model cannot read its type")
    } else {
        (is_claude && exceeds(part, MAX_SIDE)).then_some("it is too large")
    }
}

fn exceeds(part: &Value, pixels: usize) -> bool {
    Bytes(part.text("data")).longest_side() > Some(pixels)
}

fn note(part: &Value, reason: &str) -> String {
    ["(", &name_of(part), " was left out, because ", reason, ".)"].concat()
}

/// Such as `The file terms.pdf application/pdf`. With its address, a tool may still fetch it.
fn name_of(part: &Value) -> String {
    let mut name = ["The ", part.text("type")].concat();
    for key in &["name", "mediaType", "url"] {
        if part.has(key) && !part.text(key).starts_with("data:") {
            name.extend([" ", part.text(key)]);
        }
    }
    name
}

pub(super) fn data_url(media_type: &str, data: &str) -> String {
    ["data:", media_type, ";base64,", data].concat()
}

/// OpenAI insists on a name, and goes by its extension.
pub(super) fn file_name(name: Option<&str>, media_type: &str) -> String {
    let name = name.filter(|name| !name.is_empty()).unwrap_or("file");
    let lacks_extension = media_type == PDF && !name.to_ascii_lowercase().ends_with(".pdf");
    [name, if lacks_extension { ".pdf" } else { "" }].concat()
}

/// The type that an image's address suggests. Some of the AI SDK's providers refuse `image/*`.
pub(super) fn type_at(url: &str) -> &'static str {
    let path = url.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase();
    match path.rsplit('.').next() {
        Some("png") => "image/png",
        Some("jpg" | "jpeg") => "image/jpeg",
        Some("gif") => "image/gif",
        Some("webp") => "image/webp",
        _ => "image/*",
    }
}
