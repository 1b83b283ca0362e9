// A place is idle while its `idle.json` exists. A lease deletes that file and a clean return writes it again, so a
// place that a crash left in any state is known by its absence. A place holds no work: it is trashed and remade.

import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { detachedHead, gitDirOf, unregisterWorktree } from "../../git/checkout/worktrees.ts";
import { logIgnored } from "../../host/debug.ts";
import { listFolder, makeFolder, readText, uniqueName, writeAtomically } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import { DAY } from "../../host/values/duration.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import type { Stage } from "../executors/executor.ts";
import {
  type Contents,
  canSwitch,
  changesTo,
  fillPlace,
  type Place,
  scrubPlace,
  stampPlace,
  switchPlace,
} from "./files.ts";
import { markTime } from "./scrub.ts";
import type { Build, Stamps } from "./stamps.ts";

type Owner = Pick<Rig, "id" | "path">;

interface Filled {
  readonly place: Place;
  readonly contents: Contents;
}

/** One trial's hold on a place. */
export interface Lease {
  readonly stage: Pick<Stage, "folder" | "kind" | "overlay" | "scratch" | "gitDir" | "head">;
  /** Sets the times of its files for these builds. Only before anything else is written there. */
  stamp(builds: readonly Build[]): Promise<Stamps>;
  /** Never throws: a place that cannot be made clean is removed. */
  release(): Promise<void>;
  /** In place of `release`: removes the place. Its path is never used again. */
  spend(): Promise<void>;
}

/** Only the runner runs trials, so its memory is the whole truth about which folders are in use. */
const leased = new Set<string>();

const placesFolder = (host: Host, rig: Owner): string => join(host.paths.places, String(rig.id));
const idleFile = ({ folder }: Place): string => join(folder, "idle.json");

function placeNamed(host: Host, rig: Owner, name: string): Place {
  const folder = join(placesFolder(host, rig), name);
  const worktree = { commonDir: join(rig.path, ".git"), name: `slipway-place-${name}`, path: join(folder, "tree") };
  return { folder, worktree };
}

const placesOf = (host: Host, rig: Owner): Place[] =>
  listFolder(placesFolder(host, rig)).map((name) => placeNamed(host, rig, name));

function discard(host: Host, place: Place): void {
  leased.delete(place.folder);
  // Unregistering makes a folder in the git dir, which must not bring back a rig that was deleted.
  if (existsSync(gitDirOf(place.worktree))) unregisterWorktree(place.worktree);
  moveToTrash(host, place.folder);
}

function readIdle(place: Place): (Filled & { idleSince: number }) | undefined {
  try {
    const contents = JSON.parse(readText(idleFile(place)) ?? "") as Contents;
    const whole = existsSync(join(place.worktree.path, ".git")) && detachedHead(place.worktree) === contents.commit;
    if (!whole || existsSync(join(gitDirOf(place.worktree), "index.lock"))) return undefined;
    return { place, contents, idleSince: statSync(idleFile(place)).mtimeMs };
  } catch (error) {
    logIgnored("a place is not idle", error);
    return undefined;
  }
}

/** Claims the best idle place, and removes the broken ones and the others that a whole day did not need. */
function claimIdle({ host, rig }: Binding, commit: string): Filled | undefined {
  const free = placesOf(host, rig).filter(({ folder }) => !leased.has(folder));
  const idle = free.flatMap((place) => readIdle(place) ?? []).sort((a, b) => b.idleSince - a.idleSince);
  const best = idle.find(({ contents }) => contents.commit === commit) ?? idle[0];
  const kept = idle.filter((each) => each === best || Date.now() - each.idleSince < DAY).map(({ place }) => place);
  for (const place of free) if (!kept.includes(place)) discard(host, place);
  if (!best) return undefined;
  rmSync(idleFile(best.place));
  leased.add(best.place.folder);
  return best;
}

async function reuse(binding: Binding, { place, contents }: Filled, commit: string): Promise<Filled | undefined> {
  try {
    const changed = await changesTo(binding, contents, commit);
    if (canSwitch(changed))
      return { place, contents: await switchPlace(binding, place, contents, { commit, changed }) };
  } catch (error) {
    // The place or the tree may be at fault. A fresh checkout tells which.
    logIgnored("a place cannot be switched", error);
  }
  discard(binding.host, place);
  return undefined;
}

/** A place is made only when all are in use, so a rig never has more of them than trials at once. */
async function claim(binding: Binding, commit: string): Promise<Filled> {
  const idle = claimIdle(binding, commit);
  const reused = idle && (await reuse(binding, idle, commit));
  if (reused) return reused;
  // A new name, because a process that outlived a killed runner may still write under the old one.
  const place = placeNamed(binding.host, binding.rig, uniqueName());
  try {
    leased.add(makeFolder(place.folder));
    return { place, contents: await fillPlace(binding, place, commit) };
  } catch (error) {
    discard(binding.host, place);
    throw error;
  }
}

function markIdle({ place, contents }: Filled): void {
  writeAtomically(idleFile(place), JSON.stringify(contents));
  leased.delete(place.folder);
}

function stageIn(filled: Filled, folder: string, overlaid: boolean): Lease["stage"] {
  const { worktree } = filled.place;
  const part = (name: string): string => makeFolder(join(folder, name));
  return {
    kind: "place",
    folder: worktree.path,
    gitDir: gitDirOf(worktree),
    head: filled.contents.commit,
    scratch: part("scratch"),
    overlay: overlaid ? { lower: [], upper: part("upper"), work: part("work") } : undefined,
  };
}

/** A place that holds exactly a commit's files. Throws `UnusableTree` when the commit is to blame. */
export async function leasePlace(binding: Binding, commit: string, overlaid: boolean): Promise<Lease> {
  const { host } = binding;
  const filled = await claim(binding, commit);
  const { place, contents } = filled;
  const run = join(place.folder, "run");
  try {
    mkdirSync(run, { mode: 0o700 });
    const mark = (): bigint | undefined => (overlaid ? undefined : markTime(join(run, "began")));
    let [since, stamps, isSound] = [mark(), contents.stamps, true];
    const stamp = async (builds: readonly Build[]): Promise<Stamps> => {
      isSound = false;
      stamps = await stampPlace(binding, place, contents, builds);
      [since, isSound] = [mark(), true];
      return stamps;
    };
    const release = async (): Promise<void> => {
      try {
        if (!isSound) return discard(host, place);
        moveToTrash(host, run);
        if (since !== undefined) await scrubPlace(binding, place, contents, since);
        // A scrub writes files anew, so their times are no longer known.
        markIdle({ place, contents: { ...contents, stamps: overlaid ? stamps : undefined } });
      } catch (error) {
        // Without its idle file it is never used again, and the next lease removes it.
        logIgnored("a place cannot be scrubbed", error);
        leased.delete(place.folder);
      }
    };
    const spend = (): Promise<void> => {
      isSound = false;
      return release();
    };
    return { stage: stageIn(filled, run, overlaid), stamp, release, spend };
  } catch (error) {
    discard(host, place);
    throw error;
  }
}

/** Makes sure that one idle place holds a commit, with the file times that caches need if asked. For the runner only. */
export async function warmPlace(binding: Binding, commit: string, forCaches = false): Promise<void> {
  const { place, contents } = await claim(binding, commit);
  try {
    const stamps = contents.stamps ?? (forCaches ? await stampPlace(binding, place, contents, []) : undefined);
    markIdle({ place, contents: { ...contents, stamps } });
  } catch (error) {
    discard(binding.host, place);
    throw error;
  }
}

/** Removes all of a rig's places. No trial of that rig may be under way. */
export async function removePlaces(host: Host, rig: Owner): Promise<void> {
  for (const place of placesOf(host, rig)) discard(host, place);
  moveToTrash(host, placesFolder(host, rig));
}
