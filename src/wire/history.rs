//! Turns any transcript into one that every API accepts.
//!
//! Each call has a legal id, a legal name, an object for arguments and one result. Nothing is
//! blank, neighbours differ in role, and the first and last word are the user's. A longer
//! transcript gives the same turns and then more, which caches and signatures rely on.

use std::borrow::Cow;

use super::arguments;
use super::draft::KEPT_FORMAT;
use super::fields::Fields;
use super::media::STAND_IN;
use crate::json::{self, Object, Value};
use crate::message::{Message, Outcome, Part, Role, ToolCall};

const NO_WORDS: &str = "(empty)";
const NO_RESULT: &str = "No result was recorded for this call.";
const IMAGE_FOLLOWS: &str = "(An image follows in the next user message.)";
const FILE_FOLLOWS: &str = "(A file follows in the next user message.)";
const GO_ON: &str = "Continue.";
const NOTED: &str = "Noted.";

pub(super) enum Turn<'a> {
    User(Vec<Part<'a>>),
    Assistant(Said<'a>),
}

/// An assistant message, with the results of its calls.
pub(super) struct Said<'a> {
    pub text: &'a str,
    pub calls: Vec<PastCall<'a>>,
    /// What this very model asked to have kept, or `null`: see [`super::draft::Draft::kept`].
    pub kept: &'a Value,
}

pub(super) struct PastCall<'a> {
    pub id: String,
    pub name: String,
    /// The text of `input`.
    pub arguments: Cow<'a, str>,
    pub input: Value,
    /// Members that this very model wants back on the call, or `null`.
    pub kept: &'a Value,
    pub result: Vec<Part<'a>>,
    pub failed: bool,
}

pub(super) struct Rules<'a> {
    pub origin: &'a str,
    pub media_in_results: bool,
    pub alternating_roles: bool,
}

pub(super) fn turns<'a>(messages: &'a [Message], rules: &Rules) -> Vec<Turn<'a>> {
    let mut history = History { turns: Vec::new(), ids: Object::new(), rules };
    let mut rest = messages;
    while let Some(message) = rest.split_off_first() {
        if message.role == Role::Assistant {
            history.assistant(message, &mut rest);
        } else {
            // A result whose call is gone, as after trimming, can only be told as the user's words.
            history.user(parts(message));
        }
    }
    if history.awaits_user() {
        history.user(vec![Part::Text(GO_ON)]);
    }
    history.turns
}

struct History<'a, 'r> {
    turns: Vec<Turn<'a>>,
    /// The call ids given out so far, as keys.
    ids: Object,
    rules: &'r Rules<'r>,
}

impl<'a> History<'a, '_> {
    fn awaits_user(&self) -> bool {
        match self.turns.last() {
            Some(Turn::Assistant(said)) => said.calls.is_empty() && !said.is_paused(),
            Some(Turn::User(_)) => false,
            None => true,
        }
    }

    fn user(&mut self, mut parts: Vec<Part<'a>>) {
        self.abandon_pause();
        match self.turns.last_mut() {
            Some(Turn::User(earlier)) => return earlier.append(&mut parts),
            Some(Turn::Assistant(said)) if self.rules.alternating_roles && said.has_calls() => {
                let bridge = Said { text: NOTED, calls: Vec::new(), kept: &Value::Null };
                self.turns.push(Turn::Assistant(bridge));
            }
            _ => {}
        }
        self.turns.push(Turn::User(parts));
    }

    /// A paused turn that its model does not continue has loose ends, so only its words remain.
    fn abandon_pause(&mut self) {
        for turn in self.turns.iter_mut().rev() {
            let Turn::Assistant(said) = turn else { break };
            if !said.is_paused() {
                break;
            }
            said.kept = &Value::Null;
            if said.text.is_empty() {
                said.text = NO_WORDS;
            }
        }
    }

    fn assistant(&mut self, message: &'a Message, rest: &mut &'a [Message]) {
        let data = message.provider_data.as_ref().unwrap_or(&Value::Null);
        let is_own = data.text("origin") == self.rules.origin
            && data.at("value").at("format").as_u64() == Some(KEPT_FORMAT);
        let kept = if is_own { data.at("value") } else { &Value::Null };
        let text = message.content.as_str().filter(|text| !text.trim().is_empty());
        let mut said = Said { text: text.unwrap_or_default(), calls: Vec::new(), kept };
        if text.is_none() && message.tool_calls.is_empty() && !said.is_paused() {
            return;
        }
        if !is_own {
            self.abandon_pause();
        }
        if self.awaits_user() {
            self.user(vec![Part::Text(GO_ON)]);
        }

        let mut results = Vec::new();
        while let Some(result) = rest.first().filter(|next| next.role == Role::Tool) {
            results.push(result);
            rest.split_off_first();
        }
        let mut afterword = Vec::new();
        for (position, call) in message.tool_calls.iter().enumerate() {
            let at = results.iter().position(|next| next.tool_call_id.as_ref() == Some(&call.id));
            let mut call = self.call(call, is_own, at.map(|at| results.remove(at)));
            call.kept = kept.items("calls").get(position).unwrap_or(&Value::Null);
            for part in &mut call.result {
                let pointer = match part {
                    Part::Text(_) => continue,
                    _ if self.rules.media_in_results => continue,
                    Part::File { .. } => FILE_FOLLOWS,
                    _ => IMAGE_FOLLOWS,
                };
                afterword.push(std::mem::replace(part, Part::Text(pointer)));
            }
            said.calls.push(call);
        }
        self.turns.push(Turn::Assistant(said));
        for orphan in results {
            afterword.append(&mut parts(orphan));
        }
        if !afterword.is_empty() {
            self.user(afterword);
        }
    }

    fn call(
        &mut self,
        call: &'a ToolCall,
        is_own: bool,
        result: Option<&'a Message>,
    ) -> PastCall<'a> {
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        let name = call.name.bytes().take(64).map(|b| if in_name(b) { char::from(b) } else { '_' });
        // The result quotes arguments that are no object, and says what was wrong with them.
        let (arguments, input) = match arguments::as_object(&call.arguments) {
            Some(input) => (call.arguments.as_str(), input),
            None => ("{}", json::object([])),
        };
        PastCall {
            id: self.id(&call.id, is_own),
            name: if call.name.is_empty() { "unnamed".into() } else { name.collect() },
            arguments: arguments.into(),
            input,
            kept: &Value::Null,
            result: result.map_or_else(|| vec![Part::Text(NO_RESULT)], parts),
            // A call under review has not failed, and a model that is told so tries it again.
            failed: result.is_none_or(|result| {
                !matches!(result.outcome, None | Some(Outcome::Ok | Outcome::Pending))
            }),
        }
    }

    /// A server takes back the ids that it made. Nine alphanumerics suit all the others.
    fn id(&mut self, given: &str, is_own: bool) -> String {
        let suits_all = given.len() == 9 && given.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let mut id = String::from(if is_own || suits_all { given } else { "" });
        let mut seed = json::digest(&given.into()) ^ self.ids.len() as u64;
        while id.is_empty() || self.ids.contains_key(&id) {
            id = short_id(seed);
            seed = seed.wrapping_add(1);
        }
        self.ids.insert(id.clone(), Value::Null);
        id
    }
}

impl Said<'_> {
    fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    /// The provider wants this turn back as it is, to go on from there.
    fn is_paused(&self) -> bool {
        self.kept.has("paused") && !self.has_calls()
    }
}

/// A message's parts: at least one, and none blank.
fn parts(message: &Message) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for (place, part) in message.parts().into_iter().enumerate() {
        let written = message.content.as_array().and_then(|all| all.get(place));
        match (part, written.and_then(|part| part.at(STAND_IN).as_str())) {
            (Part::Text(text), _) if text.trim().is_empty() => {}
            (Part::Text(_), _) | (_, None) => parts.push(part),
            (_, Some(note)) => parts.push(Part::Text(note)),
        }
    }
    if parts.is_empty() {
        parts.push(Part::Text(NO_WORDS));
    }
    parts
}

/// The parts as one string, unless there is an image or a file among them.
pub(super) fn plain_text(parts: &[Part]) -> Option<String> {
    let mut joined = String::new();
    for part in parts {
        let Part::Text(text) = part else { return None };
        joined.extend([if joined.is_empty() { "" } else { "\n\n" }, text]);
    }
    Some(joined)
}

/// Tells whether a message still says what the model said.
pub(super) fn text_digest(text: &str) -> String {
    short_id(json::digest(&text.trim().into()))
}

/// Nine letters and digits.
pub(super) fn short_id(mut seed: u64) -> String {
    let mut id = String::new();
    for _ in 0..9 {
        id.extend(char::from_digit((seed % 36) as u32, 36));
        seed /= 36;
    }
    id
}
