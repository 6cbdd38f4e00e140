// A notification holds under 8,000 bytes, so a list of messages travels as numbered pieces. They are
// sent in one transaction, and Postgres delivers those together and in order.
import type { Json } from "../types/json.js";

/** Whole characters, of up to 4 bytes each. */
const PIECE = /.{1,1950}/gsu;
const HEADER = /^(\w+) (\d+)\/(\d+) /;

export function payloadsOf(sender: string, json: string): string[] {
  const pieces = json.match(PIECE) ?? [];
  return pieces.map((piece, index) => `${sender} ${index + 1}/${pieces.length} ${piece}`);
}

export class Assembler {
  #json = "";

  /** Gives the messages that this payload completes. It passes over what `except` sent. */
  add(payload: string, except: string | undefined): Json[] {
    const [header, sender, number, count] = HEADER.exec(payload) ?? [];
    if (!header || sender === except) return [];
    const json = (number === "1" ? "" : this.#json) + payload.slice(header.length);
    this.#json = number === count ? "" : json;
    try {
      return number === count ? [...JSON.parse(json)] : [];
    } catch {
      // Something else has written to the channel.
      return [];
    }
  }
}
