import base64 from "#base64";
import * as bindings from "../../../build/askance.js";

/**
 * For a server's bundle, which leaves the package's other files behind. Only bundlers set the
 * `module` condition that leads here, so Node itself never has this text to parse.
 */
export function load(): typeof bindings {
  bindings.initSync({ module: Buffer.from(base64, "base64") });
  return bindings;
}
