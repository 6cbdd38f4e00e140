// Which tools a page might run. AG-UI has no mark for a call that is the server's or must wait:
// a page runs any call that it is sent, if it has a tool of that name.

import { ACTION, AGENT } from "../../../tool.js";
import { isObject } from "../../../util/plain.js";
import type { Config } from "../../agents.js";

/** `declared` is the unchecked `tools` of the client's post. */
export function pageToolTest({ tools = [] }: Config, declared: unknown): (name: string) => boolean {
  const ofPage = Array.isArray(declared) ? declared.filter(isObject).map(({ name }) => name) : [];
  return (name) => {
    const tool = tools.find((each) => each.name === name);
    if (!tool) return true;
    if (Reflect.get(tool, AGENT) || Reflect.get(tool, "execute")) return ofPage.includes(name);
    // The built-in tools only ask a person.
    return !Reflect.get(tool, ACTION);
  };
}
