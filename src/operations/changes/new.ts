import { checkGoal, createChange } from "../../changes/create.ts";
import { requireReadiness } from "../../doctor/change-findings.ts";
import { appView } from "../../projects/app-view.ts";
import { createNamedProject } from "../../projects/create-named.ts";
import { bindProject } from "../../projects/find.ts";
import { releaseOfChange } from "../../projects/releases/view.ts";
import { waitForRelease } from "../../projects/releases/wait.ts";
import { projectView } from "../../projects/view.ts";
import type { Context, Watch } from "../context.ts";
import { ensureServer } from "../machine/background-server.ts";
import { type ChangeProgress, endOf } from "./progress.ts";

export { checkGoal };

export type NewAppProgress =
  | { readonly stage: "server"; readonly url: string; readonly port: number; readonly started: boolean }
  | { readonly stage: "project"; readonly slug: string }
  | ({ readonly stage: "change" } & ChangeProgress);

export async function newApp(
  { host }: Context,
  { goal, port }: { goal: string; port?: number },
  { onProgress, signal }: Watch<NewAppProgress> = {},
) {
  checkGoal(goal);
  await requireReadiness(host);
  // The server comes first, so that a taken port leaves no project behind.
  const server = await ensureServer(host, port);
  if (!server.started && port && port !== server.port)
    host.warn(`--port is not used: this home is already served at ${server.url}.`);
  onProgress?.({ stage: "server", url: server.url, port: server.port, started: server.started });
  const project = await createNamedProject(host, goal);
  onProgress?.({ stage: "project", slug: project.slug });
  const { change } = await createChange(await bindProject(host, project), { goal });
  const view = await endOf(host, change, { signal, onProgress: (now) => onProgress?.({ stage: "change", ...now }) });
  if (view.generation !== null) await waitForRelease(host, project, view.generation, signal);
  const app = appView(host, project, server.port);
  const release = releaseOfChange(host, { rigId: change.rigId, generation: view.generation });
  return { ...view, release, url: app.url, project: projectView(host, project), app };
}
