//! Drives an `Exchange` as a host would, from bytes at hand.

use askance::json;
use askance::json::Value;
use askance::message::Reply;
use askance::wire::{Api, Delta, Exchange, Failure};

pub fn exchange(api: Api, options: Value) -> Exchange {
    let request = json!({ "messages": [{ "role": "user", "content": "Hello" }] });
    Exchange::new(api, &options.to_string(), &request.to_string()).unwrap()
}

/// Decodes a response that arrives in these chunks, and checks that its text was streamed.
pub fn decode<'a>(
    api: Api,
    status: u16,
    chunks: impl IntoIterator<Item = &'a [u8]>,
) -> Result<Reply, Failure> {
    let mut decoder = exchange(api, json!({ "model": "m" })).decoder(status, &|_| None);
    chunks.into_iter().try_for_each(|chunk| decoder.push(chunk))?;
    let reply = decoder.finish()?;
    let streamed = decoder.deltas().into_iter().fold(String::new(), |so_far, delta| match delta {
        Delta::Text(text) => so_far + &text,
        Delta::Dropped => String::new(),
        _ => so_far,
    });
    assert_eq!(streamed, reply.text);
    Ok(reply)
}
