// The wasm's checked configurations. A server often makes the same agent anew for each request, and
// an agent has no end at which to free one, so the latest are kept by their text.
import type { AgentHandle } from "../../../build/askance.js";
import type { Wasm } from "../wasm/index.js";
import { guarded, onTrap } from "../wasm/trap.js";
import { matches } from "./patterns.js";

const MOST_KEPT = 32;
const MOST_CHARS = 4_000_000;

/** The one used last comes last. */
const handles = new Map<string, AgentHandle>();
let chars = 0;

onTrap(() => {
  handles.clear();
  chars = 0;
});

/** Throws an `Error` that says what is wrong with the configuration. Use the handle at once. */
export function handleOf(wasm: Wasm, spec: string): AgentHandle {
  const handle = handles.get(spec) ?? guarded(() => new wasm.AgentHandle(spec, { matches }));
  if (!handles.delete(spec)) chars += spec.length;
  for (const [oldSpec, old] of handles) {
    if (handles.size < MOST_KEPT && chars <= MOST_CHARS) break;
    handles.delete(oldSpec);
    chars -= oldSpec.length;
    guarded(() => old.free());
  }
  handles.set(spec, handle);
  return handle;
}
