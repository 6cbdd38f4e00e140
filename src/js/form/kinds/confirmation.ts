import type { ConfirmationRequest } from "../../types/request.js";
import { control, type Scope } from "../controls.js";
import { button, focusIn } from "../dom.js";
import type { Control, Reading } from "../field.js";
import { optionList, same } from "../options.js";
import { shapeOf } from "../shape.js";
import { type Body, REJECT } from "./body.js";

/** `args` is the panel of arguments, which makes way for their editor. */
export function confirmation(request: ConfirmationRequest, scope: Scope, args?: HTMLElement): Body {
  const { translator, root } = scope;
  const { t } = translator;
  const permitted = shapeOf(root, root).properties ?? {};
  const label = t("remember", { tool: request.tool });
  const description = request.scope === undefined ? "" : t("scope", { scope: request.scope });
  const remember = optionList("checkbox", [{ value: true, label, description }]);

  let editor: Control | undefined;
  const edit = button("edit", t("edit"), () => {
    editor?.node.remove();
    editor = editor
      ? undefined
      : control(scope, shapeOf(permitted.args, root), {
          label: t("details"),
          hint: t("editing"),
          required: true,
          quiet: true,
          initial: request.args,
        });
    edit.textContent = t(editor ? "discardEdits" : "edit");
    // A text box cannot show unseen characters, so arguments that have some stay in view.
    if (args) args.hidden = Boolean(editor) && !args.querySelector("mark");
    if (!editor) return;
    edit.before(editor.node);
    focusIn(editor.node);
  });

  function approval(reading: Reading) {
    const edited = editor?.read("/args", reading);
    return {
      approved: true,
      ...(editor && !same(edited, request.args) && { args: edited }),
      ...(remember.chosen().length > 0 && { remember: true }),
    };
  }

  return {
    content: "args" in permitted && edit,
    footer: "remember" in permitted && remember.node,
    actions: [{ label: "approve", read: approval }, REJECT],
  };
}
