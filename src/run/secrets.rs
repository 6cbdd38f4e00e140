//! Secrets live with the driver that was given them, and never in the run.

use crate::json::{self, Value};
use crate::request::user_input::MASK;
use crate::{limits, redact};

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
                redact::learn(json::as_prose(secret).trim(), &mut self.spellings);
            }
            _ => {}
        }
    }

    pub(super) fn redact_text(&self, text: &str) -> String {
        redact::mask(text, &self.spellings, MASK)
    }

    /// JSON text stays JSON, unless it has too many values to parse.
    pub(super) fn redact_json(&self, text: &str) -> String {
        let is_parsed = !self.spellings.is_empty() && limits::check_values("", text).is_ok();
        match is_parsed.then(|| json::parse(text).ok()).flatten() {
            Some(value) => json::as_prose(&self.redact(value)),
            None => self.redact_text(text),
        }
    }

    pub(crate) fn redact(&self, value: Value) -> Value {
        match value {
            _ if self.spellings.is_empty() => value,
            Value::String(text) => match self.redact_text(&text) {
                // Freeing the older of two large texts would leave a hole in the wasm's memory.
                same if same == text => text.into(),
                masked => masked.into(),
            },
            Value::Number(_) if self.spellings.contains(&json::text(&value)) => MASK.into(),
            Value::Array(items) => items.into_iter().map(|item| self.redact(item)).collect(),
            Value::Object(members) => {
                let mut clean = json::object([]);
                for (key, member) in members {
                    json::set(&mut clean, &self.redact_text(&key), self.redact(member));
                }
                clean
            }
            _ => value,
        }
    }

    /// Like [`Self::redact`], but a part's type and the bytes of an image or a file are not text to search.
    pub(super) fn redact_content(&self, content: &Value) -> Value {
        let Value::Array(parts) = content else { return self.redact(content.clone()) };
        let mut parts = parts.clone();
        for part in &mut parts {
            json::retain(part, &mut |key, member| {
                let is_bytes = key == "url" && member.as_str().is_some_and(is_base64_url);
                if !is_bytes && !matches!(key, "type" | "data" | "mediaType") {
                    *member = self.redact(member.take());
                }
                true
            });
        }
        parts.into()
    }
}

fn is_base64_url(url: &str) -> bool {
    url.starts_with("data:") && url.split(',').next().is_some_and(|head| head.ends_with(";base64"))
}
