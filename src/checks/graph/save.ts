// The caches of a graph. One that the toolchain step fills is saved as that step left it, so that the checks' own
// litter in it does not look like a changed package. Any other is saved from the outputs of the checks that ran.
import { findPathsIn } from "../caches/cache-paths.ts";
import type { Slot } from "../caches/restore.ts";
import { noneTaken, saveCaches } from "../caches/save.ts";
import type { Layer } from "../layers/layer.ts";
import { type Trial, timed } from "../steps.ts";
import type { Ground } from "./ground.ts";
import type { Output, Outputs } from "./outputs.ts";

function dueSlots({ slots, keepCaches }: Trial, toolchain: readonly Layer[], isToolchains: boolean): Slot[] {
  // A step that finds all that it would download writes nothing.
  const isFilled = ({ part, entries, held }: Slot): boolean =>
    (toolchain.length > 0 && held?.isInstalled === true && (part === "home" || held.ofFailedPolicy === true)) ||
    toolchain.some(({ roots }) => roots[part] && findPathsIn(part, roots[part], entries).length > 0);
  return keepCaches === false ? [] : slots.filter((slot) => slot.hit !== "exact" && isFilled(slot) === isToolchains);
}

/** Whether a cache is to be saved from what the checks leave. */
export const feedsCaches = (trial: Trial, toolchain: readonly Layer[]): boolean =>
  dueSlots(trial, toolchain, false).length > 0;

/** `ran`: the checks of a trial that passed. Without them, only what the toolchain step left is saved. */
export async function saveGraphCaches(
  trial: Trial,
  { ground, outputs, layers: toolchain }: { ground: Ground; outputs: Outputs; layers: readonly Layer[] },
  ran?: readonly Output[],
): Promise<void> {
  const taken = noneTaken();
  async function save(due: readonly Slot[], layers: readonly Layer[]): Promise<void> {
    const bench = await ground.open(layers, {}, false);
    await saveCaches(
      { ...trial, ...bench, isInstalled: layers === toolchain, ...(!ran && { ofFailedPolicy: true }) },
      due,
      taken,
    );
    await bench.close();
  }
  const [installed, built] = [dueSlots(trial, toolchain, true), dueSlots(trial, toolchain, false)];
  if (installed.length + built.length === 0) return;
  await timed(trial, "save", async () => {
    if (installed.length > 0) await save(installed, toolchain);
    if (built.length > 0 && ran?.length) await save(built, [...toolchain, await outputs.merge(ran)]);
  });
}
