// The parameters in a request's URL.
import { refuse } from "./problem.js";

const LARGEST_PAGE = 200;

/** An empty parameter counts as absent. */
export const queryOf = (request: Request): Record<string, string | undefined> =>
  Object.fromEntries([...new URL(request.url).searchParams].filter(([, value]) => value !== ""));

export function pageIn(request: Request) {
  const { limit, cursor } = queryOf(request);
  if (Number(limit) > LARGEST_PAGE) refuse(`limit must be at most ${LARGEST_PAGE}.`);
  return { cursor, limit: limit ? Number(limit) : undefined };
}
