import { expect, test } from "vitest";
import { callersOf } from "./processes.ts";

test("callers are the ancestors and their pipelines, not a job that shares their output", () => {
  const one = (pid, parent, reads = [], writes = []) => ({ pid, parent, name: "", paths: [], reads, writes });
  const all = [
    one(1, 0),
    one(2, 1, ["in"], ["out"]),
    one(3, 1, ["out"], ["on"]),
    one(4, 1, ["on"]),
    one(5, 1, [], ["in"]),
    one(6, 1, [], ["out"]),
    one(7, 1),
  ];
  expect([...callersOf(2, all)].map(({ pid }) => pid).sort()).toEqual([1, 2, 3, 4, 5]);
});
