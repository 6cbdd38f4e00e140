// npm run build [-- --quick]
import { build } from "./build/index.js";
import { Failure, main } from "./lib/shell.js";

await main(() => {
  const args = process.argv.slice(2);
  const unknown = args.find((arg) => arg !== "--quick");
  if (unknown) throw new Failure(`Unknown option ${unknown}. The only one is --quick.`);
  return build({ quick: args.length > 0 });
});
