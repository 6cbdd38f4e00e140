// When `run` refuses a history that another library wrote, its error names the converter.
import { AskanceError } from "../error.js";

/** What gives each format away: a member of a message, or the type of a message or of a part. */
const SIGNS = {
  fromAiSdkMessages: /^(parts|toolInvocations|tool-.+|image:image)$/,
  fromAnthropicMessages: /^(tool_use|tool_result|thinking|document|image:source)$/,
  fromOpenAiMessages: /^(tool_calls?(_id)?|function_call.*|image_url|(in|out)put_.+|role:\w+)$/,
};

export function namingConverter(error: unknown, input: unknown): unknown {
  const isRefusal = error instanceof AskanceError && error.code === "invalid_input";
  if (!isRefusal || !Array.isArray(input) || !/^(input\[|The message:)/.test(error.message)) {
    return error;
  }
  const signs = input.flatMap(signsOf);
  const [known] = Object.entries(SIGNS).find(([, its]) => signs.some((s) => its.test(s))) ?? [];
  // All three formats may have a reply as a list of texts.
  const hasList = input.some((each) => each?.role === "assistant" && Array.isArray(each.content));
  const converter = known ?? (hasList && Object.keys(SIGNS).join(" or "));
  if (!converter) return error;
  const hint = `If another library wrote this history, convert it with ${converter} from "askance/interop".`;
  return new AskanceError(error.code, `${error.message} ${hint}`, { runId: error.runId });
}

function signsOf(given: unknown): string[] {
  const { role, type, content } = Object(given);
  const parts = Array.isArray(content) ? content.map(Object) : [];
  return [
    ...Object.keys(Object(given)),
    String(type),
    ...(role === "system" || role === "developer" ? [`role:${role}`] : []),
    ...parts.flatMap((part) => [
      String(part.type),
      ...Object.keys(part).map((member) => `${part.type}:${member}`),
    ]),
  ];
}
