use crate::json::{self, Value};
use crate::message::Finish;
use crate::wire::decoder::ended_early;
use crate::wire::draft::Draft;
use crate::wire::fields::{Fields, strings};
use crate::wire::{Failure, arguments};

/// Reads a stream part.
pub fn read(part: &Value, draft: &mut Draft) -> Result<(), Failure> {
    draft.begun = true;
    let is_ours = part.at("providerExecuted").as_bool() != Some(true);
    match part.text("type") {
        "text-start" | "text-delta" | "text-end" => {
            draft.say(part.text("delta"));
            read_words("text", part, draft)
        }
        "reasoning-start" | "reasoning-delta" | "reasoning-end" => {
            draft.think(part.text("delta"));
            read_words("reasoning", part, draft)
        }
        // If the token limit comes first, this is all that some providers say of a call.
        "tool-input-start" if is_ours => {
            draft.open_call_block(part.at("id"), part.text("id"), part.text("toolName"))?;
            if let Some(call) = draft.calls.last_mut() {
                call.preview = true;
            }
            Ok(())
        }
        "tool-input-delta" => {
            if let Some(call) = draft.call(part.at("id")).filter(|call| call.preview) {
                call.write(part.text("delta"));
            }
            Ok(())
        }
        "tool-call" if is_ours => read_call(part, draft),
        "tool-call" | "tool-result" | "custom"
            if part.at("preliminary").as_bool() != Some(true) =>
        {
            draft.open_block(&Value::Null, providers_own(part))
        }
        "response-metadata" => {
            draft.name_model(part.text("modelId"));
            Ok(())
        }
        "finish" => read_finish(part, draft),
        _ => Ok(()),
    }
}

/// A part's metadata goes back as its options, and the latest wins.
fn keep_metadata(part: &Value, kept: &mut Value) {
    if part.has("providerMetadata") {
        kept.set("providerOptions", part.at("providerMetadata").clone());
    }
}

fn read_words(kind: &str, part: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let key = [kind, part.text("id")].concat().into();
    if part.text("type").ends_with("start") || draft.block(&key).is_none() {
        draft.open_block(&key, strings(&[("type", kind)]))?;
    }
    if let Some(block) = draft.block(&key) {
        block.append("text", part.text("delta"));
        keep_metadata(part, block);
    }
    Ok(())
}

fn read_call(part: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let (id, name) = (part.text("toolCallId"), part.text("toolName"));
    let announced = draft.calls.iter().position(|call| call.preview && call.call.id == id);
    let at = announced.unwrap_or(draft.calls.len());
    if announced.is_none() {
        draft.open_call_block(part.at("toolCallId"), id, name)?;
    }
    if let Some(call) = draft.calls.get_mut(at) {
        let input = arguments::as_text(part.at("input"));
        call.rewritten = input != call.call.arguments;
        call.rewrite(&input);
        (call.call.name, call.preview) = (name.into(), false);
        keep_metadata(part, &mut call.kept);
    }
    Ok(())
}

/// A tool that the provider ran, or content of its own, as a prompt holds it.
fn providers_own(part: &Value) -> Value {
    let mut block = part.clone();
    for key in &["providerMetadata", "result", "isError"] {
        block.unset(key);
    }
    keep_metadata(part, &mut block);
    match part.text("type") {
        "tool-call" => {
            let input = arguments::as_object(&arguments::as_text(part.at("input")));
            block.set("input", input.unwrap_or_else(|| json::object([])));
        }
        "tool-result" => {
            let failed = part.at("isError").as_bool() == Some(true);
            let mut output = strings(&[("type", if failed { "error-json" } else { "json" })]);
            output.set("value", part.at("result").clone());
            block.set("output", output);
        }
        _ => {}
    }
    block
}

fn read_usage(part: &Value, draft: &mut Draft) {
    let usage = part.at("usage");
    let (input, output) = (usage.at("inputTokens"), usage.at("outputTokens"));
    draft.count(input.at("total").as_u64(), output.at("total").as_u64());
    draft.count_details(input.at("cacheRead"), input.at("cacheWrite"), output.at("reasoning"));
    // Version 2 has plain numbers, and there Anthropic's provider counts cached tokens apart.
    let Some(mut input) = input.as_u64() else { return draft.count(None, output.as_u64()) };
    let anthropic = part.at("providerMetadata").at("anthropic");
    let written = anthropic.at("cacheCreationInputTokens");
    draft.count_details(usage.at("cachedInputTokens"), written, usage.at("reasoningTokens"));
    if anthropic.is_object() {
        let cached = draft.details.cache_read.saturating_add(draft.details.cache_write);
        input = input.saturating_add(cached);
    }
    draft.count(Some(input), output.as_u64());
}

fn read_finish(part: &Value, draft: &mut Draft) -> Result<(), Failure> {
    // Version 2 has a string where later versions have an object.
    let reason = part.at("finishReason");
    let (unified, raw) = (reason.as_str().unwrap_or(reason.text("unified")), reason.text("raw"));
    read_usage(part, draft);
    draft.closed = true;
    draft.was_stopped = raw == "stop_sequence";
    let finish = match (unified, raw) {
        (_, "schema_enforcement_failed") => return Err(Failure::abandoned(raw)),
        ("interrupted", "") => return Err(ended_early()),
        ("error" | "interrupted", _) => return Err(Failure::abandoned(unified)),
        // What a provider says when its stream just stops.
        ("unknown" | "other", "") if draft.reply.usage.output == 0 => return Err(ended_early()),
        ("length", _) | (_, "model_length" | "model_context_window_exceeded") => Finish::Length,
        ("content-filter", _) => Finish::Refusal,
        (_, "pause_turn") => Finish::Continue,
        _ => Finish::Stop,
    };
    draft.end(finish);
    Ok(())
}
