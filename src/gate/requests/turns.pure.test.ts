import { expect, test } from "vitest";
import { takeTurns } from "./turns.ts";

/** Requests that wait for "ci" and "lint". `polls(n)` gives the ids that each of n polls reads. */
function waiting(count, isSeen = true) {
  const turns = takeTurns();
  const waiters = Array.from({ length: count }, (_, id) => {
    const checks = ["ci", "lint", "optional", "slipway"].map((name) => ({ name, state: "pending" }));
    const glance = isSeen ? { head: "a", isOpen: true, updatedAt: "1", checks } : undefined;
    return { id, head: "a", names: ["ci", "lint"], since: 1, isPressing: false, glance };
  });
  return { waiters, polls: (times) => Array.from({ length: times }, () => turns(waiters)) };
}

test("an hour without news costs the same for 50 requests as for 100, and leaves none of 50 unread", () => {
  const [some, many] = [50, 100].map((count) => waiting(count).polls(240).flat());
  expect([some.length, many.length, new Set(some).size]).toEqual([63, 63, 50]);
});

test("a verdict, a push or an edit is read at the next poll and once, and other progress is not", () => {
  const { waiters, polls } = waiting(50);
  waiters[48].glance.head = "b";
  waiters[49].glance.isOpen = false;
  expect(polls(5)[0]).toEqual(expect.arrayContaining([48, 49]));
  const end = (id, name, state) =>
    Object.assign(
      waiters[id].glance.checks.find((one) => one.name === name),
      { state },
    );
  end(40, "ci", "success");
  end(41, "optional", "failure");
  end(42, "lint", "failure");
  for (const name of ["ci", "lint"]) end(43, name, "success");
  waiters[44].glance.updatedAt = "2";
  expect(polls(2).map((ids) => ids.filter((id) => id >= 40))).toEqual([[42, 43, 44], []]);
});

test("a wait that no glance shows is read before those that it does show", () => {
  const { waiters, polls } = waiting(50);
  polls(20);
  Object.assign(waiters[7], { names: ["an outside approval"], since: 2 });
  expect(polls(4).flat()).toEqual([7]);
  expect(polls(240).filter((ids) => ids.includes(7)).length).toBeGreaterThanOrEqual(20);
});

test("among many such waits, a new merge status is news, and one that others wait behind gets the spare reads", () => {
  const { waiters, polls } = waiting(50);
  for (const waiter of waiters) {
    waiter.names = ["merge time"];
    waiter.glance.mergeStatus = "MERGE_TIME";
  }
  polls(20);
  waiters[48].isPressing = true;
  waiters[49].glance.mergeStatus = "MERGEABLE";
  const [next, ...later] = polls(12);
  expect([next, later.flat()]).toEqual([[49], [48, 48, 48]]);
});

test("without a glance, three are read at each poll in turn, and always one that others wait behind", () => {
  const { waiters, polls } = waiting(21, false);
  waiters[20].isPressing = true;
  const read = polls(20);
  expect(read.every((ids) => ids.length === 3 && ids.includes(20))).toBe(true);
  expect(new Set(read.flat()).size).toBe(21);
});
