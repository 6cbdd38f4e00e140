import { cell } from "./cell.js";

export const HOME = "#/";
export const INBOX = "#/inbox";

export const linkTo = (runId: string): string => `#/chat/${encodeURIComponent(runId)}`;

export function runIdIn(hash: string): string | undefined {
  const id = /^#\/chat\/(.+)/.exec(hash)?.[1];
  try {
    return id && decodeURIComponent(id);
  } catch {
    return id;
  }
}

export const route = cell(location.hash);

function follow(): void {
  if (location.hash !== route.get()) route.set(location.hash);
}
addEventListener("hashchange", follow);

export function go(hash: string): void {
  location.hash = hash;
  follow();
}
