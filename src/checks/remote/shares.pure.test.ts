import { expect, test } from "vitest";
import { joinShares, leftOut, sharesOf } from "./shares.ts";

function groupOf(names, needs = []) {
  const group = { needs, members: [] };
  group.members.push(...names.map((name) => ({ name, group })));
  return group;
}
const build = groupOf(["build"]);
const GROUPS = [build, groupOf(["lint"]), groupOf(["test:a", "test:b"], [build])];

const trialOf = (outcome, verdicts) => ({
  ...{ outcome, caches: [], timings: {}, flaky: [] },
  runs: Object.entries(verdicts).map(([step, verdict]) => ({ step, verdict })),
});
const failed = (check) => ({ kind: "failed", check, summary: `${check} is wrong` });
const PASSED = { kind: "passed" };

test("the checks that nothing needs are dealt out, each with its needs", () => {
  expect(sharesOf(GROUPS, undefined, 8)).toEqual([["lint"], ["build", "test:a"], ["build", "test:b"]]);
  expect(sharesOf(GROUPS, undefined, 2)).toEqual([
    ["build", "lint", "test:b"],
    ["build", "test:a"],
  ]);
  expect(sharesOf(GROUPS, undefined, 1)).toEqual([undefined]);
  expect(sharesOf(GROUPS, ["build", "lint", "gone"], 8)).toEqual([["build"], ["lint"]]);
  expect(sharesOf(GROUPS, ["test:a", "test:b"], 8)).toEqual([["test:a"], ["test:b"]]);
});

test("joined answers have every failure, and each need once", () => {
  const { outcome, runs, flaky } = joinShares(
    ["build", "lint", "test:a", "test:b"],
    [
      trialOf(failed("lint"), { lint: "failed" }),
      trialOf(PASSED, { build: "passed", "test:a": "passed" }),
      trialOf(failed("build"), { build: "failed" }),
    ],
  );
  expect(outcome).toMatchObject({ check: "build", failures: [{ check: "build" }, { check: "lint" }] });
  expect(runs.map(({ step, verdict }) => `${step} ${verdict}`)).toEqual([
    "build failed",
    "lint failed",
    "test:a passed",
  ]);
  expect(flaky).toEqual(["build"]);
});

test("a pass needs every share, and every check of each", () => {
  const passed = trialOf(PASSED, { build: "reused", lint: "passed" });
  const [lost, cancelled] = [trialOf({ kind: "lost", error: {} }, {}), trialOf({ kind: "cancelled" }, {})];
  expect(joinShares([], [passed, cancelled, lost]).outcome.kind).toBe("lost");
  expect(joinShares([], [passed, cancelled]).outcome.kind).toBe("cancelled");
  expect(leftOut(["build", "lint"], passed)).toBeUndefined();
  expect(leftOut(["build", "lint", "test:a"], passed)).toBe("test:a");
});
