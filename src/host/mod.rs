//! The boundary with JavaScript: what the wasm exports.

pub(crate) mod driver;
mod provider;
mod task;

/// It takes 3 kB off the download.
#[cfg(feature = "allocator")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
