//! What goes to a model provider and what comes back, without the network in between.
//!
//! An [`Exchange`] is one model call, through all of its retries. The host does the IO:
//!
//! 1. POST [`Exchange::body`] to [`Exchange::url`] with [`Exchange::headers`].
//! 2. Give the status and headers to [`Exchange::decoder`], and the bytes to that [`Decoder`].
//! 3. Give the decoder to [`Exchange::finish`], for the reply or the word to ask once more.
//! 4. On a [`Failure`], ask [`Exchange::recover`] how long to wait before starting over.
//!
//! ```
//! use askance::wire::{Api, Exchange};
//!
//! let request = r#"{ "messages": [{ "role": "user", "content": "Hello" }] }"#;
//! let exchange = Exchange::new(Api::OpenAiChat, r#"{ "model": "qwen3" }"#, request)?;
//!
//! let mut decoder = exchange.decoder(200, &|_header| None);
//! decoder.push(br#"data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}"#)?;
//! assert_eq!(decoder.finish()?.text, "Hi");
//! # Ok::<(), askance::wire::Failure>(())
//! ```

mod ai_sdk;
mod anthropic;
mod arguments;
mod decoder;
mod draft;
mod exchange;
mod failure;
mod fields;
mod history;
mod media;
mod openai;
mod options;
mod output;
mod prompt;
mod quirks;
mod replay;
mod responses;
mod retell;
mod retry;
mod secrets;
mod sse;
mod tags;
mod tools;

pub use decoder::Decoder;
pub use draft::Delta;
pub use exchange::Exchange;
pub use failure::Failure;
#[cfg(target_arch = "wasm32")]
pub(crate) use secrets::redact;

/// A way of talking to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// OpenAI's Chat Completions, and the many servers that imitate it.
    OpenAiChat,
    /// Anthropic's Messages.
    Anthropic,
    /// A Vercel AI SDK provider. The body is its call options, and each event a stream part.
    AiSdk,
    /// OpenAI's Responses.
    OpenAiResponses,
}
