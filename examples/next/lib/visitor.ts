/** Stands in for your sign-in: a visitor is known by the random cookie that proxy.ts sets. */
export function visitorOf(request: Request): string | undefined {
  return /(?:^|; )visitor=([\w-]{36})(?:;|$)/.exec(request.headers.get("cookie") ?? "")?.[1];
}
