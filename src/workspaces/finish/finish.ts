import { checkoutMark, readStatus } from "../../git/checkout/status.ts";
import { gitDirOf, gitIn } from "../../git/checkout/worktrees.ts";
import { prepareRefUpdate } from "../../git/history/history.ts";
import { prepareBranchDeletion } from "../../git/refs/branches.ts";
import { refusal, type SlipwayError } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip } from "../../rigs/canonical.ts";
import type { Location } from "../../rigs/locate.ts";
import { namingRig } from "../../rigs/naming-rig.ts";
import { requestChores } from "../../runner-client/summon.ts";
import { type Kept, keptFrom } from "../../store/repositories/kept.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { isMissing, isOutOfSight, problemWith, unknownItem, worktreeOf } from "../find.ts";
import { type Heads, keep, readHeads } from "../kept/keep.ts";
import { recoverWorkspace } from "../kept/recover.ts";
import { withItemLock } from "../locks.ts";
import {
  foreignCheckout,
  lastTip,
  liveProcess,
  openSubmission,
  orForce,
  uncommittedWork,
  unlandedWork,
} from "./obstacles.ts";

async function dirt(binding: Binding, workspace: Workspace): Promise<SlipwayError | undefined> {
  if (isMissing(workspace) && !isOutOfSight(binding, workspace)) return undefined;
  const problem = problemWith(binding, workspace);
  if (problem) return refusal(problem.code, problem.message, `${problem.hint} ${orForce(workspace)}`);
  return uncommittedWork(binding, workspace, await readStatus(gitIn(binding.git, worktreeOf(binding, workspace))));
}

async function notLanded(binding: Binding, workspace: Workspace, heads: Heads): Promise<SlipwayError | undefined> {
  const tips = [() => knownTip(binding, workspace.target), () => lastTip(binding, workspace.target)];
  return openSubmission(binding, workspace) ?? unlandedWork(binding, workspace, [heads.head, heads.branchTip], tips);
}

interface Removal {
  readonly force?: boolean;
  /** Called under the item's lock, once nothing stands in the way. If it throws, the workspace stays. */
  readonly beforeRemoval?: () => void;
}

async function removeUnlessNeeded(binding: Binding, workspace: Workspace, removal: Removal): Promise<Kept> {
  const { force, beforeRemoval } = removal;
  const gitDir = gitDirOf(worktreeOf(binding, workspace));
  const scanned = force || isMissing(workspace) ? undefined : checkoutMark(gitDir);
  // The dirty check takes longest, so all else runs beside it.
  const checking = force ? undefined : dirt(binding, workspace);
  const reading = readHeads(binding, workspace);
  const standing = [prepareRefUpdate(binding.git), prepareBranchDeletion(binding.git)];
  try {
    const [dirty, heads, unlanded, inUse] = await Promise.all([
      checking,
      reading,
      force ? undefined : reading.then((read) => notLanded(binding, workspace, read)),
      liveProcess(binding, workspace, "exempt"),
    ]);
    const obstacle = inUse ?? dirty ?? unlanded;
    if (obstacle) throw obstacle;
    beforeRemoval?.();
    if (openSubmission(binding, workspace))
      binding.host.warn(
        namingRig(
          "Its submission stays in the queue. `slipway status` shows it, and `slipway withdraw` ends it.",
          binding.rig.name,
        ),
      );
    return await keep(binding, workspace, heads, scanned === checkoutMark(gitDir));
  } finally {
    for (const dismiss of standing) dismiss();
  }
}

/** Removes a workspace and its branch, and keeps both for `restore`. */
export async function finishWorkspace(
  binding: Binding,
  named: Workspace,
  { here, ...removal }: Removal & { here?: Location } = {},
): Promise<Kept> {
  const kept = await withItemLock(binding, named.item, async () => {
    const workspace = await recoverWorkspace(binding, named.item);
    if (workspace?.id !== named.id) {
      const done = keptFrom(binding.host, named.id);
      if (done) return done;
      throw unknownItem(binding, named.item);
    }
    // Run from a folder that was moved or copied by hand, it would cut that folder off from git, unexamined.
    const problem = problemWith(binding, workspace, here);
    if (problem?.code === "workspace_moved") throw problem;
    const foreign = foreignCheckout(binding, workspace);
    if (foreign) throw foreign;
    return removeUnlessNeeded(binding, workspace, removal);
  });
  requestChores(binding.host);
  return kept;
}
