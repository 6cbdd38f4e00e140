// Has the host's own validator judge a call's arguments or an agent's output.
import type { StandardIssue } from "../types/tool.js";
import { completion, failure } from "./completion.js";
import type { Effect } from "./effects.js";
import { isObject, whatIsNotJson } from "./plain.js";
import { type Cast, castsAlong, toolOf } from "./setup.js";
import { savable } from "./transformed.js";
import { outputWithout, type Result, validate, validatorOf } from "./validator.js";

/** Gives the completion, or its promise if the validator is asynchronous. It never fails. */
export function judge({ job, task }: Effect, root: Cast): string | Promise<string> {
  const { config } = castsAlong(root, job.path).at(-1) as Cast;
  const tool = toolOf(config, job.tool);
  const [schema, input] = [tool ? tool.input : config.output, task.validate?.value as object];
  const secrets = tool?.secretFields ?? [];

  function conclude(result: Result = { issues: [] }, partial?: object): string {
    const output = partial ?? (result.issues ? undefined : result.value);
    const lossy = partial !== undefined || whatIsNotJson(output, true) !== undefined;
    const found =
      result.issues && (result.issues.length > 0 ? result.issues : [{ message: "is not valid" }]);
    // Where the input is parsed again, its defaults come from the schema, and some are computed.
    const needsSchema = secrets.length > 0 || (!found && (lossy || !isObject(output)));
    const verdict = {
      issues: found?.map((issue) => ({ path: pointerTo(issue), message: String(issue.message) })),
      value: lossy ? savable(output, input) : output,
      lossy,
      schema: needsSchema
        ? validatorOf(schema)?.jsonSchema?.input({ target: "draft-2020-12" })
        : undefined,
    };
    return completion({ verdict });
  }

  try {
    const result = validate(schema, input);
    const lacksSecrets = secrets.length > 0 && !secrets.some((name) => name in input);
    if (!lacksSecrets && !(result && "then" in result)) return conclude(result);
    return Promise.all([result, lacksSecrets ? outputWithout(secrets, schema, input) : undefined])
      .then((both) => conclude(...both))
      .catch(failure);
  } catch (thrown) {
    return failure(thrown);
  }
}

function pointerTo({ path = [] }: StandardIssue): string {
  const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
  return keys.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}
