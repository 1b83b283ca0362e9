// A first policy often fails, and is then corrected. What its toolchain step installed serves the next try, if that has
// the same step and differs in no other file: the same code would then run, so no other candidate has a say in it.
import { join } from "node:path";
import { changedPaths } from "../../git/history/history.ts";
import { ignore } from "../../host/debug.ts";
import { listFolder } from "../../host/files/files.ts";
import { POLICY_FILE } from "../policy/types.ts";
import type { TrialRequest } from "../trial-types.ts";
import { isExact, type Wanted } from "./plan.ts";
import { heldIn, type Slot } from "./restore.ts";
import { cachesIn, pendingIn, readableCaches, readRecord, type Shelved, targetFolder } from "./shelf.ts";

type Candidate = Pick<TrialRequest, "binding" | "target" | "tree" | "base">;

/** Whether a candidate whose checks failed keeps what its toolchain step left. */
export async function keepsInstall({ binding, target, base, tree }: Candidate, slots: readonly Slot[]) {
  if (slots.length === 0 || heldIn(slots).length > 0 || readableCaches(binding, target).length > 0) return false;
  return (await changedPaths(binding.git, base, tree)).includes(POLICY_FILE);
}

/** The caches that a failed policy left for this tree. They count only until the target has some. */
export async function leftByFailedPolicy({ binding, target, tree }: Candidate, wanted: readonly Wanted[]) {
  const offered: Shelved[] = [];
  if (wanted.length === 0 || readableCaches(binding, target).length > 0) return offered;
  const pending = pendingIn(targetFolder(binding, target));
  for (const other of listFolder(pending)) {
    const left = cachesIn(join(pending, other)).filter(
      (cache) => wanted.some((each) => isExact(cache, each)) && readRecord(cache)?.ofFailedPolicy,
    );
    if (left.length === 0) continue;
    const changed = await changedPaths(binding.git, other, tree).catch(ignore("git no longer has a cache's tree"));
    if (changed?.every((path) => path === POLICY_FILE)) offered.push(...left);
  }
  return offered;
}
