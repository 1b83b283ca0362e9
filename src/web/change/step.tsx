import { describeUsage } from "../../changes/usage/view.ts";
import type { Change, Task } from "../../http/shapes.ts";
import { changePath, useDiff } from "../live/resources.ts";
import { Badge } from "../parts/badge.tsx";
import { Diff } from "../parts/diff.tsx";
import { Output } from "../parts/output.tsx";
import { Panel } from "../parts/panel.tsx";
import { FailureCard } from "../rig/failure-card.tsx";
import { Verdicts } from "./verdicts.tsx";

const NAMED_CHECKS = 6;

/** Of one task, or without one of the whole change. */
const ChangeDiff = ({ rig, id, task }: { rig: string; id: number; task?: string }) => (
  <Diff {...useDiff(rig, id, task)} />
);

export function TaskStep({ rig, change, task }: { rig: string; change: Change; task: Task }) {
  const { key, title, objective, state, attempts, submissions, failure, dependsOn, usage } = task;
  // Some failures never reach the gate, such as an empty diff.
  const unjudged = failure && !submissions.some((one) => one.failure?.summary === failure.summary);
  const aside = (
    <>
      <p class="dotted">
        {usage && <span>{describeUsage(usage)}</span>}
        {dependsOn.length > 0 && <span>Needs {dependsOn.join(", ")}</span>}
      </p>
      <Badge state={state} />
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

function checksOf({ submissions }: Task): string {
  const { state, checks = [], checkCounts } = submissions.at(-1) ?? {};
  if (state !== "landed" || !checkCounts || checks.length === 0) return "";
  const total = checkCounts.ran + checkCounts.reused;
  return total > NAMED_CHECKS ? `Passed ${total} checks` : `Passed ${checks.map(({ name }) => name).join(", ")}`;
}

/** Before it runs, what each task is to do. Then, how it fared. */
const TaskRows = ({ change: { tasks, awaiting } }: { change: Change }) => (
  <ol class="rows" aria-label="Tasks">
    {tasks.map((task) => (
      <li key={task.key}>
        <div class="row">
          <span class="name">
            <span class="quiet">{task.key}</span> {task.title}
          </span>
          {awaiting === "plan" ? (
            <span class="end quiet">{task.dependsOn.length > 0 && `Needs ${task.dependsOn.join(", ")}`}</span>
          ) : (
            <span class="row end quiet">
              {checksOf(task)} <Badge state={task.state} />
            </span>
          )}
        </div>
        {awaiting === "plan" && <p class="typed">{task.objective}</p>}
      </li>
    ))}
  </ol>
);

export function WholeStep({ rig, change }: { rig: string; change: Change }) {
  const { id, branch, target, submission, awaiting } = change;
  return (
    <>
      <Panel title="The whole change">
        <p class="objective">
          Tasks land on <code>{branch}</code>. When all have, it goes to <code>{target}</code> as one submission.
        </p>
        <TaskRows change={change} />
        {submission && (
          <div class="verdicts">
            <Verdicts key={submission.id} rig={rig} submissions={[submission]} />
          </div>
        )}
      </Panel>
      {awaiting !== "plan" && <ChangeDiff rig={rig} id={id} />}
    </>
  );
}
