// Requests whose every exchange is checked against the OpenAPI document.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import Ajv from "ajv/dist/2020.js";

export const document = createRequire(import.meta.url)("askance/openapi.json");

const ajv = new Ajv({ strict: false }).addSchema(document, "api");
const pointer = (...keys) => keys.map((key) => encodeURIComponent(key.replaceAll("/", "~1")));

function assertFits(place, value) {
  const fits = ajv.getSchema(`api${place}`);
  assert.ok(fits, `nothing is described at ${place}`);
  assert.ok(fits(value), `${place}: ${ajv.errorsText(fits.errors)}`);
}

export const assertIs = (name, value) => assertFits(`#/components/schemas/${name}`, value);

/** Gives `call(method, path, body, headers)` as the bearer of `token`. */
export function caller(url, token) {
  return async (method, path, body, headers = {}, signal = undefined) => {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(url + path, {
      method,
      body: text,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      signal,
    });
    const { status } = response;
    const type = response.headers.get("content-type")?.split(";")[0];
    const result = { status, headers: response.headers, response };
    if (type?.endsWith("json")) result.body = await response.json();

    const template = path
      .split("?")[0]
      .replace(/^\/v1\/runs\/[^/]+/, "/v1/runs/{id}")
      .replace(/^\/v1\/inbox\/[^/]+/, "/v1/inbox/{ref}")
      .replace(/^\/v1\/links\/[^/]+/, "/v1/links/{token}");
    const operation = document.paths[template]?.[method.toLowerCase()];
    if (!response.ok) {
      assert.equal(type, "application/problem+json");
      assertIs("Problem", result.body);
      assert.equal(result.body.status, status);
      assert.match(document.components.responses.Problem.description, new RegExp(status));
      return result;
    }
    const place = ["#", ...pointer("paths", template, method.toLowerCase())].join("/");
    const described = operation?.responses[status];
    assert.ok(described, `${method} ${template} is not said to answer ${status}`);
    if (result.body) {
      const at = described.$ref ?? `${place}/responses/${status}`;
      assertFits(`${at}/content/${pointer(type)}/schema`, result.body);
    } else if (status !== 204) assert.ok(type in described.content);
    if (text && operation.requestBody) {
      assertFits(`${place}/requestBody/content/application~1json/schema`, JSON.parse(text.trim()));
    }
    return result;
  };
}

/** The frames of an event stream, as `{ id, event, data }`. */
export async function* framesOf({ response }) {
  let rest = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (rest + text).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks.filter((block) => !block.startsWith(":"))) {
      const frame = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
      yield { ...frame, data: JSON.parse(frame.data) };
    }
  }
}
