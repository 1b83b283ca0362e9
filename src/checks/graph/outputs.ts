// The outputs of checks in one trial. Those that it made lie in its own folder, so no eviction can take them.
import { join } from "node:path";
import { uniqueName } from "../../host/files/files.ts";
import type { Basis } from "../../store/queue/verdicts.ts";
import { type Layer, mergeLayers } from "../layers/layer.ts";
import type { TrialRequest } from "../trial-types.ts";
import { holdOutput } from "./kept.ts";
import { nameForOutputs } from "./plan.ts";

export interface Output {
  readonly basis: Basis;
  /** Only for a check that ran in this trial. */
  readonly layer?: Layer;
}

export function outputsIn(trial: TrialRequest, scratch: string) {
  const merged = new Map<string, Promise<Layer>>();
  const folder = (): string => join(scratch, uniqueName());

  /** A kept one is held only while it is read, since each takes a lock. */
  function* layersOf(outputs: readonly Output[]): Generator<Layer> {
    for (const { basis, layer } of outputs) {
      const held = !layer && basis.output === "kept" ? holdOutput(trial, basis) : undefined;
      try {
        yield* [layer ?? held ?? []].flat();
      } finally {
        held?.release();
      }
    }
  }

  const merge = (outputs: readonly Output[]): Promise<Layer> =>
    mergeLayers(layersOf(outputs), folder(), trial.executor.overlays);

  return {
    merge,
    /** A layer that outlasts its step's stage. */
    take: (layer: Layer): Promise<Layer> => mergeLayers([layer], folder(), false),
    /** What a check gets from those that it needs. All that need the same share it. */
    async needed(outputs: readonly Output[]): Promise<Layer[]> {
      const bases = outputs.map(({ basis }) => basis);
      if (!bases.some(({ output }) => output === "kept")) return [];
      const name = nameForOutputs(bases);
      const layer = merged.get(name) ?? merge(outputs);
      merged.set(name, layer);
      return [await layer];
    },
  };
}

export type Outputs = ReturnType<typeof outputsIn>;
