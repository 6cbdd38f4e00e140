// Call this from a scheduler. It continues the runs that have work left and nobody doing it.
import { createHash, timingSafeEqual } from "node:crypto";
import { handler } from "@/lib/agent";

export const maxDuration = 300;

const digest = (text: string) => createHash("sha256").update(text).digest();

export async function GET(request: Request) {
  const secret = process.env.CRON_SECRET;
  const given = request.headers.get("authorization") ?? "";
  if (!secret || !timingSafeEqual(digest(given), digest(`Bearer ${secret}`))) {
    return new Response("Send CRON_SECRET as a bearer token.", { status: 401 });
  }
  return Response.json({ swept: await handler.sweep() });
}
