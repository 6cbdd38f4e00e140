// npm start: sets up, builds, and serves the page on loopback, at PORT or the next free port.
import { build } from "./build/index.js";
import { inRoot, SITE } from "./lib/project.js";
import { serve } from "./lib/serve.js";
import { Failure, main } from "./lib/shell.js";

await main(async () => {
  const port = Number(process.env.PORT || 8080);
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    throw new Failure(`PORT must be a number from 0 to 65535, not "${process.env.PORT}".`);
  }
  await build();
  const { url } = await serve(inRoot(SITE), { port });
  console.log(`Askance is at ${url}/ (Ctrl+C stops it)`);
});
