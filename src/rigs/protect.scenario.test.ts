import { execSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../test/world.ts";

test.each(["default", "tracked", "global"])("protect guards the branch beside %s hooks", async (kind) => {
  const world = createWorld();
  const shop = await world.rig();
  const git = (...args) => world.git(shop.path, ...args);
  const folder = { default: ".git/hooks", tracked: "hooks", global: join(world.root, "hooks") }[kind];
  const log = join(world.root, "log");
  for (const name of ["reference-transaction", "pre-commit"]) {
    world.write(resolve(shop.path, folder), { [name]: `#!/bin/sh\n{ echo ${name} "$@"; cat; } >> ${log}\n` });
    chmodSync(resolve(shop.path, folder, name), 0o755);
  }
  world.commit(shop.path, { a: "a" });
  git("push", "-q");
  await world.ok(shop.path, "rig", "sync");
  if (kind !== "default") git("config", kind === "global" ? "--global" : "--local", "core.hooksPath", folder);
  const config = () => readFileSync(join(shop.path, ".git/config"), "utf8");
  const before = config();
  expect(await world.ok(shop.path, "protect")).toMatchObject({ protected: true, changed: true });
  expect(await world.ok(shop.path, "protect")).toMatchObject({ protected: true, changed: false });
  expect(git("status", "--porcelain")).toBe("");

  world.write(world.root, { log: "" });
  const head = git("rev-parse", "HEAD");
  for (let round = 0; round < 2; round++) {
    for (const words of [
      "commit --allow-empty -m x",
      "reset --soft HEAD~",
      "update-ref -d refs/heads/main",
      `update-ref -d refs/heads/main ${head}`,
    ])
      expect(() => git(...words.split(" ")), words).toThrow("slipway land");
    for (const words of ["reset --hard", "pack-refs --all", "gc -q"]) git(...words.split(" "));
  }
  expect(readdirSync(join(shop.path, ".git/refs/heads"))).toEqual([]);
  const tip = shop.push({ b: "b" });
  git("pull", "-q", "--ff-only");
  expect(readFileSync(log, "utf8")).toContain("pre-commit");
  expect(readFileSync(log, "utf8")).toContain(`${head} ${tip} refs/heads/main\n`);
  await world.ok(shop.path, "rig", "sync");
  const work = await shop.work("item", { c: "c" });
  expect(() => world.git(work.path, "update-ref", "refs/heads/main", "HEAD")).toThrow("protected");
  shop.push({ d: "d" });
  await world.ok(shop.path, "rig", "sync");
  expect(git("rev-parse", "HEAD")).toBe(shop.tip());

  await world.ok(shop.path, "protect", "--undo");
  expect(config()).toBe(before);
  expect((await world.json(shop.path, "protect", "--status")).exit).toBe(1);
  git("commit", "--allow-empty", "-m", "Allowed again");
});

test("protect changes nothing when its hook cannot fire, and rig remove takes it off", async () => {
  const world = createWorld();
  const { path } = await world.rig();
  world.git(path, "config", "extensions.worktreeConfig", "true");
  world.git(path, "config", "--worktree", "core.hooksPath", "elsewhere");
  const state = () => [readFileSync(join(path, ".git/config"), "utf8"), readdirSync(join(path, ".git"))];
  const before = state();
  expect((await world.json(path, "protect")).error.message).toContain("config.worktree sets core.hooksPath");
  expect(state()).toEqual(before);
  world.git(path, "config", "--worktree", "--unset", "core.hooksPath");
  await world.ok(path, "protect");
  await world.ok(path, "rig", "remove", "shop");
  expect(state()).toEqual(before);
});

test("a hosted canonical takes only the gate's pushes to its branch", async () => {
  const world = createWorld();
  const { path } = world.repository();
  world.git(path, "config", "--global", "core.hooksPath", join(world.root, "hooks"));
  world.commit(path, { a: "a" });
  await world.ok(path, "init");
  const head = world.commit(path, { b: "b" });
  for (const refspec of ["main", "+main~2:main"])
    expect(() => world.git(path, "push", "slipway", refspec)).toThrow("slipway land");
  const canonical = world.git(path, "remote", "get-url", "slipway");
  world.git(canonical, "config", "receive.denyDeleteCurrent", "ignore");
  expect(() => world.git(path, "push", "slipway", ":main")).toThrow("slipway land");
  world.git(path, "push", "slipway", "main:topic");
  await world.ok(path, "land");
  expect(world.git(canonical, "rev-parse", "main^{tree}")).toBe(world.git(path, "rev-parse", `${head}^{tree}`));

  const landed = world.git(canonical, "rev-parse", "main");
  world.git(canonical, "update-ref", "refs/heads/main", "main~");
  world.commit(path, { c: "c" });
  const { stdout, stderr } = await world.run(path, ["land"]);
  execSync(/`(git -C .*?)`/.exec(stdout + stderr)[1], { env: world.env, stdio: "pipe" });
  expect(world.git(canonical, "rev-parse", "main")).toBe(landed);
});

test("start still warns of missing hooks under protect", async () => {
  const world = createWorld();
  const { path } = await world.rig("shop", { ".husky/pre-commit": "true\n" });
  await world.ok(path, "protect");
  expect((await world.run(path, ["start", "a"])).stderr).toContain(".husky/_ is missing");
  world.git(path, "config", "core.hooksPath", "mine");
  expect((await world.run(path, ["start", "b"])).stderr).toContain("mine is missing");
});
