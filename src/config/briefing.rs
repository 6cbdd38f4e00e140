//! What the model is told about an agent.

use std::borrow::Cow;

use serde::Serialize;

use super::{Action, Config, Tool};
use crate::json::{self, Value};
use crate::request::{provide_input, question, user_input};
use crate::schema;

/// What to give the model with every call.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Briefing<'a> {
    /// To be added to the host's own instructions.
    pub instructions: Option<String>,
    /// The tools, in order.
    pub tools: Vec<ModelTool<'a>>,
    /// The schema that the final reply must fit, for a provider that can hold its model to one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<&'a Value>,
}

/// A tool, as the model sees it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModelTool<'a> {
    /// Its name.
    pub name: &'a str,
    /// What it is for.
    pub description: &'a str,
    /// Its arguments, without those that a person supplies.
    pub input_schema: Cow<'a, Value>,
    /// Of a sub-agent: what its own model is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Briefing<'a>>,
}

impl Config {
    pub(crate) fn briefing(&self) -> Briefing<'_> {
        let instructions = self.output.as_ref().map(|output| {
            let schema = json::text(&output.schema);
            format!(
                "Give your final reply as JSON and nothing else. It must fit this schema: {schema}"
            )
        });
        let tools = self.tools.iter().map(Tool::for_model).collect();
        Briefing { instructions, tools, output: self.output.as_ref().map(|output| &output.schema) }
    }
}

impl Tool {
    fn for_model(&self) -> ModelTool<'_> {
        let description = match self.execute {
            _ if !self.description.is_empty() => &self.description,
            Action::AskUserQuestion { allow_free_text } => question::description(allow_free_text),
            Action::GetUserInput => user_input::DESCRIPTION,
            Action::AskUser => provide_input::DESCRIPTION,
            _ => "",
        };
        let agent = self.agent().map(Config::briefing);
        ModelTool { name: &self.name, description, input_schema: self.model_schema(), agent }
    }

    pub(crate) fn model_schema(&self) -> Cow<'_, Value> {
        let mut schema = match self.execute {
            Action::AskUserQuestion { allow_free_text } => {
                Cow::Owned(question::tool_schema(allow_free_text))
            }
            Action::GetUserInput => Cow::Owned(user_input::tool_schema()),
            Action::AskUser => Cow::Owned(provide_input::tool_schema()),
            _ if self.user_input_fields.is_empty() && self.secret_fields.is_empty() => {
                Cow::Borrowed(&self.input.schema)
            }
            _ => Cow::Owned(schema::project(&self.input.schema, &|name| !self.is_for_person(name))),
        };
        // Providers demand it at the root, where a union of objects has none.
        if schema.get("type").is_none() {
            json::set(schema.to_mut(), "type", "object".into());
        }
        schema
    }
}
