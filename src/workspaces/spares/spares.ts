import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkOutLoose, gitOver } from "../../git/checkout/loose-checkout.ts";
import { hasSubmodules } from "../../git/checkout/submodules.ts";
import { makeFolder, uniqueName } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip, latestTip } from "../../rigs/canonical.ts";
import { loadSettings } from "../../settings/settings.ts";
import { withLock } from "../../store/processes/locks.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import { cachePolicy, copyCaches, sourcesOf, withCaches } from "../start/caches.ts";
import { claimedFolder } from "./claim.ts";
import {
  checkoutIn,
  fits,
  foldersIn,
  markUsed,
  poolLock,
  poolOf,
  publish,
  readySpares,
  rulesOf,
  take,
  usedAt,
} from "./pool.ts";

/** Drops what killed commands left. The pool is read first: a `start` has its record before it claims. */
function sweep({ host, rig }: Binding, pool: string): void {
  const found = (["draft", "claimed", "ready"] as const).flatMap((kind) => foldersIn(pool, kind));
  const starting = workspacesOf(host, rig.id).filter(({ state }) => state === "starting");
  const live = [...starting.map((each) => claimedFolder(pool, each)), ...readySpares(pool).map(({ folder }) => folder)];
  for (const folder of found) if (!live.includes(folder)) moveToTrash(host, folder);
}

async function fill(binding: Binding, pool: string, signal?: AbortSignal): Promise<number> {
  const { host, rig, git } = binding;
  const wanted = (await loadSettings(host)).workspaces.spares;
  const commit = (await knownTip(binding, rig.branch)) ?? (await latestTip(binding, rig.branch));
  const policy = await cachePolicy(binding, commit);
  const draft = (): string => join(pool, `draft-${uniqueName()}`);
  sweep(binding, pool);
  for (const { folder } of readySpares(pool).slice(wanted)) moveToTrash(host, folder);
  return withCaches(binding, policy, { target: rig.branch, base: commit }, async (caches) => {
    const sources = sourcesOf(caches);
    for (const ready of readySpares(pool)) {
      const isWhole = existsSync(checkoutIn(binding, ready.folder).index);
      if (!isWhole || !(await fits(binding, ready, commit, sources))) moveToTrash(host, ready.folder);
      const spare = ready.commit === commit ? undefined : take(ready, draft());
      if (!spare) continue;
      await checkOutLoose(git, checkoutIn(binding, spare.folder), commit, spare.commit).then(
        () => publish(pool, { ...spare, commit, policy }),
        () => moveToTrash(host, spare.folder),
      );
    }
    // Counted once, so that a stream of `start`s cannot keep this going.
    for (let missing = wanted - readySpares(pool).length; missing > 0 && !signal?.aborted; missing--) {
      // Read before the checkout, so that a change during it makes the spare unfit.
      const [folder, rules] = [draft(), rulesOf(binding)];
      const checkout = checkoutIn(binding, folder);
      makeFolder(checkout.files);
      try {
        await checkOutLoose(git, checkout, commit);
        const hasCaches = !hasSubmodules(checkout.files);
        if (hasCaches) await copyCaches(binding, gitOver(git, checkout), checkout.files, caches);
        publish(pool, { folder, commit, rules, policy, sources, hasCaches });
      } finally {
        moveToTrash(host, folder);
      }
    }
    return readySpares(pool).length;
  });
}

/** Brings a rig's spares to the last known tip of its branch, caches included. Gives how many are ready. */
export function fillSpares(binding: Binding, signal?: AbortSignal): Promise<number> {
  const pool = poolOf(binding.host, binding.rig);
  if (usedAt(pool) === undefined) markUsed(pool);
  return withLock(binding.host, poolLock(binding.rig), () => fill(binding, pool, signal));
}
