import { useState } from "preact/hooks";
import type { App, Project } from "../../http/shapes.ts";
import { Changes } from "../change/changes.tsx";
import { short } from "../format.ts";
import { call } from "../live/api.ts";
import { projectPath, useApp } from "../live/resources.ts";
import { useAction } from "../live/use-action.ts";
import { Facts } from "../parts/facts.tsx";
import { Heading } from "../parts/heading.tsx";
import { ErrorNotice } from "../parts/notice.tsx";
import { OutsideLink } from "../parts/outside-link.tsx";
import { Pending } from "../parts/pending.tsx";
import { ArchiveDialog } from "./archive-dialog.tsx";
import { Generations } from "./generations.tsx";
import { ProjectQueue } from "./project-queue.tsx";
import { Releases } from "./releases.tsx";

function afterDeploy({ releases: [release] }: App): string {
  if (!release) return "Nothing to deploy: the project has no code yet.";
  return `The release of generation ${release.generation} ${release.status === "failed" ? "failed" : `is ${release.status}`}.`;
}

export function ActiveProject({ project }: { project: Project }) {
  const { data: app, error } = useApp(project);
  const [archiving, setArchiving] = useState(false);
  const [deployed, setDeployed] = useState(false);
  const deploy = useAction();
  if (!app) return <Pending error={error} />;
  const { name, slug, rig, canonical } = project;
  const deployApp = () =>
    deploy.run(() => call(`${projectPath(project)}/app`, { method: "POST" }).then(() => setDeployed(true)));
  return (
    <>
      <Heading title={name} state={app.bundle ? "live" : app.status} about={app.url}>
        <button type="button" class="button" onClick={() => setArchiving(true)}>
          Archive
        </button>
        <button type="button" class="button" aria-disabled={deploy.busy} onClick={deployApp}>
          Deploy app
        </button>
        <OutsideLink style="primary" href={app.url}>
          Open app
        </OutsideLink>
      </Heading>
      <ErrorNotice error={deploy.error} />
      <p class="announcer quiet" role="status">
        {deployed && !deploy.error ? afterDeploy(app) : null}
      </p>
      <Facts
        facts={{
          Serving: app.bundle ? `Generation ${app.generation}` : "The placeholder",
          Newest: `Generation ${canonical.generation}`,
          Head: canonical.commit && <code>{short(canonical.commit)}</code>,
          Bundle: app.bundle && <code>{short(app.bundle)}</code>,
        }}
      />
      {rig && <Changes rig={rig} project={project} />}
      {rig && <ProjectQueue name={rig} />}
      <div class="columns wide-first">
        <Generations project={project} app={app} />
        <Releases releases={app.releases} slug={slug} />
      </div>
      {archiving && <ArchiveDialog project={project} onClose={() => setArchiving(false)} />}
    </>
  );
}
