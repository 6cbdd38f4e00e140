//! `external_tool`: the host runs this call its own way, and supplies the result.

use super::{Kind, Request, Resolution, literal};
use crate::json::{self, Value};
use crate::message::Outcome;

pub(crate) fn request(tool: &str) -> Request {
    let schema = literal(
        r#"{"type":"object","properties":{"result":{},"error":{"type":"string","minLength":1}},
"minProperties":1,"maxProperties":1,"additionalProperties":false}"#,
    );
    Request::new(Kind::ExternalTool, format!("The result of {tool} is needed."), schema)
}

pub(super) fn resolve(input: &Value) -> Resolution {
    match input.get("error") {
        Some(error) => Resolution::Result(Outcome::Error, json::as_prose(error)),
        None => Resolution::Result(
            Outcome::Ok,
            input.get("result").map(json::as_prose).unwrap_or_default(),
        ),
    }
}
