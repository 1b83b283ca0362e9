import { expect, test } from "vitest";
import { check } from "../../../test/trials.ts";
import { extend } from "./built-in.ts";
import { isGraph, needsOf } from "./needs.ts";
import { parsePolicy } from "./policy.ts";

const parsed = (...checks) => parsePolicy(checks.map(([name, keys]) => check(name, "true", keys)).join(""));

test("a check comes after all that it needs, and with no `needs` after all above it", async () => {
  const policy = await parsed(
    ["test", { needs: ["BUILD"] }],
    ["gen", { needs: [] }],
    ["build", { needs: "gen" }],
    ["last"],
  );
  const order = [...needsOf(policy.checks)].map(([{ name }, needs]) => [name, ...needs.map((need) => need.name)]);
  expect(order).toEqual([["gen"], ["build", "gen"], ["test", "gen", "build"], ["last", "gen", "build", "test"]]);
});

test("only the new keys make a graph", async () => {
  const keys = [{}, { inputs: "a" }, { trace: false }, { trace: true }, { needs: [] }, { each: "a/*" }];
  const policies = await Promise.all(keys.map((each) => parsed(["test", each])));
  expect(policies.map(isGraph)).toEqual([false, false, false, true, true, true]);
});

test.each([
  [[["a", { needs: ["a"] }]], '"a" needs "a"'],
  [
    [["a", { needs: ["b"] }], ["b"]],
    '"a" needs "b" needs "a". "b" has no `needs`, so it needs all the checks above it',
  ],
  [
    [
      ["a", { needs: ["biuld"] }],
      ["build", { needs: [] }],
    ],
    '"a" needs "biuld", which is no check. The checks are "a", "build"',
  ],
  [[["a", { each: "*" }], ["a:b"]], '"a:b" is named like a check that the `each` of "a" gives'],
  [[["a", { each: "../*" }]], 'may not hold ".."'],
])("an unsound graph is an invalid policy: %j", async (checks, message) => {
  await expect(parsed(...checks)).rejects.toThrow(message);
});

test("a project's own check may need a built-in one, and no other", async () => {
  const own = (need) => parsePolicy(check("own", "true", { needs: [need] }), false).then(extend);
  expect((await own("build")).checks.at(-1).needs).toEqual(["build"]);
  await expect(own("lint")).rejects.toThrow("which is no check");
});
