// One `tools/call`, from its sending to its result, with the questions that come in between.
import { UnknownOutcome } from "askance";
import { messageOf } from "../error.js";
import type { CallParams, CallResult, Elicitation, ElicitResult, SdkClient } from "./protocol.js";

export const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** The codes that version 1 gives its own errors: a closed connection, and a timeout. */
const UNANSWERED = [-32000, -32001];

export interface Question {
  readonly params: Elicitation;
  /** Aborts when the server stops waiting. */
  readonly signal: AbortSignal | undefined;
  readonly answer: (result: ElicitResult) => void;
}

/** What a call did next. */
export type Progress = { readonly result: CallResult } | { readonly question: Question };

export class McpCall {
  readonly #controller = new AbortController();
  readonly #questions: Question[] = [];
  readonly #ended: Promise<Progress>;
  #onQuestion: (() => void) | undefined;
  isOpen = true;

  constructor(client: SdkClient, params: CallParams) {
    // The SDK's clock would count a person's time too, so `next` keeps its own.
    const options = { signal: this.#controller.signal, timeout: LONGEST_TIMER_MS };
    const sent = client.getProtocolEra
      ? client.callTool(params, { ...options, allowInputRequired: true })
      : client.callTool(params, undefined, options);
    this.#ended = sent
      .then((result) => ({ result }))
      .finally(() => {
        this.isOpen = false;
      });
    // It may fail while nobody waits for it.
    this.#ended.catch(() => {});
  }

  ask(question: Question): void {
    this.#questions.push(question);
    this.#onQuestion?.();
  }

  /** Gives up the call, and the questions that it has left open. */
  abort(reason: string, shown?: Question): void {
    if (this.isOpen) this.#controller.abort(reason);
    for (const question of [shown, ...this.#questions]) question?.answer({ action: "cancel" });
  }

  async next(timeoutMs: number, signal: AbortSignal): Promise<Progress> {
    const timer = setTimeout(() => this.abort(`No result came in ${timeoutMs} ms.`), timeoutMs);
    const interrupt = () => this.abort("The call was interrupted.");
    signal.addEventListener("abort", interrupt);
    const asked = new Promise<Progress>((resolve) => {
      this.#onQuestion = () => {
        this.#onQuestion = undefined;
        resolve({ question: this.#questions.shift() as Question });
      };
      if (this.#questions.length > 0) this.#onQuestion();
    });
    try {
      return await Promise.race([this.#ended, asked]);
    } catch (cause) {
      const { aborted, reason } = this.#controller.signal;
      if (!aborted && isFromServer(cause)) throw cause;
      throw new UnknownOutcome(aborted ? reason : messageOf(cause), { cause });
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", interrupt);
    }
  }
}

/** Only the server's own refusal shows that a call is over. */
function isFromServer(error: unknown): boolean {
  const { name, code } = (error ?? {}) as { name?: string; code?: number };
  return (name === "McpError" || name === "ProtocolError") && !UNANSWERED.includes(code as number);
}
