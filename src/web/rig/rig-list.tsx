import type { RigSummary } from "../../http/shapes.ts";
import { count } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Empty, Panel } from "../parts/panel.tsx";
import { link } from "../route.ts";
import { countNeeds, rigState } from "./state.ts";

export const RigList = ({ rigs }: { rigs: readonly RigSummary[] }) => (
  <Panel title="Rigs">
    {rigs.length === 0 && (
      <Empty title="No rigs yet" hint="Run `slipway init` in a clone, or `slipway rig add <url>`." />
    )}
    <ul class="rows">
      {rigs.map((rig) => (
        <li key={rig.name}>
          <div class="row">
            <a class="name" href={link("rigs", rig.name)}>
              {rig.name}
            </a>
            <span class="end">
              <Badge state={rigState(rig)} />
            </span>
          </div>
          <p class="quiet">
            {countNeeds(rig)} for you · {rig.counts.running} running · {rig.counts.waiting} waiting ·{" "}
            {count(rig.counts.workspaces, "workspace")} · generation {rig.generation}
          </p>
        </li>
      ))}
    </ul>
  </Panel>
);
