import type { Board, Project } from "../../http/shapes.ts";
import { focusGoalBox } from "../change/goal-box.tsx";
import { PauseOrResume } from "../controls/controls.tsx";
import { count, short } from "../format.ts";
import { useBoard } from "../live/resources.ts";
import { Heading } from "../parts/heading.tsx";
import { Pending } from "../parts/pending.tsx";
import { ArchivedNotice, isArchived } from "../project/archived-project.tsx";
import { Health } from "../rig/health.tsx";
import { History } from "../rig/history.tsx";
import { Now } from "../rig/now.tsx";
import { rigState } from "../rig/state.ts";
import { Workspaces } from "../rig/workspaces.tsx";
import { link, useRoute } from "../route.ts";
import { Stats } from "../stats/stats.tsx";

export const TABS = new Map([
  ["", "Now"],
  ["submissions", "Submissions"],
  ["workspaces", "Workspaces"],
  ["stats", "Stats"],
]);

const About = ({ rig: { branch, tip, generation, runner, stopped, remote, hosted, identity } }: { rig: Board }) => (
  <p class="dotted">
    <span>
      {branch} at <code>{short(tip)}</code>
    </span>
    <span>generation {generation}</span>
    <span>runner {stopped ? "stopped" : runner ? "running" : "asleep"}</span>
    {remote?.workers && <span>{count(remote.workers.length, "worker")}</span>}
    <span class="roomy">{hosted ? "hosted by Slipway" : identity}</span>
  </p>
);

export function RigPage({ name, project, tab }: { name: string; project: Project | undefined; tab: string }) {
  const { data: rig, error } = useBoard(name);
  const { visit } = useRoute();
  if (!rig) return <Pending error={error} />;
  const archived = isArchived(project);
  return (
    <>
      <Heading title={rig.name} state={archived ? "archived" : rigState(rig)} about={<About rig={rig} />}>
        {rig.project && (
          <a class="button" href={link("projects", rig.project.slug)}>
            Go to the project
          </a>
        )}
        {tab === "" && !archived && (
          <button type="button" class="button" onClick={focusGoalBox}>
            Write a goal
          </button>
        )}
        {!archived && <PauseOrResume rig={name} paused={rig.paused} />}
      </Heading>
      <nav class="tabs" aria-label="Rig">
        {[...TABS].map(([each, label]) => (
          <a
            key={each}
            href={each ? link("rigs", name, each) : link("rigs", name)}
            aria-current={each === tab ? "page" : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      <ArchivedNotice project={project} />
      <Health rig={rig} />
      {tab === "" && <Now rig={rig} isArchived={archived} />}
      {tab === "submissions" && <History key={visit.id} rig={name} />}
      {tab === "workspaces" && <Workspaces key={visit.id} rig={name} />}
      {tab === "stats" && <Stats rig={name} />}
    </>
  );
}
