import { useState } from "preact/hooks";
import { type Settings, saveSettings } from "../state/settings.js";
import { problemWith } from "../state/settings-check.js";
import { Dialog } from "./parts.js";
import { useSession } from "./session.js";

const PROVIDERS: Record<Settings["provider"], { name: string; baseUrl?: string }> = {
  scripted: { name: "Scripted demo" },
  responses: { name: "OpenAI", baseUrl: "https://api.openai.com/v1" },
  openai: { name: "OpenAI-compatible", baseUrl: "http://localhost:11434/v1" },
  anthropic: { name: "Anthropic", baseUrl: "https://api.anthropic.com/v1" },
  server: { name: "Askance server", baseUrl: "http://127.0.0.1:8787" },
};

type Fields = Partial<Pick<Settings, "baseUrl" | "model" | "apiKey">>;

const originOf = (address: string): string =>
  URL.canParse(address) ? new URL(address).origin : address;

/** The saved settings, with what has been typed for this provider in their place. */
function merged(saved: Settings, provider: Settings["provider"], typed: Fields = {}) {
  const base = provider === saved.provider ? saved : { baseUrl: "", model: "", apiKey: "" };
  const { baseUrl = base.baseUrl, model = base.model } = typed;
  // The saved key goes to no other host than the one that it was entered for.
  const { apiKey = originOf(baseUrl) === originOf(base.baseUrl) ? base.apiKey : "" } = typed;
  return { provider, baseUrl, model, apiKey };
}

export function SettingsDialog({ onClose }: { onClose(): void }) {
  const saved = useSession().settings;
  const [name, setName] = useState(saved.name);
  const [provider, choose] = useState(saved.provider);
  const [typed, setTyped] = useState<Partial<Record<Settings["provider"], Fields>>>({});
  const [problem, setProblem] = useState<string>();
  const draft = { name, ...merged(saved, provider, typed[provider]) };
  const isServer = provider === "server";

  const bind = (field: keyof Fields) => ({
    value: draft[field],
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
      setTyped((all) => ({ ...all, [provider]: { ...all[provider], [field]: value } })),
  });

  function save(event: Event) {
    event.preventDefault();
    const trimmed = Object.entries(draft).map(([name, value]) => [name, value.trim()]);
    const settings = Object.fromEntries(trimmed) as Settings;
    const found = problemWith(settings);
    if (found) return setProblem(found);
    saveSettings(settings);
    onClose();
  }

  return (
    <Dialog title="Settings" onClose={onClose}>
      <form onSubmit={save}>
        <label>
          Your name
          <input
            type="text"
            autocomplete="name"
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
          <small>
            {isServer
              ? "A server records the name that goes with the token."
              : "Recorded with each approval and answer."}
          </small>
        </label>
        <label>
          Provider
          <select
            value={draft.provider}
            onChange={(event) => choose(event.currentTarget.value as Settings["provider"])}
          >
            {Object.entries(PROVIDERS).map(([value, { name }]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </select>
        </label>
        {draft.provider !== "scripted" && (
          <>
            <label>
              Base URL
              <input
                type="url"
                required={isServer || draft.provider === "openai"}
                placeholder={PROVIDERS[draft.provider].baseUrl}
                {...bind("baseUrl")}
              />
            </label>
            {!isServer && (
              <label>
                Model
                <input type="text" required spellcheck={false} {...bind("model")} />
              </label>
            )}
            <label>
              {isServer ? "Token" : "API key"}
              <input type="password" autocomplete="off" {...bind("apiKey")} />
              <small>Kept until this tab closes, and never saved with a conversation.</small>
            </label>
          </>
        )}
        {problem && (
          <p class="failure" role="alert">
            {problem}
          </p>
        )}
        <footer>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class="primary">
            Save
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
