// What a graph of checks gains and costs in time.
import assert from "node:assert/strict";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { count, interleave, median, speedRow } from "../measure.mjs";
import { check, type Files, FOR_EACH, monorepo, slots, sourceOf, timeLanding, warmRig } from "../monorepo.ts";
import { PROJECT } from "../product.mjs";
import { checkPolicy, range } from "../repository.mjs";
import type { Bench, Machine } from "./bench.ts";

/** The median time of a landing on each rig. Each changes `path`, and must cause `runs` runs. */
async function landings(bench: Bench, samples: number, rigs: readonly Machine[], path: string, runs: number) {
  const sideOf = (rig: Machine) => (sample: number) => {
    const landed = timeLanding(bench, rig, { [path]: `export const value = "change ${sample}";\n` });
    assert.equal(landed.runs, runs);
    return landed.time;
  };
  const times = await interleave(samples, rigs.map(sideOf), () => Promise.all(rigs.map((rig) => rig.settle())));
  return times as [number, number];
}

/** The checks wait, so that the ratio does not depend on the number of cores. */
export async function parallel(bench: Bench) {
  const seconds = 2 * bench.size.sleepSeconds;
  const policy = (...keys: string[]): string =>
    range(4)
      .map((n) => check(`wait-${n}`, `sleep ${seconds}`, ...keys))
      .join("\n");
  const rigs = await Promise.all(
    [policy("needs = []"), policy()].map((each) => warmRig(bench, monorepo(4, 80), each, slots(4))),
  );
  const times = await landings(bench, Math.ceil(bench.samples / 2), rigs, "shared.js", 4);
  return [speedRow(`4 checks that sleep ${seconds} s, 4 slots`, "the checks in a row", times, { faster: 3 })];
}

const testFile = (n: number): Files => ({
  [`packages/${n}/value.test.js`]:
    'import { value } from "./0.js";\ntest("has a value", () => expect(value).toBeDefined());\n',
});

export async function traced(bench: Bench) {
  const modules = realpathSync(join(PROJECT, "node_modules"));
  const settings = `${slots(1)}[sandbox]\nread = [${JSON.stringify(modules)}]\n`;
  const run = `node "${modules}/vitest/vitest.mjs" run --globals`;
  const tests = Math.ceil(bench.size.packages / 2);
  const files: Files = Object.assign(monorepo(tests, tests), ...range(tests).map(testFile));
  const rig = (...keys: string[]) => warmRig(bench, files, check("test", run, ...keys), settings);
  const times = await landings(bench, bench.samples, [await rig("trace = true"), await rig()], sourceOf(0), 1);
  return [speedRow(`\`land\`, a traced vitest run of ${tests} files`, "untraced", times, { within: 1.5 })];
}

/** Planning is the time that a trial records under `keys`: from reading the tree to knowing each check's passes. */
export async function planning(bench: Bench) {
  const { checks, files } = bench.size;
  const rig = (policy: string) => warmRig(bench, monorepo(checks, files), policy, slots(2));
  const [graph, samples] = [await rig(FOR_EACH), 3 * bench.samples];
  const [whole, plain] = await landings(bench, samples, [graph, await rig(checkPolicy())], sourceOf(0), 1);
  const plans = bench.product.lastTrials(graph.host, graph.rig.id, samples).map(({ timings }) => Number(timings?.keys));
  return [
    speedRow(`Planning ${count(checks)} traced checks`, "a warm `land`", [median(plans), plain], { within: 2 }),
    speedRow("`land`, with one of those due", "a warm `land`", [whole, plain]),
  ];
}
