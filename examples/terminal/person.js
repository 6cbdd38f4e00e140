// What the examples share: a person at a terminal, or lines piped in.
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { AskanceError, approve, reject } from "askance";

const { stdin, stdout } = process;
let piped;

/** Reads a line. The program ends if the input does. */
export async function ask(question, { hidden = false } = {}) {
  if (hidden || !stdin.isTTY) stdout.write(`${question} `);
  const line = stdin.isTTY ? await readTyped(question, hidden) : await readPiped();
  // Typed text is on the screen already.
  if (hidden || !stdin.isTTY) console.log(hidden ? "" : (line ?? ""));
  if (line !== undefined) return line.trim();
  console.error("The input ended, and the run is still waiting.");
  process.exit(1);
}

function readTyped(question, hidden) {
  const output = hidden ? new Writable({ write: (_text, _encoding, done) => done() }) : stdout;
  const lines = createInterface({ input: stdin, output, terminal: true });
  return new Promise((resolve) => {
    lines.once("close", resolve).question(`${question} `, resolve);
  }).finally(() => lines.close());
}

/** One reader serves every question, since a pipe may bring all its lines at once. */
async function readPiped() {
  piped ??= createInterface({ input: stdin })[Symbol.asyncIterator]();
  return (await piped.next()).value;
}

/** Asks about a confirmation. Anything but yes rejects it. */
export async function decide(request) {
  const said = await ask(`${request.message} ${JSON.stringify(request.args)} [y/N]`);
  return /^y(es)?$/i.test(said) ? approve(request) : reject(request);
}

/** Puts each request to `answer` until the run ends. A bad answer leaves its request open. */
export async function answerAll(agent, run, answer) {
  while (run.status === "awaiting_input") {
    try {
      run = await agent.resume(run, await answer(run.pending[0]));
    } catch (error) {
      if (!(error instanceof AskanceError && error.code === "invalid_answer")) throw error;
      for (const { path, message } of error.issues) {
        console.log(`${path.slice(1) || "The answer"} ${message}`);
      }
    }
  }
  return run;
}
