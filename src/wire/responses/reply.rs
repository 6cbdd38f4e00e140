use super::OPEN;
use crate::json::Value;
use crate::message::Finish;
use crate::wire::draft::Draft;
use crate::wire::fields::{Fields, strings};
use crate::wire::{Failure, arguments, history};

/// Reads an event of a stream, or a whole response.
pub fn read(event: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let (item, delta) = (event.at("item"), event.text("delta"));
    // Some gateways change an item's id with each event, and some servers give no index.
    let keys = [event.at("output_index"), event.at("item_id"), item.at("id")];
    let key = keys.into_iter().find(|key| !key.is_null()).unwrap_or(item.at("call_id"));
    match event.text("type").strip_prefix("response.").unwrap_or_default() {
        "output_item.added" => open_item(key, item, draft)?,
        "output_item.done" => finish_item(key, item, draft)?,
        "output_text.delta" => {
            open_item(key, item, draft)?;
            say(key, delta, draft);
        }
        "reasoning_summary_part.added" if event.at("summary_index").as_u64() > Some(0) => {
            draft.think("\n\n");
        }
        "reasoning_summary_text.delta" | "reasoning_text.delta" => {
            draft.think(delta);
            if let Some(block) = open_block(key, draft) {
                block.append("text", delta);
            }
        }
        "function_call_arguments.delta" => {
            if let Some(call) = draft.call(key).filter(|call| call.preview) {
                call.write(delta);
            }
        }
        status @ ("completed" | "incomplete" | "failed") => {
            read_response(event.at("response"), status, draft)?;
        }
        _ if event.at("output").is_array() => read_response(event, event.text("status"), draft)?,
        _ => {}
    }
    Ok(())
}

fn open_block<'a>(key: &Value, draft: &'a mut Draft) -> Option<&'a mut Value> {
    draft.block(key).filter(|block| block.text("type") == OPEN)
}

/// Does nothing for an item that is known already.
fn open_item(key: &Value, item: &Value, draft: &mut Draft) -> Result<(), Failure> {
    if draft.block(key).is_some() {
        return Ok(());
    }
    if item.text("type") != "function_call" {
        return draft.open_block(key, strings(&[("type", OPEN)]));
    }
    draft.open_call_block(key, item.text("call_id"), item.text("name"))?;
    if let Some(call) = draft.call(key) {
        call.preview = true;
    }
    Ok(())
}

/// Each message is a paragraph of the reply's text.
fn say(key: &Value, words: &str, draft: &mut Draft) {
    let Some(block) = open_block(key, draft).filter(|_| !words.is_empty()) else { return };
    let is_first = !block.has("text");
    block.append("text", words);
    if is_first && !draft.reply.text.is_empty() {
        draft.say("\n\n");
    }
    draft.say(words);
}

fn finish_item(key: &Value, item: &Value, draft: &mut Draft) -> Result<(), Failure> {
    open_item(key, item, draft)?;
    if let Some(call) = draft.call(key) {
        if item.has("arguments") {
            call.rewrite(&arguments::as_text(item.at("arguments")));
        }
        for name in &["id", "namespace", "caller"] {
            if item.has(name) {
                call.kept.set(name, item.at(name).clone());
            }
        }
        // A cut call is announced as done, too.
        call.preview = item.text("status") == "incomplete";
        if call.preview {
            draft.reply.finish = Finish::Length;
        }
        return Ok(());
    }
    let Some(block) = open_block(key, draft) else { return Ok(()) };
    let streamed = String::from(block.text("text"));
    let mut words = String::new();
    for part in item.items("summary").iter().chain(item.items("content")) {
        words.push_str(part.text("text"));
        draft.refuse(part.text("refusal"));
    }
    let rest = words.strip_prefix(&streamed).unwrap_or_default();
    match item.text("type") {
        "message" => say(key, rest, draft),
        "reasoning" => draft.think(rest),
        _ => {}
    }
    if let Some(block) = draft.block(key) {
        block.clone_from(item);
    }
    Ok(())
}

fn read_response(response: &Value, status: &str, draft: &mut Draft) -> Result<(), Failure> {
    if response.has("error") {
        return Err(Failure::from_event(response));
    }
    if !matches!(status, "completed" | "incomplete" | "") {
        return Err(Failure::abandoned(status));
    }
    read_output(response.items("output"), draft)?;
    let usage = response.at("usage");
    draft.count(usage.at("input_tokens").as_u64(), usage.at("output_tokens").as_u64());
    draft.count_openai_details(usage.at("input_tokens_details"), usage.at("output_tokens_details"));
    draft.name_model(response.text("model"));
    draft.end(match response.at("incomplete_details").text("reason") {
        "content_filter" => Finish::Refusal,
        "" if status != "incomplete" => Finish::Stop,
        _ => Finish::Length,
    });
    if draft.reply.finish == Finish::Stop {
        draft.calls.iter_mut().for_each(|call| call.preview = false);
    }
    draft.flush();
    if draft.blocks.iter().any(|(_, block)| block.text("type") != "call") {
        draft.kept.put("said", &history::text_digest(&draft.reply.text));
    }
    (draft.begun, draft.closed) = (true, true);
    Ok(())
}

/// The last event repeats every item. It is read only if the stream has left something out.
fn read_output(items: &[Value], draft: &mut Draft) -> Result<(), Failure> {
    let is_open = draft.blocks.iter().any(|(_, block)| block.text("type") == OPEN)
        || draft.calls.iter().any(|call| call.preview);
    if !is_open && items.len() <= draft.blocks.len() {
        return Ok(());
    }
    for (index, item) in items.iter().enumerate() {
        let names = [item.at("id"), item.at("call_id")];
        let known = names.into_iter().find(|name| !name.is_null() && draft.block(name).is_some());
        finish_item(known.unwrap_or(&index.into()), item, draft)?;
    }
    Ok(())
}
