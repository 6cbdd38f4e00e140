import { useMemo } from "preact/hooks";
import { storedCell, useCell } from "./cell.js";

export interface Settings {
  /** Recorded with each answer. */
  readonly name: string;
  /** With `"server"`, the whole agent is at `baseUrl`, and `apiKey` is its bearer token. */
  readonly provider: "scripted" | "responses" | "openai" | "anthropic" | "server";
  readonly baseUrl: string;
  readonly model: string;
  readonly apiKey: string;
}

const preferences = storedCell<Omit<Settings, "apiKey">>("localStorage", "askance.settings.1", {
  name: "",
  provider: "scripted",
  baseUrl: "",
  model: "",
});

// The key goes when the tab closes. It is tied to its endpoint, which another tab may change.
const credential = storedCell("sessionStorage", "askance.key.1", { endpoint: "", apiKey: "" });

// Tells a new tab that there is a key which it lacks. A local endpoint may need none.
const keyed = storedCell("localStorage", "askance.keyed.1", { endpoint: "" });

const endpointOf = ({ provider, baseUrl }: Omit<Settings, "apiKey">): string =>
  `${provider} ${baseUrl}`;

/** Where the conversations are: at a server's address, or in this browser. */
export const homeOf = ({ provider, baseUrl }: Settings): string =>
  provider === "server" ? baseUrl : "";

export function saveSettings({ apiKey, ...rest }: Settings): void {
  credential.set({ endpoint: endpointOf(rest), apiKey });
  keyed.set({ endpoint: apiKey && endpointOf(rest) });
  preferences.set(rest);
}

export function useSettings(): Settings {
  const rest = useCell(preferences);
  const { endpoint, apiKey } = useCell(credential);
  const key = endpoint === endpointOf(rest) ? apiKey : "";
  return useMemo(() => ({ ...rest, apiKey: key }), [rest, key]);
}

/** Was this endpoint set up with a key that this tab does not have? */
export const useKeyMissing = (settings: Settings): boolean =>
  useCell(keyed).endpoint === endpointOf(settings) && !settings.apiKey;
