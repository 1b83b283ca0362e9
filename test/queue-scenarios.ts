import fc from "fast-check";
import { expect } from "vitest";
import { awaitsApproval } from "../src/store/queue/submissions.ts";
import { simulate } from "./simulated-queue.ts";

const member = fc.integer({ min: 1, max: 24 });
const CHECKS = ["a", "b", "c", "d", "e"];
const check = fc.constantFrom(...CHECKS);
const touch = fc.oneof({ arbitrary: fc.tuple(check), weight: 4 }, fc.subarray(CHECKS), fc.constant(CHECKS));
/** Arrivals are numbered from 1000. */
const anyone = fc.oneof(member, member, fc.integer({ min: 1000, max: 1005 })).map(String);
const everyone = Array.from({ length: 24 }, (_, index) => [index + 1, index + 1000]).flat();
const lanes = fc.record({
  checks: fc.constant(CHECKS),
  // Drawing a set for each of them would take longer than the queue does.
  touched: fc
    .array(touch, { minLength: 1, maxLength: 11, size: "max" })
    .map((sets) => Object.fromEntries(everyone.map((id) => [id, sets[id % sets.length]]))),
  predicted: fc.dictionary(anyone, fc.option(touch), { maxKeys: 6 }),
  broken: fc.array(check, { maxLength: 5 }),
  items: fc.dictionary(anyone, fc.subarray(["one", "two", "three"], { maxLength: 2 }), { maxKeys: 10 }),
});

const parts = {
  queue: fc.uniqueArray(member, { minLength: 1, size: "medium" }),
  slots: fc.integer({ min: 1, max: 6 }),
  // 100 is a commit that an outsider may push.
  bad: fc.array(fc.uniqueArray(fc.oneof(member, member, fc.constant(100)), { minLength: 1, maxLength: 2 }), {
    maxLength: 5,
  }),
  conflicts: fc.array(fc.uniqueArray(member, { minLength: 2, maxLength: 2 }), { maxLength: 3 }),
  events: fc.array(
    fc.oneof(
      fc.record({ kind: fc.constant("finish"), pick: fc.nat() }),
      fc.record({
        kind: fc.constantFrom("finish", "withdraw", "arrive", "push", "pause", "resume", "ring"),
        pick: fc.nat(),
        // The next event comes while a look, a merge or a push is under way.
        hurry: fc.option(fc.nat(4), { nil: undefined }),
      }),
    ),
    { maxLength: 60, size: "max" },
  ),
};

export const ONE_LANE = fc.record(parts);
export const LANES = fc.record({
  ...parts,
  lanes,
  // A queue is crowded sooner the more of it fails.
  risk: fc.constantFrom(0, 0.1, 0.5),
  isOneByOne: fc.nat(15).map((draw) => draw === 7),
});

const control = fc.constantFrom("high", "normal", "low", "approve", "displace", "finish", "finish", "arrive", "push");
/** A priority may change the order of two that touch one file, so they have no ties here. */
export const STEERED = fc.record({
  ...parts,
  lanes: fc.option(
    lanes.map((drawn) => ({ ...drawn, items: {} })),
    { nil: undefined },
  ),
  risk: fc.constantFrom(0, 0.5),
  guarded: fc.uniqueArray(member),
  fields: fc.dictionary(anyone, fc.record({ priority: fc.constantFrom("high", "low") })),
  events: fc.array(
    fc.record({ kind: control, pick: fc.nat(), hurry: fc.option(fc.nat(4), { nil: undefined, freq: 2 }) }),
    {
      maxLength: 60,
      size: "max",
    },
  ),
});

/** Pairs that landed out of order, though they are of one item and neither was ever held back. */
function overtakings({ lanes, conflicts, bad }, landed) {
  if (!lanes || bad.flat().includes(100)) return [];
  const ordered = landed.filter((id) => !conflicts.flat().includes(id));
  const areTied = (one, other) => lanes.items[one]?.some((item) => lanes.items[other]?.includes(item));
  return ordered.flatMap((id, index) => ordered.slice(0, index).filter((other) => other > id && areTied(id, other)));
}

export function expectSound(scenario) {
  const { violations, open, isRed, ended, landed } = simulate(scenario);
  expect(violations).toEqual([]);
  expect(new Set(ended).size).toBe(ended.length);
  expect(open.filter((row) => !awaitsApproval(row) && (!isRed || row.state !== "held"))).toEqual([]);
  expect(overtakings(scenario, landed)).toEqual([]);
}

/** Drives the queue through random scenarios. The seed is fixed, so a longer run begins with a shorter one's. */
export function expectSoundQueues(scenarios: typeof ONE_LANE | typeof LANES | typeof STEERED, numRuns: number) {
  fc.assert(fc.property(scenarios, expectSound), { seed: 3, numRuns });
}
