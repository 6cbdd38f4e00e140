import assert from "node:assert/strict";
import { test } from "node:test";
import { readJson } from "../../scripts/lib/project.js";
import { breaks } from "./openapi.js";
import { readPin } from "./pins.js";

const released = readPin("release/openapi.json");

test("openapi.json has all that was released, and requires nothing new", () => {
  assert.deepEqual([...breaks(released, readJson("openapi.json"))], []);
});

function breaksAfter(edit) {
  const document = structuredClone(released);
  const { paths, components } = document;
  const start = paths["/v1/runs"].post.requestBody.content["application/json"].schema;
  edit({ paths, start, ...components });
  return [...breaks(released, document)].join("\n");
}

test("the comparison lets additions pass", () => {
  const found = breaksAfter(({ paths, start, schemas }) => {
    paths["/v1/new"] = paths["/v1/chat"];
    paths["/v1/runs"].get.parameters.push({ name: "new", in: "query", schema: {} });
    paths["/v1/runs"].get.responses[304] = {};
    start.properties.new = { type: "object", required: ["inner"] };
    schemas.RunSummary.properties.new = {};
    schemas.RunSummary.required.push("new");
    schemas.Problem.description = "Other words.";
  });
  assert.equal(found, "");
});

for (const [expected, edit] of Object.entries({
  "delete /v1/runs/{id} is gone": ({ paths }) => delete paths["/v1/runs/{id}"].delete,
  "post /v1/runs 202 is gone": ({ paths }) => delete paths["/v1/runs"].post.responses[202],
  "query:cursor is gone": ({ paths }) => paths["/v1/runs"].get.parameters.pop(),
  "Prefer is now required": ({ parameters }) =>
    Object.assign(parameters.Prefer, { required: true }),
  "metadata is now required": ({ start }) => start.required.push("metadata"),
  "metadata is gone": ({ start }) => delete start.properties.metadata,
  "has another maxProperties": ({ start }) => Object.assign(start, { maxProperties: 1 }),
  "answers has lost or changed form": ({ schemas }) => delete schemas.Answer.properties.note,
  "wakeAt is gone": ({ schemas }) => delete schemas.RunSummary.properties.wakeAt,
  "pending is no longer required": ({ schemas }) => schemas.RunSummary.required.pop(),
  "createdAt has another type": ({ schemas }) => Object.assign(schemas.Time, { type: "string" }),
  "can no longer be cancelled": ({ schemas }) => schemas.Status.enum.pop(),
  "Event.at is gone": ({ schemas }) => delete schemas.Event.properties.at,
})) {
  test(`the comparison finds: ${expected}`, () => {
    const found = breaksAfter(edit);
    assert.ok(found.includes(expected), found);
  });
}
