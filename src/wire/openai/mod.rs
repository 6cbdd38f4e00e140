//! OpenAI's Chat Completions, as it is spoken by OpenAI and by those who imitate it.

mod reply;
mod request;

pub(super) use reply::read;
pub(super) use request::encode;
