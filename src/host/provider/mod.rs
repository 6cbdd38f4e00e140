//! Carries a [`wire::Exchange`] over HTTP. Each call has its own future, stream and timers.

mod line;

use gloo_net::http::{Request, Response};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, RequestRedirect};

use self::line::{Line, settled};
use crate::host::task::Task;
use crate::json;
use crate::message::Reply;
use crate::wire::{self, Api, Decoder, Delta, Exchange, Failure};

/// Calls a model. The result is the JSON of a reply, or of `{ code, message }`.
#[wasm_bindgen(js_name = callModel)]
pub fn call_model(api: &str, options: String, request: String, line: Line) -> Task {
    let api = match api {
        "anthropic" => Api::Anthropic,
        "ai-sdk" => Api::AiSdk,
        _ => Api::OpenAiChat,
    };
    Task::new(async move {
        Some(match call(api, &options, &request, &line).await {
            Ok(reply) => json::text(&reply),
            Err(failure) => {
                let (code, message) = (failure.code(), failure.message());
                json::text(&json::object([("code", code.into()), ("message", message.into())]))
            }
        })
    })
}

/// Hides in `message` the credentials among `headers`, which is JSON.
#[wasm_bindgen]
pub fn redact(message: &str, headers: &str) -> String {
    wire::redact(message, &json::parse(headers).unwrap_or_default())
}

async fn call(api: Api, options: &str, request: &str, line: &Line) -> Result<Reply, Failure> {
    let mut exchange = Exchange::new(api, options, request)?;
    loop {
        let outcome = attempt(api, &exchange, line).await;
        line.hang_up();
        match outcome {
            Err(failure) if !line.halted() => {
                let wait_ms = exchange.recover(failure, line.now(), line.random())?;
                line.drop_draft();
                settled(line.sleep(wait_ms)).await?;
            }
            outcome => return outcome,
        }
    }
}

async fn attempt(api: Api, exchange: &Exchange, line: &Line) -> Result<Reply, Failure> {
    let signal = line.open(exchange.timeout_ms());
    let request = if api == Api::AiSdk { exchange.body().into() } else { post(exchange, &signal)? };
    let response = settled(line.send(&request)).await?;
    let response = Response::from(response.unchecked_into::<web_sys::Response>());
    let headers = response.headers();
    let mut decoder = exchange.decoder(response.status(), &|name| headers.get(name));
    line.heard();
    while !decoder.is_done() {
        let chunk = match settled(line.read()).await {
            Ok(chunk) if chunk.is_undefined() => break,
            Ok(chunk) => chunk.unchecked_into::<Uint8Array>(),
            Err(reason) => return Err(decoder.broken(reason)),
        };
        let before = decoder.progress();
        let pushed = decoder.push(&chunk.to_vec());
        emit(&mut decoder, line);
        pushed?;
        if decoder.progress() != before {
            line.heard();
        }
    }
    let reply = decoder.finish()?;
    emit(&mut decoder, line);
    Ok(reply)
}

/// The request, for the line to send. `Request::send` would panic, and so trap every run, if
/// `fetch` rejected with anything but an `Error`, or a framework had replaced `Response`.
fn post(exchange: &Exchange, signal: &AbortSignal) -> Result<JsValue, Failure> {
    // A redirect to another host would take the key along.
    let mut request =
        Request::post(exchange.url()).redirect(RequestRedirect::Manual).abort_signal(Some(signal));
    for (name, value) in exchange.headers() {
        request = request.header(name, value);
    }
    match request.body(exchange.body()) {
        Ok(request) => Ok(web_sys::Request::from(request).into()),
        Err(_) => Err(Failure::config(&["baseUrl must be an http(s) address."])),
    }
}

fn emit(decoder: &mut Decoder, line: &Line) {
    for delta in decoder.deltas() {
        match delta {
            Delta::Text(text) => line.emit("text_delta", &text),
            Delta::Reasoning(text) => line.emit("reasoning_delta", &text),
        }
    }
}
