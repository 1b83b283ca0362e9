import { readFileSync } from "node:fs";
import { BROWSER } from "../../checks/policy/built-in.ts";
import { findSubmission } from "../../gate/submissions/view.ts";
import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { clip } from "../../host/values/text.ts";
import { hadBundle, screenshotsOf } from "../../projects/artifacts.ts";
import { generationsOf } from "../../projects/rollback.ts";
import { type Project, projectOfRig } from "../../store/apps/projects.ts";
import { trialById } from "../../store/queue/trials.ts";
import type { Context } from "../context.ts";
import { chosenProject, type ProjectInput } from "./chosen.ts";

const screenshots = (host: Host, project: Project, tree?: string) => (tree ? screenshotsOf(host, project, tree) : []);

export async function listGenerations(context: Context, input: ProjectInput) {
  const [{ host }, project] = [context, await chosenProject(context, input)];
  const generations = generationsOf(host, project).map((generation) => ({
    ...generation,
    createdAt: new Date(generation.createdAt).toISOString(),
    hasApp: hadBundle(host, project, generation.tree),
    screenshots: screenshots(host, project, generation.tree).map(({ name }) => name),
  }));
  return { generations };
}

export async function readScreenshot(context: Context, input: ProjectInput & { generation: number; name: string }) {
  const [{ host }, project] = [context, await chosenProject(context, input)];
  const tree = generationsOf(host, project).find(({ generation }) => generation === input.generation)?.tree;
  // The name is looked up, and never becomes part of a path.
  const found = screenshots(host, project, tree).find(({ name }) => name === input.name);
  if (found) return new Uint8Array(readFileSync(found.path));
  const message = `Generation ${input.generation} of ${project.slug} has no screenshot "${clip(input.name, 80)}".`;
  throw refusal("unknown_screenshot", message, `GET /v1/projects/${project.slug}/generations names them.`);
}

/** The page as it was when the browser check turned a submission back. That one sorts last, unless the tab hung. */
export async function readFailureScreenshot({ host, rig }: Context, input: { id: number | string }) {
  const { id, rigId, trialId, failure } = findSubmission(host, await rig(), input.id);
  const [project, trial] = [projectOfRig(host, rigId), trialId === null ? undefined : trialById(host, trialId)];
  const found = project && failure?.check === BROWSER.name && screenshots(host, project, trial?.tree).at(-1);
  if (found) return new Uint8Array(readFileSync(found.path));
  const hint = "A project's browser check takes one when it fails on a page, and it is kept for 14 days.";
  throw refusal("unknown_screenshot", `Submission ${id} has no screenshot of a failure.`, hint);
}
