import { expect, test } from "vitest";
import { simulate } from "../../../test/simulated-queue.ts";

const reasons = (world) =>
  simulate({ drains: false, ...world }).open.map(({ state, waiting }) => waiting?.code ?? state);

test("a submission that conflicts with one ahead says so, and the others run", () => {
  expect(reasons({ queue: [1, 2, 3], slots: 1, conflicts: [[1, 2]] })).toEqual(["testing", "conflict", "testing"]);
});

test("after a batch has failed, those outside the running half wait for the search", () => {
  const events = [{ kind: "finish" }];
  expect(reasons({ queue: [1, 2, 3, 4], slots: 1, bad: [[4]], events })).toEqual([
    "testing",
    "testing",
    "search",
    "search",
  ]);
});
