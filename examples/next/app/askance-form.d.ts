import type { AnswerEvent, AskanceForm } from "askance/form";

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "askance-form": Partial<Pick<AskanceForm, "requests" | "error" | "disabled">> & {
        onanswer?(event: AnswerEvent): void;
      };
    }
  }
}
