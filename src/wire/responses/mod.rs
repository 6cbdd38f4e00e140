//! OpenAI's Responses, without state: each request holds the whole conversation.

mod reply;
mod request;

pub(super) use reply::read;
pub(super) use request::encode;

/// The type of a block whose item has begun, and not been sent whole. Its `text` was streamed.
const OPEN: &str = "open";
