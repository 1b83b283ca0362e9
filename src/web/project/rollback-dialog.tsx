import type { Project } from "../../http/shapes.ts";
import { call } from "../live/api.ts";
import { projectPath } from "../live/resources.ts";
import { useAction } from "../live/use-action.ts";
import { Dialog } from "../parts/dialog.tsx";
import { ErrorNotice, Notice } from "../parts/notice.tsx";

/** `expectedGeneration` is the newest that the user saw on choosing, however long the dialog stays open. */
export interface Rollback {
  readonly targetGeneration: number;
  readonly expectedGeneration: number;
}

export function RollbackDialog({
  project,
  rollback,
  onClose,
}: {
  project: Project;
  rollback: Rollback;
  onClose: () => void;
}) {
  const { busy, error, run } = useAction();
  const { targetGeneration: target, expectedGeneration: expected } = rollback;
  const overtaken = error?.code === "generation_conflict";
  const submit = () =>
    run(() => call(`${projectPath(project)}/rollback`, { method: "POST", body: rollback }).then(onClose));
  return (
    <Dialog
      danger
      title={`Roll back to generation ${target}?`}
      confirm={overtaken ? undefined : "Roll back"}
      busy={busy}
      onSubmit={submit}
      onClose={onClose}
    >
      <p>
        The files of generation {target} land as generation {expected + 1}. No history is lost, and the app's data stays
        as it is.
      </p>
      {overtaken ? (
        <Notice tone="bad" title="Nothing was rolled back">
          The project has moved on from generation {expected} since you chose. Close this, look at what is new, and
          choose again.
        </Notice>
      ) : (
        <ErrorNotice error={error} />
      )}
    </Dialog>
  );
}
