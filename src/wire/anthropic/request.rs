use crate::json::Value;
use crate::message::{FileSource, Part};
use crate::wire::fields::{Fields, list, strings, text_part};
use crate::wire::history::{PastCall, Turn, plain_text};
use crate::wire::output;
use crate::wire::prompt::Prompt;
use crate::wire::quirks::Quirks;
use crate::wire::replay::Replay;

/// The API has no default of its own, and thinking counts against it. A budget comes on top.
const DEFAULT_MAX_TOKENS: u64 = 32_000;
/// For a model, or a rest of the context, that has no room for the default.
const SHORT_MAX_TOKENS: u64 = 8192;

/// The body, and the digest that signatures in the reply will be bound to.
pub fn encode(prompt: &Prompt) -> (Value, String) {
    let options = prompt.options;
    let budget = options.body.at("thinking").at("budget_tokens").as_u64().unwrap_or(0);
    let is_short = prompt.quirks.has(Quirks::SHORT_REPLIES);
    let room = if is_short { SHORT_MAX_TOKENS } else { DEFAULT_MAX_TOKENS };
    let max_tokens = options.max_tokens.map_or(room.saturating_add(budget), u64::from);
    let mut body = strings(&[("model", &options.model)]);
    body.set("max_tokens", max_tokens.into());
    body.set("stream", true.into());
    if !prompt.instructions.is_empty() {
        body.put("system", prompt.instructions);
    }
    if options.cache {
        body.set("cache_control", strings(&[("type", "ephemeral")]));
    }
    prompt.complete(&mut body, "input_schema", |spec| spec);
    if let Some(schema) = output::strict(prompt, false) {
        let mut format = strings(&[("type", "json_schema")]);
        format.set("schema", schema);
        prompt.suggest(&mut body, &["output_config", "format"], format);
    }

    let mut replay = Replay::new(prompt, &body);
    for turn in prompt.turns {
        match turn {
            Turn::User(parts) => parts.iter().for_each(|part| replay.add("user", block(*part))),
            Turn::Assistant(said) => {
                replay.assistant(said, &tool_use);
                for call in &said.calls {
                    replay.add("user", tool_result(call));
                }
            }
        }
    }
    replay.fit_thinking(&mut body);
    let (messages, prefix) = replay.finish();
    body.set("messages", messages);
    (body, prefix)
}

fn tool_use(call: &PastCall) -> Value {
    let mut block = strings(&[("type", "tool_use"), ("id", &call.id), ("name", &call.name)]);
    block.set("input", call.input.clone());
    block.merge(call.kept);
    block
}

fn tool_result(call: &PastCall) -> Value {
    let mut result = strings(&[("type", "tool_result"), ("tool_use_id", &call.id)]);
    let text = plain_text(&call.result);
    result.set("content", text.map_or_else(|| list(&call.result, block), Value::String));
    if call.failed {
        result.set("is_error", true.into());
    }
    result
}

fn block(part: Part) -> Value {
    let (kind, media_type, source, name) = match part {
        Part::Text(text) => return text_part(text),
        Part::ImageUrl(url) => ("image", "", FileSource::Url(url), None),
        Part::Image { media_type, data } => ("image", media_type, FileSource::Data(data), None),
        Part::File { media_type, source, name } => ("document", media_type, source, name),
    };
    let source = match source {
        FileSource::Url(url) => strings(&[("type", "url"), ("url", url)]),
        FileSource::Data(data) => {
            strings(&[("type", "base64"), ("media_type", media_type), ("data", data)])
        }
    };
    let mut block = strings(&[("type", kind)]);
    block.set("source", source);
    if let Some(name) = name.filter(|name| !name.is_empty()) {
        block.put("title", name);
    }
    block
}
