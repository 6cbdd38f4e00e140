//! Carries a [`wire::Exchange`] over HTTP. Each call has its own future, stream and timers.

use gloo_net::http::{Request, Response};
use js_sys::{JsString, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortSignal, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestRedirect,
};

use super::text::Text;
use crate::json;
use crate::message::ModelTurn;
use crate::wire::{self, Api, Decoder, Delta, Exchange, Failure};

#[wasm_bindgen]
extern "C" {
    /// The host's side of one model call: see `src/js/providers/transport.ts`. No method throws.
    #[wasm_bindgen(typescript_type = "object")]
    pub type HttpTransport;
    #[wasm_bindgen(method)]
    fn open(this: &HttpTransport, timeout_ms: u32) -> AbortSignal;
    #[wasm_bindgen(method)]
    fn send(this: &HttpTransport, request: &JsValue) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn reader(this: &HttpTransport) -> Option<ReadableStreamDefaultReader>;
    #[wasm_bindgen(method)]
    fn race(this: &HttpTransport, promise: Promise) -> Promise;
    #[wasm_bindgen(method, js_name = resetTimeout)]
    fn reset_timeout(this: &HttpTransport);
    #[wasm_bindgen(method)]
    fn close(this: &HttpTransport);
    #[wasm_bindgen(method)]
    fn sleep(this: &HttpTransport, ms: f64) -> Promise;
    #[wasm_bindgen(method, js_name = isHalted)]
    fn is_halted(this: &HttpTransport) -> bool;
    #[wasm_bindgen(method)]
    fn emit(this: &HttpTransport, kind: &str, text: &str);
    #[wasm_bindgen(method, js_name = dropDraft)]
    fn drop_draft(this: &HttpTransport);
    #[wasm_bindgen(method)]
    fn now(this: &HttpTransport) -> f64;
    #[wasm_bindgen(method)]
    fn random(this: &HttpTransport) -> f64;
}

/// Calls a model. The result is the JSON of a reply, or of `{ code, message }`.
#[wasm_bindgen(js_name = callModel)]
pub async fn call_model(
    api: String,
    options: String,
    request: JsString,
    transport: HttpTransport,
) -> JsString {
    let api = match api.as_str() {
        "anthropic" => Api::Anthropic,
        "openai-responses" => Api::OpenAiResponses,
        "ai-sdk" => Api::AiSdk,
        _ => Api::OpenAiChat,
    };
    match call(api, &options, &Text(request), &transport).await {
        Ok(turn) => Text::json(&turn).0,
        Err(failure) => {
            let (code, message) = (failure.code(), failure.message());
            Text::json(&json::object([("code", code.into()), ("message", message.into())])).0
        }
    }
}

/// Hides in `message` the credentials among `headers`, which is JSON.
#[wasm_bindgen]
pub fn redact(message: &str, headers: &str) -> String {
    wire::redact(message, &json::parse(headers).unwrap_or_default())
}

/// The history is in this memory only while a request is written, since many calls wait at once.
async fn call(
    api: Api,
    options: &str,
    request: &Text,
    transport: &HttpTransport,
) -> Result<ModelTurn, Failure> {
    let mut exchange = Exchange::unloaded(api, options)?;
    loop {
        exchange.load(request.copy())?;
        let outcome = attempt(api, &mut exchange, transport).await;
        transport.close();
        let failure = match outcome {
            Err(failure) if !transport.is_halted() => failure,
            Err(failure) => return Err(failure),
            Ok(Some(turn)) => return Ok(turn),
            Ok(None) => {
                transport.drop_draft();
                continue;
            }
        };
        exchange.load(request.copy())?;
        let wait_ms = exchange.recover(failure, transport.now(), transport.random())?;
        exchange.unload();
        transport.drop_draft();
        settled(transport.sleep(wait_ms)).await?;
    }
}

async fn attempt(
    api: Api,
    exchange: &mut Exchange,
    transport: &HttpTransport,
) -> Result<Option<ModelTurn>, Failure> {
    let signal = transport.open(exchange.timeout_ms());
    let body = Text::json(exchange.body_value()).0;
    exchange.unload();
    let request = if api == Api::AiSdk { body.into() } else { post(exchange, body, &signal)? };
    let response = settled(transport.send(&request)).await?;
    let response = Response::from(response.unchecked_into::<web_sys::Response>());
    let headers = response.headers();
    let mut decoder = exchange.decoder(response.status(), &|name| headers.get(name));
    transport.reset_timeout();
    if let Some(reader) = transport.reader() {
        read(&reader, &mut decoder, transport).await?;
    }
    let turn = exchange.finish(&mut decoder)?;
    emit(&mut decoder, transport);
    Ok(turn)
}

async fn read(
    reader: &ReadableStreamDefaultReader,
    decoder: &mut Decoder,
    transport: &HttpTransport,
) -> Result<(), Failure> {
    while !decoder.is_done() {
        let chunk = match settled(transport.race(reader.read())).await {
            Ok(result) => result.unchecked_into::<ReadableStreamReadResult>().get_value(),
            Err(reason) => return Err(decoder.broken(reason)),
        };
        if chunk.is_undefined() {
            break;
        }
        let before = decoder.progress();
        let pushed = decoder.push(&chunk.unchecked_into::<Uint8Array>().to_vec());
        emit(decoder, transport);
        pushed?;
        if decoder.progress() != before {
            transport.reset_timeout();
        }
    }
    Ok(())
}

/// Awaits one of the transport's promises, which reject with the words of a network failure.
async fn settled(promise: Promise) -> Result<JsValue, Failure> {
    let outcome = JsFuture::from(promise).await;
    outcome.map_err(|reason| Failure::network(&reason.as_string().unwrap_or_default()))
}

/// The request, for the transport to send. `Request::send` would call `fetch` in whichever async
/// context woke the futures' shared queue, and would panic if that rejected with anything but an
/// `Error`, or a framework had replaced `Response`.
fn post(exchange: &Exchange, body: JsString, signal: &AbortSignal) -> Result<JsValue, Failure> {
    // A redirect to another host would take the key along.
    let mut request =
        Request::post(exchange.url()).redirect(RequestRedirect::Manual).abort_signal(Some(signal));
    for (name, value) in exchange.headers() {
        request = request.header(name, value);
    }
    match request.body(body) {
        Ok(request) => Ok(web_sys::Request::from(request).into()),
        Err(_) => Err(Failure::config(&["baseUrl must be an http(s) address."])),
    }
}

fn emit(decoder: &mut Decoder, transport: &HttpTransport) {
    for delta in decoder.deltas() {
        match delta {
            Delta::Text(text) => transport.emit("text_delta", &text),
            Delta::Reasoning(text) => transport.emit("reasoning_delta", &text),
            Delta::Dropped => transport.drop_draft(),
        }
    }
}
