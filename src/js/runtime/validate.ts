// Has the host's own validator check a call's arguments or an agent's output.
import type { Awaitable } from "../types/json.js";
import type { StandardIssue } from "../types/tool.js";
import { isObject, whatIsNotJson } from "../util/plain.js";
import { agentAt, type ResolvedAgent, toolOf } from "./agent.js";
import { completed, failed } from "./endings.js";
import { savable } from "./instances.js";
import type { Ending, Job } from "./protocol.js";
import { outputWithout, type Result, validate, validatorOf } from "./standard-schema.js";

/** Gives the ending, or its promise if the validator is asynchronous. It never fails. */
export function runValidator(job: Job, value: unknown, root: ResolvedAgent): Awaitable<Ending> {
  const { config } = agentAt(root, job.path);
  const tool = toolOf(config, job.tool);
  const [schema, input] = [tool ? tool.input : config.output, value as object];
  const secrets = tool?.secretFields ?? [];

  function conclude(result: Result = { issues: [] }, partial?: object): Ending {
    const output = partial ?? (result.issues ? undefined : result.value);
    const lossy = partial !== undefined || whatIsNotJson(output, true) !== undefined;
    const found =
      result.issues && (result.issues.length > 0 ? result.issues : [{ message: "is not valid" }]);
    // Where the input is parsed again, its defaults come from the schema, and some are computed.
    const needsSchema = secrets.length > 0 || (!found && (lossy || !isObject(output)));
    const verdict = {
      issues: (found ?? []).map((issue) => ({
        path: pointerTo(issue),
        message: String(issue.message),
      })),
      value: lossy ? savable(output, input) : output,
      lossy,
      schema: needsSchema
        ? validatorOf(schema)?.jsonSchema?.input({ target: "draft-2020-12" })
        : undefined,
    };
    return completed({ verdict });
  }

  try {
    const result = validate(schema, input);
    const lacksSecrets = secrets.length > 0 && !secrets.some((name) => name in input);
    if (!lacksSecrets && !(result && "then" in result)) return conclude(result);
    return Promise.all([result, lacksSecrets ? outputWithout(secrets, schema, input) : undefined])
      .then((both) => conclude(...both))
      .catch(failed);
  } catch (thrown) {
    return failed(thrown);
  }
}

function pointerTo({ path = [] }: StandardIssue): string {
  const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
  return keys.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}
