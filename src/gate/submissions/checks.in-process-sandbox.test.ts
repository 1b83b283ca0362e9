import { expect, test } from "vitest";
import { signals } from "../../../test/gates.ts";
import { check } from "../../../test/trials.ts";
import { createWorld } from "../../../test/world.ts";
import { checksIn, runsFor } from "../../store/queue/checks.ts";
import { submissionById } from "../../store/queue/submissions.ts";
import { insertTrial } from "../../store/queue/trials.ts";
import { followLog } from "./follow-log.ts";

test("a submission, its log and its trailers say why each check ran, and a list names only some", async () => {
  const world = createWorld();
  const names = Array.from({ length: 52 }, (_, index) => `part-${index + 10}`);
  const checks = check("test", '! grep broken "$SLIPWAY_EACH"', { each: "part-*", needs: [], trace: true });
  const shop = await world.rig("shop", {
    ...Object.fromEntries(names.map((name) => [name, ""])),
    "slipway.toml": `[toolchain]\nrun = "true"\n${checks}`,
  });
  const trailer = (key) => world.git(shop.canonical, "log", "-1", `--format=%(trailers:key=Slipway-${key},valueonly)`);
  const first = await world.ok((await shop.work("first", { notes: "" })).path, "land");
  expect(first.checks).toEqual(
    names.map((name) => ({ name: `test:${name}`, verdict: "passed", reason: "it has no earlier pass" })),
  );
  expect(trailer("Ran")).toMatch(/^test:part-10, .*test:part-59 and 2 more$/);

  const { path } = await shop.work("second", { "part-61": "broken\n" });
  const failure = { name: "test:part-61", verdict: "failed", reason: "part-61 changed" };
  expect((await world.json(path, "check")).data.checks.at(-1)).toEqual(failure);
  const { stdout } = await world.run(path, ["log", 2]);
  expect(stdout).toMatch(/^── test:part-61: failed\nbroken\n── toolchain: passed\n── 51 reused\n/);
  expect(stdout).toMatch(
    /\nfailed test:part-61: ran because part-61 changed\nreused .* and 46 more: it passed for submission 1,/,
  );

  world.commit(path, { "part-61": "mended\n" });
  expect((await world.run(path, ["land"])).stdout).toContain("\n  1 check ran, 51 reused");
  expect(["Passed", "Ran"].map(trailer)).toEqual(["test", "test:part-61"]);
  expect(trailer("Reused")).toMatch(/^test:part-10, .* and 1 more$/);
  const listed = (await world.ok(path, "status")).submissions.at(-1);
  expect(listed.checkCounts).toEqual({ ran: 1, failed: 0, reused: 51 });
  expect([listed.checks.length, listed.checks[0].name]).toEqual([50, "test:part-61"]);

  // A trial that only gathers passes, as the last one of a lane does.
  const reused = (step, from) => ({ step, verdict: "reused", durationMs: 0, log: null, from, reason: "it stands" });
  const proof = insertTrial(world.host(), {
    ...{ rigId: 1, submissionId: 3, purpose: "candidate", size: 1, tree: "", base: "", executor: "", confinement: "" },
    runs: [reused("test:part-10", 1), reused("test:part-61", 3)],
  });
  expect(checksIn(runsFor(world.host(), 3, proof.id)).checks).toEqual([
    { name: "test:part-10", verdict: "reused", reason: "it stands" },
    { ...failure, verdict: "passed" },
  ]);
});

test("the log of checks that run at once only grows", async () => {
  const world = createWorld();
  const outside = signals(world, "[runs]\nmax = 2\n");
  const twice = (name) => check(name, `echo ${name} 1; ${outside.waitFor("go")}; echo ${name} 2`, { needs: [] });
  const shop = await world.rig("shop", { "slipway.toml": twice("a") + twice("b") });
  const { id } = await world.ok((await shop.work("item", { notes: "" })).path, "land", "--no-wait");
  let [text, part] = ["", { nextOffset: 0 }];
  function follow() {
    part = followLog(world.host(), submissionById(world.host(), id), { offset: part.nextOffset });
    text += part.text;
    return part.done;
  }
  await expect
    .poll(async () => (await world.ok(shop.path, "log", id)).log.match(/^\w 1$/gm)?.sort())
    .toEqual(["a 1", "b 1"]);
  follow();
  expect(text).toMatch(/^── (\w)\n\1 1\n$/);
  outside.raise("go");
  await expect.poll(follow).toBe(true);
  expect(text).toMatch(/^── (\w)\n\1 1\n\1 2\n\n── (\w)\n\2 1\n\2 2\n$/);
});
