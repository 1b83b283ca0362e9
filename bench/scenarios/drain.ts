import assert from "node:assert/strict";
import { interleave, ms } from "../measure.mjs";
import { drain as drainQueue, landedFiles, pauseWithBranches } from "../queue.mjs";
import type { Bench } from "./bench.ts";
import { throughGate } from "./land.mjs";

const QUEUED = 32;

export async function drain({ machine, product, samples }: Bench) {
  const options = { settings: "[runs]\nmax = 1\n[workspaces]\nspares = 0\n" };
  const [busy, quiet] = [machine(options), machine(options)];
  const landOne = throughGate(quiet);
  async function landAll(sample: number): Promise<number> {
    const binding = await product.bind(busy.host, busy.rig);
    for (const branch of pauseWithBranches(busy, QUEUED, (n: number) => `changes-${sample}/${n}`))
      await product.submit(binding, { kind: "land", branch });
    const time = await drainQueue(busy, product);
    assert.equal(landedFiles(busy, `changes-${sample}`), QUEUED);
    return time;
  }
  for (const each of [busy, quiet]) await each.warm();
  const [all, one] = await interleave(3 * samples, [landAll, landOne], () =>
    Promise.all([busy.settle(), quiet.settle()]),
  );
  return [
    {
      work: `${QUEUED} queued, all good, drained`,
      ours: ms(all),
      baseline: "one warm `land`",
      theirs: ms(one),
      result: `${(all / one).toFixed(1)} times the time`,
      target: "at most 3 times the time",
      met: all / one <= 3,
    },
  ];
}
