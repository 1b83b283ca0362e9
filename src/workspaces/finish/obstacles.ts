// What stands in the way of removing a workspace. `finish` refuses with these, and `gc` gives them as its reasons.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Status } from "../../git/checkout/status.ts";
import { isDisplaced, operationUnderWay, otherCheckouts } from "../../git/checkout/worktrees.ts";
import { errorCode, explain, fault, refusal, type SlipwayError } from "../../host/errors.ts";
import { realPath, unlessMissing } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";
import { callersOf, liveProcesses, workingIn } from "../../host/processes/processes.ts";
import { inQuotes, shortSha, someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip, latestTip } from "../../rigs/canonical.ts";
import { openSubmissions } from "../../store/queue/submissions.ts";
import { allRigs } from "../../store/repositories/rigs.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";
import { commandFor } from "../names.ts";
import { sampleOf } from "../own-work/examine.ts";
import { hasLanded } from "../own-work/landed.ts";

type Obstacle = SlipwayError | undefined;

export const orForce = ({ item }: Workspace): string =>
  `${commandFor("finish", item, "--force")} removes it anyway, and keeps it for 7 days.`;

/** A prompt's `git status` is gone in a moment, so a process must be seen this often to count. */
const LOOKS = 4;

export async function liveProcess(
  { host }: Binding,
  { item, path }: Workspace,
  callers: "count" | "exempt",
): Promise<Obstacle> {
  try {
    for (let look = 1; ; look++) {
      const all = await liveProcesses(host);
      const exempt = callers === "exempt" ? callersOf(process.pid, all) : new Set();
      const inside = workingIn(
        realPath(path),
        all.filter((other) => !exempt.has(other)),
      );
      if (inside.length === 0) return undefined;
      if (look === LOOKS) {
        const hint = "End it, or take it out of that folder, and try again. Nothing overrules this.";
        return refusal("workspace_in_use", `A process is working in ${inQuotes(item)}: ${someOf(inside)}.`, hint);
      }
      await sleep(50);
    }
  } catch (error) {
    const message = `Could not tell whether a process is working in ${inQuotes(item)}: ${explain(error).message}.`;
    return fault("probe_failed", message, "The workspace stays. Make /proc readable, or lsof on macOS, and try again.");
  }
}

/** The folders of the checkouts that the rigs and their clients know, but for the worktree of that name. */
export const checkoutFolders = ({ host }: Binding, name = ""): string[] =>
  allRigs(host)
    .flatMap((rig) => (rig.client ? [rig.path, rig.client] : [rig.path]))
    .flatMap((clone) => otherCheckouts({ commonDir: join(clone, ".git"), name }))
    .map(({ path }) => path);

export function foreignCheckout(
  binding: Binding,
  workspace: Workspace,
  others = checkoutFolders(binding, workspace.worktree),
): Obstacle {
  const { item, path } = workspace;
  const isLink = unlessMissing(() => lstatSync(path))?.isSymbolicLink();
  if (isLink || isDisplaced(worktreeOf(binding, workspace))) {
    const what = isLink ? "a link" : "a checkout that Slipway did not make";
    const hint = `Move that away and try again. If you moved the workspace, then run ${commandFor("start", item, "--path", "NEW_FOLDER")}.`;
    return refusal("holds_checkout", `The folder of ${inQuotes(item)}, ${path}, has been replaced by ${what}.`, hint);
  }
  const inner = others.find((folder) => isInside(folder, path));
  if (!inner) return undefined;
  const message = `${inQuotes(item)} holds another checkout, ${inner}.`;
  return refusal(
    "holds_checkout",
    message,
    "Move or remove that one first, with `git worktree` or `slipway rig remove`.",
  );
}

export function uncommittedWork(binding: Binding, workspace: Workspace, { changed }: Status): Obstacle {
  const operation = operationUnderWay(worktreeOf(binding, workspace));
  if (changed.length === 0 && !operation) return undefined;
  const what = changed.length > 0 ? `uncommitted changes: ${someOf(changed)}` : `a ${operation} under way`;
  return refusal(
    "uncommitted_work",
    `${inQuotes(workspace.item)} has ${what}.`,
    `Commit and land the work. ${orForce(workspace)}`,
  );
}

export function openSubmission({ host, rig }: Binding, workspace: Workspace): Obstacle {
  const open = openSubmissions(host, rig.id).find(({ workspaceId }) => workspaceId === workspace.id);
  if (!open) return undefined;
  const message = `${inQuotes(workspace.item)} has not landed: its submission ${open.id} is ${open.state}.`;
  return refusal("unlanded_work", message, `Run \`slipway wait ${open.id}\`. ${orForce(workspace)}`);
}

/** The target's tip now, or the last that it had if it is gone. */
export const lastTip = (binding: Binding, target: string): Promise<string | undefined> =>
  latestTip(binding, target).catch((error: unknown) => {
    if (errorCode(error) === "unknown_target") return knownTip(binding, target);
    throw error;
  });

/** `tips` are tried in turn, so the canonical is asked only when the known tip does not settle it. */
export async function unlandedWork(
  binding: Binding,
  workspace: Workspace,
  heads: readonly (string | null)[],
  tips: readonly (() => Promise<string | undefined>)[],
): Promise<Obstacle> {
  const { item, base, target } = workspace;
  const isOnTarget = async (head: string): Promise<boolean> => {
    for (const ask of tips) {
      const tip = await ask();
      if (tip && (await hasLanded(binding, sampleOf(workspace, head), tip))) return true;
    }
    return false;
  };
  for (const head of new Set(heads)) {
    if (!head || head === base || (await isOnTarget(head))) continue;
    const message = `${inQuotes(item)} has commits that have not landed on ${target}, up to ${shortSha(head)}.`;
    return refusal("unlanded_work", message, `Run ${commandFor("land", item)}. ${orForce(workspace)}`);
  }
  return undefined;
}
