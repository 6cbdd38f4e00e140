//! A provider's options, checked. No message here quotes a value, since any may hold a key.

use super::fields::{Fields, members, strings};
use super::{Api, Failure, history};
use crate::json::{self, Value};

const DEFAULT_RETRIES: u32 = 2;
const DEFAULT_TIMEOUT_MS: u32 = 600_000;
/// The longest that a JavaScript timer can wait.
const LARGEST_COUNT: u32 = i32::MAX as u32;

pub(super) struct Options {
    pub api: Api,
    pub model: String,
    /// For the AI SDK, which makes its own requests, this is the provider's name.
    pub url: String,
    /// Names in lower case.
    pub headers: Value,
    pub body: Value,
    pub max_tokens: Option<u32>,
    pub cache: bool,
    pub max_retries: u32,
    pub timeout_ms: u32,
}

impl Options {
    pub fn read(api: Api, options: &Value) -> Result<Self, Failure> {
        let (known, body) = match api {
            Api::OpenAiChat | Api::OpenAiResponses => {
                ("model, baseUrl, apiKey, headers, body", "body")
            }
            Api::Anthropic => ("model, baseUrl, apiKey, headers, body, maxTokens, cache", "body"),
            Api::AiSdk => ("model, provider, settings", "settings"),
        };
        let known = [known, ", maxRetries, timeoutMs"].concat();
        // A misspelt `baseUrl` would otherwise send the key to the default address.
        for (name, _) in members(options) {
            if !known.split(',').any(|known| known.trim() == name) {
                let parts = ["Unknown option \"", name, "\"; expected one of: ", &known, "."];
                return Err(Failure::config(&parts));
            }
        }
        let model = options.text("model").trim();
        if model.is_empty() {
            return Err(expected("model", "the name of a model"));
        }
        let body = object(options, body)?;
        // To Responses, `prompt` is a stored template.
        let conversation = if api == Api::OpenAiResponses { "input" } else { "prompt" };
        if !body.at("messages").is_null() || !body.at(conversation).is_null() {
            return Err(Failure::config(&["The messages come from the run, not from options."]));
        }
        let cache = options.at("cache");
        if !cache.is_null() && !cache.is_boolean() {
            return Err(expected("cache", "true or false"));
        }
        Ok(Self {
            api,
            cache: cache.as_bool() == Some(true),
            model: model.into(),
            url: url(api, options)?,
            headers: headers(api, options)?,
            body: body.clone(),
            max_tokens: count(options, "maxTokens", 1)?,
            max_retries: count(options, "maxRetries", 0)?.unwrap_or(DEFAULT_RETRIES),
            timeout_ms: count(options, "timeoutMs", 1)?.unwrap_or(DEFAULT_TIMEOUT_MS),
        })
    }

    /// The headers and the address's parameters, any of which may be a credential.
    pub fn sent(&self) -> Value {
        let mut sent = self.headers.clone();
        let query = self.url.split_once('?').unwrap_or_default().1;
        for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            sent.put(&["?", name].concat(), value);
        }
        sent
    }

    /// Names this model at this address. The address is hashed, since it may hold a secret.
    pub fn origin(&self) -> String {
        let address = self.url.split('?').next().unwrap_or_default();
        [&self.model, "@", &history::short_id(json::digest(&address.into()))].concat()
    }
}

fn expected(option: &str, what: &str) -> Failure {
    Failure::config(&[option, " must be ", what, "."])
}

fn object<'a>(options: &'a Value, name: &str) -> Result<&'a Value, Failure> {
    let value = options.at(name);
    if value.is_object() || value.is_null() { Ok(value) } else { Err(expected(name, "an object")) }
}

fn count(options: &Value, name: &str, least: u64) -> Result<Option<u32>, Failure> {
    let value = options.at(name);
    match value.as_u64() {
        Some(count) if count >= least => Ok(Some(count.min(LARGEST_COUNT.into()) as u32)),
        None if value.is_null() => Ok(None),
        _ if least == 0 => Err(expected(name, "a whole number, 0 or more")),
        _ => Err(expected(name, "a whole number, 1 or more")),
    }
}

/// Removes what comes along when a value is pasted or read from a file.
fn unpad(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}

fn url(api: Api, options: &Value) -> Result<String, Failure> {
    let (default, folder, endpoint) = match api {
        Api::OpenAiChat => ("https://api.openai.com/v1", "/chat", "/completions"),
        Api::OpenAiResponses => ("https://api.openai.com/v1", "", "/responses"),
        Api::Anthropic => ("https://api.anthropic.com", "/v1", "/messages"),
        Api::AiSdk => return Ok(options.text("provider").into()),
    };
    let given = !options.at("baseUrl").is_null();
    let base = if given { unpad(options.text("baseUrl")) } else { default };
    let (path, query) = base.split_once('?').unwrap_or((base, ""));
    let valid = match path.split_once("://") {
        Some((scheme, rest)) => {
            let host = rest.split('/').next().unwrap_or_default();
            matches!(&*scheme.to_ascii_lowercase(), "http" | "https")
                && !host.is_empty()
                && !host.contains('@')
        }
        // A page's own server.
        None => path.starts_with('/'),
    };
    if !valid {
        return Err(expected("baseUrl", "an http(s) address without a user name or password"));
    }
    // People write Anthropic's address with or without its version, and either with its endpoint.
    let path = path.trim_end_matches('/');
    let path = match path.strip_suffix(endpoint).and_then(|path| path.strip_suffix(folder)) {
        None if api == Api::Anthropic => path.strip_suffix(folder).unwrap_or(path),
        bare => bare.unwrap_or(path),
    };
    Ok([path, folder, endpoint, if query.is_empty() { "" } else { "?" }, query].concat())
}

fn headers(api: Api, options: &Value) -> Result<Value, Failure> {
    let mut headers = strings(&[("content-type", "application/json")]);
    if api == Api::Anthropic {
        headers.put("anthropic-version", "2023-06-01");
        headers.put("anthropic-dangerous-direct-browser-access", "true");
    }
    for (name, value) in members(object(options, "headers")?) {
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        if name.is_empty() || !name.bytes().all(in_name) {
            return Err(expected("A name in headers", "a legal header name"));
        }
        headers.set(&name.to_ascii_lowercase(), header_value(name, value)?);
    }
    let key = header_value("apiKey", options.at("apiKey"))?;
    let key = key.as_str().unwrap_or_default();
    let key = key.strip_prefix("Bearer ").unwrap_or(key);
    // A header that the user named, if only to remove it with `null`, is theirs.
    if !key.is_empty() {
        if api == Api::Anthropic && headers.get("x-api-key").is_none() {
            headers.put("x-api-key", key);
        } else if headers.get("authorization").is_none() {
            headers.put("authorization", &["Bearer ", key].concat());
        }
    }
    Ok(headers)
}

fn header_value(name: &str, value: &Value) -> Result<Value, Failure> {
    match value.as_str().map(unpad) {
        Some(text) if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) => Ok(text.into()),
        None if value.is_null() => Ok(Value::Null),
        _ => Err(expected(name, "a string of printable ASCII on one line, as a header is")),
    }
}
