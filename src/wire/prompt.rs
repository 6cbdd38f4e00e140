//! What an encoder works from, and the parts of a body that all encoders write alike.

use super::fields::{Fields, members};
use super::history::Turn;
use super::options::Options;
use super::quirks::Quirks;
use crate::json::Value;

pub(super) struct Prompt<'a> {
    pub options: &'a Options,
    /// Empty if there are none.
    pub instructions: &'a str,
    /// Shaped for this reader.
    pub tools: &'a [Value],
    pub turns: &'a [Turn<'a>],
    /// The schema of the final reply, or `null`.
    pub output: &'a Value,
    pub quirks: Quirks,
}

impl Prompt<'_> {
    /// Adds the tools, then the user's own fields: `null` removes one, and `tools` adds to ours.
    pub fn complete(&self, body: &mut Value, schema_key: &str, wrap: fn(Value) -> Value) {
        for tool in self.tools {
            let mut spec = Value::Null;
            spec.put("name", tool.text("name"));
            if tool.has("description") {
                spec.put("description", tool.text("description"));
            }
            spec.set(schema_key, tool.at("inputSchema").clone());
            body.add("tools", wrap(spec));
        }
        for (key, value) in members(&self.options.body) {
            match value {
                Value::Null => body.unset(key),
                Value::Array(tools) if key == "tools" => {
                    tools.iter().for_each(|tool| body.add(key, tool.clone()));
                }
                _ => body.set(key, value.clone()),
            }
        }
        // Without tools, these are errors.
        if !body.has("tools") {
            for key in &["tool_choice", "toolChoice", "parallel_tool_calls"] {
                body.unset(key);
            }
        }
    }

    /// Sets the field at `path`, unless the user has set or removed it.
    pub fn suggest(&self, body: &mut Value, path: &[&str], value: Value) {
        let mut given = Some(&self.options.body);
        for key in path {
            given = given.and_then(|field| field.get(key));
            if given.is_some_and(Value::is_null) {
                return;
            }
        }
        if given.is_none() {
            *path.iter().fold(body, |field, key| field.slot(key)) = value;
        }
    }
}
