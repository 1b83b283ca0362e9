import { useId, useMemo, useRef, useState } from "preact/hooks";
import type { Change, Project } from "../../http/shapes.ts";
import { call } from "../live/api.ts";
import { rigPath } from "../live/resources.ts";
import { useAction } from "../live/use-action.ts";
import { ErrorNotice } from "../parts/notice.tsx";
import { AgentNotice } from "./agent-notice.tsx";
import { SuggestionPills } from "./suggestions.tsx";

/** The server has the same limit, and the last word. */
const LIMIT = 4000;

export const focusGoalBox = (): void => document.querySelector<HTMLElement>(".goal textarea")?.focus();

interface Props {
  readonly rig: string;
  readonly project: Project | undefined;
  readonly agent: string | null;
  readonly linkTo: (change: Change) => string;
}

export function GoalBox({ rig, project, agent, linkTo }: Props) {
  const id = useId();
  const box = useRef<HTMLTextAreaElement>(null);
  const draft = `slipway-goal:${rig}`;
  const [goal, setGoal] = useState(() => sessionStorage.getItem(draft) ?? "");
  // Sending the same goal again after a lost answer must not start a second change.
  const clientRequestId = useMemo(() => crypto.getRandomValues(new Uint32Array(4)).join("-"), [goal]);
  const { busy, error, run } = useAction();
  const length = [...goal.trim()].length;
  const over = length - LIMIT;

  function write(text: string): void {
    setGoal(text);
    sessionStorage.setItem(draft, text);
    box.current?.focus();
  }
  async function start(): Promise<void> {
    box.current?.focus();
    if (over > 0) return;
    const change = await call<Change>(`${rigPath(rig)}/changes`, { method: "POST", body: { goal, clientRequestId } });
    sessionStorage.removeItem(draft);
    location.hash = linkTo(change);
  }
  function submit(event: Event): void {
    event.preventDefault();
    void run(start);
  }

  return (
    <form class="panel goal" aria-label="New change" onSubmit={submit}>
      <label for={id}>{project?.canonical.generation === 0 ? "What should it be?" : "What should change?"}</label>
      <div class="goal-box">
        <textarea
          id={id}
          ref={box}
          required
          rows={2}
          value={goal}
          placeholder="A goal, in plain words"
          aria-invalid={over > 0}
          aria-describedby={`${id}-length`}
          aria-keyshortcuts="Control+Enter Meta+Enter"
          onInput={(event) => write(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event)}
        />
        <div class="row">
          {agent && <span class="quiet">Agent: {agent}</span>}
          <span id={`${id}-length`} class={`end ${over > 0 ? "wrong" : "quiet"}`}>
            {length.toLocaleString("en")} / {LIMIT.toLocaleString("en")}
          </span>
          <button type="submit" class="button primary" title="Ctrl+Enter" aria-disabled={busy}>
            Start change
          </button>
        </div>
      </div>
      {over > 0 && (
        <p class="wrong" role="alert">
          A goal has up to {LIMIT.toLocaleString("en")} characters. Shorten it, or split it into two changes.
        </p>
      )}
      {project && <SuggestionPills project={project} onPick={write} />}
      <ErrorNotice error={error} />
      {error?.code !== "no_agent" && <AgentNotice agent={agent} />}
    </form>
  );
}
