//! A future that JavaScript steps through: see `src/js/wasm/task.ts`.
//!
//! Each task waits for one promise at a time, so it needs no executor. It only ever runs within
//! its caller's own `await`, and so in that caller's async context and, in workerd, its request.

use std::cell::Cell;
use std::future;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use js_sys::Promise;
use wasm_bindgen::prelude::*;

thread_local! {
    /// On the way out of a step, the promise to wait for; on the way in, how that one settled.
    static HANDED: Cell<Option<Result<JsValue, JsValue>>> = const { Cell::new(None) };
}

/// Work under way.
#[wasm_bindgen]
pub struct Task(Pin<Box<dyn Future<Output = Option<String>>>>);

#[wasm_bindgen]
impl Task {
    /// Goes on, given how the last promise settled. Returns the next one, or else the result.
    pub fn step(&mut self, value: JsValue, is_fulfilled: bool) -> JsValue {
        HANDED.set(Some(if is_fulfilled { Ok(value) } else { Err(value) }));
        let state = self.0.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        match (state, HANDED.take()) {
            (Poll::Ready(result), _) => result.into(),
            (_, promise) => promise.and_then(Result::ok).unwrap_or_default(),
        }
    }
}

impl Task {
    pub(super) fn new(work: impl Future<Output = Option<String>> + 'static) -> Self {
        Self(Box::pin(work))
    }
}

/// Waits for a promise. Only a [`Task`] can.
pub(super) fn settled(promise: Promise) -> impl Future<Output = Result<JsValue, JsValue>> {
    let mut promise = Some(promise);
    future::poll_fn(move |_| match promise.take() {
        Some(promise) => {
            HANDED.set(Some(Ok(promise.into())));
            Poll::Pending
        }
        None => HANDED.take().map_or(Poll::Pending, Poll::Ready),
    })
}
