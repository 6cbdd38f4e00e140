import type { Answer, InputRequest } from "askance";
import type { AnswerEvent } from "askance/form";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { actorOf } from "../agent.js";
import { APPROVERS } from "../demo/tools.js";
import { shareDrafts } from "../state/drafts.js";
import { refreshRuns } from "../state/runs.js";
import { homeOf } from "../state/settings.js";
import { useSession } from "./session.js";

interface Props {
  readonly runId: string;
  readonly requests: readonly InputRequest[];
}

type Approver = (typeof APPROVERS)[number];

/** Moves the cursor into the form that shows this request. */
export function focusRequest({ id }: InputRequest): void {
  [...document.querySelectorAll("askance-form")]
    .find(({ requests }) => requests.some((request) => request.id === id))
    ?.focus({ preventScroll: true });
}

/** `<askance-form>`, wired to the agent. */
export function Requests({ runId, requests }: Props) {
  const { agent, settings } = useSession();
  const holder = useRef<HTMLDivElement>(null);
  const [form] = useState(() => document.createElement("askance-form"));
  const [approver, setApprover] = useState<Approver>();
  // Only the page's own agent gives these whole. They keep the name that the person asked under.
  const reviewed = requests.find(({ approvers }) => approvers);
  const actor = approver?.actor ?? reviewed?.requestedBy?.[0];

  useLayoutEffect(() => shareDrafts(form, homeOf(settings)), [settings]);
  useLayoutEffect(() => void Object.assign(form, { actor, requests }), [actor, requests]);
  useLayoutEffect(() => holder.current?.replaceChildren(form), []);

  useLayoutEffect(() => {
    function signed(answer: Answer): Answer {
      if (settings.provider === "server") return answer;
      return form.requests.find(({ id }) => id === answer.id)?.approvers
        ? { ...answer, answeredBy: actor, roles: approver?.roles }
        : { ...answer, answeredBy: actorOf(settings) };
    }
    function onAnswer({ detail }: AnswerEvent) {
      const release = () => {
        form.disabled = false;
        refreshRuns();
      };
      form.disabled = true;
      agent
        .resume(runId, detail.map(signed), { onSaved: release })
        .finally(release)
        .catch((error) => {
          if (error.code !== "unknown_run") form.error = error;
        });
    }
    form.addEventListener("answer", onAnswer);
    return () => form.removeEventListener("answer", onAnswer);
  }, [agent, settings, actor, approver]);

  return (
    <div class="requests">
      {reviewed && <ActAs approver={approver} onChange={setApprover} />}
      <div ref={holder} />
    </div>
  );
}

/** In a real application, each of these people would sign in somewhere else. */
function ActAs(props: { approver: Approver | undefined; onChange(approver?: Approver): void }) {
  const name = useId();
  return (
    <fieldset class="act-as">
      <legend>Act as</legend>
      {[undefined, ...APPROVERS].map((one) => (
        <label key={one?.actor}>
          <input
            type="radio"
            name={name}
            checked={one === props.approver}
            onChange={() => props.onChange(one)}
          />
          {one?.actor ?? "Yourself"}
        </label>
      ))}
    </fieldset>
  );
}
