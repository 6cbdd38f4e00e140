use crate::json::{self, Value};
use crate::message::Finish;
use crate::wire::Failure;
use crate::wire::arguments;
use crate::wire::draft::Draft;
use crate::wire::fields::{Fields, members, text_part};

/// Where a server tool's input gathers until the turn is over.
const PARTIAL: &str = "partial_json";

/// Reads an event of a stream, or a whole message.
pub fn read(event: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let key = event.at("index");
    match event.text("type") {
        "message_start" => read_message(event.at("message"), draft)?,
        "content_block_start" => open_block(key, event.at("content_block"), draft)?,
        "content_block_delta" => extend_block(key, event.at("delta"), draft)?,
        "message_delta" => {
            read_usage(event.at("usage"), draft);
            read_stop(event.at("delta"), draft)?;
        }
        "message_stop" => (draft.whole, draft.closed) = (true, true),
        _ if event.at("content").is_array() => read_message(event, draft)?,
        _ => {}
    }
    Ok(())
}

fn read_message(message: &Value, draft: &mut Draft) -> Result<(), Failure> {
    // A gateway that starts over would otherwise leave us with both attempts' calls.
    if !draft.blocks.is_empty() {
        return Err(Failure::abandoned("it began a second message"));
    }
    draft.begun = true;
    draft.name_model(message.text("model"));
    for (index, block) in message.items("content").iter().enumerate() {
        open_block(&index.into(), block, draft)?;
    }
    read_usage(message.at("usage"), draft);
    read_stop(message, draft)
}

fn open_block(key: &Value, block: &Value, draft: &mut Draft) -> Result<(), Failure> {
    draft.begun = true;
    if block.text("type") != "tool_use" {
        draft.say(block.text("text"));
        draft.think(block.text("thinking"));
        return draft.open_block(key, block.clone());
    }
    draft.open_call_block(key, block.text("id"), block.text("name"))?;
    if let Some(call) = draft.call(key) {
        call.write(&arguments::as_text(block.at("input")));
        call.rewritten = true;
        if block.has("caller") && block.at("caller").text("type") != "direct" {
            call.kept.set("caller", block.at("caller").clone());
        }
    }
    Ok(())
}

fn extend_block(key: &Value, delta: &Value, draft: &mut Draft) -> Result<(), Failure> {
    if let Some(call) = draft.call(key) {
        // The block opened with a stand-in for its input.
        if delta.has(PARTIAL) && std::mem::take(&mut call.rewritten) {
            call.rewrite("");
        }
        call.write(delta.text(PARTIAL));
        return Ok(());
    }
    draft.say(delta.text("text"));
    draft.think(delta.text("thinking"));
    if draft.block(key).is_none() && delta.has("text") {
        draft.open_block(key, text_part(""))?;
    }
    let Some(block) = draft.block(key) else { return Ok(()) };
    // A delta is named after the member that it extends, so unknown kinds survive too.
    for (name, value) in members(delta) {
        match (name, value) {
            ("type", _) | (_, Value::Null) => {}
            ("citation", _) => block.add("citations", value.clone()),
            (_, Value::String(more)) => block.append(name, more),
            _ => block.set(name, value.clone()),
        }
    }
    Ok(())
}

/// Cached tokens are counted apart, but were read all the same.
fn read_usage(usage: &Value, draft: &mut Draft) {
    let count = |key: &str| usage.at(key).as_u64();
    let kinds = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let input = kinds.iter().fold(0, |sum, kind| count(kind).unwrap_or(0).saturating_add(sum));
    // A later event may repeat the fresh tokens alone.
    draft.count(Some(input.max(draft.reply.usage.input)), count("output_tokens"));
    draft.count_details(
        usage.at("cache_read_input_tokens"),
        usage.at("cache_creation_input_tokens"),
        usage.at("output_tokens_details").at("thinking_tokens"),
    );
}

fn read_stop(message: &Value, draft: &mut Draft) -> Result<(), Failure> {
    draft.was_stopped |= message.text("stop_reason") == "stop_sequence";
    match message.text("stop_reason") {
        "" => {}
        "max_tokens" | "model_context_window_exceeded" => draft.end(Finish::Length),
        "pause_turn" => draft.end(Finish::Continue),
        "refusal" => {
            draft.refuse(message.at("stop_details").text("explanation"));
            draft.end(Finish::Refusal);
        }
        reason @ "schema_enforcement_failed" => return Err(Failure::abandoned(reason)),
        _ => draft.end(Finish::Stop),
    }
    Ok(())
}

/// Leaves the blocks as the API would take them back.
pub fn close(draft: &mut Draft) {
    if draft.reply.finish == Finish::Length {
        // Thinking that was cut has no signature, and a server tool that was cut has no result.
        draft.blocks.pop_if(|(_, last)| match last.text("type") {
            "thinking" => !last.has("signature"),
            kind => kind.ends_with("tool_use"),
        });
    }
    for (_, block) in &mut draft.blocks {
        let input = if block.has(PARTIAL) { block.text(PARTIAL) } else { block.text("input") };
        if let Ok(input) = json::parse(input) {
            block.set("input", input);
        }
        block.unset(PARTIAL);
        if !block.has("citations") {
            block.unset("citations");
        }
    }
}
