import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, PROJECT } from "../../../test/world.ts";
import { tellingLines } from "./telling-lines.ts";

const chatter = (word) => Array.from({ length: 200 }, (_, index) => `${word} request ${index}\n`).join("");
/** The problem is neither at the start nor at the end, so only recognising it finds it. */
const buried = (output, root?) => tellingLines(`${chatter("early")}${output}\n${chatter("late")}`, 1400, root);

test.each([
  [
    "vitest",
    "vitest run --color",
    { "a.test.js": 'import { expect, test } from "vitest";\ntest("totals", () => expect(5).toBe(6));\n' },
    ["a.test.js > totals", "expected 5 to be 6", "a.test.js:2:", "1 failed"],
  ],
  [
    "node:test",
    "node --test a.mjs",
    { "a.mjs": 'import t from "node:test";\nt("fine", () => {});\nt("totals", () => null.price);\n' },
    ["totals", "reading 'price'", "(a.mjs:3:", "fail 1"],
  ],
  ["tsc", "tsc --noEmit a.ts", { "a.ts": 'export const n: number = "";\n' }, ["a.ts(1,14): error TS2322"]],
  ["biome", "biome lint a.js", { "a.js": "debugger;\n" }, ["a.js:1:1 lint/suspicious/noDebugger", "Found 1 error"]],
])("the real output of %s", (_tool, command, files, wanted) => {
  const world = createWorld();
  const cwd = join(world.root, "project");
  world.write(cwd, {
    ...files,
    "package.json": JSON.stringify({ name: "a", version: "1.0.0", scripts: { test: command } }),
  });
  symlinkSync(join(PROJECT, "node_modules"), join(cwd, "node_modules"));
  const env = { ...world.env, NO_COLOR: undefined, npm_config_update_notifier: "false" };
  const lines = buried(spawnSync("npm test 2>&1", { shell: true, cwd, env, encoding: "utf8" }).stdout, cwd);
  for (const part of wanted) expect(lines).toContain(part);
  expect(lines).not.toMatch(/\\u001b|node:internal|early request/);
});
