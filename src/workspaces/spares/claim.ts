import { renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { adoptIndex, checkOutLoose } from "../../git/checkout/loose-checkout.ts";
import { gitDirOf } from "../../git/checkout/worktrees.ts";
import { ignore } from "../../host/debug.ts";
import { makeFolder } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";
import { markActive } from "../idle.ts";
import { cachePolicy, givenBy, recordSources, sourcesOf, withCaches } from "../start/caches.ts";
import type { Given } from "../start/dependencies.ts";
import { checkoutIn, fits, poolOf, readySpares, type Spare, take } from "./pool.ts";

export const claimedFolder = (pool: string, { worktree }: Workspace): string => join(pool, `claimed-${worktree}`);

type Claimed = Spare & { readonly given: Given };

async function moveIn(binding: Binding, workspace: Workspace, tip: string, pool: string): Promise<Claimed | undefined> {
  const { base, path } = workspace;
  const spares = readySpares(pool).sort((one, other) => Number(other.commit === base) - Number(one.commit === base));
  if (!spares[0] || statSync(pool).dev !== statSync(makeFolder(dirname(path))).dev) return undefined;
  const policy = await cachePolicy(binding, tip, spares[0].policy);
  const { sources, given } = await withCaches(binding, policy, workspace, async (caches) => ({
    sources: sourcesOf(caches),
    given: givenBy(caches),
  }));
  for (const ready of spares) {
    const spare = (await fits(binding, ready, base, sources)) && take(ready, claimedFolder(pool, workspace));
    if (!spare) continue;
    const checkout = checkoutIn(binding, spare.folder);
    statSync(checkout.index);
    await checkOutLoose(binding.git, checkout, base, spare.commit);
    renameSync(checkout.files, path);
    return { ...spare, policy, given };
  }
  return undefined;
}

/**
 * Moves a spare's files to the workspace's path, once they match its base. Whatever goes wrong, the path is
 * untouched and a plain checkout follows. After a crash, that checkout completes what was moved.
 */
export async function claimSpare(binding: Binding, workspace: Workspace, tip: string): Promise<Claimed | undefined> {
  return moveIn(binding, workspace, tip, poolOf(binding.host, binding.rig)).catch(
    ignore("a fresh checkout stands in for the spare"),
  );
}

/** Gives the registered worktree the rest of its spare. */
export function adoptSpare(binding: Binding, workspace: Workspace, spare: Spare): void {
  const worktree = worktreeOf(binding, workspace);
  if (spare.sources.length > 0) recordSources(gitDirOf(worktree), spare.sources);
  adoptIndex(checkoutIn(binding, spare.folder), worktree);
  markActive(workspace);
  moveToTrash(binding.host, spare.folder);
}
