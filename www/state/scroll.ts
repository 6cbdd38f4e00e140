import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Where each view was left. */
const places = new Map<string, { top: number; isAtEnd: boolean }>();

/**
 * Puts a view back where it was left, once it is `ready`. One that `follows` its growing content,
 * and was left at the end, goes on following.
 */
export function useScrollMemory(
  key: string,
  ref: RefObject<HTMLElement | null>,
  { ready = true, follows = false },
): void {
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box || !ready) return;
    const place = places.get(key);
    if (place && !(follows && place.isAtEnd)) box.scrollTop = place.top;
    return () => {
      const isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 2;
      places.set(key, { top: box.scrollTop, isAtEnd });
    };
  }, [key, ready]);
}
