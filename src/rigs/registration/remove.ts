import { ignore } from "../../host/debug.ts";
import { explain, refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { plural, someOf } from "../../host/values/text.ts";
import { openChangesOf } from "../../store/apps/changes.ts";
import { projectOfRig } from "../../store/apps/projects.ts";
import { openSubmissions } from "../../store/queue/submissions.ts";
import { restorable } from "../../store/repositories/kept.ts";
import { deleteRig, type Rig } from "../../store/repositories/rigs.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import { bind } from "../binding.ts";
import { forgetEnvironment } from "../environment.ts";
import { unprotectRig } from "../protect.ts";
import { whileRegistering } from "./register.ts";

function requireEmptyQueue(host: Host, { id, name }: Rig): void {
  const open = openSubmissions(host, id).map((submission) => String(submission.id));
  if (open.length === 0) return;
  const message = `The rig ${name} has ${plural(open.length, "open submission")}: ${someOf(open)}.`;
  throw refusal("rig_in_use", message, `Wait for each, or run \`slipway --rig ${name} withdraw <id>\`.`);
}

function requireNoOpenChange(host: Host, { id, name }: Rig): void {
  const open = openChangesOf(host, id).map((change) => String(change.id));
  if (open.length === 0) return;
  const message = `The rig ${name} has ${plural(open.length, "open change")}: ${someOf(open)}.`;
  throw refusal("rig_in_use", message, `Wait for each, or run \`slipway --rig ${name} change --cancel <id>\`.`);
}

function requireNoWorkspaces(host: Host, { id, name }: Rig): void {
  const force = `\`slipway rig remove ${name} --force\``;
  const items = workspacesOf(host, id).map(({ item }) => item);
  if (items.length > 0) {
    const hint = `Run \`slipway --rig ${name} finish <item>\` for each. Or ${force} leaves them as plain git worktrees.`;
    throw refusal("rig_in_use", `The rig ${name} has ${plural(items.length, "workspace")}: ${someOf(items)}.`, hint);
  }
  const kept = restorable(host, id).map(({ item }) => item);
  if (kept.length === 0) return;
  const message = `The rig ${name} has ${plural(kept.length, "finished workspace")} that \`restore\` can still bring back: ${someOf(kept)}.`;
  throw refusal("rig_in_use", message, `Restore what you need. Then ${force} gives up \`restore\` for the rest.`);
}

function requireNoProject(host: Host, { id, name }: Rig): void {
  const project = projectOfRig(host, id);
  if (!project) return;
  const hint =
    project.status === "archived"
      ? "The project is archived, and its clean-up removes the rig after 7 days."
      : `Run \`slipway project archive ${project.slug}\`. Its clean-up removes the rig after 7 days.`;
  throw refusal("rig_in_use", `The rig ${name} belongs to the project "${project.name}".`, hint);
}

/** Forgets a rig, and deletes no checkout and no canonical. Gives the folders of the workspaces that it let go. */
export async function removeRig(host: Host, rig: Rig, force: boolean): Promise<string[]> {
  // The submissions of a broken rig can be neither landed nor withdrawn, so they must not pin it for ever.
  const isBroken = force && !(await bind(host, rig).catch(ignore("the rig does not bind")));
  return whileRegistering(host, async () => {
    const left = workspacesOf(host, rig.id).map(({ path }) => path);
    deleteRig(host, rig.id, () => {
      requireNoProject(host, rig);
      if (!isBroken) requireNoOpenChange(host, rig);
      if (!isBroken) requireEmptyQueue(host, rig);
      if (!force) requireNoWorkspaces(host, rig);
    });
    forgetEnvironment(host, rig);
    await unprotectRig(host, rig).catch((error: unknown) =>
      host.warn(`${rig.path} still refuses commits on ${rig.branch}: ${explain(error).message}`),
    );
    return left;
  });
}
