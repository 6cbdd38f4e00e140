use crate::json::Value;
use crate::message::Part;
use crate::wire::exchange::Prompt;
use crate::wire::fields::{Fields, list, strings, text_part};
use crate::wire::history::{PastCall, Turn, plain_text};
use crate::wire::replay::Replay;

/// The API has no default of its own. A thinking budget comes on top.
const DEFAULT_MAX_TOKENS: u64 = 8192;

/// The body, and the digest that signatures in the reply will be bound to.
pub fn encode(prompt: &Prompt) -> (Value, String) {
    let options = prompt.options;
    let budget = options.body.at("thinking").at("budget_tokens").as_u64().unwrap_or(0);
    let max_tokens =
        options.max_tokens.map_or(DEFAULT_MAX_TOKENS.saturating_add(budget), u64::from);
    let mut body = strings(&[("model", &options.model)]);
    body.set("max_tokens", max_tokens.into());
    body.set("stream", true.into());
    if !prompt.instructions.is_empty() {
        body.put("system", prompt.instructions);
    }
    prompt.complete(&mut body, "input_schema", |spec| spec);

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
    let image = |source: &[(&str, &str)]| {
        let mut block = strings(&[("type", "image")]);
        block.set("source", strings(source));
        block
    };
    match part {
        Part::Text(text) => text_part(text),
        Part::File { .. } => text_part("(A file was left out.)"),
        Part::ImageUrl(url) => image(&[("type", "url"), ("url", url)]),
        Part::Image { media_type, data } => {
            image(&[("type", "base64"), ("media_type", media_type), ("data", data)])
        }
    }
}
