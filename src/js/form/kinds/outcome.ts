import { control, type Scope } from "../controls.js";
import { type Control, field, type Reading } from "../field.js";
import { optionList } from "../options.js";
import type { Option } from "../shape.js";
import { type Body, SKIP } from "./body.js";

/** Asks what happened, and shows only the follow-up that belongs to the chosen outcome. */
function outcomes(
  { translator }: Scope,
  options: readonly Option[],
  followUps: Readonly<Record<string, Control>>,
  initial?: string,
): Control {
  const list = optionList("radio", options, [initial]);
  const update = (): void => {
    for (const [outcome, { node }] of Object.entries(followUps)) {
      node.hidden = outcome !== list.chosen()[0];
    }
  };
  update();
  list.node.onchange = update;
  const caption = { label: translator.t("outcome"), required: true };
  return field(translator, caption, [list.node], () => list.chosen()[0]);
}

export function externalTool(scope: Scope): Body {
  const { t } = scope.translator;
  const result = control(scope, {}, { label: t("result"), required: true });
  const error = control(scope, { type: "string" }, { label: t("error"), required: true });
  const options = (["succeeded", "failed"] as const).map((value) => ({ value, label: t(value) }));
  const outcome = outcomes(scope, options, { succeeded: result, failed: error }, "succeeded");
  const read = (reading: Reading) =>
    outcome.read("/outcome", reading) === "failed"
      ? { error: error.read("/error", reading) }
      : { result: result.read("/result", reading) };
  return {
    content: [outcome.node, result.node, error.node],
    actions: [{ label: "submit", read }, SKIP],
  };
}

export function unknownOutcome(scope: Scope): Body {
  const { t } = scope.translator;
  const result = control(scope, {}, { label: t("result"), required: false });
  const options = [
    { value: "succeeded", label: t("succeeded") },
    { value: "failed", label: t("failed") },
    { value: "retry", label: t("retry"), description: t("retryHint") },
  ];
  const outcome = outcomes(scope, options, { succeeded: result });
  const read = (reading: Reading) => {
    const action = outcome.read("/action", reading);
    const value = action === "succeeded" ? result.read("/result", reading) : undefined;
    return value === undefined ? { action } : { action, result: value };
  };
  return {
    content: [outcome.node, result.node],
    actions: [{ label: "submit", read }, SKIP],
  };
}
