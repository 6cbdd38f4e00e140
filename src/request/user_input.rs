//! `user_input`: named fields, fixed by a tool or chosen by the model through `get_user_input`.

use serde::{Deserialize, Serialize};

use super::{Kind, Request, is_blank, items, literal, object_schema, repair_list, words};
use crate::config::Tool;
use crate::json::{self, Value};
use crate::limits;
use crate::schema::{self, CodedIssue, IssueCode};

/// What stands in for a secret everywhere but in the tool.
pub(crate) const MASK: &str = "[secret]";

pub(crate) const DESCRIPTION: &str = "Ask the user to fill in fields that you need and cannot \
    look up, and wait for the values. Never guess them. Ask for all of them at once.";

/// The model's names for types, with JSON Schema's.
const TYPES: [(&str, &str); 6] = [
    ("str", "string"),
    ("int", "integer"),
    ("float", "number"),
    ("bool", "boolean"),
    ("list", "array"),
    ("dict", "object"),
];

/// A value that a person is asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Field {
    /// Its key in the answer.
    pub name: String,
    /// Whether it must be given.
    pub required: bool,
    /// The type that the model asked for. A tool's own fields have theirs in the schema.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub type_name: Option<String>,
    /// What it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Whether it must be masked.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub secret: bool,
}

pub(crate) fn tool_schema() -> Value {
    literal(
        r#"{"type":"object","properties":{"fields":{"type":"array","minItems":1,"items":{"type":"object",
"properties":{"field_name":{"type":"string"},"field_type":{"type":"string",
"enum":["str","int","float","bool","list","dict"]},"field_description":{"type":"string"}},
"required":["field_name"]}}},"required":["fields"]}"#,
    )
}

/// Repairs bare names in place of fields, and types spelled as in JSON Schema or as `List[str]`.
pub(crate) fn repair(args: &mut Value) {
    let Some(fields) = args.get_mut("fields") else { return };
    repair_list(fields, "field_name");
    for field in fields.as_array_mut().into_iter().flatten() {
        let written =
            words(field, "field_type").unwrap_or_else(|| "str".into()).to_ascii_lowercase();
        let is_meant =
            |(ours, theirs): &&(&str, &str)| written.starts_with(ours) || written == *theirs;
        if let Some((name, _)) = TYPES.iter().find(is_meant) {
            json::set(field, "field_type", (*name).into());
        }
    }
}

/// Asks for the fields that the model named.
pub(crate) fn chosen(args: &Value) -> Result<Request, String> {
    let mut fields: Vec<Field> = Vec::new();
    let mut properties = json::object([]);
    for (index, field) in items(args, "fields", limits::FIELDS)?.iter().enumerate() {
        let name = words(field, "field_name")
            .ok_or_else(|| format!("/fields/{index}/field_name: must not be blank"))?;
        if properties.get(&name).is_some() {
            return Err(format!("/fields/{index}/field_name: another field has this name"));
        }
        let type_name = words(field, "field_type");
        let known = TYPES.iter().find(|(ours, _)| Some(*ours) == type_name.as_deref());
        let mut schema = json::object([("type", known.map_or("string", |types| types.1).into())]);
        let description = words(field, "field_description");
        if let Some(description) = &description {
            json::set(&mut schema, "description", description.as_str().into());
        }
        json::set(&mut properties, &name, schema);
        fields.push(Field { name, type_name, description, required: true, secret: false });
    }
    let required = fields.iter().map(|field| field.name.as_str().into()).collect();
    Ok(request("Please provide", fields, object_schema(properties, required)))
}

/// Asks for those of a tool's arguments that are `wanted`.
pub(crate) fn fixed(tool: &Tool, wanted: &dyn Fn(&str) -> bool) -> Request {
    let mut schema = schema::project(&tool.input.schema, wanted);
    // The person fills in their own fields, and cannot change the model's.
    json::retain(&mut schema, &mut |keyword, _| keyword != "patternProperties");
    json::set(&mut schema, "additionalProperties", false.into());
    let required = schema.get("required").and_then(Value::as_array);
    let field = |(name, property): &(String, Value)| Field {
        name: name.clone(),
        type_name: None,
        description: words(property, "description"),
        required: required.is_some_and(|names| names.iter().any(|required| required == name))
            && property.get("default").is_none(),
        secret: tool.is_secret(name),
    };
    let fields = schema::properties(&schema).into_iter().flatten().map(field).collect();
    request(&format!("{} needs", tool.name), fields, schema)
}

fn request(lead: &str, fields: Vec<Field>, schema: Value) -> Request {
    let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
    let message = format!("{lead}: {}.", names.join(", "));
    Request { fields, ..Request::new(Kind::UserInput, message, schema) }
}

pub(super) fn blanks(fields: &[Field], input: &Value) -> Vec<CodedIssue> {
    let is_left_blank =
        |field: &&Field| field.required && input.get(&field.name).is_some_and(is_blank);
    let blank = fields.iter().filter(is_left_blank);
    blank
        .map(|field| IssueCode::Blank.at(&json::pointer("", &field.name), "must not be blank"))
        .collect()
}

impl Request {
    pub(crate) fn has_secrets(&self) -> bool {
        self.fields.iter().any(|field| field.secret)
    }

    /// An input as it may be stored or shown. Where a secret may be, only plain fields are kept.
    pub(crate) fn masked(&self, mut input: Value) -> Value {
        if !self.has_secrets() {
            return input;
        }
        let Some(members) = input.as_object_mut() else { return MASK.into() };
        for (name, value) in members.iter_mut() {
            if !self.fields.iter().any(|field| field.name == *name && !field.secret) {
                *value = MASK.into();
            }
        }
        input
    }
}
