import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";
import { bind } from "../../rigs/binding.ts";
import { rigByName } from "../../store/repositories/rigs.ts";
import { workspaceByItem } from "../../store/repositories/workspaces.ts";
import { setUpWorkspace } from "./setup.ts";

const toolchain = (run) => ({ "slipway.toml": `[toolchain]\nrun = ${JSON.stringify(run)}\n${policy()}` });

/** All that a set-up prints and warns of. */
async function setUp(world, item) {
  let said = "";
  const say = (text) => (said += text);
  const host = { ...world.host(), warn: say };
  const rig = rigByName(host, "shop");
  await setUpWorkspace(await bind(host, rig), workspaceByItem(host, rig.id, item), say);
  return said;
}

test("the target's toolchain step runs confined, at the workspace's own path", async () => {
  const world = createWorld();
  const outside = join(world.env.HOME, "outside");
  const install = `echo installing; pwd > made; mkdir -p .husky/_; touch ${outside}; true`;
  const rig = await world.rig("shop", toolchain(install));
  const { path } = await rig.work("a", toolchain("touch own"));
  expect(await setUp(world, "a")).toMatch(/^installing\n.*git config core\.hooksPath \.husky\/_/s);
  expect(readFileSync(join(path, "made"), "utf8")).toBe(`${path}\n`);
  expect([join(path, "own"), outside].filter(existsSync)).toEqual([]);
});

test("while the target has no policy the workspace's own counts, and a failure leaves the workspace", async () => {
  const world = createWorld();
  const rig = await world.rig("shop", {});
  const { path } = await world.ok(rig.path, "start", "a");
  expect(await setUp(world, "a")).toContain("nothing to set up");
  world.commit(path, toolchain("touch tried; exit 7"));
  await expect(setUp(world, "a")).rejects.toMatchObject({
    exit: 1,
    code: "setup_failed",
    message: expect.stringContaining(`status 7.\nThe workspace "a" is there, at ${path}`),
  });
  expect(existsSync(join(path, "tried"))).toBe(true);
});

test("a step writes in a submodule, but cannot change where git finds its repository", async () => {
  const world = createWorld();
  world.git(world.root, "config", "--global", "protocol.file.allow", "always");
  const [inner, lib] = [world.repository("inner"), world.repository("lib")];
  world.git(lib.path, "submodule", "add", "-q", inner.canonical, "inner");
  world.commit(lib.path, {}, "Add inner");
  world.git(lib.path, "push", "-q");
  const writes = ["vendor/lib", "vendor/lib/inner", "empty"].map((folder) => `echo changed > ${folder}/.git`);
  const moves = ["vendor", "vendor/lib", "empty"].map((folder) => `mv ${folder} ${folder}-moved`);
  const steps = [...writes, ...moves].map((step) => `! (${step})`);
  const rig = await world.rig("shop", toolchain([...steps, "touch vendor/lib/built", "git status"].join(" && ")));
  const { path } = await world.ok(rig.path, "start", "a");
  for (const folder of ["vendor/lib", "empty"]) world.git(path, "submodule", "add", "-q", lib.canonical, folder);
  world.git(path, "submodule", "update", "-q", "--init", "--recursive");
  world.commit(path, {}, "Add submodules");
  world.git(path, "submodule", "deinit", "-f", "empty");
  await setUp(world, "a");
  expect(world.git(join(path, "vendor/lib"), "status", "--porcelain")).toBe("?? built");
});
