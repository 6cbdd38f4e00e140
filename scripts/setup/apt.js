// Debian's packages.
import { onPath, outputOf, run, say } from "../lib/shell.js";

/** Installs them, where that needs no password. @param {...string} packages */
export function tryApt(...packages) {
  const isRoot = process.getuid?.() === 0;
  if (!onPath("apt-get") || (!isRoot && outputOf("sudo", ["-n", "true"]) === undefined)) return;
  say(`Installing ${packages.join(" and ")} with apt`);
  /** @param {...string} args */
  const apt = (...args) => {
    const command = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
    return isRoot ? run("env", command) : run("sudo", ["-n", "env", ...command]);
  };
  try {
    apt("update");
    apt("install", "-y", "--no-install-recommends", ...packages);
  } catch {
    say(`apt could not install ${packages.join(" and ")}`);
  }
}
