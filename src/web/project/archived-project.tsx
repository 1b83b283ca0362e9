import type { Project } from "../../http/shapes.ts";
import { dated } from "../format.ts";
import { call } from "../live/api.ts";
import { projectPath } from "../live/resources.ts";
import { useAction } from "../live/use-action.ts";
import { Heading } from "../parts/heading.tsx";
import { ErrorNotice, Notice } from "../parts/notice.tsx";

export const isArchived = (project: Project | undefined): boolean => project?.status === "archived";

/** For every page of a project and of its rig. It shows only while the project is archived. */
export function ArchivedNotice({ project }: { project: Project | undefined }) {
  const { busy, error, run } = useAction();
  if (!project?.restorableUntil) return null;
  const [until, now] = [new Date(project.restorableUntil), new Date()];
  const restore = (
    <button
      type="button"
      class="button primary"
      aria-disabled={busy}
      onClick={() => run(() => call(`${projectPath(project)}/restore`, { method: "POST" }))}
    >
      Restore
    </button>
  );
  const date = <time dateTime={project.restorableUntil}>{dated(until, now)}</time>;
  return (
    <>
      <Notice tone="warn" title="Archived" action={until > now && restore}>
        {until > now ? (
          <p>The app is stopped. Its repository, bundles and data are deleted on {date}, unless you restore it.</p>
        ) : (
          <p>It could be restored until {date}. Its repository, bundles and data are about to be deleted.</p>
        )}
      </Notice>
      <ErrorNotice error={error} />
    </>
  );
}

export const ArchivedProject = ({ project }: { project: Project }) => (
  <>
    <Heading title={project.name} state="archived" about={project.slug} />
    <ArchivedNotice project={project} />
  </>
);
