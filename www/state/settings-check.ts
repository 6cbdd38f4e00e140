import type { Settings } from "./settings.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$|\.localhost$/;

function problemWithAddress(address: string): string | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    return "The base URL must be a web address that starts with http:// or https://.";
  }
  const { protocol, hostname, username, password } = new URL(address);
  if (username || password) return "A browser cannot use a base URL with a name or password in it.";
  if (location.protocol === "https:" && protocol === "http:" && !LOOPBACK.test(hostname)) {
    return "This page is on https://, so the browser would block a base URL on http://.";
  }
  return undefined;
}

/** Why these settings cannot work, as far as that is known without sending anything. */
export function problemWith({ provider, baseUrl, model, apiKey }: Settings): string | undefined {
  if (provider === "scripted") return undefined;
  if (/[^!-~]/.test(apiKey)) {
    return "The key has a space or an unusual character in it. Copy it again, and only the key.";
  }
  if (provider !== "server" && !model) return "Give the name of a model.";
  if (baseUrl) return problemWithAddress(baseUrl);
  return apiKey ? undefined : "This provider needs an API key.";
}
