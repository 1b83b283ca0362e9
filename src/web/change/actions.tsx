import { useState } from "preact/hooks";
import type { Change } from "../../http/shapes.ts";
import { call } from "../live/api.ts";
import { changePath } from "../live/resources.ts";
import { useAction } from "../live/use-action.ts";
import { Dialog } from "../parts/dialog.tsx";
import { ErrorNotice } from "../parts/notice.tsx";
import { isOnForge } from "./state.ts";

/** Cancel or Retry. It is one button, so that the focus stays when the one turns into the other. */
export function ChangeControl({ rig, change }: { rig: string; change: Change }) {
  const [asking, setAsking] = useState(false);
  const { busy, error, run } = useAction();
  const post = (action: string) => call(`${changePath(rig, change.id)}/${action}`, { method: "POST" });
  const cancel = () => post("cancel").then(() => setAsking(false));
  const hasEnded = change.endedAt !== null;
  const isIdle = change.awaiting !== null || isOnForge(change);
  return (
    <>
      {!asking && <ErrorNotice error={error} />}
      <button
        type="button"
        class={hasEnded ? "button primary" : "button"}
        aria-disabled={busy}
        onClick={() => (hasEnded ? run(() => post("retry")) : setAsking(true))}
      >
        {hasEnded ? "Retry" : "Cancel change"}
      </button>
      {asking && (
        <Dialog
          danger
          title={`Cancel change #${change.id}?`}
          confirm={isIdle ? "Cancel it" : "Stop its agents"}
          dismiss={isIdle ? "Keep it" : "Let it run"}
          busy={busy}
          onSubmit={() => run(cancel)}
          onClose={() => setAsking(false)}
        >
          <p>Nothing lands on {change.target}. Its work is kept, and a retry repeats no task that has landed.</p>
          <ErrorNotice error={error} />
        </Dialog>
      )}
    </>
  );
}
