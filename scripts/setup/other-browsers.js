// Debian's Firefox, and its WebKit with the WebDriver and a display to run it on.
import { Failure, onPath } from "../lib/shell.js";
import { tryApt } from "./apt.js";

/** Each program, and the package that has it. */
const PACKAGES = {
  "firefox-esr": "firefox-esr",
  WebKitWebDriver: "webkit2gtk-driver",
  Xvfb: "xvfb",
};

const missing = () =>
  Object.entries(PACKAGES).flatMap(([program, name]) => (onPath(program) ? [] : name));

export function setUpOtherBrowsers() {
  if (missing().length > 0) tryApt(...missing());
  if (missing().length > 0) throw new Failure(`Install Debian's ${missing().join(" and ")}.`);
}
