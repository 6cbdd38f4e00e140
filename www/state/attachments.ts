import type { Content, Part } from "askance";

/** Base64 adds a third, and a message may have 16 MB. */
const MAX_BYTES = 10_000_000;

export function checkSize(files: readonly File[]): void {
  if (files.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES) {
    throw new Error(`The files of one message may have ${MAX_BYTES / 1e6} MB in all.`);
  }
}

const base64Of = (file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(new Error(`Could not read ${file.name}.`));
    reader.readAsDataURL(file);
  });

async function partOf(file: File): Promise<Part> {
  const data = await base64Of(file);
  const mediaType = file.type || "application/octet-stream";
  return mediaType.startsWith("image/")
    ? { type: "image", mediaType, data }
    : { type: "file", mediaType, name: file.name, data };
}

export async function contentOf(text: string, files: readonly File[]): Promise<Content> {
  if (!files.length) return text;
  const parts = await Promise.all(files.map(partOf));
  return text ? [{ type: "text", text }, ...parts] : parts;
}
