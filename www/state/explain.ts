// Failures in words that say what to do next.

const ADVICE: Readonly<Record<string, string>> = {
  authentication: "Check the key or token in Settings.",
  rate_limit: "Wait a minute and try again, or check your plan with the provider.",
  context_overflow: "Start a new conversation, or choose a model that can read more.",
  refusal: "Put it another way.",
  network: "Check your connection and the address in Settings, then try again.",
  model_failed: "Try again. If it goes on failing, check the address and the model in Settings.",
};

/** A browser does not tell a page why a request failed, and each has its own words for that. */
const BLOCKED = /Failed to fetch|Load failed|NetworkError/;

/** A proxy's error page, or a site that is no API. */
const WEB_PAGE = /<(!doctype|html|head|body|title|h1)\b/i;

export function explain(error: unknown): string {
  const { code = "", message = String(error) } = Object(error) as Record<string, string>;
  const words = WEB_PAGE.test(message)
    ? `The address answered with a web page, not with a reply${/ \(HTTP \d+\)$/.exec(message) ?? ""}`
    : message;
  const advice = BLOCKED.test(message)
    ? `Check the address, and that the endpoint allows requests from ${location.origin} (CORS).`
    : ADVICE[code];
  return advice ? `${words.replace(/\.$/, "")}. ${advice}` : words;
}
