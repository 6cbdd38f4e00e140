use super::OPEN;
use crate::json::Value;
use crate::message::{FileSource, Part};
use crate::wire::fields::{Fields, list, message, strings};
use crate::wire::history::{self, PastCall, Said, Turn, plain_text};
use crate::wire::media::{data_url, file_name};
use crate::wire::output;
use crate::wire::prompt::Prompt;
use crate::wire::quirks::Quirks;

pub fn encode(prompt: &Prompt) -> Value {
    let mut body = strings(&[("model", &prompt.options.model)]);
    if !prompt.instructions.is_empty() {
        body.put("instructions", prompt.instructions);
    }
    let keeps_reasoning = !prompt.quirks.has(Quirks::NO_REASONING);
    for turn in prompt.turns {
        match turn {
            Turn::User(parts) => body.add("input", message("user", content(parts))),
            Turn::Assistant(said) => {
                add_output(said, keeps_reasoning, &mut body);
                for call in &said.calls {
                    let mut result = about("function_call_output", call);
                    result.set("output", content(&call.result));
                    body.add("input", result);
                }
            }
        }
    }
    body.set("stream", true.into());
    body.set("store", false.into());
    if keeps_reasoning {
        body.add("include", "reasoning.encrypted_content".into());
    }
    prompt.complete(&mut body, "parameters", |mut spec| {
        spec.put("type", "function");
        // Otherwise the model fills in every optional argument.
        spec.set("strict", false.into());
        spec
    });
    if let Some(mut format) = output::for_openai(prompt) {
        format.put("type", "json_schema");
        prompt.suggest(&mut body, &["text", "format"], format);
    }
    body
}

/// Adds a turn's items. Their ids tie them to the reasoning before them, so the turn goes back
/// either as it came, or as bare messages and calls.
fn add_output(said: &Said, keeps_reasoning: bool, body: &mut Value) {
    // If someone has edited the message since, it is the message that counts.
    let is_intact = said.kept.text("said") == history::text_digest(said.text);
    let mut items = if is_intact { said.kept.items("blocks") } else { &[] };
    // Reasoning that led to nothing is refused.
    while let [rest @ .., last] = items
        && last.text("type") == "reasoning"
    {
        items = rest;
    }
    let has = |kind| items.iter().any(|item| item.text("type") == kind);
    let is_lost = |item: &Value| item.text("type") == "reasoning" && !item.has("encrypted_content");
    let as_it_came = is_intact && keeps_reasoning && !has(OPEN) && !items.iter().any(is_lost);
    if (has(OPEN) || !has("message")) && !said.text.is_empty() {
        body.add("input", message("assistant", said.text.into()));
        items = &[];
    }
    let mut calls = said.calls.iter();
    for item in items {
        match item.text("type") {
            "call" => {
                if let Some(call) = calls.next() {
                    body.add("input", function_call(call, as_it_came));
                }
            }
            _ if as_it_came => body.add("input", item.clone()),
            "message" => body.add("input", bare_message(item)),
            _ => {}
        }
    }
    calls.for_each(|call| body.add("input", function_call(call, false)));
}

fn bare_message(item: &Value) -> Value {
    let mut bare = message("assistant", "".into());
    item.items("content").iter().for_each(|part| bare.append("content", part.text("text")));
    if item.has("phase") {
        bare.put("phase", item.text("phase"));
    }
    bare
}

fn about(kind: &str, call: &PastCall) -> Value {
    strings(&[("type", kind), ("call_id", &call.id)])
}

fn function_call(call: &PastCall, with_id: bool) -> Value {
    let mut item = about("function_call", call);
    item.put("name", &call.name);
    item.put("arguments", &call.arguments);
    item.merge(call.kept);
    if !with_id {
        item.unset("id");
    }
    item
}

fn content(parts: &[Part]) -> Value {
    plain_text(parts).map_or_else(|| list(parts, part), Value::String)
}

fn part(part: Part) -> Value {
    let image =
        |url: &str| strings(&[("type", "input_image"), ("image_url", url), ("detail", "auto")]);
    match part {
        Part::Text(text) => strings(&[("type", "input_text"), ("text", text)]),
        Part::ImageUrl(url) => image(url),
        Part::Image { media_type, data } => image(&data_url(media_type, data)),
        Part::File { source: FileSource::Url(url), .. } => {
            strings(&[("type", "input_file"), ("file_url", url)])
        }
        Part::File { media_type, source: FileSource::Data(data), name } => strings(&[
            ("type", "input_file"),
            ("filename", &file_name(name, media_type)),
            ("file_data", &data_url(media_type, data)),
        ]),
    }
}
