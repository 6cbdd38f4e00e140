import type { ConfirmationRequest } from "../../types/request.js";
import { control, type Scope } from "../controls.js";
import { button, focusIn } from "../dom.js";
import type { Reading } from "../field.js";
import { lazy } from "../lazy.js";
import { optionList, same } from "../options.js";
import { shapeOf } from "../shape.js";
import { type Action, type Body, REJECT } from "./body.js";

const STOP: Action = { label: "rejectAndStop", read: () => ({ approved: false, stop: true }) };

export function confirmation(request: ConfirmationRequest, scope: Scope): Body {
  const { translator, root } = scope;
  const { t } = translator;
  const permitted = shapeOf(root, root).properties ?? {};
  const label = t("remember", { tool: request.tool });
  const description = request.scope === undefined ? "" : t("scope", { scope: request.scope });
  const remember = optionList("checkbox", [{ value: true, label, description }]);

  const editor = lazy(
    () =>
      // Each editor has the same room, so that a draft always finds the same controls.
      control({ ...scope }, shapeOf(permitted.args, root), {
        label: t("details"),
        hint: t("editing"),
        required: true,
        quiet: true,
        initial: request.args,
      }),
    (open) => {
      edit.textContent = t(open ? "discardEdits" : "edit");
    },
  );
  const edit = button("edit", t("edit"), () => {
    editor.toggle(!editor.control);
    focusIn(editor.node);
  });

  function approval(reading: Reading) {
    const edited = editor.control?.read("/args", reading);
    return {
      approved: true,
      ...(editor.control && !same(edited, request.args) && { args: edited }),
      ...(remember.chosen().length > 0 && { remember: true }),
    };
  }

  return {
    content: "args" in permitted && [editor.node, edit],
    footer: "remember" in permitted && remember.node,
    actions: [{ label: "approve", read: approval }, REJECT, ...("stop" in permitted ? [STOP] : [])],
  };
}
