//! The tools, as a reader takes them. One that it refused would fail the whole request.
//!
//! The engine validates against the original schemas, so a reader may be told less than they say.
//! Where it is told other names, [`Aliases`] translates its calls, in both directions.

mod keys;
mod root;
mod shape;

use std::mem::replace;

use super::arguments;
use super::fields::{Fields, members, strings, wrap};
use super::history::PastCall;
use super::quirks::Quirks;
use crate::json::{self, Value};
use crate::message::ToolCall;

/// The most tools that Chat Completions takes.
const MAX_TOOLS: usize = 128;
/// The tool through which those beyond the limit are called.
const OTHERS: &str = "call_another_tool";

/// How the names that a reader knows differ from the real ones.
#[derive(Clone, Default)]
pub(super) struct Aliases {
    /// For each tool, each of its renamed keys with the alias.
    keys: Value,
    /// The tools that are called through [`OTHERS`].
    folded: Vec<Value>,
}

/// Shapes the tools. The user's `body` adds `more` of them.
pub(super) fn offer(tools: &[Value], more: usize, quirks: Quirks) -> (Vec<Value>, Aliases) {
    let (mut offered, mut aliases) = (tools.to_vec(), Aliases::default());
    if quirks.has(Quirks::FEW_TOOLS) && tools.len() + more > MAX_TOOLS {
        let others = offered.split_off((MAX_TOOLS - 1).saturating_sub(more).min(tools.len()));
        aliases.folded = others.iter().map(|tool| tool.at("name").clone()).collect();
        offered.push(folded(&aliases.folded, &Value::Array(others)));
    }
    for tool in &mut offered {
        let renamed = shape::shape(tool.slot("inputSchema"), quirks);
        if !renamed.is_null() {
            aliases.keys.set(tool.text("name"), renamed);
        }
    }
    (offered, aliases)
}

fn folded(names: &[Value], tools: &Value) -> Value {
    let mut name = strings(&[("type", "string"), ("description", &json::text(tools))]);
    name.set("enum", Value::Array(names.to_vec()));
    let mut properties = wrap("name", name);
    properties.set("arguments", strings(&[("type", "object")]));
    let mut tool = strings(&[("name", OTHERS), ("description", "Calls a tool listed under name.")]);
    let schema = tool.slot("inputSchema");
    schema.set("properties", properties);
    schema.add("required", "name".into());
    tool
}

impl Aliases {
    /// Gives a past call the names that the reader knows.
    pub fn apply(&self, call: &mut PastCall) {
        if self.folded.iter().any(|name| *name == call.name) {
            let mut outer = strings(&[("name", &replace(&mut call.name, OTHERS.into()))]);
            outer.set("arguments", call.input.take());
            call.input = outer;
        } else if !keys::rename(&mut call.input, self.keys.at(&call.name)) {
            return;
        }
        call.arguments = json::text(&call.input).into();
    }

    /// Gives a new call its real names.
    pub fn undo(&self, call: &mut ToolCall) {
        let is_folded = call.name == OTHERS && !self.folded.is_empty();
        let mut originals = Value::Null;
        for (key, alias) in members(self.keys.at(&call.name)) {
            originals.put(alias.as_str().unwrap_or_default(), key);
        }
        if (is_folded || !originals.is_null())
            && let Some(mut input) = arguments::as_object(&call.arguments)
        {
            if is_folded && input.has("name") {
                call.name = input.text("name").into();
                call.arguments = arguments::as_text(input.get("arguments").unwrap_or(&"{}".into()));
            } else if keys::rename(&mut input, &originals) {
                call.arguments = json::text(&input);
            }
        }
    }
}
