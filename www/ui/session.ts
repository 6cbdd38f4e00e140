import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { ChatAgent } from "../agent.js";
import type { Settings } from "../state/settings.js";

export interface Session {
  readonly agent: ChatAgent;
  readonly settings: Settings;
  /** The endpoint was set up with a key, in another tab. */
  readonly lacksKey: boolean;
  openSettings(): void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

/** How many requests wait for the person, in all conversations. */
export const WaitingContext = createContext(0);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("This component belongs inside <App>.");
  return session;
}
