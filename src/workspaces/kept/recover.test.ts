import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { findProgram } from "../../host/processes/subprocess.ts";

/** Runs a command, and kills it as soon as it has run a git command that matches. */
function killAfter(world, cwd, pattern, args) {
  const git = findProgram("git", world.env.PATH);
  const script = `#!/bin/sh\n${git} "$@"\nstatus=$?\ncase "$*" in $KILL_AFTER) [ $PPID = "$(cat "$VICTIM")" ] && kill -9 $PPID;; esac\nexit $status\n`;
  world.write(world.root, { "bin/git": script });
  chmodSync(join(world.root, "bin/git"), 0o755);
  const env = {
    PATH: `${join(world.root, "bin")}:${world.env.PATH}`,
    KILL_AFTER: pattern,
    VICTIM: join(world.root, "pid"),
  };
  const running = world.run(cwd, args, { env });
  world.write(world.root, { pid: String(running.child.pid) });
  return running;
}

test("after a kill at each step of start, finish and restore, the next command carries on", async () => {
  const world = createWorld();
  // A start that finds a spare runs no checkout to be killed in.
  world.settings("[workspaces]\nspares = 0");
  const shop = await world.rig();
  const kill = async (pattern, ...args) => expect((await killAfter(world, shop.path, pattern, args)).exit).toBeNull();
  for (const [item, pattern] of [
    ["a", "update-ref*"],
    ["b", "read-tree*"],
  ]) {
    await kill(pattern, "start", item);
    expect((await world.json(shop.path, "diff", item)).error.code).toBe("workspace_unready");
    const { path } = await world.ok(shop.path, "start", item);
    expect(world.git(path, "status", "--porcelain", "--branch")).toBe(`## slipway/${item}`);
  }

  for (const item of ["edited", "deleted"]) await kill("read-tree*", "start", item);
  const { workspaces } = await world.ok(shop.path, "list");
  const [edited, deleted] = ["edited", "deleted"].map((name) => workspaces.find(({ item }) => item === name).path);
  world.write(edited, { "README.md": "mine" });
  rmSync(deleted, { recursive: true });
  for (const item of ["edited", "deleted"]) await world.ok(shop.path, "start", item);
  expect(readFileSync(join(edited, "README.md"), "utf8")).toBe("mine");
  expect(world.git(deleted, "status", "--porcelain", "--branch")).toBe("## slipway/deleted");

  const { path, head } = await shop.work("a", { "a.txt": "a\n" });
  world.write(path, { "notes.txt": "notes" });
  const expectWhole = () => {
    expect(world.git(path, "status", "--porcelain", "--branch")).toBe("## slipway/a\n?? notes.txt");
    expect([world.git(path, "rev-parse", "HEAD"), readFileSync(join(path, "notes.txt"), "utf8")]).toEqual([
      head,
      "notes",
    ]);
  };
  await kill("update-ref?--stdin", "finish", "a", "--force");
  await world.ok(shop.path, "start", "a");
  expectWhole();
  for (const pattern of ["for-each-ref*", "update-ref?-m*", "update-ref?--stdin"]) {
    await kill("update-ref?--stdin?-z", "finish", "a", "--force");
    await world.ok(shop.path, "finish", "a");
    await kill(pattern, "restore", "a");
    await world.ok(shop.path, "restore", "a");
    expectWhole();
  }
  expect((await world.ok(shop.path, "list", "--kept")).kept).toEqual([]);
  expect(world.git(shop.path, "for-each-ref", "refs/slipway/kept")).toBe("");
});
