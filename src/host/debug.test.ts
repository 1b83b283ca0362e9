import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld } from "../../test/world.ts";
import { runnerLog, summonRunner } from "../runner-client/summon.ts";
import { ignore, startDebugLog } from "./debug.ts";

test("an ignored error gives the fallback, and is logged only once the log is on", () => {
  const lines = [];
  expect(ignore("unheard", 1)(new Error("first"))).toBe(1);
  startDebugLog((line) => lines.push(line));
  expect(ignore("no harm")(new Error("second"))).toBeUndefined();
  expect(lines).toEqual([expect.stringMatching(/^debug: ignored \(no harm\): Error: second\n +at /)]);
});

test("with SLIPWAY_DEBUG, a runner logs what it ignores", async () => {
  const world = createWorld();
  world.settings("[runs\n");
  const host = world.host();
  summonRunner({ ...host, env: { ...host.env, SLIPWAY_DEBUG: "1" } });
  await expect.poll(() => readFileSync(runnerLog(host), "utf8")).toContain("debug: ignored (broken settings");
});
