import { useSyncExternalStore } from "preact/compat";

/** A value that components can follow. */
export interface Cell<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

export function cell<T>(value: T): Cell<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A cell in web storage. Where that is blocked or full, it lasts as long as the page. */
export function storedCell<T extends object>(
  area: "localStorage" | "sessionStorage",
  key: string,
  defaults: T,
): Cell<T> {
  const load = (): T => {
    try {
      return { ...defaults, ...JSON.parse(window[area].getItem(key) ?? "{}") };
    } catch {
      return defaults;
    }
  };
  const memory = cell(load());
  addEventListener("storage", (event) => event.key === key && memory.set(load()));
  return {
    ...memory,
    set(value) {
      memory.set(value);
      try {
        window[area].setItem(key, JSON.stringify(value));
      } catch {
        // The copy in memory serves.
      }
    },
  };
}

export const useCell = <T>({ subscribe, get }: Cell<T>): T => useSyncExternalStore(subscribe, get);
