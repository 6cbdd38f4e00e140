//! The language model specification of the Vercel AI SDK, versions 2 to 4.

mod reply;
mod request;

pub(super) use reply::read;
pub(super) use request::encode;
