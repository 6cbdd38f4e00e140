// One `tools/call`, from its sending to its result, with the questions that come in between.

import { UnknownOutcome } from "askance";
import { LONGEST_TIMER_MS } from "../util/waiting.js";
import { sorted } from "./failure.js";
import {
  type CallParams,
  type CallResult,
  type Elicitation,
  type ElicitResult,
  type McpTool,
  passthroughSchema,
  type SdkClient,
} from "./protocol.js";

/** How long the server may work before it asks or answers. */
export interface Patience {
  /** Each report of progress starts this one again. */
  readonly timeoutMs: number;
  readonly maxTimeoutMs: number;
  readonly signal: AbortSignal;
}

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
  #onProgress: (() => void) | undefined;
  isOpen = true;

  constructor(client: SdkClient, tool: McpTool, params: CallParams) {
    const sent = send(client, tool, params, {
      signal: this.#controller.signal,
      // The SDK's clock would count a person's time too, so `next` keeps its own.
      timeout: LONGEST_TIMER_MS,
      onprogress: () => this.#onProgress?.(),
    });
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

  async next({ timeoutMs, maxTimeoutMs, signal }: Patience): Promise<Progress> {
    const giveUpIn = (ms: number) =>
      setTimeout(() => this.abort(`No result came in ${ms} ms.`), ms);
    const ceiling = giveUpIn(maxTimeoutMs);
    let silence = giveUpIn(timeoutMs);
    this.#onProgress = () => {
      clearTimeout(silence);
      silence = giveUpIn(timeoutMs);
    };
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
      throw aborted ? new UnknownOutcome(reason, { cause }) : sorted(cause);
    } finally {
      this.#onProgress = undefined;
      clearTimeout(silence);
      clearTimeout(ceiling);
      signal.removeEventListener("abort", interrupt);
    }
  }
}

/** The SDK holds a result to the tool's `outputSchema`, and throws, when the work is already done. */
async function send(client: SdkClient, tool: McpTool, params: CallParams, options: object) {
  if (client.getProtocolEra) {
    const toolDefinition = { ...tool, outputSchema: undefined };
    return client.callTool(params, { ...options, toolDefinition, allowInputRequired: true });
  }
  // Version 1 cannot be kept from it, but it shows the result first.
  let received: CallResult | undefined;
  const schema = passthroughSchema((result) => {
    received = result as CallResult;
  });
  return client.callTool(params, schema, options).catch((error) => {
    if (!received) throw error;
    return received;
  });
}
