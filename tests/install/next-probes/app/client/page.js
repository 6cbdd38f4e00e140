import { pauseAndResume } from "../../cycle.js";
import { InBrowser } from "./in-browser.js";

// A server component, which runs during the build.
export default async function Page() {
  const { atEnd } = await pauseAndResume();
  return <InBrowser>{atEnd.text}</InBrowser>;
}
