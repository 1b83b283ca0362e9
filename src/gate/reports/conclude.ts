// What follows a landing on the forge. Each step looks before it acts, so all of it is safe to repeat.
import type { Forge, Request } from "../../forges/forge.ts";
import { contains } from "../../git/history/history.ts";
import { isAlias } from "../../git/refs/branches.ts";
import { askBranches } from "../../git/remote/clones.ts";
import { pushWithLease } from "../../git/remote/push.ts";
import { fault } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { UNREACHABLE, unreachable } from "../../rigs/canonical.ts";
import type { Report } from "../../store/queue/reports.ts";
import { isAmong, targetBranches } from "../../workspaces/targets.ts";

/** Deleting a branch closes the requests that come from it or go to it. */
async function isNeeded(forge: Forge, { number, branch }: Request): Promise<boolean> {
  const others = (await forge.listRequests({ state: "open" })).filter((other) => other.number !== number);
  return others.some((other) => other.target === branch || (other.branch === branch && !other.fromFork));
}

async function deleteLanded({ git, host, remote }: Binding, branch: string, from: string): Promise<void> {
  const push = await pushWithLease(git, { remote, branch, from, to: "" });
  if (push.kind === "refused") host.warn(`The canonical refused to delete ${branch}: ${push.words}`);
  if (push.kind === "unknown")
    throw fault(UNREACHABLE, `The canonical did not say whether it deleted ${branch}: ${push.words}`, "Try again.");
}

export async function conclude(binding: Binding, forge: Forge, report: Report): Promise<void> {
  const { git, remote } = binding;
  if (report.commit === null) return;
  const [request, canonical] = await Promise.all([forge.readRequest(report.request), askBranches(git, remote)]);
  if (!("tips" in canonical)) throw unreachable(binding, canonical);
  const { branch } = request;
  // A forge takes a moment to see a push, so the branch itself is asked.
  const tip = request.fromFork ? undefined : canonical.tips.get(branch);
  // A workspace may land commits on top of those that it proposed.
  if (request.target !== report.target || !(await contains(git, report.head, tip ?? request.head))) return;
  if (request.state === "open") await forge.concludeRequest(request.number, report.commit);
  if (tip === undefined || isAmong(branch, [...(await targetBranches(binding)), canonical.head])) return;
  if ((await isAlias(git, remote, branch)) || (await isNeeded(forge, request))) return;
  await deleteLanded(binding, branch, tip);
}
