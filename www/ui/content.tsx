import type { Content, Part } from "askance";
import { Paperclip } from "lucide-preact";
import { download } from "../state/files.js";
import { report } from "../state/notice.js";

type Media = Exclude<Part, { type: "text" }>;

/** A message's text as it was written, and its images and files by name. None is loaded unasked. */
export function Parts({ content }: { content: Content }) {
  if (typeof content === "string") return <>{content}</>;
  return (
    <>
      {content.map((part, at) => (
        <span class="part" key={at}>
          {part.type === "text" ? part.text : <Attachment media={part} />}
        </span>
      ))}
    </>
  );
}

function Attachment({ media }: { media: Media }) {
  const name = (media.type === "file" && (media.name || media.mediaType)) || media.type;
  const label = (
    <>
      <Paperclip /> <bdi>{name}</bdi>
    </>
  );
  if (!("url" in media)) {
    return (
      <button type="button" class="attachment" onClick={() => save(media.data, name).catch(report)}>
        {label}
      </button>
    );
  }
  // Any other address, such as `javascript:`, could run in this page.
  if (!/^https?:\/\//i.test(media.url)) return <span class="attachment">{label}</span>;
  return (
    <a class="attachment" href={media.url} title={media.url} target="_blank" rel="noreferrer">
      {label}
    </a>
  );
}

/** Never under its own type: opened as HTML or SVG, it would have this page's origin. */
async function save(base64: string, name: string): Promise<void> {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  download(new Blob([bytes], { type: "application/octet-stream" }), name.replace("/", "."));
}
