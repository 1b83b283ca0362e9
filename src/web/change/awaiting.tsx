import type { RigSummary } from "../../http/shapes.ts";
import { Badge } from "../parts/badge.tsx";
import { changeLink } from "../route.ts";
import { AWAITED } from "./state.ts";

/** The changes of these rigs that wait for a person. */
export const AwaitingRows = ({ rigs, withRig }: { rigs: readonly RigSummary[]; withRig?: boolean }) => (
  <ul class="rows">
    {rigs.flatMap(({ name, project, reviews }) =>
      reviews.map(({ id, title, awaiting }) => (
        <li key={id} class="awaits">
          <div class="row">
            <a class="name" href={changeLink(name, project, id)}>
              <span class="quiet">Change #{id}</span> {title}
            </a>
            <Badge state={AWAITED[awaiting]} />
            {withRig && <span class="end quiet">{name}</span>}
          </div>
        </li>
      )),
    )}
  </ul>
);
