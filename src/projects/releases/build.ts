import type { Slots } from "../../gate/queue/slots.ts";
import { treeOf } from "../../git/history/history.ts";
import { errorCode, explain, refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import type { Binding } from "../../rigs/binding.ts";
import {
  beginRelease,
  failRelease,
  movePointer,
  type Release,
  requeueRelease,
  servedRelease,
} from "../../store/apps/releases.ts";
import { smokeTest } from "../app/smoke.ts";
import { type Bundle, bundleOf, hasCode } from "../artifacts.ts";
import { projectOf, rebuildBundle } from "../checks/alone.ts";
import { bindProject, findProject } from "../find.ts";

/** The bundle that a commit's checks left, or else a new one, once it has passed the smoke test. Throws the reason. */
export async function testedBundle(
  binding: Binding,
  commit: string,
  slots: Slots,
  signal: AbortSignal,
): Promise<Bundle> {
  const { host, git, rig } = binding;
  const bundle =
    bundleOf(host, projectOf(binding), await treeOf(git, commit)) ??
    (await slots.run(rig.id, signal, () => rebuildBundle(binding, commit, signal)));
  if (!bundle || signal.aborted) throw signal.reason;
  await smokeTest(host, bundle.folder);
  return bundle;
}

/** The bundle to serve, or none for a project in which nothing is built yet. Throws with the reason. */
async function bundleFor(host: Host, release: Release, slots: Slots, signal: AbortSignal): Promise<Bundle | undefined> {
  const project = findProject(host, release.projectId);
  const binding = await bindProject(host, project);
  if (!(await hasCode(binding, release.commit))) {
    if (release.restores !== 0 && !servedRelease(host, project.id)) return undefined;
    const message = `Generation ${release.generation} has no code, so there is nothing to build.`;
    throw refusal("no_code", message, "Land an app, or roll back to a generation that has one.");
  }
  return testedBundle(binding, release.commit, slots, signal);
}

/** Carries out a project's newest due release. Every step but the last is safe to repeat, and the last is one write. */
export async function releaseNewest(host: Host, projectId: string, slots: Slots, signal: AbortSignal): Promise<void> {
  const release = beginRelease(host, projectId);
  if (!release) return;
  try {
    const bundle = await bundleFor(host, release, slots, signal);
    movePointer(host, release.id, { bundle: bundle?.id ?? null, folder: bundle?.folder ?? null });
  } catch (error) {
    if (signal.aborted || ["project_archived", "machine_busy"].includes(errorCode(error) ?? ""))
      requeueRelease(host, release.id);
    else failRelease(host, release.id, explain(error).message);
  }
}
