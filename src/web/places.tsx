import type { Project, RigSummary } from "../http/shapes.ts";
import { toneOf } from "./parts/badge.tsx";
import { rigState } from "./rig/state.ts";
import { link } from "./route.ts";

export function Places({
  rigs,
  projects,
  here,
}: {
  rigs: readonly RigSummary[];
  projects: readonly Project[];
  here: string;
}) {
  const place = (href: string, name: string, rig?: RigSummary, reviews = 0) => (
    <li key={href}>
      <a class="place" href={href} aria-current={href === here ? "page" : undefined}>
        <span>{name}</span>
        {reviews > 0 && <i class="dot end warn" role="img" aria-label={`${reviews} to review`} />}
        {rig && <i class={`dot end ${toneOf(rigState(rig))}`} role="img" aria-label={rigState(rig)} />}
      </a>
    </li>
  );
  const reviewsIn = (name: string | null) => rigs.find((rig) => rig.name === name)?.reviews.length ?? 0;
  const active = projects.filter(({ status }) => status === "active");
  return (
    <nav class="places" aria-label="Main">
      <ul>{place("#/", "Overview")}</ul>
      {active.length > 0 && <p>Projects</p>}
      <ul aria-label="Projects">
        {active.map(({ slug, name, rig }) => place(link("projects", slug), name, undefined, reviewsIn(rig)))}
      </ul>
      {rigs.length > 0 && <p>Rigs</p>}
      <ul aria-label="Rigs">{rigs.map((rig) => place(link("rigs", rig.name), rig.name, rig))}</ul>
    </nav>
  );
}
