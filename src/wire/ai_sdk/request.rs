use crate::json::Value;
use crate::message::Part;
use crate::wire::exchange::Prompt;
use crate::wire::fields::{Fields, strings, text_part, wrap};
use crate::wire::history::{PastCall, Turn, plain_text};
use crate::wire::quirks::Quirks;
use crate::wire::replay::Replay;

const OPTIONS: &str = "providerOptions";

/// The call options, and the digest that signatures in the reply will be bound to.
pub fn encode(prompt: &Prompt) -> (Value, String) {
    let mut body = Value::Null;
    prompt.complete(&mut body, "inputSchema", |mut spec| {
        spec.put("type", "function");
        spec
    });
    let mut replay = Replay::new(prompt, &body);
    if !prompt.instructions.is_empty() {
        replay.push("system", prompt.instructions.into());
    }
    let quirks = prompt.quirks;
    for turn in prompt.turns {
        match turn {
            Turn::User(parts) => parts.iter().for_each(|part| replay.add("user", user_part(*part))),
            Turn::Assistant(said) => {
                let unsigned = said.calls.iter().all(|call| call.kept.is_null());
                let stand_in = unsigned && quirks.has(Quirks::SIGNED_CALLS);
                let message = replay.assistant(said, &|call| tool_call(call, stand_in));
                if let Some(message) = message.filter(|_| quirks.has(Quirks::REASONING_CONTENT)) {
                    fill_reasoning(message);
                }
                for call in &said.calls {
                    replay.add("tool", tool_result(call));
                }
            }
        }
    }
    if body.at(OPTIONS).has("anthropic") {
        replay.fit_thinking(body.slot(OPTIONS).slot("anthropic"));
    }
    let (messages, prefix) = replay.finish();
    body.set("prompt", messages);
    (body, prefix)
}

/// A file's `data` differs by version and may be a `URL`, so the host gives it its last shape.
fn user_part(part: Part) -> Value {
    match part {
        Part::Text(text) => text_part(text),
        Part::File { .. } => text_part("(A file was left out.)"),
        Part::ImageUrl(url) => strings(&[("type", "file"), ("mediaType", "image/*"), ("url", url)]),
        Part::Image { media_type, data } => {
            strings(&[("type", "file"), ("mediaType", media_type), ("data", data)])
        }
    }
}

fn about(kind: &str, call: &PastCall) -> Value {
    strings(&[("type", kind), ("toolCallId", &call.id), ("toolName", &call.name)])
}

fn tool_call(call: &PastCall, stand_in_signature: bool) -> Value {
    let mut part = about("tool-call", call);
    part.set("input", call.input.clone());
    if stand_in_signature {
        let signature = strings(&[("thoughtSignature", Quirks::FOREIGN_SIGNATURE)]);
        part.set(OPTIONS, wrap("google", signature));
    }
    part.merge(call.kept);
    part
}

fn tool_result(call: &PastCall) -> Value {
    let kind = if call.failed { "error-text" } else { "text" };
    let text = plain_text(&call.result).unwrap_or_default();
    let mut part = about("tool-result", call);
    part.set("output", strings(&[("type", kind), ("value", &text)]));
    part
}

/// `@ai-sdk/openai-compatible` omits empty reasoning, but passes on fields that it is given.
fn fill_reasoning(message: &mut Value) {
    let reasons = |part: &Value| part.text("type") == "reasoning" && part.has("text");
    if !message.items("content").iter().any(reasons) {
        message.set(OPTIONS, wrap("openaiCompatible", strings(&[("reasoning_content", "")])));
    }
}
