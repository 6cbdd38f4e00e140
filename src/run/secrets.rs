//! Secrets live with the driver that was given them, and never in the run.

use crate::json::{self, Value};
use crate::request::user_input::MASK;

#[derive(Default)]
pub(crate) struct Secrets {
    /// By the key of their call.
    held: json::Object,
    /// Every spelling in which one might come back.
    pub(crate) spellings: Vec<String>,
}

impl Secrets {
    pub(super) fn hold(&mut self, call: &str, fields: Value) {
        self.learn(&fields);
        self.held.insert(call.into(), fields);
    }

    pub(super) fn of(&self, call: &str) -> Option<&Value> {
        self.held.get(call)
    }

    pub(super) fn learn(&mut self, secret: &Value) {
        match secret {
            Value::Object(members) => members.values().for_each(|member| self.learn(member)),
            Value::Array(items) => items.iter().for_each(|item| self.learn(item)),
            Value::String(_) | Value::Number(_) => {
                let plain = json::as_prose(secret);
                let plain = plain.trim();
                let quoted = json::text(&plain);
                let escaped = quoted.get(1..quoted.len() - 1).unwrap_or_default();
                let in_url = percent_encoded(plain, b"-_.!~*'()");
                let in_form = percent_encoded(plain, b"-_.* ").replace(' ', "+");
                for spelling in [escaped.into(), in_url, in_form, plain.into()] {
                    // Longest first, so that a secret within another leaves no rest.
                    let at = self.spellings.partition_point(|known| known.len() >= spelling.len());
                    if !spelling.is_empty() && !self.spellings.contains(&spelling) {
                        self.spellings.insert(at, spelling);
                    }
                }
            }
            _ => {}
        }
    }

    pub(super) fn redact_text(&self, text: &str) -> String {
        // Piece by piece, so that no secret is looked for within a mask.
        let mut pieces = vec![text];
        for spelling in &self.spellings {
            pieces = pieces.into_iter().flat_map(|piece| piece.split(spelling.as_str())).collect();
        }
        pieces.join(MASK)
    }

    pub(super) fn redact(&self, value: &Value) -> Value {
        match value {
            _ if self.spellings.is_empty() => value.clone(),
            Value::String(text) => self.redact_text(text).into(),
            Value::Number(_) if self.spellings.contains(&json::text(value)) => MASK.into(),
            Value::Array(items) => items.iter().map(|item| self.redact(item)).collect(),
            Value::Object(members) => {
                let mut clean = json::object([]);
                for (key, member) in members {
                    json::set(&mut clean, &self.redact_text(key), self.redact(member));
                }
                clean
            }
            _ => value.clone(),
        }
    }

    /// Like [`Self::redact`], but a part's type and an image's bytes are not text to search.
    pub(super) fn redact_content(&self, content: &Value) -> Value {
        let Value::Array(parts) = content else { return self.redact(content) };
        let mut parts = parts.clone();
        for part in &mut parts {
            json::retain(part, &mut |key, member| {
                if !matches!(key, "type" | "data" | "mediaType") {
                    *member = self.redact(member);
                }
                true
            });
        }
        parts.into()
    }
}

fn percent_encoded(text: &str, kept: &[u8]) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || kept.contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
    encoded
}
