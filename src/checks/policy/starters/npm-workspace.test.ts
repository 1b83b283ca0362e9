import { expect, test } from "vitest";
import { createWorld } from "../../../../test/world.ts";

const json = JSON.stringify;
const member = (name, scripts, more = {}) => ({
  [`packages/${name}/package.json`]: json({ name, version: "1.0.0", scripts, ...more }),
  [`packages/${name}/answer`]: "good\n",
});

test("the starter of an npm workspace runs only the checks of the members that a change reaches", async () => {
  const world = createWorld();
  const { path: clone } = world.repository("shop", {
    "package.json": json({ workspaces: ["packages/*"], scripts: { test: "npm test --workspaces --if-present" } }),
    ".gitignore": "node_modules\nbuilt\n",
    "packages/README.md": "No member\n",
    ...member(
      "app",
      { test: "grep good answer && grep good ../../node_modules/lib/built" },
      { dependencies: { lib: "*" } },
    ),
    ...member("lib", { build: "cp answer built" }),
    ...member("tool", { test: "grep good answer" }),
  });
  await world.ok(clone, "init");
  await world.ok(clone, "land", "policy");

  async function land(item, changes) {
    const { path } = await world.ok(clone, "start", item);
    world.commit(path, changes);
    const { id, state } = (await world.json(path, "land")).data;
    const [{ runs }] = (await world.ok(path, "log", id)).trials;
    return [state, ...runs.filter(({ verdict }) => verdict !== "reused").map(({ step }) => step)];
  }
  const testOf = (name) => `test:packages/${name}/package.json`;
  expect(await land("readme", { "README.md": "New\n" })).toEqual(["landed"]);
  expect(await land("tool", { "packages/tool/answer": "good too\n" })).toEqual(["landed", "toolchain", testOf("tool")]);
  expect(await land("lib", { "packages/lib/answer": "bad\n" })).toEqual([
    "failed",
    "toolchain",
    "build",
    testOf("app"),
  ]);
});
