import { after } from "next/server";
import { handler } from "@/lib/agent";

/** In seconds. A run that is cut off at this limit is continued by the next sweep. */
export const maxDuration = 300;

// `after` keeps a serverless function alive for the work that follows a 202.
const serve = (request: Request) => handler(request, undefined, { waitUntil: after });

export { serve as DELETE, serve as GET, serve as POST };
