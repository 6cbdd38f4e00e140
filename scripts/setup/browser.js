// Chromium and its WebDriver. The settings CHROMIUM and CHROMEDRIVER name them outright.
import { chromium } from "playwright-core";
import { Failure, isProgram, onPath, outputOf, run, runPackage, say } from "../lib/shell.js";

const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
const NO_BROWSER =
  "The tests need Chromium or Chrome. Install one on PATH, or set CHROMIUM to its path.";

/** Without these, Chromium calls home at every start. */
export const QUIET_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
];

/** @param {string} name */
function setting(name) {
  const path = process.env[name];
  if (path && !isProgram(path)) throw new Failure(`${name} is "${path}", which is not a program.`);
  return path || undefined;
}

const findBrowser = () =>
  setting("CHROMIUM") ??
  onPath("chromium", "chromium-browser", "google-chrome", "google-chrome-stable") ??
  [MAC_CHROME, chromium.executablePath()].find(isProgram);

const findDriver = () => setting("CHROMEDRIVER") ?? onPath("chromedriver");

export function browserPath() {
  const path = findBrowser();
  if (!path) throw new Failure(NO_BROWSER);
  return path;
}

/** Installs both, where that needs no password. */
function tryApt() {
  const isRoot = process.getuid?.() === 0;
  if (!onPath("apt-get") || (!isRoot && outputOf("sudo", ["-n", "true"]) === undefined)) return;
  say("Installing chromium and chromium-driver with apt");
  /** @param {...string} args */
  const apt = (...args) => {
    const command = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
    return isRoot ? run("env", command) : run("sudo", ["-n", "env", ...command]);
  };
  try {
    apt("update");
    apt("install", "-y", "--no-install-recommends", "chromium", "chromium-driver");
  } catch {
    say("apt could not install them");
  }
}

/** The driver may still be missing afterwards; wasm-pack then downloads one. */
export function setUpBrowser({ withDriver = false } = {}) {
  if (!findBrowser() || (withDriver && !findDriver())) tryApt();
  if (!findBrowser()) {
    say("Downloading Playwright's Chromium");
    try {
      runPackage("playwright-core", "playwright-core", ["install", "--no-shell", "chromium"]);
    } catch {
      throw new Failure(NO_BROWSER);
    }
  }
  return { browser: browserPath(), driver: findDriver() };
}
