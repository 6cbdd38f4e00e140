import type { Agent, RunSummary } from "askance";
import { Upload } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { importCopy, importRun } from "../state/files.js";
import { inform, report } from "../state/notice.js";
import { go, linkTo } from "../state/route.js";
import { refreshRuns } from "../state/runs.js";
import { Dialog } from "./parts.js";

interface Props {
  readonly restore: Agent["restore"];
  readonly runs: readonly RunSummary[] | undefined;
  onDone(): void;
}

export function Import({ restore, runs, onDone }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const [outdated, setOutdated] = useState<File>();

  async function load(how: typeof importRun, file: File) {
    setOutdated(undefined);
    try {
      const run = await how(restore, file);
      if (!run) return setOutdated(file);
      go(linkTo(run.id));
      if (runs?.some(({ id, revision }) => id === run.id && revision === run.revision)) {
        inform("This conversation is already here, so the import changed nothing.");
      }
    } catch (error) {
      report(error);
    }
    refreshRuns();
    onDone();
  }

  async function onPicked(input: HTMLInputElement) {
    const [file] = input.files ?? [];
    if (file) await load(importRun, file);
    input.value = "";
  }

  const dismiss = () => setOutdated(undefined);
  return (
    <>
      <button type="button" class="row" onClick={() => picker.current?.click()}>
        <Upload />
        <span>Import</span>
      </button>
      <input
        ref={picker}
        type="file"
        accept=".json,application/json"
        hidden
        onChange={(event) => onPicked(event.currentTarget)}
      />
      {outdated && (
        <Dialog title="Import as a copy?" onClose={dismiss}>
          <p>
            This conversation changed after the file was exported, so what waits in the file may
            already have been done. A copy keeps the messages, and closes those requests.
          </p>
          <footer>
            <button type="button" onClick={dismiss}>
              Cancel
            </button>
            <button type="button" class="primary" onClick={() => load(importCopy, outdated)}>
              Import a copy
            </button>
          </footer>
        </Dialog>
      )}
    </>
  );
}
