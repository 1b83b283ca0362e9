// How many checks run for changes to a monorepo.
import assert from "node:assert/strict";
import { ms } from "../measure.mjs";
import {
  branchWith,
  FOR_EACH,
  inARow,
  monorepo,
  slots,
  sourceOf,
  timeLanding,
  warmRig,
  watchRuns,
} from "../monorepo.ts";
import { drain } from "../queue.mjs";
import { range } from "../repository.mjs";
import type { Bench, Machine } from "./bench.ts";

const IN_A_ROW = "the checks in a row";

const runs = (count: number): string => (count === 1 ? "1 run" : `${count} runs`);

async function bothWays(bench: Bench, slotCount: number): Promise<[graph: Machine, row: Machine]> {
  const { packages } = bench.size;
  const rig = (policy: string) => warmRig(bench, monorepo(packages, packages * 20), policy, slots(slotCount));
  return [await rig(FOR_EACH), await rig(inARow(packages))];
}

export async function affected(bench: Bench) {
  const { packages } = bench.size;
  const [graph, row] = await bothWays(bench, 1);
  const changes = [
    ["a README", "README.md", 0],
    ["one package", sourceOf(0), 1],
    ["a file that all read", "shared.js", packages],
  ] as const;
  return changes.map(([what, path, target]) => {
    const land = (machine: Machine) => timeLanding(bench, machine, { [path]: "// Changed.\n" }).runs;
    const ours = land(graph);
    return {
      work: `${packages} packages, a change to ${what}`,
      ours: runs(ours),
      baseline: IN_A_ROW,
      theirs: runs(land(row)),
      target: runs(target),
      met: ours === target,
    };
  });
}

export async function lanes(bench: Bench) {
  const { packages } = bench.size;
  const bad = [1, 2].map((third) => Math.floor((packages * third) / 3));
  const good = range(packages).filter((n) => !bad.includes(n));

  async function landAll(machine: Machine): Promise<{ ran: string[]; time: number }> {
    const { product } = bench;
    const [binding, ran] = [await product.bind(machine.host, machine.rig), watchRuns(bench, machine)];
    machine.slipway("pause");
    for (const n of range(packages)) {
      const branch = branchWith(machine, { [sourceOf(n)]: bad.includes(n) ? "// bad\n" : "// good\n" });
      await product.submit(binding, { kind: "land", branch });
    }
    const time = await drain(machine, product);
    const landed = machine.git(machine.canonical, "grep", "-l", "-E", "good|bad", "main", "--", "packages");
    assert.deepEqual(landed.split("\n").sort(), good.map((n) => `main:${sourceOf(n)}`).sort());
    return { ran: ran(), time };
  }

  const [graph, row] = await bothWays(bench, 4);
  const [ours, theirs] = [await landAll(graph), await landAll(row)];
  const once = good.filter((n) => ours.ran.filter((name) => name === `test:packages/${n}`).length === 1);
  const limit = packages + 3 * bad.length;
  return [
    {
      work: `${packages} queued for ${packages} packages, ${bad.length} bad, 4 slots`,
      ours: `${runs(ours.ran.length)} in ${ms(ours.time)}`,
      baseline: IN_A_ROW,
      theirs: `${runs(theirs.ran.length)} in ${ms(theirs.time)}`,
      result: `${once.length} of ${good.length} good ones ran once`,
      target: `at most ${limit} runs, the good ones once`,
      met: ours.ran.length <= limit && once.length === good.length,
    },
  ];
}
