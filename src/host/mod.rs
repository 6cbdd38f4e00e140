//! The boundary with JavaScript: what the wasm exports.

mod driver;
mod provider;
