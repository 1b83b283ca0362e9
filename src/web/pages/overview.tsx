import { useState } from "preact/hooks";
import type { Overview as Everything, Project, RigSummary } from "../../http/shapes.ts";
import { AwaitingRows } from "../change/awaiting.tsx";
import { count } from "../format.ts";
import { Facts } from "../parts/facts.tsx";
import { Heading } from "../parts/heading.tsx";
import { Icon } from "../parts/icon.tsx";
import { Empty, Panel } from "../parts/panel.tsx";
import { CreateDialog } from "../project/create-dialog.tsx";
import { ProjectList } from "../project/project-list.tsx";
import { RigList } from "../rig/rig-list.tsx";
import { countNeeds, countOpen } from "../rig/state.ts";
import { SubmissionRow } from "../rig/submission-row.tsx";

export function Overview({ rigs, latest, projects }: Everything & { projects: readonly Project[] }) {
  const [creating, setCreating] = useState(false);
  const total = (of: (rig: RigSummary) => number): string =>
    rigs.reduce((sum, rig) => sum + of(rig), 0).toLocaleString("en");
  const broken = rigs.filter(({ problems }) => problems.length > 0).length;
  return (
    <>
      <Heading
        title="Overview"
        about={broken ? `${count(broken, "rig")} to repair` : "Every rig and project on this host"}
      >
        <button type="button" class="button primary" onClick={() => setCreating(true)}>
          <Icon name="plus" /> New project
        </button>
      </Heading>
      <Facts
        facts={{
          "Need you": total(countNeeds),
          "In the queues": total(countOpen),
          Workspaces: total(({ counts }) => counts.workspaces),
          Rigs: rigs.length,
          Projects: projects.length,
        }}
      />
      {rigs.some(({ reviews }) => reviews.length > 0) && (
        <Panel title="To review">
          <AwaitingRows withRig rigs={rigs} />
        </Panel>
      )}
      <div class="columns">
        <div class="stack">
          <RigList rigs={rigs} />
          <ProjectList projects={projects} />
        </div>
        <Panel title="Latest submissions">
          {latest.length === 0 && (
            <Empty title="Nothing submitted yet" hint="Commit in a workspace, then run `slipway land`." />
          )}
          <ul class="rows">
            {latest.map((submission) => (
              <SubmissionRow key={submission.id} withRig rig={submission.rig} submission={submission} />
            ))}
          </ul>
        </Panel>
      </div>
      {creating && <CreateDialog onClose={() => setCreating(false)} />}
    </>
  );
}
