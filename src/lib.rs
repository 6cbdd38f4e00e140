//! Runs an LLM agent until it needs a person, and continues it anywhere.

// A panic would trap the wasm instance, and with it every run in the tab or isolate.
#![cfg_attr(
    not(test),
    deny(
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::panic,
        clippy::unreachable,
        clippy::indexing_slicing,
        clippy::string_slice
    )
)]

pub mod config;
pub mod error;
#[cfg(target_arch = "wasm32")]
mod host;
pub mod json;
mod limits;
pub mod message;
mod redact;
pub mod request;
pub mod run;
pub mod schema;
pub mod snapshot;
mod transcript;
pub mod wire;

// For tests/browser.rs, which drives what JavaScript drives. No part of the API.
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub use host::driver::{operate, prepare, snapshot_limit};
