import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { fairPart, wereStarved } from "./fair-clock.ts";

const schedules = (...all) =>
  new Map(all.map(([state, ranMs, waitedMs, usedMs = 0], pid) => [pid, { state, ranMs, waitedMs, usedMs }]));

test.each([
  ["a sleep", 200, [["S", 0, 0]], 200],
  ["a loop", 200, [["R", 200, 0]], 200],
  ["a loop with a tenth of a processor", 200, [["R", 20, 180]], 20],
  ["a loop that its own threads crowd out", 200, [["R", 20, 180, 200 * availableParallelism()]], 200],
  ["a wait for the processor that is not over", 200, [["R", 0, 0]], 0],
  ["a wait for the disk", 200, [["D", 0, 0]], 0],
  ["a stop", 200, [["T", 0, 0]], 0],
  [
    "waits in turn",
    200,
    [
      ["S", 5, 90],
      ["S", 5, 90],
    ],
    20,
  ],
  [
    "a loop beside a stopped process",
    200,
    [
      ["R", 150, 50],
      ["T", 0, 0],
    ],
    150,
  ],
  ["a pause of the whole machine", 60_000, [["S", 0, 0]], 500],
])("the time that counts of %s", (_, elapsedMs, after, counted) => {
  expect(fairPart(elapsedMs, schedules(["R", 0, 0], ["S", 0, 0]), schedules(...after))).toBe(counted);
});

test.each([
  ["a sleep", ["S", 1, 5], false],
  ["a sleep that is at the disk just now", ["D", 1, 5], false],
  ["a loop with half a processor", ["R", 300, 300], false],
  ["a loop among its own threads", ["R", 30, 570, 600 * availableParallelism()], false],
  ["work with a tenth of a processor", ["R", 60, 540], true],
])("whether %s was starved", (_, schedule, isStarved) => {
  expect(wereStarved(600, schedules(schedule))).toBe(isStarved);
});
