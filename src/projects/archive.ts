import { existsSync } from "node:fs";
import { withdraw } from "../gate/control.ts";
import { readStatus } from "../git/checkout/status.ts";
import { branchTips } from "../git/refs/branches.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { oneLine, someOf } from "../host/values/text.ts";
import { bind } from "../rigs/binding.ts";
import { knownTip } from "../rigs/canonical.ts";
import { summonRunner } from "../runner-client/summon.ts";
import { openChangesOf, updateChange } from "../store/apps/changes.ts";
import { type Project, updateProject } from "../store/apps/projects.ts";
import { owesRelease } from "../store/apps/releases.ts";
import { database } from "../store/database/database.ts";
import { openSubmissions } from "../store/queue/submissions.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { workspaceByItem, workspacesOf } from "../store/repositories/workspaces.ts";
import { listWorkspaces } from "../workspaces/list.ts";
import { hasLanded } from "../workspaces/own-work/landed.ts";
import { rigOfProject, withProject } from "./find.ts";
import { RESTORABLE_FOR } from "./view.ts";

export const isExpired = ({ archivedAt }: Project): boolean =>
  archivedAt !== null && archivedAt <= Date.now() - RESTORABLE_FOR;

/** Their items. A workspace that cannot be read may hold work too. */
export async function unlandedWorkspaces(host: Host, rig: Rig): Promise<string[]> {
  if (workspacesOf(host, rig.id).length === 0) return [];
  const binding = await bind(host, rig);
  const items: string[] = [];
  for (const { item, target, head, dirty, problem } of await listWorkspaces(binding, { overlaps: false })) {
    const tip = await knownTip(binding, target);
    const sample = { item, target, workspace: workspaceByItem(host, rig.id, item) };
    if (dirty || problem || !head || !tip || !(await hasLanded(binding, { ...sample, head }, tip))) items.push(item);
  }
  return items;
}

/** Nobody should work in the rig, but the clean-up deletes it, so what someone left there counts too. */
async function workInRig(host: Host, rig: Rig): Promise<string[]> {
  if (!existsSync(rig.path)) return [];
  const binding = await bind(host, rig);
  const [{ changed }, tips, tip] = await Promise.all([
    readStatus(binding.git),
    branchTips(binding.git, [""]),
    knownTip(binding, rig.branch),
  ]);
  const work = changed.length > 0 ? [`uncommitted changes in ${rig.path}`] : [];
  for (const { branch } of workspacesOf(host, rig.id)) tips.delete(branch);
  for (const [branch, head] of tips) {
    if (!tip || !(await hasLanded(binding, { item: branch, target: rig.branch, head }, tip)))
      work.push(`the rig's branch ${branch}`);
  }
  return work;
}

export function archiveProject(host: Host, wanted: Project, { force = false } = {}): Promise<Project> {
  return withProject(host, wanted, async (project) => {
    if (project.status === "archived") return project;
    const rig = rigOfProject(host, project);
    const workspaces = rig && !force ? await unlandedWorkspaces(host, rig) : [];
    const inRig = rig && !force ? await workInRig(host, rig) : [];
    return database(host).transaction(() => {
      const open = rig ? openSubmissions(host, rig.id) : [];
      const changes = rig ? openChangesOf(host, rig.id) : [];
      const work = [
        ...changes.map(({ id }) => `change ${id}`),
        ...workspaces.map((item) => `workspace ${oneLine(item)}`),
        ...inRig,
        ...open.map(({ id }) => `submission ${id}`),
      ];
      if (work.length > 0 && !force) {
        const hint = `Land, finish, withdraw or cancel it. Or run \`slipway project archive ${project.slug} --force\`: after 7 days, its commits are deleted with the repository.`;
        throw refusal("unlanded_work", `The project ${project.slug} has unlanded work: ${someOf(work)}.`, hint);
      }
      for (const { id } of changes) updateChange(host, id, { isCancelling: true });
      // One that waited for a person has no conductor to see that.
      if (changes.some(({ stoppedFor }) => stoppedFor)) database(host).afterCommit(() => summonRunner(host));
      for (const submission of open) withdraw(host, submission, true);
      return updateProject(host, project, { status: "archived", archivedAt: Date.now() });
    });
  });
}

export function restoreProject(host: Host, wanted: Project): Promise<Project> {
  return withProject(host, wanted, async (project) => {
    // The clean-up may have begun, so even a project that still looks whole is not brought back.
    if (isExpired(project)) {
      const message = `The project ${project.slug} was archived more than 7 days ago, and its clean-up is due.`;
      throw refusal("project_expired", message, "Create a new project.");
    }
    const restored = updateProject(host, project, { status: "active", archivedAt: null });
    if (project.rigId !== null && owesRelease(host, project.rigId)) summonRunner(host);
    return restored;
  });
}
