import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hook, signals } from "../../test/gates.ts";
import { releasedProject } from "../../test/releases.ts";
import { policy } from "../../test/world.ts";
import { rolledBack } from "../changes/rolled-back.ts";
import { generationsOf, rollBack } from "./rollback.ts";

test("a rollback lands an earlier tree once, and only from the expected generation", async () => {
  const { world, host, project, path, canonical, land, onCanonical, released, ...book } = await releasedProject();
  const first = await land("one", { "one.md": "1\n" });
  const second = await land("two", { "two.md": "2\n" });
  for (const [code, ...args] of [
    ["generation_conflict", "--to", 1, "--expect", 1],
    ["current_generation", "--to", 2],
    ["unknown_generation", "--to", 3],
    ["usage", "--to", "1.5"],
    ["usage"],
  ]) {
    expect(await book.rollBack(...args)).toMatchObject({ exit: 2, error: { code } });
  }
  expect(onCanonical("rev-parse", "main")).toBe(second.commit);

  await world.ok(path, "pause");
  const racers = await Promise.all([1, 2, 3].map(() => book.rollBack("--to", 1, "--expect", 2)));
  expect(racers.map(({ error }) => error?.code).sort()).toEqual([
    "generation_conflict",
    "generation_conflict",
    undefined,
  ]);
  const tip = onCanonical("rev-parse", "main");
  expect(racers.find(({ data }) => data).data).toMatchObject({
    canonical: { generation: 3, commit: tip },
    app: { generation: 3, bundle: null },
  });
  expect(onCanonical("log", "-1", "--format=%P %T")).toBe(
    `${second.commit} ${onCanonical("rev-parse", `${first.commit}^{tree}`)}`,
  );
  expect(onCanonical("log", "-1", "--format=%(trailers:key=Slipway-Rollback-To,valueonly)")).toBe("1");
  expect(world.git(path, "rev-parse", "HEAD")).toBe(tip);

  expect(await book.rollBack("--to", 0)).toMatchObject({ exit: 1, data: { app: { generation: 3 } } });
  await released("4 failed");
  expect(generationsOf(host, project).map(({ title }) => title)).toEqual([
    "Roll back to generation 0",
    "Roll back to generation 1",
    "Land two",
    "Land one",
    "Start the project",
  ]);

  const outside = onCanonical("commit-tree", "main^{tree}", "-p", "main", "-m", "Outside");
  const moveTip = `env -u GIT_QUARANTINE_PATH git update-ref refs/heads/main ${outside}`;
  const toOne = () => rollBack(host, project, { targetGeneration: 1, expectedGeneration: 4 });
  hook(world, canonical, "update", "echo Not today; exit 1");
  await expect(toOne()).rejects.toMatchObject({ code: "push_refused", message: expect.stringContaining("Not today") });
  hook(world, canonical, "update", moveTip);
  await expect(toOne()).rejects.toMatchObject({ code: "generation_conflict" });
  await expect(toOne()).rejects.toMatchObject({ code: "generation_conflict" });
  expect(onCanonical("rev-parse", "main")).toBe(outside);
  expect(generationsOf(host, project)).toHaveLength(5);
});

test("work that is being checked during a rollback lands on it, without what it undid", async () => {
  const { world, host, path, work, land, onCanonical, released, rollBack } = await releasedProject();
  const signal = signals(world);
  const waits = `[ ! -e slow.md ] || { ${signal.waitFor("go")}; }`;
  await land("policy", { "slipway.toml": policy(waits).replace('"test"', '"slow"') });
  const bad = await land("bad", { "bad.md": "bad\n" });
  await work("slow", { "slow.md": "slow\n" });
  await work("edit", { "bad.md": "worse\n" });
  const { id } = await world.ok(path, "land", "slow", "--no-wait");
  await expect.poll(async () => (await world.ok(path, "status")).submissions.at(-1).step).toBe("slow");

  expect((await rollBack("--to", 1)).exit).toBe(0);
  signal.raise("go");
  expect(await world.ok(path, "wait", id)).toMatchObject({ state: "landed", generation: 4 });
  expect(onCanonical("ls-tree", "--name-only", "main").split("\n")).toEqual([".gitignore", "slipway.toml", "slow.md"]);
  expect(await world.json(path, "land", "edit")).toMatchObject({ exit: 3, data: { failure: { paths: ["bad.md"] } } });
  await released("4 deployed");
  const undone = () => [bad.id, id].map((each) => rolledBack(host, each));
  expect(undone()).toEqual([{ by: "rollback", generation: 3 }, null]);
  await rollBack("--to", 2);
  expect(undone()).toEqual([null, { by: "rollback", generation: 5 }]);
});

test("a rollback that is killed in its push is counted and released once", async () => {
  const { world, path, canonical, land, history, released, onCanonical, rollBack } = await releasedProject();
  await land("one", { "one.md": "1\n" });
  await land("two", { "two.md": "2\n" });
  await released("2 deployed");
  const signal = signals(world);
  hook(world, canonical, "post-receive", `touch ${signal.path("pushed")}; ${signal.waitFor("go")}`);
  const running = world.run(path, ["project", "rollback", "--to", 1]);
  await expect.poll(() => existsSync(signal.path("pushed"))).toBe(true);
  running.child.kill("SIGKILL");
  signal.raise("go");

  await released("3 deployed");
  expect((await rollBack("--to", 1, "--expect", 2)).error.code).toBe("generation_conflict");
  expect(history().filter((line) => line.startsWith("3"))).toHaveLength(1);
  expect(world.git(path, "rev-parse", "HEAD")).toBe(onCanonical("rev-parse", "main"));
  expect(existsSync(join(path, "two.md"))).toBe(false);
});
