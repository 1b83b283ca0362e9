import { useMemo, useRef, useState } from "preact/hooks";
import { describeUsage } from "../../changes/usage/view.ts";
import type { Change, Project } from "../../http/shapes.ts";
import { ChangeControl } from "../change/actions.tsx";
import { AgentNotice } from "../change/agent-notice.tsx";
import { OpenApp, Outcome } from "../change/outcome.tsx";
import { PlanGraph, WHOLE } from "../change/plan-graph.tsx";
import { Review } from "../change/review.tsx";
import { Rounds } from "../change/rounds.tsx";
import { isOnForge, standingOf } from "../change/state.ts";
import { TaskStep, WholeStep } from "../change/step.tsx";
import { count, duration } from "../format.ts";
import { useChange, useChanges } from "../live/resources.ts";
import { useNow } from "../live/use-now.ts";
import { Heading } from "../parts/heading.tsx";
import { OutsideLink } from "../parts/outside-link.tsx";
import { Empty, Panel } from "../parts/panel.tsx";
import { Pending } from "../parts/pending.tsx";
import { When } from "../parts/when.tsx";
import { ArchivedNotice, isArchived } from "../project/archived-project.tsx";
import { FailureCard } from "../rig/failure-card.tsx";
import { link } from "../route.ts";

/** The server records the time every 10 seconds, and the page counts on in between. */
const LONGEST_GUESS_MS = 15_000;

/** Under review, feedback that failed does not fail the change. */
const failedTasks = ({ tasks, review, feedback }: Change) =>
  tasks.filter(({ key, state }) => state === "failed" && !(review && feedback.some(({ task }) => task === key)));

/** Until the reader chooses, the page shows what failed, or else what is at work. */
function mostTelling(change: Change): string {
  const { tasks, awaiting } = change;
  if (awaiting) return WHOLE;
  const atWork = tasks.find(({ state }) => ["working", "checking", "repairing"].includes(state));
  return (failedTasks(change)[0] ?? atWork)?.key ?? WHOLE;
}

function Spent({ change }: { change: Change }) {
  const { agentCalls, repairs, workedMs, usage, awaiting, endedAt } = change;
  const isAtWork = !endedAt && !awaiting && !isOnForge(change);
  const now = useNow(isAtWork ? 1000 : 60_000);
  const readAt = useMemo(Date.now, [workedMs, isAtWork]);
  return (
    <p class="dotted">
      <span>{count(agentCalls, "agent call")}</span>
      {repairs > 0 && <span>{count(repairs, "repair")}</span>}
      <span title="Without the waits for a person and for a retry">
        {duration(workedMs + (isAtWork ? Math.min(now - readAt, LONGEST_GUESS_MS) : 0))}
      </span>
      {usage && <span>{describeUsage(usage)}</span>}
    </p>
  );
}

/** The submission whose card the change ended with. Several tasks may have failed. */
function blamedFor(change: Change) {
  const { tasks, submission, failure } = change;
  const failed = failedTasks(change);
  const task = failed.find(({ key }) => failure?.summary.startsWith(`Task ${key} `)) ?? failed[0];
  const last = task ? [task.submissions.at(-1)] : [submission, ...tasks.map(({ submissions }) => submissions.at(-1))];
  return last.find((one) => one?.failure && one.failure.check === failure?.check);
}

export function ChangePage({ rig, project, id }: { rig: string; project: Project | undefined; id: string }) {
  const { data: change, error } = useChange(rig, id);
  const agent = useChanges(rig, 1).data?.agent;
  const [picked, setPicked] = useState<{ key: string; stop: string }>();
  const step = useRef<HTMLDivElement>(null);
  if (!change) return <Pending error={error} />;
  const { title, goal, state, tasks, failure, awaiting, revision, request, feedback, createdAt, endedAt } = change;
  // Each stop shows the whole, read anew, since an approval is for that.
  const stop = `${revision} ${awaiting}`;
  const pick = (key: string) => setPicked({ key, stop });
  const chosen = picked?.stop === stop ? picked.key : mostTelling(change);
  const task = tasks.find(({ key }) => key === chosen);
  const [archived, blamed] = [isArchived(project), blamedFor(change)];
  function goTo(key: string): void {
    step.current?.focus();
    pick(key);
  }
  const about = (
    <>
      Change #{change.id} of{" "}
      <a href={project ? link("projects", project.slug) : link("rigs", rig)}>{project?.name ?? rig}</a>, started{" "}
      <When at={createdAt} />
    </>
  );
  return (
    <>
      <Heading
        title={title ?? `Change #${change.id}`}
        state={standingOf(change)}
        isUrgent={awaiting !== null}
        about={<p>{about}</p>}
      >
        {request && !awaiting && !isOnForge(change) && (
          <OutsideLink href={request.url}>Request {request.number}</OutsideLink>
        )}
        {!archived && state !== "landed" && <ChangeControl rig={rig} change={change} />}
        {!archived && project && <OpenApp project={project} change={change} />}
      </Heading>
      <ArchivedNotice project={project} />
      {agent && <AgentNotice agent={agent} />}
      <Outcome change={change} project={project} />
      {failure && state === "failed" && (
        <FailureCard failure={failure} of={blamed ? { rig, id: blamed.id } : undefined} />
      )}
      <Review rig={rig} change={change} part={task?.key} />
      <Rounds change={change} onChoose={goTo} />
      <Panel title="Plan" aside={<Spent change={change} />}>
        <p class="objective">
          <span class="quiet">Goal:</span> {goal}
        </p>
        {tasks.length > 0 && <PlanGraph change={change} chosen={chosen} onChoose={pick} />}
        {tasks.length === 0 && endedAt && <Empty title="No plan" hint="No agent was started." />}
        {tasks.length === 0 && !endedAt && (
          <Empty
            title="Planning…"
            hint={`The model is ${feedback.length > 0 ? "planning again, with the feedback" : "splitting the goal into tasks"}.`}
          />
        )}
      </Panel>
      {tasks.length > 0 && (
        <div class="step" ref={step} tabIndex={-1}>
          <div
            key={`${chosen} ${revision}`}
            class="stack"
            onFocusIn={() => pick(chosen)}
            onPointerDown={() => pick(chosen)}
          >
            {task ? <TaskStep rig={rig} change={change} task={task} /> : <WholeStep rig={rig} change={change} />}
          </div>
        </div>
      )}
    </>
  );
}
