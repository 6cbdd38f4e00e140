import DOMPurify from "dompurify";
import { Marked } from "marked";
import { useLayoutEffect, useRef } from "preact/hooks";

const asText = (text: string): string => text.replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);

const marked = new Marked({
  breaks: true,
  // With no HTML recognized, a model's tags are shown and not obeyed.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    // Loading an image would tell its server whatever the model put in the address.
    image: ({ href, text }) => `<a href="${asText(href)}">${asText(text || "image")}</a>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

const TAGS = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong ul";
const TABLE_TAGS = "table tbody td th thead tr";

function render(text: string): DocumentFragment | string {
  const fragment = DOMPurify.sanitize(marked.parse(text, { async: false }), {
    ALLOWED_TAGS: `${TAGS} ${TABLE_TAGS}`.split(" "),
    ALLOWED_ATTR: ["href", "start", "align"],
    ADD_URI_SAFE_ATTR: ["start", "align"],
    ALLOWED_URI_REGEXP: /^(https?|mailto):/i,
    ALLOW_ARIA_ATTR: false,
    ALLOW_DATA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });
  for (const link of fragment?.querySelectorAll("a") ?? []) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  // One reply may have paragraphs in both directions.
  for (const block of fragment?.children ?? []) {
    block.setAttribute("dir", block.matches("pre") ? "ltr" : "auto");
  }
  return fragment ?? text;
}

export function Markdown({ text }: { text: string }) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    try {
      ref.current?.replaceChildren(render(text));
    } catch {
      // Nested too deeply for the parser. It can still be read as it is.
      ref.current?.replaceChildren(text);
    }
  }, [text]);
  return <div class="markdown" dir="auto" ref={ref} />;
}
