import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fastForward, followSubmodules, stageTree } from "../git/checkout/fast-forward.ts";
import { fastForwardPaths, fewChanges } from "../git/checkout/fast-forward-paths.ts";
import { checkoutMark, readStatus, type Status, snapshotTree } from "../git/checkout/status.ts";
import { hasSubmodules } from "../git/checkout/submodules.ts";
import { checkOut } from "../git/checkout/worktrees.ts";
import { configFlag } from "../git/config.ts";
import { gitWords } from "../git/git.ts";
import { changedPaths, isAncestor, updateRefs } from "../git/history/history.ts";
import { readBlob, treeEntries } from "../git/objects/trees.ts";
import { ignore } from "../host/debug.ts";
import { explain } from "../host/errors.ts";
import { withLock } from "../store/processes/locks.ts";
import { type Rig, rigById, updateRig } from "../store/repositories/rigs.ts";
import type { Binding } from "./binding.ts";

export interface FastForward {
  readonly moved: boolean;
  /** Why the rig is not at the tip, as a clause: "it has uncommitted changes". */
  readonly reason?: string;
}

/** Held while a rig's HEAD and its record may differ. */
export const headLock = (rig: Rig): string => `head-${rig.id}`;

const stay = (reason: string): FastForward => ({ moved: false, reason });

/** The killed command's git may still be running, so its locks get a moment to go by themselves. */
async function clearGitLocks({ gitDir, rig }: Binding): Promise<void> {
  const locks = ["index", "HEAD", "ORIG_HEAD", `refs/heads/${rig.branch}`].map((name) => join(gitDir, `${name}.lock`));
  for (let tries = 0; tries < 30 && locks.some(existsSync); tries++) await sleep(100);
  for (const lock of locks) rmSync(lock, { force: true });
}

/** Whether every file is as `from` has it, as `to` has it, or on its way: missing, or the start of the new one. */
async function isHalfWay({ git }: Binding, files: string, from: string, to: string): Promise<boolean> {
  const differing = async (one: string, other: string) => new Set(await changedPaths(git, one, other));
  const [notOld, notNew, moving] = await Promise.all([
    differing(from, files),
    differing(to, files),
    differing(from, to),
  ]);
  const neither = [...notOld].filter((path) => notNew.has(path));
  if (notOld.size === 0 || !neither.every((path) => moving.has(path))) return false;
  for (const written of await treeEntries(git, files, neither)) {
    const [whole] = await treeEntries(git, to, [written.path]);
    if (!whole || !(await readBlob(git, whole.id)).startsWith(await readBlob(git, written.id))) return false;
  }
  return true;
}

/** Completes a fast-forward that was cut off, unless someone has worked in the rig since. */
async function recover(binding: Binding, { id, head, branch }: Rig, nextHead: string): Promise<void> {
  const { git, gitDir, host } = binding;
  await clearGitLocks(binding);
  const status = await readStatus(git);
  if (status.head === head && status.branch === branch && status.changed.length > 0) {
    const files = await snapshotTree(git, gitDir);
    if (!(await isHalfWay(binding, files, head, nextHead))) return updateRig(host, id, { nextHead: null });
    await stageTree(git, files);
    await checkOut(git, nextHead);
    await updateRefs(git, { [`refs/heads/${branch}`]: nextHead });
  } else if (status.head !== nextHead) return updateRig(host, id, { nextHead: null });
  await arrive(binding, nextHead);
}

async function arrive({ git, host, rig }: Binding, head: string): Promise<void> {
  if (hasSubmodules(rig.path)) await followSubmodules(git);
  updateRig(host, rig.id, { head, nextHead: null });
}

/** The rig's record and status, once any cut-off fast-forward is settled. Hold `headLock`. */
export async function settledRig(binding: Binding): Promise<{ rig: Rig; status: Status }> {
  const read = (): Rig => rigById(binding.host, binding.rig.id) ?? binding.rig;
  const before = read();
  if (before.nextHead) await recover(binding, before, before.nextHead);
  return { rig: read(), status: await readStatus(binding.git) };
}

/** A look at the rig that is older than this is taken again. */
const FRESH_MS = 250;

interface Look {
  readonly status: Status;
  /** The rig's `checkoutMark` from before the look. */
  readonly mark: string;
  readonly endedAt: number;
}

async function lookAt({ git, gitDir }: Pick<Binding, "git" | "gitDir">): Promise<Look> {
  const mark = checkoutMark(gitDir);
  return { mark, status: await readStatus(git), endedAt: performance.now() };
}

const isCurrent = ({ gitDir }: Binding, { mark, endedAt }: Look): boolean =>
  performance.now() - endedAt < FRESH_MS && mark === checkoutMark(gitDir);

/** By git dir. Each stays until the next move, so a slow check wastes one look for a landing, and no more. */
const looksAhead = new Map<string, Promise<Look | undefined>>();

/** Scans the rig's files beside a check, for the move that will follow if that passes soon. */
export async function lookAhead({ git, gitDir }: Binding): Promise<void> {
  // Git would start up to 20 threads, which crowd the check out.
  const alone = git.at(git.location, { "core.preloadIndex": "false" });
  if (!looksAhead.has(gitDir))
    looksAhead.set(gitDir, lookAt({ git: alone, gitDir }).catch(ignore("the move looks for itself")));
  await looksAhead.get(gitDir);
}

/** Only a look that found nothing in the way is used again. Hold `headLock`. */
async function settledLook(binding: Binding, earlier: Look | undefined): Promise<Look> {
  const rig = rigById(binding.host, binding.rig.id) ?? binding.rig;
  if (rig.nextHead) await recover(binding, rig, rig.nextHead);
  else if (earlier?.status.head === rig.head && earlier.status.changed.length === 0 && isCurrent(binding, earlier))
    return earlier;
  return lookAt(binding);
}

async function move(binding: Binding, tip: string, hasLanded: Promise<boolean>): Promise<FastForward> {
  const { git, gitDir, host } = binding;
  const guessed = rigById(host, binding.rig.id)?.head ?? tip;
  const ahead = looksAhead.get(gitDir);
  looksAhead.delete(gitDir);
  const [early, isBehind, changes] = await Promise.all([
    Promise.resolve(ahead).then((earlier) => settledLook(binding, earlier)),
    isAncestor(git, guessed, tip).catch(ignore("the guessed head is not known", false)),
    guessed === tip ? undefined : fewChanges(git, guessed, tip).catch(ignore("the guessed head is not known")),
  ]);
  if (!(await hasLanded)) return stay("the canonical does not have that commit");
  const { status } = isCurrent(binding, early) ? early : await lookAt(binding);
  const rig = rigById(host, binding.rig.id) ?? binding.rig;
  if (status.branch !== rig.branch) return stay(`it is not on its branch ${rig.branch}`);
  if (status.head !== rig.head) return stay("its HEAD is not the one that Slipway recorded");
  if (rig.head === tip) return { moved: false };
  if (status.changed.length > 0) return stay("it has uncommitted changes");
  if (!(rig.head === guessed ? isBehind : await isAncestor(git, rig.head, tip)))
    return stay(`it has commits that the tip of ${rig.branch} lacks`);
  // Checked first, so that a lock found during recovery can only be this move's own.
  if (existsSync(join(gitDir, "index.lock"))) return stay("another git command holds its .git/index.lock");
  updateRig(host, rig.id, { nextHead: tip });
  const isNarrow = changes && rig.head === guessed && !configFlag(binding.config, "core.sparsecheckout");
  const hasMoved =
    isNarrow &&
    (await fastForwardPaths(git, rig.path, { branch: rig.branch, from: guessed, to: tip, changes }).catch(
      ignore("git's own merge finishes the move, or says why not", false),
    ));
  const result = hasMoved ? undefined : await fastForward(git, rig.branch, tip);
  if (!result || result.status === 0) {
    await arrive(binding, tip);
    return { moved: true };
  }
  if ((await readStatus(git)).changed.length === 0) updateRig(host, rig.id, { nextHead: null });
  return stay(`git refused: ${gitWords(result)}`);
}

/**
 * Brings the rig's checkout to a tip of its branch. A rig that cannot move is never an error.
 * With `hasLanded`, the rig is examined while the push is still under way, and moves only if that succeeds.
 */
export const fastForwardRig = (
  binding: Binding,
  tip: string,
  hasLanded = Promise.resolve(true),
): Promise<FastForward> =>
  withLock(binding.host, headLock(binding.rig), () =>
    move(binding, tip, hasLanded).catch((error: unknown) => stay(explain(error).message)),
  );
