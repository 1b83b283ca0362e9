// Choosing the caches that a clean place can take, and putting them there.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../../git/git.ts";
import { changedPaths } from "../../git/history/history.ts";
import { ignore } from "../../host/debug.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { CacheUse } from "../../store/queue/trials.ts";
import type { Stage } from "../executors/executor.ts";
import { homeFolderOf } from "../executors/step-environment.ts";
import type { Build } from "../places/stamps.ts";
import { type CachePart, findPaths, inspectPath, overlap, patternBelow, siteOf } from "./cache-paths.ts";
import { copyCache } from "./copy.ts";
import { choicesFor, isExact, type Wanted } from "./plan.ts";
import { filesIn, type Held, holdCache, type Shelved } from "./shelf.ts";

/** One rule in one trial. */
export interface Slot {
  readonly wanted: Wanted;
  readonly part: CachePart;
  /** The rule's `paths`, from the root of that part. */
  readonly entries: readonly string[];
  readonly notes: string[];
  hit: CacheUse["hit"];
  held?: Held;
  /** The rule's paths that the candidate itself has files at. Known unless the hit is exact. */
  tracked: readonly string[];
}

export const slotFor = (wanted: Wanted): Slot => ({
  wanted,
  ...siteOf(wanted.rule),
  notes: wanted.flaw ? [wanted.flaw] : [],
  hit: "miss",
  tracked: [],
});

export const heldIn = (slots: readonly Slot[]): Held[] => slots.flatMap(({ held }) => held ?? []);

export const slotsIn = (slots: readonly Slot[], part: CachePart): Slot[] => slots.filter((slot) => slot.part === part);

function fillSlot(binding: Binding, slot: Slot, choices: readonly Shelved[], root: string, taken: string[]): void {
  for (const choice of choices) {
    // In the slot at once, so that it is released even when a path is refused.
    slot.held = holdCache(binding, choice);
    const isFree = (path: string): boolean =>
      (slot.part === "home" || !inspectPath(root, path)) &&
      !taken.some((other) => overlap(path, other)) &&
      existsSync(join(filesIn(choice.folder), path));
    if (slot.held?.paths.every(isFree)) {
      // That of a failed policy never lands, so a pass must save its own.
      slot.hit = isExact(choice, slot.wanted) && !slot.held.ofFailedPolicy ? "exact" : "partial";
      return;
    }
    slot.held?.release();
    slot.held = undefined;
  }
}

/** `root` holds the candidate's files and nothing else. A cache that would mix with them is passed over. */
export function chooseCaches(
  binding: Binding,
  readable: readonly Shelved[],
  slots: readonly Slot[],
  root: string,
): void {
  for (const slot of slots) {
    const { maker, rule } = slot.wanted;
    // No build notices that a variable or a tool has changed, so what other ones made is not even a partial hit.
    const choices = choicesFor(readable, slot.wanted).filter((cache) => cache.maker === maker);
    const taken = heldIn(slotsIn(slots, slot.part)).flatMap(({ paths }) => paths);
    fillSlot(binding, slot, choices, root, taken);
    if (slot.part === "home") continue;
    // A glob may walk the whole place, which only a save needs.
    const isCheap = (entry: string): boolean => !patternBelow(root, entry).glob;
    slot.tracked = findPaths(root, slot.hit === "exact" ? rule.paths.filter(isCheap) : rule.paths);
    for (const path of slot.tracked) slot.notes.push(`${path} holds tracked files, so it is not cached.`);
  }
}

const filledIn = (slots: readonly Slot[], part: CachePart) =>
  heldIn(slotsIn(slots, part))
    .filter(({ paths }) => paths.length > 0)
    .map(({ folder, paths }) => ({ folder: filesIn(folder), paths }));

export async function restoreHome(binding: Binding, slots: readonly Slot[], stage: Stage, asLayers: boolean) {
  const caches = filledIn(slots, "home");
  if (asLayers && caches.length > 0) {
    const { home = [], tmp = [] } = stage.inherited ?? {};
    return { ...stage, inherited: { home: [...caches.map(({ folder }) => folder), ...home], tmp } };
  }
  for (const cache of caches) await copyCache(binding.host, cache, makeFolder(homeFolderOf(stage)));
  return stage;
}

/** The stage with its caches in it: as layers where it has an overlay, else as copies. */
export async function restoreCaches(binding: Binding, slots: readonly Slot[], bare: Stage): Promise<Stage> {
  const stage = await restoreHome(binding, slots, bare, bare.overlay !== undefined);
  const caches = filledIn(slots, "place");
  if (stage.overlay) return { ...stage, overlay: { ...stage.overlay, lower: caches.map(({ folder }) => folder) } };
  for (const cache of caches) await copyCache(binding.host, cache, stage.folder);
  return stage;
}

/** Whether the caches hold all that the toolchain step left when it last ran on these key files. */
export const standInForToolchain = (slots: readonly Slot[]): boolean =>
  slots.length > 0 &&
  slots.every(({ hit, held, wanted, tracked }) => hit === "exact" && held?.whole && !wanted.flaw && !tracked[0]);

export const useOf = ({ wanted, hit, notes }: Slot): CacheUse => ({
  paths: wanted.rule.paths,
  hit,
  ...(notes.length > 0 && { note: notes.join(" ") }),
});

/** How a tree stands to what each cache was built from. Where git no longer has that, the whole root differs. */
export const buildsOf = (git: Git, caches: readonly Held[], tree: string): Promise<Build[]> =>
  Promise.all(
    caches.map(async ({ builtAt, stamps, tree: source }) => ({
      builtAt,
      stamps,
      differing:
        source === tree
          ? []
          : await changedPaths(git, source, tree).catch(ignore("git no longer has a cache's tree", ["."])),
    })),
  );
