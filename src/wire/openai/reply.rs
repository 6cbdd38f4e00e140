use crate::json::Value;
use crate::message::Finish;
use crate::wire::Failure;
use crate::wire::arguments;
use crate::wire::draft::{CallDraft, Draft};
use crate::wire::fields::{Fields, members, mentions};

/// Reads a chunk of a stream, or a whole completion.
pub fn read(chunk: &Value, draft: &mut Draft) -> Result<(), Failure> {
    for usage in &[chunk.at("x_groq").at("usage"), chunk.at("usage")] {
        draft.count(usage.at("prompt_tokens").as_u64(), usage.at("completion_tokens").as_u64());
        // DeepSeek's own name for it.
        draft.count_details(usage.at("prompt_cache_hit_tokens"), &Value::Null, &Value::Null);
        let (input, output) =
            (usage.at("prompt_tokens_details"), usage.at("completion_tokens_details"));
        draft.count_openai_details(input, output);
    }
    draft.name_model(chunk.text("model"));
    let is_first = |choice: &&Value| choice.at("index").as_u64().unwrap_or(0) == 0;
    let Some(choice) = chunk.items("choices").iter().find(is_first) else { return Ok(()) };
    if choice.has("error") {
        return Err(Failure::from_event(choice));
    }
    draft.begun = true;
    // Perplexity sends both, with all the text so far in `message`.
    let is_delta = choice.has("delta");
    let message = choice.at(if is_delta { "delta" } else { "message" });
    read_reasoning(message, is_delta, draft);
    read_content(message, draft);
    for fragment in message.items("tool_calls") {
        read_call(fragment, fragment.at("function"), is_delta, draft)?;
    }
    if message.has("function_call") && !message.has("tool_calls") {
        read_call(&Value::Null, message.at("function_call"), is_delta, draft)?;
    }
    read_finish(choice, draft)
}

fn read_content(message: &Value, draft: &mut Draft) {
    draft.say(message.text("content"));
    draft.refuse(message.text("refusal"));
    for part in message.items("content") {
        draft.say(part.text("text"));
        for thought in part.items("thinking") {
            draft.think(thought.text("text"));
            draft.kept.append("thinking", thought.text("text"));
        }
        if part.has("signature") {
            draft.kept.put("signature", part.text("signature"));
        }
    }
}

fn read_reasoning(message: &Value, is_delta: bool, draft: &mut Draft) {
    // Some servers send the same words under several names. All go back, and one is shown.
    let mut shown = "";
    for name in &["reasoning", "reasoning_content"] {
        if let Some(words) = message.at(name).as_str() {
            draft.kept.slot("message").append(name, words);
            shown = if words.is_empty() { shown } else { words };
        }
    }
    draft.think(shown);
    for detail in message.items("reasoning_details") {
        if shown.is_empty() {
            draft.think(detail.text("text"));
            draft.think(detail.text("summary"));
        }
        let kept = draft.kept.slot("message");
        let last = kept.slot("reasoning_details").as_array_mut().and_then(|all| all.last_mut());
        match last.filter(|last| is_delta && continues(last, detail)) {
            Some(last) => extend_detail(last, detail),
            None => kept.add("reasoning_details", detail.clone()),
        }
    }
    if message.has("extra_content") {
        draft.kept.slot("message").set("extra_content", message.at("extra_content").clone());
    }
}

/// OpenRouter streams a detail as fragments that share an index, with the signature last.
fn continues(last: &Value, fragment: &Value) -> bool {
    let same = |key| last.at(key) == fragment.at(key);
    same("type") && same("index") && !last.has("signature") && !last.has("data")
}

fn extend_detail(detail: &mut Value, fragment: &Value) {
    for (key, value) in members(fragment) {
        match (key, value) {
            ("text" | "summary", Value::String(more)) => detail.append(key, more),
            _ if fragment.has(key) => detail.set(key, value.clone()),
            _ => {}
        }
    }
}

/// One entry of `tool_calls`.
struct Fragment<'a> {
    id: &'a str,
    index: Option<u64>,
    name: &'a str,
    arguments: &'a str,
}

fn read_call(
    entry: &Value,
    function: &Value,
    is_delta: bool,
    draft: &mut Draft,
) -> Result<(), Failure> {
    let arguments = &arguments::as_text(function.at("arguments"));
    let (id, name) = (entry.text("id"), function.text("name"));
    let fragment = Fragment { id, index: entry.at("index").as_u64(), name, arguments };
    let owner = if is_delta { fragment.owner(&draft.calls) } else { None };
    if owner.is_none() {
        if id.is_empty() && name.is_empty() && arguments.is_empty() {
            return Ok(());
        }
        draft.open_call(entry.at("index"), id, name)?;
    }
    let at = owner.unwrap_or(draft.calls.len().saturating_sub(1));
    let Some(call) = draft.calls.get_mut(at) else { return Ok(()) };
    if call.call.id.is_empty() {
        call.call.id = id.into();
    }
    if call.call.name != name {
        call.call.name.push_str(name);
    }
    if !fragment.repeats(call) {
        call.write(arguments);
    }
    call.rewritten |= function.at("arguments").is_object();
    if entry.has("extra_content") {
        call.kept.set("extra_content", entry.at("extra_content").clone());
    }
    Ok(())
}

impl Fragment<'_> {
    /// The call that this continues: by its id, else by its index, else the latest.
    ///
    /// No one field can be trusted. Ids may be empty or shared, indexes absent or all zero, and
    /// names repeated on every fragment.
    fn owner(&self, calls: &[CallDraft]) -> Option<usize> {
        let fits_index = |call: &CallDraft| {
            self.index.is_none() || call.key.is_null() || call.key.as_u64() == self.index
        };
        let by_id = |call: &CallDraft| !self.id.is_empty() && call.call.id == self.id;
        let at = calls.iter().rposition(|call| by_id(call) && fits_index(call));
        let at = at.or_else(|| calls.iter().rposition(|call| by_id(call) && self.name.is_empty()));
        let at = at.or_else(|| calls.iter().rposition(fits_index))?;
        (!self.starts_after(calls.get(at)?)).then_some(at)
    }

    /// Whether this is the start of another call, although it points at `call`.
    fn starts_after(&self, call: &CallDraft) -> bool {
        let known = &call.call;
        if self.name.is_empty() || known.name.is_empty() || self.repeats(call) {
            return false;
        }
        let other_id = !self.id.is_empty() && !known.id.is_empty() && self.id != known.id;
        let may_be_rest_of_name = !known.id.is_empty() && known.arguments.is_empty();
        let fills_placeholder = !known.id.is_empty()
            && [self.arguments, &known.arguments].into_iter().any(arguments::is_placeholder);
        other_id
            || (self.name != known.name && !may_be_rest_of_name)
            || (call.nesting.closed
                && self.arguments.trim_start().starts_with('{')
                && !fills_placeholder)
    }

    /// Whether this is a finished call over again, which must not run twice.
    fn repeats(&self, call: &CallDraft) -> bool {
        call.nesting.closed
            && !self.id.is_empty()
            && self.id == call.call.id
            && self.name == call.call.name
            && self.arguments == call.call.arguments
    }
}

fn read_finish(choice: &Value, draft: &mut Draft) -> Result<(), Failure> {
    if !choice.has("finish_reason") {
        return Ok(());
    }
    // OpenRouter says `tool_calls` of a cut call, and the truth only in the native reason.
    let reasons = [choice.text("finish_reason"), " ", choice.text("native_finish_reason")].concat();
    let says = |phrases| mentions(&reasons, phrases);
    if says("error|abort|insufficient_system_resource|malformed_function_call") {
        return Err(Failure::abandoned(&reasons));
    }
    draft.end(if says("length|max_tokens|max_output_tokens|context_window") {
        Finish::Length
    } else if says("content_filter|refusal") {
        Finish::Refusal
    } else {
        Finish::Stop
    });
    Ok(())
}
