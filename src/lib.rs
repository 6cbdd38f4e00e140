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
#[cfg(any(target_arch = "wasm32", test))]
mod host;
pub mod json;
mod limits;
pub mod message;
mod redact;
pub mod request;
pub mod run;
pub mod schema;
pub mod session;
pub mod snapshot;
mod transcript;
pub mod wire;
