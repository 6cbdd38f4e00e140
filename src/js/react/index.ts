// Hooks for React 18 and 19. Nothing here may import the engine: this bundle has no wasm.
import type { DetailedHTMLProps, HTMLAttributes } from "react";
import type { AnswerEvent, AskanceForm } from "../form/index.js";

export { type Inbox, type InboxOptions, useInbox } from "./use-inbox.js";
export { useRun } from "./use-run.js";

type FormProperties = {
  [name in "requests" | "error" | "labels" | "disabled" | "actor" | "drafts"]?:
    | AskanceForm[name]
    | undefined;
};

type FormAttributes = DetailedHTMLProps<HTMLAttributes<AskanceForm>, AskanceForm> &
  FormProperties & { onanswer?(event: AnswerEvent): void };

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "askance-form": FormAttributes;
    }
  }
}
