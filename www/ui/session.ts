import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { ChatAgent } from "../agent.js";
import type { Settings } from "../state/settings.js";

export interface Session {
  readonly agent: ChatAgent;
  readonly settings: Settings;
  openSettings(): void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("This component belongs inside <App>.");
  return session;
}
