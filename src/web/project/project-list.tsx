import type { Project } from "../../http/shapes.ts";
import { dated } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Empty, Panel } from "../parts/panel.tsx";
import { link } from "../route.ts";

const HINT = "Choose New project, or run `slipway project create <name>`.";

export const ProjectList = ({ projects }: { projects: readonly Project[] }) => (
  <Panel title="Projects">
    {projects.length === 0 && <Empty title="No projects yet" hint={HINT} />}
    <ul class="rows">
      {projects.map(({ id, name, slug, status, canonical, restorableUntil }) => (
        <li key={id}>
          <div class="row">
            <a class="name" href={link("projects", slug)}>
              {name}
            </a>
            <span class="end">
              <Badge state={status} />
            </span>
          </div>
          <p class="quiet">
            {restorableUntil
              ? `To be deleted on ${dated(new Date(restorableUntil), new Date())}`
              : `${slug}.localhost · generation ${canonical.generation}`}
          </p>
        </li>
      ))}
    </ul>
  </Panel>
);
