// Chromium and its WebDriver. The settings CHROMIUM and CHROMEDRIVER name them outright.
import { chromium } from "playwright-core";
import { Failure, isProgram, onPath, runPackage, say } from "../lib/shell.js";
import { tryApt } from "./apt.js";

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

/** The driver may still be missing afterwards; wasm-pack then downloads one. */
export function setUpBrowser({ withDriver = false } = {}) {
  if (!findBrowser() || (withDriver && !findDriver())) tryApt("chromium", "chromium-driver");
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
