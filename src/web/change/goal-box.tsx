import { useMemo, useRef } from "preact/hooks";
import type { Change, ChangeList, Project } from "../../http/shapes.ts";
import { call } from "../live/api.ts";
import { rigPath } from "../live/resources.ts";
import { useAction } from "../live/use-action.ts";
import { ErrorNotice } from "../parts/notice.tsx";
import { AgentNotice, SCRIPTED } from "./agent-notice.tsx";
import { SuggestionPills } from "./suggestions.tsx";
import { fits, TextBox, useDraft } from "./text-box.tsx";

export const focusGoalBox = (): void => document.querySelector<HTMLElement>(".goal textarea")?.focus();

/** A checkbox that stays as it was left. */
function useOption(name: string, label: string, isOnAtFirst = false) {
  const [stored, store] = useDraft(name);
  const isOn = stored ? stored === "true" : isOnAtFirst;
  const checkbox = (
    <label class="option">
      <input type="checkbox" checked={isOn} onChange={() => store(String(!isOn))} /> {label}
    </label>
  );
  return [isOn, checkbox] as const;
}

interface Props extends Pick<ChangeList, "agent" | "hasForge"> {
  readonly rig: string;
  readonly project: Project | undefined;
  readonly linkTo: (change: Change) => string;
}

export function GoalBox({ rig, project, agent, hasForge, linkTo }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [goal, setGoal] = useDraft(`goal:${rig}`);
  const [review, reviewBox] = useOption(`review:${rig}`, "Review the plan and the result", agent === SCRIPTED);
  const [wantsRequest, requestBox] = useOption(`request:${rig}`, "Land by a request on the forge");
  const request = hasForge && wantsRequest;
  // Sending the same goal again after a lost answer must not start a second change.
  const clientRequestId = useMemo(() => crypto.getRandomValues(new Uint32Array(4)).join("-"), [goal, review, request]);
  const { busy, error, run, clearError } = useAction();

  function write(text: string): void {
    setGoal(text);
    if (error?.code === "bad_goal") clearError();
    box.current?.focus();
  }
  async function start(): Promise<void> {
    box.current?.focus();
    if (!fits(goal)) return;
    const body = { goal, review, request, clientRequestId };
    const change = await call<Change>(`${rigPath(rig)}/changes`, { method: "POST", body });
    setGoal("");
    location.hash = linkTo(change);
  }
  function submit(event: Event): void {
    event.preventDefault();
    void run(start);
  }

  return (
    <form class="panel goal" aria-label="New change" onSubmit={submit}>
      <TextBox
        isPrimary
        label={project?.canonical.generation === 0 ? "What should it be?" : "What should change?"}
        placeholder="A goal, in plain words"
        value={goal}
        onInput={write}
        box={box}
        send="Start change"
        busy={busy}
        whenLong="Shorten it, or split it into two changes."
      >
        {reviewBox}
        {hasForge && requestBox}
        {agent && <span class="quiet">Agent: {agent}</span>}
      </TextBox>
      {project && <SuggestionPills project={project} typed={goal} onPick={write} />}
      <ErrorNotice error={error} />
      {error?.code !== "no_agent" && <AgentNotice agent={agent} />}
    </form>
  );
}
