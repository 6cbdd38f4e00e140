import { NextResponse } from "next/server";
import { visitorOf } from "@/lib/visitor";

const A_YEAR_IN_SECONDS = 365 * 24 * 60 * 60;

export const config = { matcher: "/" };

export function proxy(request: Request) {
  const response = NextResponse.next();
  if (!visitorOf(request)) {
    const options = { httpOnly: true, sameSite: "lax", maxAge: A_YEAR_IN_SECONDS } as const;
    response.cookies.set("visitor", crypto.randomUUID(), options);
  }
  return response;
}
