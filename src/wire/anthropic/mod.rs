//! Anthropic's Messages.

mod reply;
mod request;

pub(super) use reply::{close, read};
pub(super) use request::encode;
