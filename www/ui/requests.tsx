import type { InputRequest } from "askance";
import type { AnswerEvent, AskanceForm } from "askance/form";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { refreshRuns } from "../state/runs.js";
import { useSession } from "./session.js";

interface Props {
  readonly runId: string;
  /** Tells this form from the run's others, each time that it is shown. */
  readonly place: string | number;
  readonly requests: readonly InputRequest[];
}

/** Forms that are out of view, with what was typed in them. */
const shelved = new Map<string, AskanceForm>();

const worthKeeping = ({ requests }: AskanceForm): boolean =>
  requests.some(({ status }) => status === "pending") &&
  !requests.some((r) => r.kind === "user_input" && r.fields.some(({ secret }) => secret));

/** `<askance-form>`, wired to the agent. */
export function Requests({ runId, place, requests }: Props) {
  const { agent, settings } = useSession();
  const holder = useRef<HTMLDivElement>(null);
  const key = `${runId} ${place}`;
  const form = useMemo(() => shelved.get(key) ?? document.createElement("askance-form"), [key]);

  useLayoutEffect(() => {
    form.requests = requests;
  }, [form, requests]);

  useLayoutEffect(() => {
    shelved.delete(key);
    holder.current?.replaceChildren(form);
    return () => {
      if (worthKeeping(form)) shelved.set(key, form);
    };
  }, [form]);

  useLayoutEffect(() => {
    function onAnswer({ detail }: AnswerEvent) {
      const answers = detail.map((answer) => ({ ...answer, answeredBy: settings.name || "you" }));
      const release = () => {
        form.disabled = false;
        refreshRuns();
      };
      form.disabled = true;
      agent
        .resume(runId, answers, { onSaved: release })
        .finally(release)
        .catch((error) => {
          if (error.code !== "unknown_run") form.error = error;
        });
    }
    form.addEventListener("answer", onAnswer);
    return () => form.removeEventListener("answer", onAnswer);
  }, [form, agent, settings]);

  return <div ref={holder} />;
}
