// What became of a change after it landed.
import { wasMergedOnForge } from "../../changes/requests/view.ts";
import type { Change, Project } from "../../http/shapes.ts";
import { useApp } from "../live/resources.ts";
import { Badge } from "../parts/badge.tsx";
import { Notice } from "../parts/notice.tsx";
import { OutsideLink } from "../parts/outside-link.tsx";
import { Prose } from "../parts/prose.tsx";

/** How far its generation has got. The app is offered only while it has this work. */
export function OpenApp({
  project,
  change: { generation, release, rolledBack },
}: {
  project: Project;
  change: Change;
}) {
  const { data: app } = useApp(project);
  if (!release || rolledBack || release.status === "rolled_back") return null;
  const isServed = release.status === "live" || release.status === "replaced";
  return (
    <>
      <span class="row quiet" role="status" aria-label="Release">
        Generation {generation} <Badge state={release.status === "empty" ? "placeholder" : release.status} />
      </span>
      {app && isServed && (
        <OutsideLink style="primary" href={app.url}>
          Open app
        </OutsideLink>
      )}
    </>
  );
}

/** Why a change that landed is not there to see. */
export function Outcome({ change, project }: { change: Change; project: Project | undefined }) {
  const { release, rolledBack, target } = change;
  if (wasMergedOnForge(change))
    return (
      <Notice tone="warn" title="It was merged on the forge">
        <p>
          The gate did not check that tree, so it has no generation
          {project && " and no release. The app gets this work with the first generation after it"}.
        </p>
      </Notice>
    );
  if (rolledBack) {
    const { by, generation } = rolledBack;
    return (
      <Notice tone="warn" title="It was rolled back">
        <p>
          A {by} has taken this work out of {target}
          {generation !== null && `, as generation ${generation}`}.
        </p>
      </Notice>
    );
  }
  if (release?.status !== "failed" && release?.status !== "empty") return null;
  const hasFailed = release.status === "failed";
  return (
    <Notice tone={hasFailed ? "bad" : "warn"} title="It has landed, but is not live">
      <Prose text={release.message} />
      {release.failureReason && <pre>{release.failureReason}</pre>}
      {release.hint && <Prose text={release.hint} />}
    </Notice>
  );
}
