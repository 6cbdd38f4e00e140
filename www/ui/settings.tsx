import { useState } from "preact/hooks";
import { agentFor } from "../agent.js";
import { type Settings, saveSettings } from "../state/settings.js";
import { Dialog } from "./parts.js";
import { useSession } from "./session.js";

const PROVIDERS: Record<Settings["provider"], { name: string; baseUrl?: string }> = {
  scripted: { name: "Scripted demo" },
  responses: { name: "OpenAI", baseUrl: "https://api.openai.com/v1" },
  openai: { name: "OpenAI-compatible", baseUrl: "http://localhost:11434/v1" },
  anthropic: { name: "Anthropic", baseUrl: "https://api.anthropic.com/v1" },
  server: { name: "Askance server", baseUrl: "http://127.0.0.1:8787" },
};

export function SettingsDialog({ onClose }: { onClose(): void }) {
  const [draft, setDraft] = useState(useSession().settings);
  const [problem, setProblem] = useState<string>();
  const isServer = draft.provider === "server";

  const bind = (name: keyof Settings) => ({
    value: draft[name],
    onInput: (event: { currentTarget: { value: string } }) =>
      setDraft({ ...draft, [name]: event.currentTarget.value }),
  });

  // One provider's key must not be sent to the next.
  const choose = (provider: Settings["provider"]) =>
    setDraft({ name: draft.name, provider, baseUrl: "", model: "", apiKey: "" });

  function save(event: Event) {
    event.preventDefault();
    const trimmed = Object.entries(draft).map(([name, value]) => [name, value.trim()]);
    const settings = Object.fromEntries(trimmed) as Settings;
    try {
      // Settings that no agent can be made from are never saved.
      agentFor(settings);
    } catch (error) {
      return setProblem((error as Error).message);
    }
    saveSettings(settings);
    onClose();
  }

  return (
    <Dialog title="Settings" onClose={onClose}>
      <form onSubmit={save}>
        <label>
          Your name
          <input type="text" autocomplete="name" {...bind("name")} />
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
