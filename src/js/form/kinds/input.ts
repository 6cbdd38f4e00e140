import type { InputRequest, UserInputRequest } from "../../types/request.js";
import { control, members, type Scope } from "../controls.js";
import type { Control } from "../field.js";
import { shapeOf } from "../shape.js";
import { type Action, type Body, SKIP } from "./body.js";

const submit = ({ read }: Control): Action => ({
  label: "submit",
  read: (reading) => read("", reading),
});

export function userInput(request: UserInputRequest, scope: Scope): Body {
  const fields = request.fields.map(({ description, ...field }) => ({
    ...field,
    hint: description,
  }));
  const form = members(scope, shapeOf(scope.root, scope.root), {}, fields);
  return { content: form.node, actions: [submit(form), SKIP] };
}

/** Any request at all, from its schema alone. */
export function fromSchema(request: InputRequest, scope: Scope): Body {
  const shape = shapeOf(scope.root, scope.root);
  const actions: Action[] = [SKIP];
  if (request.kind === "tool_input" && request.declinable) {
    actions.unshift({ label: "decline", read: () => null });
  }
  // An object that names no members and takes none asks only for a go-ahead.
  const form =
    shape.type === "object" && shape.properties && !Object.keys(shape.properties).length
      ? members(scope, shape, {})
      : control(scope, shape, { label: scope.translator.t("answer"), required: true, quiet: true });
  return { content: form.node, actions: [submit(form), ...actions] };
}
