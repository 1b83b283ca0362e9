import { existsSync } from "node:fs";
import { fault } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { addressOf } from "../rigs/address.ts";
import { projectArchived } from "../rigs/archived.ts";
import { hasEnvironment } from "../rigs/environment.ts";
import { cloneRig, leftClone } from "../rigs/registration/add-url.ts";
import {
  alreadyRegistered,
  type Registration,
  register,
  registerOnce,
  rigWithIdentity,
} from "../rigs/registration/register.ts";
import { forgetGenerations, type Project, updateProject } from "../store/apps/projects.ts";
import { database } from "../store/database/database.ts";
import { updateRig } from "../store/repositories/rigs.ts";
import { createCanonical, isHosted } from "./canonical.ts";
import { findProject, rigOfProject, withProject } from "./find.ts";
import { MAIN, pushSeed, sourceOf } from "./seed.ts";

/** After a landing, a new seed would hide the loss of what has landed. */
async function requireSource(host: Host, project: Project, rigPath: string): Promise<void> {
  const isGone = isHosted(project) && !existsSync(project.url);
  if (!isGone && (await sourceOf(host, project))) return;
  throw fault(
    "source_lost",
    `Work has landed in the project ${project.slug}, but ${project.url} has no branch ${MAIN}.`,
    `Bring the canonical back from a backup, or from the rig's copy at ${rigPath}.`,
  );
}

async function completeSource(host: Host, given: Project): Promise<void> {
  const rig = rigOfProject(host, given);
  if (rig && rig.generation > 0) return requireSource(host, given, rig.path);
  const project = await createCanonical(host, given);
  const source = await sourceOf(host, project);
  if (source && project.seed) return;
  updateProject(host, project, { seed: source ?? (await pushSeed(host, project)) });
}

/** The rig and its tie to the project are one write, so the rig is never seen as a plain one. */
async function completeRig(host: Host, project: Project): Promise<Registration> {
  const known = rigOfProject(host, project);
  if (known && existsSync(known.path)) return { rig: known, created: false };
  const address = addressOf(project.url, "/");
  const { url, identity } = address;
  const holder = known ? undefined : rigWithIdentity(host, identity);
  if (holder) throw alreadyRegistered(holder, `for ${identity}, and a repository has one rig`);
  const left = await leftClone(host, identity, project.slug, findProject(host, project.id).seed);
  const clone = left?.branch === MAIN ? left : await cloneRig(host, address, project.slug, MAIN);
  if (known) {
    updateRig(host, known.id, { ...clone, nextHead: null });
    return { rig: { ...known, ...clone }, created: false };
  }
  return database(host).transaction(() => {
    forgetGenerations(host, identity);
    const registration = register(host, { ...clone, name: project.slug, identity, url, client: null });
    updateProject(host, project, { rigId: registration.rig.id });
    return registration;
  });
}

/** Completes whatever is missing of the canonical, the seed and the rig. It never changes a project that has source. */
export const provisionProject = (host: Host, wanted: Project): Promise<Project> =>
  withProject(host, wanted, async (project) => {
    if (project.status === "archived") throw projectArchived(project);
    await completeSource(host, project);
    const rig = rigOfProject(host, project);
    const isWhole = rig && existsSync(rig.path) && hasEnvironment(host, rig);
    if (!isWhole) await registerOnce(host, () => completeRig(host, project));
    return findProject(host, project.id);
  });
