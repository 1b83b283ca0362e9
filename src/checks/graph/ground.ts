// Where the steps of a graph run. With overlays they share one place, each on a layer of its own. Without, each gets a
// place, and copies of what it starts from.
import { join } from "node:path";
import type { TreeIndex } from "../../git/objects/tree-index.ts";
import { makeFolder, uniqueName } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Environment } from "../../host/host.ts";
import { leftByFailedPolicy } from "../caches/failed-policy.ts";
import type { Wanted } from "../caches/plan.ts";
import { buildsOf, chooseCaches, heldIn, restoreCaches, slotFor } from "../caches/restore.ts";
import { filesIn, readableCaches } from "../caches/shelf.ts";
import type { RunStep, Stage } from "../executors/executor.ts";
import { captureOverlay, watchCopy, writtenRoots } from "../layers/capture.ts";
import { applyLayer, byCopying, type Layer, type Part } from "../layers/layer.ts";
import { type View, viewOf } from "../layers/view.ts";
import { type Lease, leasePlace } from "../places/places.ts";
import type { Stamps } from "../places/stamps.ts";
import type { Trial } from "../steps.ts";

/** A stage that is ready for one step. */
export interface Bench {
  readonly stage: Stage;
  readonly stamps: Stamps;
  readonly run: RunStep;
  /** What the step has left, if that was asked for. It lasts until `close`. */
  capture(): Promise<Layer | undefined>;
  close(): Promise<void>;
}

export interface Ground {
  /** A folder that no step sees, and that goes with the trial. */
  readonly scratch: string;
  viewOf(layers: readonly Layer[]): View;
  open(layers: readonly Layer[], env: Environment, isCaptured: boolean): Promise<Bench>;
  close(): Promise<void>;
}

const foldersOf = (layers: readonly Layer[], part: Part): string[] =>
  layers.flatMap(({ whiteouts, roots }) => [whiteouts?.[part] ?? [], roots[part] ?? []].flat());

/** Fills `trial.slots`. */
export async function openGround(trial: Trial, index: TreeIndex, wanted: readonly Wanted[]): Promise<Ground> {
  const { binding, executor, commit, tree, target, base, slots } = trial;
  const giveBack = (lease: Lease): Promise<void> => (executor.spendsPlaces ? lease.spend() : lease.release());
  const first = await leasePlace(binding, commit, executor.overlays);
  const benches = new Set<Bench>();

  async function close(): Promise<void> {
    for (const bench of benches) await bench.close();
    for (const held of heldIn(slots)) held.release();
    await giveBack(first);
  }

  async function stamp(lease: Lease): Promise<Stamps> {
    return slots.length > 0 ? lease.stamp(await buildsOf(binding.git, heldIn(slots), tree)) : [];
  }

  let stamps: Stamps;
  try {
    slots.push(...wanted.map(slotFor));
    const readable = [...readableCaches(binding, target), ...(await leftByFailedPolicy(trial, wanted))];
    chooseCaches(binding, readable, slots, first.stage.folder);
    stamps = await stamp(first);
  } catch (error) {
    await close();
    throw error;
  }
  const caches = slots.flatMap(({ held, part }): Layer[] =>
    held ? [{ roots: { [part]: filesIn(held.folder) }, removed: [] }] : [],
  );
  const common = { scratch: first.stage.scratch, known: new Map() };
  const views = new WeakMap<readonly Layer[], View>();

  function view(layers: readonly Layer[]): View {
    const found = views.get(layers) ?? viewOf(index, [...caches, ...layers]);
    views.set(layers, found);
    return found;
  }

  async function overlaid(layers: readonly Layer[], env: Environment, isCaptured: boolean): Promise<Bench> {
    const folder = join(first.stage.scratch, uniqueName());
    const part = (name: string): string => makeFolder(join(folder, name));
    const stage = await restoreCaches(binding, slots, {
      ...first.stage,
      ...{ target, base, env, common, isCaptured, scratch: part("scratch") },
      overlay: { lower: [], higher: foldersOf(layers, "place"), upper: part("upper"), work: part("work") },
      inherited: { home: foldersOf(layers, "home"), tmp: foldersOf(layers, "tmp") },
    });
    const run = await executor.open(stage);
    const capture = async () => (isCaptured ? captureOverlay(stage, view(layers), run) : undefined);
    return { stage, stamps, run, capture, close: async () => moveToTrash(binding.host, folder) };
  }

  let isFirstTaken = false;

  async function copied(layers: readonly Layer[], env: Environment, isCaptured: boolean): Promise<Bench> {
    const isFirst = !isFirstTaken;
    isFirstTaken = true;
    const lease = isFirst ? first : await leasePlace(binding, commit, false);
    const close = async (): Promise<void> => (isFirst ? undefined : giveBack(lease));
    try {
      const own = isFirst ? stamps : await stamp(lease);
      const scratch = makeFolder(join(lease.stage.scratch, "step"));
      const stage = await restoreCaches(binding, slots, { ...lease.stage, target, base, env, scratch });
      const roots = writtenRoots(stage);
      for (const folder of [roots.home, roots.tmp]) makeFolder(folder);
      for (const layer of layers) await applyLayer(layer, roots, byCopying);
      const [run, capture] = await Promise.all([executor.open(stage), isCaptured && watchCopy(stage)]);
      return { stage, stamps: own, run, capture: async () => (capture ? capture() : undefined), close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  async function open(layers: readonly Layer[], env: Environment, isCaptured: boolean): Promise<Bench> {
    const opened = await (executor.overlays ? overlaid : copied)(layers, env, isCaptured);
    const bench = { ...opened, close: async () => (benches.delete(bench) ? opened.close() : undefined) };
    benches.add(bench);
    return bench;
  }

  return { scratch: first.stage.scratch, viewOf: view, open, close };
}
