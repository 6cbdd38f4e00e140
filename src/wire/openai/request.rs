use crate::json::Value;
use crate::message::{FileSource, Part};
use crate::wire::fields::{Fields, list, members, message, strings, text_part, wrap};
use crate::wire::history::{PastCall, Said, Turn, plain_text};
use crate::wire::media::{data_url, file_name};
use crate::wire::output;
use crate::wire::prompt::Prompt;
use crate::wire::quirks::Quirks;

pub fn encode(prompt: &Prompt) -> Value {
    let mut body = strings(&[("model", &prompt.options.model)]);
    if !prompt.instructions.is_empty() {
        body.add("messages", message("system", prompt.instructions.into()));
    }
    let quirks = quirks(prompt);
    for turn in prompt.turns {
        match turn {
            Turn::User(parts) => body.add("messages", message("user", content(parts))),
            Turn::Assistant(said) => {
                body.add("messages", assistant(said, quirks));
                for call in &said.calls {
                    let mut result = message("tool", content(&call.result));
                    result.put("tool_call_id", &call.id);
                    body.add("messages", result);
                }
            }
        }
    }
    body.set("stream", true.into());
    if !quirks.has(Quirks::NO_STREAM_OPTIONS) {
        body.set("stream_options", wrap("include_usage", true.into()));
    }
    prompt.complete(&mut body, "parameters", |spec| typed("function", spec));
    if body.at("stream").as_bool() != Some(true) {
        body.unset("stream_options");
    }
    let has_tools = body.has("tools");
    if has_tools && quirks.has(Quirks::NO_EFFORT) {
        prompt.suggest(&mut body, &["reasoning_effort"], "none".into());
    }
    // Other servers force the format on every reply, so that the model can call no tool.
    if (!has_tools || quirks.has(Quirks::GPT))
        && let Some(format) = output::for_openai(prompt)
    {
        prompt.suggest(&mut body, &["response_format"], typed("json_schema", format));
    }
    body
}

/// A model that has sent a field may insist on it in the turns of others too.
fn quirks(prompt: &Prompt) -> Quirks {
    let mut quirks = prompt.quirks;
    for turn in prompt.turns {
        let Turn::Assistant(said) = turn else { continue };
        if said.kept.at("message").at("reasoning_content").is_string() {
            quirks = quirks.with(Quirks::REASONING_CONTENT);
        }
        if said.calls.iter().any(|call| call.kept.at("extra_content").has("google")) {
            quirks = quirks.with(Quirks::SIGNED_CALLS);
        }
    }
    quirks
}

fn assistant(said: &Said, quirks: Quirks) -> Value {
    let text = if said.text.is_empty() { Value::Null } else { said.text.into() };
    let mut message = message("assistant", text);
    let keeps_reasoning = !quirks.has(Quirks::NO_REASONING);
    if keeps_reasoning {
        if quirks.has(Quirks::REASONING_CONTENT) {
            message.put("reasoning_content", "");
        }
        for (key, value) in members(said.kept.at("message")) {
            message.set(key, value.clone());
        }
        // Mistral's reasoning is a part of the content.
        if said.kept.has("thinking") || said.kept.has("signature") {
            let thinking = Value::Array(vec![text_part(said.kept.text("thinking"))]);
            let mut chunk = typed("thinking", thinking);
            if said.kept.has("signature") {
                chunk.put("signature", said.kept.text("signature"));
            }
            message.add("content", chunk);
            if !said.text.is_empty() {
                message.add("content", text_part(said.text));
            }
        }
    }
    for (position, call) in said.calls.iter().enumerate() {
        let mut encoded = tool_call(call);
        if position == 0 && quirks.has(Quirks::SIGNED_CALLS) {
            let signature = strings(&[("thought_signature", Quirks::FOREIGN_SIGNATURE)]);
            encoded.set("extra_content", wrap("google", signature));
        }
        if keeps_reasoning {
            encoded.merge(call.kept);
        }
        message.add("tool_calls", encoded);
    }
    message
}

fn tool_call(call: &PastCall) -> Value {
    let function = strings(&[("name", &call.name), ("arguments", &call.arguments)]);
    let mut encoded = typed("function", function);
    encoded.put("id", &call.id);
    encoded
}

/// A string where that will do, since not every server takes a list.
fn content(parts: &[Part]) -> Value {
    plain_text(parts).map_or_else(|| list(parts, part), Value::String)
}

fn part(part: Part) -> Value {
    let image = |url: &str| typed("image_url", strings(&[("url", url)]));
    match part {
        Part::Text(text) => text_part(text),
        Part::ImageUrl(url) => image(url),
        Part::Image { media_type, data } => image(&data_url(media_type, data)),
        Part::File { media_type, source: FileSource::Data(data), name } => {
            let (name, data) = (file_name(name, media_type), data_url(media_type, data));
            typed("file", strings(&[("filename", &name), ("file_data", &data)]))
        }
        // The API has no place for a file's address, so it has been made a note by now.
        Part::File { source: FileSource::Url(url), .. } => text_part(url),
    }
}

/// `{ "type": kind, [kind]: value }`
fn typed(kind: &str, value: Value) -> Value {
    let mut typed = strings(&[("type", kind)]);
    typed.set(kind, value);
    typed
}
