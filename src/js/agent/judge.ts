// Runs the host's own validator, such as a Zod schema, on a call's arguments or an agent's output.
import type { StandardIssue, StandardSchema } from "../types/tool.js";
import { completion, failure } from "./completion.js";
import type { Effect } from "./effects.js";
import { whatIsNotJson } from "./plain.js";
import { type Cast, castsAlong, toolOf, validatorOf } from "./setup.js";

type Result = Awaited<ReturnType<StandardSchema["~standard"]["validate"]>>;

/** Gives the completion, or its promise if the validator is asynchronous. It never fails. */
export function judge({ job, task }: Effect, root: Cast): string | Promise<string> {
  const { config } = castsAlong(root, job.path).at(-1) as Cast;
  const tool = toolOf(config, job.tool);
  const validator = validatorOf(tool ? tool.input : config.output);

  function conclude(result: Result = { issues: [] }): string {
    const output = result.issues || whatIsNotJson(result.value, true) ? undefined : result.value;
    const found =
      result.issues && (result.issues.length > 0 ? result.issues : [{ message: "is not valid" }]);
    // Where the output cannot be saved, defaults come from the schema, and some are computed.
    const needsSchema = tool?.secretFields?.length || (!found && output === undefined);
    const verdict = {
      issues: found?.map((issue) => ({ path: pointerTo(issue), message: String(issue.message) })),
      value: output,
      schema: needsSchema ? validator?.jsonSchema?.input({ target: "draft-2020-12" }) : undefined,
    };
    return completion({ verdict });
  }

  try {
    const result = validator?.validate(task.validate?.value);
    if (!result || !("then" in result)) return conclude(result);
    return Promise.resolve(result).then(conclude).catch(failure);
  } catch (thrown) {
    return failure(thrown);
  }
}

function pointerTo({ path = [] }: StandardIssue): string {
  const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
  return keys.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}
