import type { Content } from "askance";
import { useRef } from "preact/hooks";
import { messageOptions } from "../agent.js";
import { scenes } from "../demo/scenes.js";
import { report } from "../state/notice.js";
import { go, linkTo } from "../state/route.js";
import { refreshRuns } from "../state/runs.js";
import { textOf } from "../state/turns.js";
import { Composer } from "./composer.js";
import { TopBar } from "./parts.js";
import { useSession } from "./session.js";

/** Eighty characters at most, and never half of one. */
const titleFrom = (text: string): string => /^.{0,80}/u.exec(text.replace(/\s+/g, " "))?.[0] ?? "";

export function Welcome() {
  const { agent, settings } = useSession();
  // The suggestions are for the page's own tools.
  const isServer = settings.provider === "server";
  const starting = useRef(false);

  async function start(content: Content, key?: string): Promise<string> {
    const input = typeof content === "string" ? content : [{ role: "user", content } as const];
    const run = await agent.start(input, {
      ...messageOptions(settings, key),
      metadata: { title: titleFrom(textOf(content)) },
    });
    run.result().finally(refreshRuns).catch(report);
    go(linkTo(run.id));
    // There is now something to lose. The browser may refuse, and the page works either way.
    navigator.storage?.persist?.().catch(() => {});
    return run.id;
  }

  function suggest(prompt: string) {
    if (starting.current) return;
    starting.current = true;
    start(prompt).catch((error) => {
      starting.current = false;
      report(error);
    });
  }

  return (
    <>
      <TopBar title="New conversation" />
      <div class="scroller">
        <div class="column welcome">
          <h2>An assistant that asks first</h2>
          <p>
            {isServer
              ? "The server's agent stops when it needs you."
              : "Each of these stops for you in a different way."}{" "}
            Answer now, from another tab, or after you close this one: it carries on where it
            stopped.
          </p>
          {!isServer && (
            <ul>
              {scenes.map(({ prompt, shows }) => (
                <li key={prompt}>
                  <button type="button" onClick={() => suggest(prompt)}>
                    {prompt}
                    <small>{shows}</small>
                  </button>
                </li>
              ))}
            </ul>
          )}
        </div>
      </div>
      <Composer onSend={start} />
    </>
  );
}
