// In the Pages Router, because `next build --webpack` of Next 16.5 fails on any edge route in app/.
import { probe } from "../../probe.js";

export const config = { runtime: "edge" };

export default async function handler(request) {
  return Response.json({
    runtime: process.env.NEXT_RUNTIME,
    ...(await probe(await request.text())),
  });
}
