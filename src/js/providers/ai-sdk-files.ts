type SupportedUrls = Readonly<Record<string, readonly RegExp[]>>;

interface FileReader {
  readonly specificationVersion: string;
  readonly supportedUrls?: SupportedUrls | PromiseLike<SupportedUrls>;
}

interface PromptPart {
  readonly type: string;
  readonly mediaType: string;
  url?: string;
  data?: unknown;
}

/**
 * Gives each file the shape of the model's version. Addresses that it does not take are refused
 * by name, as a server would, and the wasm then asks again with notes in their place.
 */
export async function shapeFiles(
  prompt: readonly { readonly role: string; readonly content: readonly PromptPart[] }[],
  model: FileReader,
): Promise<void> {
  const parts = prompt.flatMap(({ role, content }) => (role === "user" ? content : []));
  const refused: string[] = [];
  for (const file of parts.filter(({ type }) => type === "file")) {
    if (file.url && !takes((await model.supportedUrls) ?? {}, file.mediaType, file.url)) {
      refused.push(file.url);
      continue;
    }
    const url = file.url ? new URL(file.url) : undefined;
    const tagged = url ? { type: "url", url } : { type: "data", data: file.data };
    file.data = model.specificationVersion === "v4" ? tagged : (url ?? file.data);
    delete file.url;
  }
  if (refused.length > 0) throw new Error(`The model takes no file from ${refused.join(" ")}`);
}

function takes(supported: SupportedUrls, mediaType: string, url: string): boolean {
  if (!URL.canParse(url)) return false;
  const entries = Object.entries(supported);
  // A provider for any compatible server lists nothing, and passes addresses on.
  if (entries.length === 0) return true;
  return entries.some(([types, patterns]) => {
    const [prefix = "", wildcard] = types.toLowerCase().split("*");
    const fits = wildcard === undefined ? mediaType === prefix : mediaType.startsWith(prefix);
    return fits && patterns.some((pattern) => url.search(pattern) >= 0);
  });
}
