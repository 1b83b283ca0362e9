import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { appView } from "../../projects/app-view.ts";
import { findProject } from "../../projects/find.ts";
import { deployProject as deploy } from "../../projects/releases/releases.ts";
import { waitForRelease } from "../../projects/releases/wait.ts";
import { rollBack } from "../../projects/rollback.ts";
import { projectView } from "../../projects/view.ts";
import type { Project } from "../../store/apps/projects.ts";
import type { Context, Watch } from "../context.ts";
import { chosenProject, type ProjectInput } from "./chosen.ts";

export interface DeployInput extends ProjectInput {
  /** False returns once the release is queued. */
  readonly wait?: boolean;
}

export interface RollbackInput extends DeployInput {
  readonly to: number | string;
  readonly expect?: number | string;
}

/** Progress names the generation whose release was asked for. */
type ReleaseWatch = Watch<{ generation: number }>;

export async function released(
  host: Host,
  project: Project,
  generation: number,
  wait = true,
  watch: ReleaseWatch = {},
) {
  watch.onProgress?.({ generation });
  if (wait) await waitForRelease(host, project, generation, watch.signal);
  const now = findProject(host, project.id);
  return { ...projectView(host, now), app: appView(host, now) };
}

function generationIn(flag: string, value: number | string = ""): number {
  if (/^\d{1,15}$/.test(String(value).trim())) return Number(value);
  const hint = "For example: `slipway project rollback guest-book --to 3 --expect 4`.";
  throw refusal("usage", `${flag} needs a generation, which is a whole number from 0.`, hint);
}

export async function deployProject(context: Context, input: DeployInput, watch?: ReleaseWatch) {
  const project = await chosenProject(context, input);
  const release = await deploy(context.host, project);
  return released(context.host, project, release?.generation ?? 0, input.wait, watch);
}

export async function rollBackProject(context: Context, input: RollbackInput, watch?: ReleaseWatch) {
  const targetGeneration = generationIn("--to", input.to);
  const expectedGeneration = input.expect === undefined ? undefined : generationIn("--expect", input.expect);
  const project = await chosenProject(context, input);
  const { generation } = await rollBack(context.host, project, { targetGeneration, expectedGeneration });
  return released(context.host, project, generation, input.wait, watch);
}

/** `port` goes into the app's address. */
export const readApp = async (context: Context, input: ProjectInput & { port?: number }) =>
  appView(context.host, await chosenProject(context, input), input.port);
