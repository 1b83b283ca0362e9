import { expect, test } from "vitest";
import { expectSoundQueues, STEERED } from "../../../test/queue-scenarios.ts";
import { simulate } from "../../../test/simulated-queue.ts";
import { needsSlotNow, runsUrgently } from "./advance.ts";

const [high, low] = [{ priority: "high" }, { priority: "low" }];
const ARRIVE = { kind: "arrive" };

function run(world) {
  const result = simulate({ slots: 1, ...world });
  expect(result.violations).toEqual([]);
  return result;
}

test("high goes first and low last, and high work is not batched with other work", () => {
  const { landed, started } = run({ queue: [1, 2, 3, 4], fields: { 1: low, 4: high } });
  expect([landed, started.length]).toEqual([[4, 2, 3, 1], 2]);
});

test("high work stops a run, which normal work does not do to low", () => {
  expect(run({ queue: [1], fields: { 1000: high }, events: [ARRIVE] }).landed).toEqual([1000, 1]);
  expect(run({ queue: [1], fields: { 1: low }, events: [ARRIVE] }).landed).toEqual([1, 1000]);
});

test("high work stays behind work that has passed", () => {
  const events = [{ kind: "pause" }, { kind: "finish" }, ARRIVE];
  const { state } = run({ queue: [1], fields: { 1000: high }, events, drains: false });
  expect([...state.members.keys()]).toEqual([1, 1000]);
});

test("on a red target, where each runs alone, a high fix may take the slot of another", () => {
  const events = [{ kind: "push" }, ...Array(4).fill({ kind: "finish" }), ARRIVE];
  const { state } = run({ queue: [1, 2], bad: [[100]], fields: { 1000: high }, events, drains: false });
  expect(state.lines.map(({ shape }) => shape)).toEqual(["alone"]);
  expect([needsSlotNow(state), runsUrgently(state, 2)]).toEqual([true, false]);
});

test("a priority can be raised and lowered, and a stack keeps its order through both", () => {
  const fields = { 2: { workspaceId: 7 }, 4: { workspaceId: 8, lineage: { parents: [{ workspaceId: 7 }] } } };
  const landedAfter = (kind, pick) => run({ queue: [1, 2, 3, 4, 5], fields, events: [{ kind, pick }] }).landed;
  expect(landedAfter("high", 3)).toEqual([2, 4, 1, 3, 5]);
  expect(landedAfter("low", 1)).toEqual([1, 3, 5, 2, 4]);
});

test("nobody is passed more than 10 times by one priority", () => {
  const queue = Array.from({ length: 15 }, (_, index) => index + 1);
  expect(run({ queue, fields: { 1: low } }).landed.indexOf(1)).toBe(10);
  const fields = Object.fromEntries(queue.slice(1).map((id) => [id, high]));
  expect(run({ queue, fields }).landed.indexOf(1)).toBe(10);
});

test("work that needs approval is checked and held, while those around it land", () => {
  const { landed, open } = run({ queue: [1, 2, 3, 4], guarded: [2, 4], bad: [[4]] });
  expect(landed).toEqual([1, 3]);
  expect(open).toMatchObject([{ id: 2, state: "held", failure: { code: "needs_approval" } }]);
  expect(run({ queue: [1, 2], guarded: [1], events: [{ kind: "approve" }] }).landed).toEqual([1, 2]);
});

test("work that needs approval and no run is held all the same", () => {
  const { landed, open } = run({ queue: [1, 2], guarded: [1], lanes: { checks: ["a"], touched: {} } });
  expect([landed, open.map(({ state }) => state)]).toEqual([[2], ["held"]]);
});

test("under any priorities, approvals and lost slots, only passed and approved trees land, and the queue drains", () => {
  expectSoundQueues(STEERED, 150);
});
