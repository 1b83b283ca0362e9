import fc from "fast-check";
import { expect } from "vitest";
import { simulate } from "./simulated-queue.ts";

const member = fc.integer({ min: 1, max: 24 });
const scenario = fc.record({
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
});

/** Drives the queue through random scenarios. The seed is fixed, so a longer run begins with a shorter one's. */
export function expectSoundQueues(numRuns: number) {
  const property = fc.property(scenario, (input) => {
    const { violations, open, isRed, ended } = simulate(input);
    expect(violations).toEqual([]);
    expect(new Set(ended).size).toBe(ended.length);
    expect(open.filter(({ state }) => !isRed || state !== "held")).toEqual([]);
  });
  fc.assert(property, { seed: 3, numRuns });
}
