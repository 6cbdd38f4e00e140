use crate::json::Value;
use crate::message::{FileSource, Part};
use crate::wire::fields::{Fields, mentions, strings, text_part, wrap};
use crate::wire::history::{PastCall, Turn, plain_text};
use crate::wire::prompt::Prompt;
use crate::wire::quirks::Quirks;
use crate::wire::replay::Replay;
use crate::wire::{media, output};

const OPTIONS: &str = "providerOptions";

/// The call options, and the digest that signatures in the reply will be bound to.
pub fn encode(prompt: &Prompt) -> (Value, String) {
    let mut body = Value::Null;
    prompt.complete(&mut body, "inputSchema", |mut spec| {
        spec.put("type", "function");
        spec
    });
    forbid_storing(prompt, &mut body);
    ask_for_output(prompt, &mut body);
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

/// By default, a provider of the Responses API sends back only the ids of items, which expire.
fn forbid_storing(prompt: &Prompt, body: &mut Value) {
    let Some(provider) = prompt.options.url.strip_suffix(".responses") else { return };
    let given = body.at(OPTIONS);
    // Azure's reads the options under one of two names, and not those under the other.
    let is_azure = provider.contains("azure") && (given.has("azure") || !given.has("openai"));
    let name = match provider {
        "xai" => provider,
        _ if is_azure => "azure",
        _ => "openai",
    };
    if !given.at(name).has("conversation") && !given.at(name).has("previousResponseId") {
        prompt.suggest(body, &[OPTIONS, name, "store"], false.into());
    }
}

fn ask_for_output(prompt: &Prompt, body: &mut Value) {
    // Other providers may force the format on every reply, so that the model can call no tool.
    let allows_tools = mentions(&prompt.options.url, "openai.chat|.responses|anthropic.messages");
    if (allows_tools || !body.has("tools"))
        && let Some(schema) = output::strict(prompt, !prompt.quirks.has(Quirks::CLAUDE))
    {
        let mut format = strings(&[("type", "json")]);
        format.set("schema", schema);
        prompt.suggest(body, &["responseFormat"], format);
    }
}

/// A file's `data` differs by version and may be a `URL`, so the host gives it its last shape.
fn user_part(part: Part) -> Value {
    let (media_type, source, name) = match part {
        Part::Text(text) => return text_part(text),
        Part::ImageUrl(url) => (media::type_at(url), FileSource::Url(url), None),
        Part::Image { media_type, data } => (media_type, FileSource::Data(data), None),
        Part::File { media_type, source, name } => (media_type, source, name),
    };
    let source = match source {
        FileSource::Url(url) => ("url", url),
        FileSource::Data(data) => ("data", data),
    };
    let mut file = strings(&[("type", "file"), ("mediaType", media_type), source]);
    if name.is_some() {
        file.put("filename", &media::file_name(name, media_type));
    }
    file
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
