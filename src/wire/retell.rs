//! Puts into words what an API would otherwise not let the model see of its own calls.

use std::mem::take;

use super::arguments;
use super::fields::text_part;
use crate::json::Value;
use crate::message::{Message, Outcome, Role, ToolCall};

/// How much of each end of unreadable arguments is quoted, in bytes.
const QUOTED: usize = 2000;

/// Arguments that are no object can only be sent as `{}`, so the call's result quotes them.
pub(super) fn quote_unreadable_arguments(messages: &mut [Message]) {
    let mut calls: &[ToolCall] = &[];
    for Message { role, tool_calls, tool_call_id, outcome, content, .. } in messages {
        if *role == Role::Assistant {
            calls = tool_calls;
        } else if *outcome == Some(Outcome::Error)
            && let Some(call) = calls.iter().find(|call| Some(&call.id) == tool_call_id.as_ref())
            && !matches!(call.arguments.trim(), "" | "null")
            && arguments::as_object(&call.arguments).is_none()
        {
            let quote = ["The arguments that you wrote: ", &both_ends(&call.arguments)].concat();
            parts_of(content, |parts| parts.push(text_part(&quote)));
        }
    }
}

fn both_ends(text: &str) -> String {
    let head = (0..=QUOTED).rev().find_map(|end| text.get(..end));
    let tail = (text.len().saturating_sub(QUOTED)..text.len()).find_map(|start| text.get(start..));
    match (head, tail) {
        (Some(head), Some(tail)) if text.len() > 2 * QUOTED => [head, " […] ", tail].concat(),
        _ => text.into(),
    }
}

/// Turns calls and results into text, for a reader that drops or refuses them when it has no tools.
pub(super) fn calls_as_text(messages: &mut [Message]) {
    for message in messages {
        for call in take(&mut message.tool_calls) {
            let said = message.content.as_str().unwrap_or_default();
            let told = [said, "\n(Called ", &call.name, " with ", &call.arguments, ")"].concat();
            (message.content, message.provider_data) = (told.trim_start().into(), None);
        }
        if message.role == Role::Tool {
            message.role = Role::User;
            let heading = ["Result of ", message.name.as_deref().unwrap_or("a call"), ":"].concat();
            parts_of(&mut message.content, |parts| parts.insert(0, text_part(&heading)));
        }
    }
}

/// Edits content as a list of parts.
fn parts_of(content: &mut Value, edit: impl FnOnce(&mut Vec<Value>)) {
    let mut parts = match content.take() {
        Value::Array(parts) => parts,
        text => vec![text_part(text.as_str().unwrap_or_default())],
    };
    edit(&mut parts);
    *content = Value::Array(parts);
}
