use crate::json::Value;
use crate::message::Part;
use crate::wire::exchange::Prompt;
use crate::wire::fields::{Fields, strings, text_part};
use crate::wire::history::{Call, Turn, plain_text};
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
        body.set("system", prompt.instructions.into());
    }
    prompt.complete(&mut body, "input_schema", |spec| spec);

    let mut replay = Replay::new(prompt, &body);
    for turn in prompt.turns {
        match turn {
            Turn::User(parts) => replay.push("user", blocks(parts)),
            Turn::Assistant(said) => {
                replay.assistant(said, &tool_use);
                for call in &said.calls {
                    replay.push("user", Value::Array(vec![tool_result(call)]));
                }
            }
        }
    }
    replay.fit_thinking(&mut body);
    let (messages, prefix) = replay.finish();
    body.set("messages", messages);
    (body, prefix)
}

fn tool_use(call: &Call) -> Value {
    let mut block = strings(&[("type", "tool_use"), ("id", &call.id), ("name", &call.name)]);
    block.set("input", call.input.clone());
    block.merge(call.kept);
    block
}

fn tool_result(call: &Call) -> Value {
    let mut block = strings(&[("type", "tool_result"), ("tool_use_id", &call.id)]);
    let text = plain_text(&call.result);
    block.set("content", text.map_or_else(|| blocks(&call.result), Value::String));
    if call.failed {
        block.set("is_error", true.into());
    }
    block
}

fn blocks(parts: &[Part]) -> Value {
    let image = |source: &[(&str, &str)]| {
        let mut block = strings(&[("type", "image")]);
        block.set("source", strings(source));
        block
    };
    let encode = |part: &Part| match *part {
        Part::Text(text) => text_part(text),
        Part::ImageUrl(url) => image(&[("type", "url"), ("url", url)]),
        Part::Image { media_type, data } => {
            image(&[("type", "base64"), ("media_type", media_type), ("data", data)])
        }
    };
    parts.iter().map(encode).collect()
}
