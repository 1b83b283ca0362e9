import fc from "fast-check";
import { expect, test } from "vitest";
import { expectSoundQueues, ONE_LANE } from "../../../test/queue-scenarios.ts";
import { POLICIES, simulateLoad } from "../../../test/simulated-load.ts";
import { simulate } from "../../../test/simulated-queue.ts";
import { shareSlots } from "./fair-share.ts";
import { batchLimit, decide } from "./schedule.ts";

const ids = (count) => Array.from({ length: count }, (_, index) => index + 1);
const prefixes = (verdicts) => ({
  shape: "prefixes",
  candidates: verdicts.map((kind, index) => ({ id: index + 1, verdict: { kind, onTarget: "untried" } })),
});

test("free slots take the whole batch, then even cuts of it", () => {
  const untried = Array(12).fill("untried");
  expect(decide(prefixes(untried), 3).map(({ id }) => id)).toEqual([12, 4, 8]);
  expect(decide(prefixes([...untried.slice(1), "failed"]), 3).map(({ id }) => id)).toEqual([3, 6, 9]);
});

test("runs that can no longer matter are cancelled", () => {
  expect(decide(prefixes(["running", "passed", "running"]), 1)).toEqual([
    { kind: "cancel", id: 1 },
    { kind: "land", id: 2 },
  ]);
  expect(decide(prefixes(["running", "failed", "running"]), 1)).toEqual([{ kind: "cancel", id: 3 }]);
});

test("with one slot, 32 good submissions take one run, and any 2 bad ones at most 22", () => {
  expect(simulate({ queue: ids(32), slots: 1 }).runs).toBe(1);
  for (const first of ids(32)) {
    for (const second of ids(first - 1)) {
      const { runs, blamed } = simulate({ queue: ids(32), slots: 1, bad: [[first], [second]] });
      expect(blamed).toEqual([second, first]);
      expect(runs).toBeLessThanOrEqual(22);
    }
  }
});

test("a batch is as long as the slots allow while little fails, and shrinks as more does", () => {
  const limits = (slots) => [0, 0.01, 0.05, 0.2, 1].map((risk) => batchLimit(slots, risk));
  expect([1, 10, 1000].map(limits)).toEqual([
    [64, 64, 20, 5, 1],
    [64, 64, 10, 10, 8],
    [1000, 800, 160, 40, 8],
  ]);
});

test.each([
  [10, 0.01],
  [10, 0.2],
  [100, 0.01],
])("under load with %i slots and a failure rate of %f, it keeps up with a speculative chain", (slots, failureRate) => {
  const rate = (policy) => simulateLoad({ policy, slots, failureRate, verdicts: 1500, seed: 1 }).landingsAnHour;
  const ours = rate(POLICIES.slipway);
  expect(ours).toBeGreaterThan(0.9 * rate(POLICIES.chain));
  expect(ours).toBeLessThan(rate(POLICIES.oracle));
});

test("only passed trees land, no innocent submission is blamed, and every queue drains", () => {
  expectSoundQueues(ONE_LANE, 200);
});

test("slots go to the rig with the fewest, and never past what is wanted or free", () => {
  const claims = [1, 1, 2].map((rigId) => ({ rigId, wants: 9 }));
  expect(shareSlots(claims, new Map(), 4)).toEqual([1, 1, 2]);
  expect(shareSlots(claims, new Map([[1, { running: 0, servedAt: 5 }]]), 1)).toEqual([0, 0, 1]);
  const claim = fc.record({ rigId: fc.nat(3), wants: fc.nat(5) });
  const property = fc.property(fc.array(claim), fc.nat(12), (any, free) => {
    const shares = shareSlots(any, new Map(), free);
    const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
    expect(sum(shares)).toBe(Math.min(free, sum(any.map(({ wants }) => wants))));
    expect(shares.every((share, index) => share <= any[index].wants)).toBe(true);
  });
  fc.assert(property, { seed: 3 });
});
