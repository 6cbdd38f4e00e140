import type { Outcome, ToolMessage } from "askance";
import { Check, CircleSlash, Clock } from "lucide-preact";
import { Parts } from "./content.js";

const ENDINGS: Partial<Record<Outcome, string>> = {
  ok: "done",
  error: "failed",
  unknown: "outcome unknown",
  denied: "not allowed",
  pending: "was still with the approvers",
};

interface Props {
  readonly result: ToolMessage;
  /** It was closed when the conversation was copied, which says nothing of the original. */
  readonly closedByCopy?: boolean;
}

/** What became of one call. Its reason is shown unasked if the call failed or was refused. */
export function Result({ result: { name, outcome, content, resultOf }, closedByCopy }: Props) {
  const Icon = outcome === "ok" ? Check : outcome === "pending" ? Clock : CircleSlash;
  const ending = closedByCopy
    ? "closed in this copy; it may have run in the original"
    : (ENDINGS[outcome] ?? "not run");
  return (
    <details class="result" open={outcome === "denied" || outcome === "error"}>
      <summary>
        <Icon />
        <span>
          <code>{name}</code> {ending}
          {resultOf && ", after the review above"}
        </span>
      </summary>
      <p dir="auto">
        {closedByCopy ? "See the original conversation." : <Parts content={content} />}
      </p>
    </details>
  );
}
