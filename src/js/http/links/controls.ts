// The controls for what a tool asks: one for each member of an object, or one for the whole value.
// Text, numbers and choices have their own, and anything else is typed as JSON. The run validates.
import { isObject } from "../../util/plain.js";
import { parseBody } from "../body.js";
import { refuse } from "../problem.js";
import { type Html, html, shown } from "./html.js";

type Schema = Record<string, unknown>;

interface Control {
  /** The member that it fills, unless it is the whole value. */
  readonly key?: string;
  readonly schema: Schema;
  readonly isRequired: boolean;
}

const schemaOf = (value: unknown): Schema => (isObject(value) ? value : {});
const nameAt = (index: number) => `value-${index}`;

function controlsOf(whole: unknown): Control[] {
  const schema = schemaOf(whole);
  const members = Object.entries(schemaOf(schema.properties));
  if (members.length === 0) return [{ schema, isRequired: true }];
  const required = Array.isArray(schema.required) ? schema.required : [];
  return members.map(([key, member]) => ({
    key,
    schema: schemaOf(member),
    isRequired: required.includes(key),
  }));
}

function optionsOf(schema: Schema): unknown[] | undefined {
  if (Array.isArray(schema.enum)) return schema.enum;
  return schema.type === "boolean" ? [true, false] : undefined;
}

const isText = (schema: Schema) => schema.type === "string" && !optionsOf(schema);
const isNumber = ({ type }: Schema) => type === "number" || type === "integer";
const labelOf = ({ key, schema }: Control) => shown(schema.title ?? key ?? "Your answer");

export const controlsFor = (whole: unknown, form: URLSearchParams): Html[] =>
  controlsOf(whole).map((control, index) => {
    const { schema, isRequired } = control;
    const name = nameAt(index);
    return html`
      <label for="${name}">${labelOf(control)}${!isRequired && " (optional)"}</label>
      ${typeof schema.description === "string" && html`<small>${schema.description}</small>`}
      ${entryFor(schema, name, form.get(name) ?? "")}`;
  });

function entryFor(schema: Schema, name: string, typed: string): Html {
  const options = optionsOf(schema)?.map((option) => {
    const value = JSON.stringify(option);
    const label = typeof option === "boolean" ? (option ? "Yes" : "No") : shown(option);
    return html`<option value="${value}" ${value === typed && "selected"}>${label}</option>`;
  });
  if (options)
    return html`<select id="${name}" name="${name}"><option></option>${options}</select>`;
  // In an <input>, the Enter key would post the form.
  const area = html`<textarea id="${name}" name="${name}">\n${typed}</textarea>`;
  if (isText(schema)) return area;
  if (isNumber(schema)) return html`<small>A number, such as 12</small>${area}`;
  return html`<small>JSON that fits ${JSON.stringify(schema)}</small>${area}`;
}

export function valueIn(form: URLSearchParams, whole: unknown): unknown {
  const members: [string, unknown][] = [];
  for (const [index, control] of controlsOf(whole).entries()) {
    const typed = form.get(nameAt(index))?.replaceAll("\r\n", "\n") ?? "";
    if (typed.trim() === "") {
      if (control.isRequired) refuse(`${labelOf(control)} is required.`);
    } else if (control.key === undefined) return parsed(typed, control);
    else members.push([control.key, parsed(typed, control)]);
  }
  return Object.fromEntries(members);
}

function parsed(typed: string, control: Control): unknown {
  if (isText(control.schema)) return typed;
  try {
    return parseBody(typed);
  } catch {
    const wanted = isNumber(control.schema) ? "a number" : "JSON";
    return refuse(`${labelOf(control)} must be ${wanted}, with no number of over 15 digits.`);
  }
}
