import { probe } from "../../../probe.js";

export async function POST(request) {
  return Response.json({
    runtime: process.env.NEXT_RUNTIME,
    ...(await probe(await request.text())),
  });
}
