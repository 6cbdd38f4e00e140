// Makes the wasm smaller to download, without changing what it does.
import { readFileSync, writeFileSync } from "node:fs";
import { inRoot, pkg } from "../../lib/project.js";
import { runPackage } from "../../lib/shell.js";
import { editFunctions } from "./binary.js";

/** @typedef {import("./binary.js").WasmFunction} WasmFunction */

const SCRATCH = "build/shrinking.wasm";

/** The functions of `core` and `alloc` that start a panic, and so never return. */
const PANICS =
  /^(core|alloc)(\[\w+\])?::(panicking::|\w+::(unwrap|expect)_failed|str::slice_error_fail|slice::index::slice_index_fail|cell::panic_already|raw_vec::(capacity_overflow|handle_error)|alloc::handle_alloc_error)/;
/** No locals, `unreachable`, `end`. */
const TRAP = Buffer.of(0, 0x00, 0x0b);

/** @param {string} input @param {string} output */
export function shrink(input, output) {
  /** @param {string} from @param {(functions: WasmFunction[]) => void} edit @param {string[]} passes @param {string} to */
  function pass(from, edit, passes, to) {
    writeFileSync(inRoot(SCRATCH), editFunctions(readFileSync(inRoot(from)), edit));
    runPackage("binaryen", "wasm-opt", [...pkg.wasmFeatures, ...passes, SCRATCH, "-o", to]);
  }
  pass(input, trapAtOnce, pkg.wasmOpt, SCRATCH);
  pass(SCRATCH, nameByLikeness, ["--reorder-functions-by-name"], output);
}

/**
 * A panic formats a message that this target has nowhere to print, and then traps. Every check
 * stays; only the formatting goes.
 * @param {WasmFunction[]} functions
 */
function trapAtOnce(functions) {
  for (const each of functions) if (PANICS.test(each.name)) each.body = TRAP;
}

/**
 * Gzip only finds repeats within 32 kB, so each function is put after those that it is most like.
 * @param {WasmFunction[]} functions
 */
function nameByLikeness(functions) {
  const [RUN_BYTES, FADE] = [5, 0.9];
  const left = new Set(functions.map((subject) => ({ subject, runs: new Set(), likeness: 0 })));
  /** @type {Map<string, { runs: Set<string>, likeness: number }[]>} */
  const holders = new Map();
  for (const each of left) {
    const text = each.subject.body.toString("latin1");
    for (let at = RUN_BYTES; at <= text.length; at++) each.runs.add(text.slice(at - RUN_BYTES, at));
    for (const run of each.runs) holders.get(run)?.push(each) ?? holders.set(run, [each]);
  }
  for (let place = 0; left.size > 0; place++) {
    const next = [...left].reduce((best, each) => (each.likeness > best.likeness ? each : best));
    next.subject.name = String(place).padStart(6, "0");
    left.delete(next);
    for (const each of left) each.likeness *= FADE;
    for (const run of next.runs) {
      // A rare run says more than a common one.
      const sharers = holders.get(run) ?? [];
      for (const each of sharers) each.likeness += 1 / Math.sqrt(sharers.length) / each.runs.size;
    }
  }
}
