import type { InputRequest, Signature, Vote } from "../types/request.js";
import { entry } from "./entry.js";
import { field } from "./field.js";
import type { Labels, Translator } from "./labels.js";

export interface Notes {
  readonly nodes: readonly HTMLElement[];
  read(): Pick<Signature, "note" | "privateNote">;
  /** Empties the boxes whose text is now on record with this vote. */
  clear(vote: Vote): void;
}

type Box = readonly [name: "note" | "privateNote", label: keyof Labels, readers: keyof Labels];

function boxesFor({ approvers, kind }: InputRequest): readonly Box[] {
  if (!approvers) return kind === "confirmation" ? [["note", "note", "noteReaders"]] : [];
  return [
    ["note", "sharedNote", "sharedNoteReaders"],
    ["privateNote", "privateNote", "privateNoteReaders"],
  ];
}

/** The boxes for the notes that go with an answer. Each says who will read it. */
export function notes(request: InputRequest, translator: Translator): Notes {
  const boxes = boxesFor(request).map(([name, label, readers]) => {
    const { input, read } = entry(translator, { type: "string" });
    const caption = { label: translator.t(label), hint: translator.t(readers), required: false };
    return { name, input, read, node: field(translator, caption, input, read).node };
  });
  return {
    nodes: boxes.map(({ node }) => node),
    read: () =>
      Object.fromEntries(boxes.map(({ name, read }) => [name, read()]).filter(([, text]) => text)),
    clear(vote) {
      for (const { name, input, read } of boxes) if (read() === vote[name]) input.value = "";
    },
  };
}
