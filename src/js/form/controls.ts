import type { JsonSchema } from "../types/json.js";
import { isObject } from "../util/plain.js";
import { humanize } from "./display.js";
import { button, focusIn, h } from "./dom.js";
import { keep } from "./draft.js";
import { entry } from "./entry.js";
import { exampleOf } from "./example.js";
import { type Caption, type Control, field } from "./field.js";
import type { Translator } from "./labels.js";
import { lazy } from "./lazy.js";
import { MAX_CONTROL_DEPTH, MAX_FIRST_ROWS, MAX_RADIOS } from "./limits.js";
import { labelOf, optionList, same } from "./options.js";
import { member, type Option, pointer, type Shape, shapeOf, type Tag, tagOf } from "./shape.js";

/** What all the controls of one request share. */
export interface Scope {
  readonly translator: Translator;
  readonly root: JsonSchema | undefined;
  /** How many more controls may be made before the rest falls back to JSON editors. */
  room: number;
}

/** The place that a control fills. */
export interface Slot extends Caption {
  readonly initial?: unknown;
  readonly secret?: boolean | undefined;
  readonly depth?: number;
}

/** The control that suits `shape`. */
export function control(scope: Scope, shape: Shape, given: Slot): Control {
  const fallback = given.secret ? undefined : shape.default;
  const empty = shape.blankable ? "" : shape.nullable ? null : undefined;
  const slot: Slot = {
    ...given,
    label: shape.title || given.label,
    hint: given.hint ?? shape.description,
    required: given.required && empty === undefined,
    initial: given.initial === undefined ? fallback : given.initial,
    depth: (given.depth ?? 0) + 1,
  };
  const { node, read } = choose(scope, shape, slot);
  // Leaving it out would be refused, or would bring back the default that was just cleared.
  const sendsEmpty = given.required || slot.initial !== undefined;
  return {
    node,
    read(path, reading) {
      const value = read(path, reading);
      return value === undefined && sendsEmpty ? empty : value;
    },
  };
}

function choose(scope: Scope, shape: Shape, slot: Slot): Control {
  const { translator } = scope;
  const { initial, depth = 0 } = slot;
  const items = Array.isArray(initial) ? initial : [];
  const roomy = --scope.room > items.length && depth <= MAX_CONTROL_DEPTH;

  if (slot.secret) return typed(scope, shape, slot);
  if (shape.options?.every(({ value }) => value === true)) return tick(translator, slot);
  if (shape.options) {
    // With a default, choosing nothing would only choose that.
    const required = slot.required || (shape.default !== undefined && !shape.nullable);
    return oneOf(translator, shape.options, { ...slot, required });
  }
  if (shape.type === "boolean") return yesOrNo(translator, slot);
  // A value of another type than the schema suggests would be lost in rows or fields.
  const fits = initial === undefined || (initial === null && shape.nullable);
  if (shape.type === "array" && roomy && (fits || Array.isArray(initial))) {
    const item = shapeOf(shape.items, scope.root);
    const repeats = new Set(items).size < items.length;
    if (item.options && !repeats) return someOf(translator, item.options, slot);
    return list(scope, item, slot, shape);
  }
  const tag = roomy ? tagOf(shape, scope.root) : undefined;
  if (tag && (fits || tag.options.some(({ value }) => value === member(initial, tag.name)))) {
    return union(scope, shape, tag, slot);
  }
  const named = shape.type === "object" && Object.keys(shape.properties ?? {}).length > 0;
  if (named && roomy && (fits || isObject(initial))) {
    if (!slot.required) return optionalGroup(scope, shape, slot);
    const { node, read } = members(scope, shape, slot);
    if (!slot.quiet) node.classList.add("nested");
    return field(translator, slot, [node], read);
  }
  return typed(scope, shape, slot);
}

function typed({ translator, root }: Scope, shape: Shape, slot: Slot): Control {
  const { input, hint, read } = entry(translator, shape, slot.initial, slot.secret);
  const example = exampleOf(shape, root);
  const hints = [slot.hint, hint, example && translator.t("example", { example })]
    .filter(Boolean)
    .join(" · ");
  const erasable = shape.type === "string" && !shape.format && !shape.minLength && slot.required;
  return field(translator, { ...slot, hint: hints }, input, () => {
    const value = read();
    return value === undefined && erasable && slot.initial ? "" : value;
  });
}

/** `onChoice` hears of each choice, whether a person makes it or a draft brings it back. */
function oneOf(
  translator: Translator,
  given: readonly Option[],
  slot: Slot,
  onChoice?: (value: unknown) => void,
): Control {
  const none = { value: undefined, label: slot.required ? "" : translator.t("noAnswer") };
  if (given.length <= MAX_RADIOS) {
    // A radio cannot be unchosen, so an optional field has one more.
    const radios = optionList("radio", slot.required ? given : [...given, none], [slot.initial]);
    radios.node.onchange = () => onChoice?.(radios.chosen()[0]);
    return field(translator, slot, [radios.node], () => radios.chosen()[0]);
  }
  const options = [none, ...given];
  const select = h(
    "select",
    { part: "input" },
    options.map((o) => h("option", { selected: same(o.value, slot.initial) }, labelOf(o))),
  );
  const chosen = () => options[select.selectedIndex]?.value;
  select.onchange = () => onChoice?.(chosen());
  keep(select, {
    kind: "menu",
    get: () => select.selectedIndex,
    set(index) {
      select.selectedIndex = index;
      onChoice?.(chosen());
    },
  });
  return field(translator, slot, select, chosen);
}

/** A picker, and the fields of the branch that is picked. Another's keep their text, out of sight. */
function union(
  scope: Scope,
  { branches = [] }: Shape,
  { name, options }: Tag,
  slot: Slot,
): Control {
  const initial = member(slot.initial, name);
  const pages = branches.map((branch, at) => {
    const { value } = options[at] as Option;
    const names = Object.keys(branch.properties ?? {}).filter((other) => other !== name);
    const own = {
      depth: slot.depth,
      initial: value === initial ? slot.initial : { [name]: value },
    };
    return lazy(() =>
      members(
        scope,
        branch,
        own,
        names.map((name) => ({ name })),
      ),
    );
  });
  function show(choice: unknown): void {
    for (const [at, { node, toggle }] of pages.entries()) {
      node.hidden = options[at]?.value !== choice;
      if (!node.hidden) toggle(true);
    }
  }
  show(initial);
  for (const { node } of pages) node.classList.add("nested");
  const picker = oneOf(scope.translator, options, { ...slot, initial }, show);
  return {
    node: h(
      "div",
      { class: "fields" },
      picker.node,
      pages.map(({ node }) => node),
    ),
    read(path, reading) {
      picker.read(path, reading);
      return pages.find(({ node }) => !node.hidden)?.control?.read(path, reading);
    },
  };
}

function yesOrNo(translator: Translator, slot: Slot): Control {
  // An unticked box would say "no" for someone who has said nothing.
  if (typeof slot.initial !== "boolean") {
    const options = [true, false].map((value) => ({
      value,
      label: translator.t(value ? "yes" : "no"),
    }));
    return oneOf(translator, options, slot);
  }
  return tick(translator, { ...slot, required: true }, false);
}

/** One checkbox, which gives `true` or `unticked`. */
function tick(translator: Translator, slot: Slot, unticked?: false): Control {
  const { label, hint: description, initial, required } = slot;
  const box = optionList("checkbox", [{ value: true, label, description }], [initial]);
  const caption = { label, required, quiet: true };
  return field(translator, caption, [box.node], () => box.chosen()[0] ?? unticked);
}

/** An empty list is an answer, unless the field is optional and was empty from the start. */
const listOrNothing = (values: unknown[], slot: Slot): unknown[] | undefined =>
  values.length || slot.required || Array.isArray(slot.initial) ? values : undefined;

function someOf(translator: Translator, options: readonly Option[], slot: Slot): Control {
  const initial = Array.isArray(slot.initial) ? slot.initial : [];
  const boxes = optionList("checkbox", options, initial);
  const untouched = boxes.chosen();
  return field(translator, slot, [boxes.node], () => {
    const chosen = boxes.chosen();
    return listOrNothing(same(chosen, untouched) ? initial : chosen, slot);
  });
}

/** Rows that can be added and removed. They are made on demand, so a schema may be recursive. */
function rows(scope: Scope, item: Shape, slot: Slot, initial: readonly unknown[], max: number) {
  const { t } = scope.translator;
  /** Each row, with the place in `initial` that it began from, or -1. */
  const controls = new Map<Control, number>();
  const addButton = button("add", t("add"), () => focusIn(add()));
  addButton.ariaLabel = `${t("add")}: ${slot.label}`;
  const node = h("div", { class: "stack" }, addButton);
  let made = 0;

  function add(origin = -1): HTMLElement {
    const label = max === 1 ? slot.label : `${slot.label} ${++made}`;
    const { depth } = slot;
    const place = { label, hint: "", required: true, quiet: true, initial: initial[origin], depth };
    const row = control(scope, { ...item, title: "" }, place);
    const remove = button("remove", "×", () => {
      controls.delete(row);
      line.remove();
      addButton.hidden = false;
      addButton.focus();
    });
    remove.ariaLabel = `${t("remove")}: ${label}`;
    const line = h("div", { class: item.properties ? "item nested" : "item" }, row.node, remove);
    addButton.before(line);
    addButton.hidden = controls.set(row, origin).size >= max;
    return line;
  }

  const origins = () => [...controls.values()];
  keep(node, {
    kind: "rows",
    get: origins,
    set(wanted) {
      if (same(wanted, origins())) return;
      controls.clear();
      node.replaceChildren(addButton);
      addButton.hidden = false;
      made = 0;
      for (const origin of wanted) add(origin);
    },
  });

  for (const origin of initial.keys()) add(origin);
  return { node, controls, add };
}

function list(scope: Scope, item: Shape, slot: Slot, shape: Shape): Control {
  const { minItems = 0, maxItems = Infinity } = shape;
  const initial = Array.isArray(slot.initial) ? slot.initial : undefined;
  const { node, controls, add } = rows(scope, item, slot, initial ?? [], maxItems);
  const canBeBlank =
    !item.properties && item.default === undefined && !item.nullable && !item.blankable;
  const first = Math.min((slot.required && minItems) || +canBeBlank, MAX_FIRST_ROWS);
  while (!initial && controls.size < first) add();
  const blank = scope.translator.t("required");

  return field(scope.translator, slot, [node], (path, reading) => {
    const values: unknown[] = [];
    for (const row of controls.keys()) {
      const at = pointer(path, values.length);
      const value = row.read(at, reading);
      const problem = reading.problems.at(-1);
      // A row left blank is no entry.
      if (problem?.path === at && problem.message === blank) reading.problems.pop();
      else values.push(value);
    }
    // Beside "01234", 10115 is text too. A list that came with values keeps their types.
    const isText =
      !item.type && !item.options && !initial && values.some((value) => typeof value === "string");
    return listOrNothing(
      values.map((value) => (isText && typeof value === "number" ? `${value}` : value)),
      slot,
    );
  });
}

function optionalGroup(scope: Scope, shape: Shape, slot: Slot): Control {
  const initial = isObject(slot.initial) ? [slot.initial] : [];
  const { node, controls } = rows(scope, { ...shape, nullable: false }, slot, initial, 1);
  return field(scope.translator, slot, [node], (path, reading) =>
    [...controls.keys()][0]?.read(path, reading),
  );
}

/** A control for each property. `fields` gives their order, and overrides the schema. */
export function members(
  scope: Scope,
  shape: Shape,
  { initial, depth }: Pick<Slot, "initial" | "depth">,
  fields: readonly (Partial<Slot> & { name: string })[] = Object.keys(shape.properties ?? {}).map(
    (name) => ({ name }),
  ),
): Control {
  const controls = fields.map(({ name, ...overrides }) => {
    const property = shapeOf(member(shape.properties, name), scope.root);
    const slot = {
      label: humanize(name),
      required: shape.required?.includes(name) ?? false,
      initial: member(initial, name),
      depth,
      ...overrides,
    };
    return [name, control(scope, property, slot)] as const;
  });
  return {
    node: h(
      "div",
      { class: "fields" },
      controls.map(([, { node }]) => node),
    ),
    read(path, reading) {
      // Members that the schema does not name have no control, and stay as they were.
      const values = new Map(Object.entries(isObject(initial) ? initial : {}));
      for (const [name, { read }] of controls) values.set(name, read(pointer(path, name), reading));
      return Object.fromEntries([...values].filter(([, value]) => value !== undefined));
    },
  };
}
