// What a client that was written from one OpenAPI document would miss in a later one.
const PROSE = ["description", "summary", "title", "examples", "example", "deprecated"];
const METHODS = ["get", "put", "post", "delete", "patch", "head", "options"];

/** Without references or `allOf`, so that moving a part of the document changes nothing. */
function inlined(node, document) {
  if (Array.isArray(node)) return node.map((item) => inlined(item, document));
  if (typeof node !== "object" || !node) return node;
  const { $ref, allOf = [], ...own } = node;
  const target = $ref?.split("/").reduce((at, key) => (key === "#" ? document : at[key]), document);
  const members = Object.entries(own).map(([key, value]) => [key, inlined(value, document)]);
  const parts = [...inlined(allOf.concat(target ?? []), document), Object.fromEntries(members)];
  return parts.reduce(merged);
}

const merged = (a, b) => ({
  ...a,
  ...b,
  ...(a.properties && b.properties && { properties: { ...a.properties, ...b.properties } }),
  ...(a.required && b.required && { required: [...a.required, ...b.required] }),
});

const branchesOf = (schema) => schema.oneOf ?? schema.anyOf ?? [schema];
/** A file is only ever in a run whose user or tool has put one there. */
const isFile = (schema) => schema.properties?.type?.const === "file";
const lacking = (these = [], those = []) => these.filter((one) => !those.includes(one));
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** An input may demand nothing new, and an output may promise nothing less. */
function* schemaBreaks(was, is, at, isInput) {
  if (!is) return yield `${at} is gone`;
  if ([was, is].some((schema) => schema.oneOf ?? schema.anyOf)) {
    const fits = (old, now) => schemaBreaks(old, now, at, isInput).next().done;
    const [olds, nows] = [branchesOf(was), branchesOf(is)];
    for (const [index, old] of olds.entries()) {
      if (!nows.some((now) => fits(old, now))) yield `${at} has lost or changed form ${index}`;
    }
    const closed = nows.filter((now) => !isFile(now) || olds.some(isFile));
    if (!isInput && closed.length > olds.length) yield `${at} has a new form`;
    return;
  }
  for (const keyword of lacking(Object.keys({ ...was, ...is }), PROSE)) {
    const [old, now] = [was[keyword], is[keyword]];
    if (keyword === "properties") {
      for (const name in old) yield* schemaBreaks(old[name], now?.[name], `${at}.${name}`, isInput);
    } else if (keyword === "required") {
      for (const name of isInput ? lacking(now, old) : lacking(old, now)) {
        yield `${at}.${name} is ${isInput ? "now" : "no longer"} required`;
      }
    } else if (keyword === "items" && old) {
      yield* schemaBreaks(old, now, `${at}[]`, isInput);
    } else if (keyword === "enum" && old && now) {
      for (const value of lacking(old, now)) yield `${at} can no longer be ${value}`;
    } else if (!isSame(old, now) && (isInput || old !== undefined)) {
      yield `${at} has another ${keyword}`;
    }
  }
}

function* contentBreaks(was, is, at, isInput) {
  for (const [type, { schema }] of Object.entries(was?.content ?? {})) {
    yield* schemaBreaks(schema, is?.content?.[type]?.schema, `${at} ${type}`, isInput);
  }
}

function* operationBreaks(was, is, at) {
  if (!is) return yield `${at} is gone`;
  for (const member of ["operationId", "security"]) {
    if (!isSame(was[member], is[member])) yield `${at} has another ${member}`;
  }
  yield* schemaBreaks(was.parameters, is.parameters, `${at} parameters`, true);
  if (is.requestBody?.required && !was.requestBody?.required) yield `${at} now requires a body`;
  yield* contentBreaks(was.requestBody, is.requestBody, `${at} body`, true);
  for (const [status, response] of Object.entries(was.responses)) {
    if (!is.responses[status]) yield `${at} ${status} is gone`;
    else yield* contentBreaks(response, is.responses[status], `${at} ${status}`, false);
  }
}

/** Each operation by its method and path, with its parameters as the schema of one object. */
function operationsOf({ paths, security }) {
  const operations = {};
  for (const [path, item] of Object.entries(paths)) {
    for (const method of METHODS.filter((method) => item[method])) {
      const all = [...(item.parameters ?? []), ...(item[method].parameters ?? [])];
      const nameOf = (one) => `${one.in}:${one.name}`;
      const parameters = {
        properties: Object.fromEntries(all.map((one) => [nameOf(one), one.schema])),
        required: all.filter(({ required }) => required).map(nameOf),
      };
      operations[`${method} ${path}`] = { security, ...item[method], parameters };
    }
  }
  return operations;
}

export function* breaks(released, today) {
  const [was, is] = [released, today].map((document) => inlined(document, document));
  const operations = operationsOf(is);
  for (const [name, operation] of Object.entries(operationsOf(was))) {
    yield* operationBreaks(operation, operations[name], name);
  }
  // The frames of the event streams, to which only prose refers.
  for (const name of ["Event", "ViewChange"]) {
    yield* schemaBreaks(was.components.schemas[name], is.components.schemas[name], name, false);
  }
}
