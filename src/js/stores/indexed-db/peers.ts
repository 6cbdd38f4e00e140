import type { Peers } from "../../types/store.js";

/** The other tabs and workers of this origin that use the database `name`. */
export function browserPeers(name: string): Peers {
  const scope = `askance:${JSON.stringify(name)}`;
  let opened: BroadcastChannel | undefined;

  // One channel both posts and listens, because a channel does not hear itself.
  function channel(): BroadcastChannel {
    opened ??= new BroadcastChannel(scope);
    // Under Node, an open channel would keep the process alive.
    (opened as { unref?(): void }).unref?.();
    return opened;
  }

  const locks = globalThis.navigator?.locks;
  return {
    post: (message) => channel().postMessage(message),
    listen(listener) {
      const hear = (event: MessageEvent) => listener(event.data);
      channel().addEventListener("message", hear);
      return () => channel().removeEventListener("message", hear);
    },
    ...(locks && lockMethods(locks, scope)),
  };
}

/** Where locks are denied, every name counts as held, and a lease simply runs its time. */
function lockMethods(locks: LockManager, scope: string): Pick<Peers, "hold" | "isHeld"> {
  return {
    hold: (name) =>
      new Promise((granted) => {
        const keep = () => new Promise<void>((release) => granted(() => release()));
        locks.request(scope + name, { mode: "shared" }, keep).catch(() => granted(() => {}));
      }),
    isHeld: (name) =>
      locks.query().then(
        ({ held = [] }) => held.some((lock) => lock.name === scope + name),
        () => true,
      ),
  };
}
