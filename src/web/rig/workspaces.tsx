import type { Rig, Workspace } from "../../http/shapes.ts";
import { Badge } from "../parts/badge.tsx";
import { Empty, Panel } from "../parts/panel.tsx";
import { Prose } from "../parts/prose.tsx";

const Row = ({
  workspace: { item, agent, branch, port, dirty, ahead, behind, conflicts, overlaps, problem },
}: {
  workspace: Workspace;
}) => (
  <li>
    <div class="row">
      <span class="name">{item}</span>
      {dirty && <Badge state="uncommitted" />}
      {conflicts.length > 0 && <Badge state="conflict" />}
      <span class="end quiet">
        {ahead} ahead, {behind} behind
      </span>
    </div>
    <p class="quiet">{[agent, branch, port && `port ${port}`].filter(Boolean).join(" · ")}</p>
    {conflicts.length > 0 && <p class="wrong">In conflict: {conflicts.join(", ")}</p>}
    {overlaps?.map((other) => (
      <p class="quiet" key={other.item}>
        Overlaps {other.item}: {other.paths.join(", ")}
      </p>
    ))}
    {problem && (
      <div class="wrong">
        <Prose text={problem} />
      </div>
    )}
  </li>
);

export const Workspaces = ({ rig: { name, workspaces } }: { rig: Rig }) => (
  <Panel title="Workspaces" aside={workspaces.length || undefined}>
    {workspaces.length === 0 ? (
      <Empty title="No workspaces" hint={`Run \`slipway start <item> --rig ${name}\`.`} />
    ) : (
      <ul class="rows">
        {workspaces.map((workspace) => (
          <Row key={workspace.item} workspace={workspace} />
        ))}
      </ul>
    )}
  </Panel>
);
