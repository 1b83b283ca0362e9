import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Slots } from "./slots.ts";

/** One slot, a job of rig 1 that yields, and a claimant of rig 2 that has so many urgent runs. */
function contest(urgentRuns) {
  const slots = Object.assign(new Slots(), { max: 1 });
  const [log, ends] = [[], []];
  const start = (name, signal) =>
    new Promise((resolve) => {
      log.push(name);
      ends.push(() => resolve("ended"));
      signal?.addEventListener("abort", () => resolve("stopped"));
    });
  const job = slots.runYielding(1, new AbortController().signal, (signal) => start("job", signal));
  let [left, isRunning] = [urgentRuns, false];
  const isUrgent = () => left > 0 && !isRunning;
  function take() {
    [left, isRunning] = [left - 1, true];
    return [{ done: start("urgent").then(() => (isRunning = false)) }];
  }
  slots.join({ rigId: 2, isUrgent, wants: () => Number(isUrgent()), take });
  slots.dispatch();
  return async () => {
    for (await settle(); !slots.isIdle; await settle()) ends.at(-1)();
    return [await job, log];
  };
}

test("urgent work takes the slot of a job, which then starts again", async () => {
  expect(await contest(1)()).toEqual(["ended", ["job", "urgent", "job"]]);
});

test("after 10 urgent runs in a row, a job keeps its slot", async () => {
  expect(await contest(12)()).toEqual(["ended", ["job", ...Array(10).fill("urgent"), "job", "urgent", "urgent"]]);
});
