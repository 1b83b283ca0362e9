import { useState } from "preact/hooks";
import type { Change, Project } from "../../http/shapes.ts";
import { count } from "../format.ts";
import { useChanges } from "../live/resources.ts";
import { Badge, toneOf } from "../parts/badge.tsx";
import { ErrorNotice } from "../parts/notice.tsx";
import { Panel } from "../parts/panel.tsx";
import { When } from "../parts/when.tsx";
import { changeLink } from "../route.ts";
import { GoalBox } from "./goal-box.tsx";
import { standingOf } from "./state.ts";

const LATEST = 5;
const MOST = 100;

function progress({ tasks, generation, failure, state, awaiting, request, release, endedAt }: Change): string {
  if (release?.status === "failed" || release?.status === "empty") return release.message;
  if (awaiting)
    return `${count(tasks.length, "task")} ${awaiting === "plan" ? "planned" : "passed"} · it waits for you`;
  if (request?.waitingFor && !endedAt) return `Request ${request.number} waits for ${request.waitingFor}`;
  if (generation !== null) return `${count(tasks.length, "task")} · generation ${generation}`;
  if (state === "failed" && failure) return failure.summary.split("\n")[0] ?? "";
  if (tasks.length === 0) return "No plan";
  return `${tasks.filter((task) => task.state === "landed").length} of ${count(tasks.length, "task")} landed`;
}

const Row = ({ change, href }: { change: Change; href: string }) => (
  <li class={change.awaiting ? "awaits" : undefined}>
    <div class="change-line">
      <a class="name clipped" href={href}>
        <span class="quiet">#{change.id}</span> {change.title ?? change.goal}
      </a>
      <Badge state={standingOf(change)} />
      <span class="end">
        <When at={change.endedAt ?? change.createdAt} />
      </span>
    </div>
    <div class="change-line quiet">
      {change.tasks.length > 0 && (
        <span class="pips" aria-hidden="true">
          {change.tasks.map(({ key, state }) => (
            <i key={key} class={toneOf(state)} />
          ))}
        </span>
      )}
      <span class="clipped">{progress(change)}</span>
    </div>
  </li>
);

/** The goal box, and the changes that came of it. */
export function Changes({ rig, project, isArchived }: { rig: string; project?: Project; isArchived?: boolean }) {
  const { data, error } = useChanges(rig, MOST);
  const [all, setAll] = useState(false);
  if (!data) return <ErrorNotice error={error} />;
  const { agent, hasForge } = data;
  const changes = data.changes.toSorted((a, b) => Number(!a.awaiting) - Number(!b.awaiting));
  const linkTo = ({ id }: Change) => changeLink(rig, project, id);
  const more = changes.length > LATEST && (
    <button type="button" class="button small" aria-expanded={all} onClick={() => setAll(!all)}>
      Show the last {all ? LATEST : changes.length}
    </button>
  );
  return (
    <>
      {!isArchived && <GoalBox rig={rig} project={project} agent={agent} hasForge={hasForge} linkTo={linkTo} />}
      {changes.length > 0 && (
        <Panel title="Changes" aside={more}>
          <ul class="rows">
            {changes.slice(0, all ? MOST : LATEST).map((change) => (
              <Row key={change.id} change={change} href={linkTo(change)} />
            ))}
          </ul>
        </Panel>
      )}
    </>
  );
}
