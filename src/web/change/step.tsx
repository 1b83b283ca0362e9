import type { Change, Task } from "../../http/shapes.ts";
import { changePath, useDiff } from "../live/resources.ts";
import { Badge } from "../parts/badge.tsx";
import { Diff } from "../parts/diff.tsx";
import { Output } from "../parts/output.tsx";
import { Panel } from "../parts/panel.tsx";
import { FailureCard } from "../rig/failure-card.tsx";
import { Verdicts } from "./verdicts.tsx";

/** Of one task, or without one of the whole change. */
const ChangeDiff = ({ rig, id, task }: { rig: string; id: number; task?: string }) => (
  <Diff {...useDiff(rig, id, task)} />
);

export function TaskStep({ rig, change, task }: { rig: string; change: Change; task: Task }) {
  const { key, title, objective, state, attempts, submissions, failure, dependsOn } = task;
  // Some failures never reach the gate, such as an empty diff.
  const unjudged = failure && !submissions.some((one) => one.failure?.summary === failure.summary);
  const aside = (
    <>
      {dependsOn.length > 0 && `Needs ${dependsOn.join(", ")}`} <Badge state={state} />
    </>
  );
  return (
    <>
      <Panel title={`${key}: ${title}`} aside={aside}>
        <p class="objective">{objective}</p>
        <Verdicts key={submissions.length} rig={rig} submissions={submissions} />
      </Panel>
      {unjudged && state !== "landed" && !change.failure?.summary.includes(failure.summary) && (
        <FailureCard failure={failure} />
      )}
      {(attempts > 0 || submissions.length > 0) && (
        <>
          {/* The output of a task that has ended is read no further, so a retry starts a new reader. */}
          <Output
            key={change.endedAt}
            title="Agent's output"
            path={`${changePath(rig, change.id)}/tasks/${encodeURIComponent(key)}/output`}
            whenCut="The end only"
          />
          <ChangeDiff rig={rig} id={change.id} task={key} />
        </>
      )}
    </>
  );
}

export const WholeStep = ({ rig, change: { id, branch, target, submission } }: { rig: string; change: Change }) => (
  <>
    <Panel title="The whole change">
      <p class="objective">
        Tasks land on <code>{branch}</code>. When all have, it goes to <code>{target}</code> as one submission.
      </p>
      {submission && <Verdicts key={submission.id} rig={rig} submissions={[submission]} />}
    </Panel>
    <ChangeDiff rig={rig} id={id} />
  </>
);
