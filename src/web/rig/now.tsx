import type { Board } from "../../http/shapes.ts";
import { Changes } from "../change/changes.tsx";
import { Empty, Panel } from "../parts/panel.tsx";
import { link, withQuery } from "../route.ts";
import { NeedsYou, Running, Waiting } from "./board.tsx";
import { SubmissionRows } from "./submission-row.tsx";
import { Timeline } from "./timeline.tsx";
import { LastSubmission, NoWorkspaces } from "./workspaces.tsx";

const ENDED = 6;

const NewWorkspaces = ({ rig: { name, workspaces, counts } }: { rig: Board }) => (
  <Panel
    title="Workspaces"
    aside={counts.workspaces > 0 && <a href={link("rigs", name, "workspaces")}>All {counts.workspaces}</a>}
  >
    {workspaces.length === 0 && <NoWorkspaces rig={name} />}
    <ul class="rows">
      {workspaces.map(({ item, agent, submission }) => (
        <li key={item}>
          <div class="row">
            <a class="name" href={withQuery(link("rigs", name, "workspaces"), { q: item })}>
              {item}
            </a>
            <span class="quiet">{agent}</span>
            <LastSubmission rig={name} submission={submission} />
          </div>
        </li>
      ))}
    </ul>
  </Panel>
);

export const Now = ({ rig, isArchived }: { rig: Board; isArchived: boolean }) => (
  <>
    <NeedsYou rig={rig} />
    <div class="columns">
      <Running rig={rig} />
      <Waiting rig={rig} />
    </div>
    <div class="columns">
      <Panel title="Just ended" aside={<a href={link("rigs", rig.name, "submissions")}>All submissions</a>}>
        {rig.ended.length === 0 && (
          <Empty title="Nothing has ended yet" hint="Commit in a workspace, then run `slipway land`." />
        )}
        <SubmissionRows rig={rig.name} submissions={rig.ended.slice(0, ENDED)} />
      </Panel>
      <NewWorkspaces rig={rig} />
    </div>
    <Changes rig={rig.name} isArchived={isArchived} />
    {rig.trials.length > 0 && (
      <Panel title="Candidates" aside="Newest first">
        <Timeline rig={rig.name} trials={rig.trials} few={6} />
      </Panel>
    )}
  </>
);
