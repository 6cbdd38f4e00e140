//! The boundary with JavaScript: what the wasm exports.

pub(crate) mod driver;
mod provider;
mod task;
