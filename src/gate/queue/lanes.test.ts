import { expect, test } from "vitest";
import { expectSoundQueues, LANES } from "../../../test/queue-scenarios.ts";
import { POLICIES, simulateLoad } from "../../../test/simulated-load.ts";
import { simulate } from "../../../test/simulated-queue.ts";

const CHECKS = ["a", "b", "c", "d"];
const ends = (...checks) => checks.map((pick) => ({ kind: "check", pick }));

/** The submissions are numbered from 1, in the order of `touches`. */
function run(touches, { checks = CHECKS, predicted, items, broken, ...world } = {}) {
  const touched = Object.fromEntries(touches.map((each, index) => [index + 1, each]));
  const queue = touches.map((_, index) => index + 1);
  const result = simulate({ queue, slots: 4, lanes: { checks, touched, predicted, items, broken }, ...world });
  expect(result.violations).toEqual([]);
  return { ...result, reasons: result.open.map(({ state, waiting }) => waiting?.code ?? state) };
}

test.each([2, 4])("on %i slots, 40 submissions to 40 packages with 2 bad take at most 46 runs", (slots) => {
  const checks = Array.from({ length: 40 }, (_, index) => `test:${index + 1}`);
  const events = Array.from({ length: 40 }, (_, pick) => ({ kind: "finish", pick }));
  const world = { checks, slots, bad: [[3], [27]], events, explains: true };
  const { runs, started, landed, blamed } = run(
    checks.map((check) => [check]),
    world,
  );
  expect([landed.length, blamed]).toEqual([38, [3, 27]]);
  expect(runs).toBeLessThanOrEqual(46);
  for (const id of landed) expect(started.filter(({ check }) => check === `test:${id}`)).toHaveLength(1);
});

test("a quick one lands past a slow one, and one that touches no check needs no slot", () => {
  expect(run([["a"], ["b"]], { events: ends("b"), drains: false }).landed).toEqual([2]);
  expect(run([["a"], []], { slots: 1, drains: false }).landed).toEqual([2]);
});

test("heads of one item keep their order, and nothing passes one with no prediction", () => {
  const early = { events: ends("b", "c"), drains: false };
  expect(run([["a"], ["b"], ["c"]], { ...early, items: { 1: ["x"], 3: ["x"] } }).landed).toEqual([2]);
  const fenced = run([["a"], ["b"], ["c"]], { ...early, predicted: { 2: null } });
  expect(fenced.reasons).toEqual(["testing", "ahead", "ahead"]);
});

test("of two that fail only together, the one that comes second is blamed", () => {
  const world = { bad: [[1, 2]], broken: ["d"], events: ends("d", "d", "b", "a") };
  expect(run([["a"], ["b"]], world)).toMatchObject({ landed: [2], blamed: [1] });
});

test("a failed batch that touches every check is searched on the failed check only", () => {
  const { started, landed, blamed } = run([CHECKS, CHECKS, CHECKS], { slots: 1, bad: [[2]], broken: ["c"] });
  expect([landed, blamed]).toEqual([[1, 3], [2]]);
  expect(started.map(({ check }) => check).join("")).toBe("abcd" + "cccc" + "abcd");
});

test("in a crowded queue narrow work passes wide work, until that has passed once", () => {
  const world = { slots: 8, risk: 0.9, drains: false };
  const { landed, reasons } = run([CHECKS, ["a"], ["b"]], { ...world, events: [{ kind: "finish", pick: 1 }] });
  expect([landed, reasons]).toEqual([[2], ["testing", "testing"]]);
  const events = [
    { kind: "finish", pick: 1 },
    { kind: "finish", pick: 0 },
    ...[1, 1, 1, 0].map((pick) => ({ kind: "finish", pick })),
  ];
  expect(run([CHECKS, ["a"], ["b"]], { ...world, events })).toMatchObject({
    landed: [2],
    reasons: ["testing", "ahead"],
  });
});

test("while the target is asked about a failure, the lane goes on without that submission", () => {
  const { reasons } = run([["a"], ["a"]], { bad: [[1]], events: ends("a", "a"), drains: false });
  expect(reasons).toEqual(["cause", "testing"]);
});

test("in a queue that never empties, lanes land more than one lane does, and nobody starves", () => {
  const load = { slots: 8, packages: 8, wideRate: 0.1, failureRate: 0.05, verdicts: 400, warmUp: 50, seed: 1 };
  const [lanes, one] = [POLICIES.slipway, POLICIES.oneLane].map((policy) => simulateLoad({ ...load, policy }));
  expect(lanes.landingsAnHour).toBeGreaterThan(1.3 * one.landingsAnHour);
  expect(lanes.oldestMinutes).toBeLessThan(4 * 60);
});

test("whatever is predicted, only passed trees land, no innocent is blamed, and every queue drains", () => {
  expectSoundQueues(LANES, 60);
});
