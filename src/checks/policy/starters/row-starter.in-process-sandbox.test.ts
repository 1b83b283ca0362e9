import { expect, test } from "vitest";
import { createTrials } from "../../../../test/trials.ts";
import { createWorld } from "../../../../test/world.ts";
import { parsePolicy } from "../policy.ts";
import { starterPolicy } from "./starter.ts";

const LISTS = `cmake_minimum_required(VERSION 3.10)
project(shop NONE)
enable_testing()
add_test(NAME reads COMMAND cat \${CMAKE_SOURCE_DIR}/CMakeLists.txt)
`;

test("the CMake starter lands under sandbox-runtime, where each place has its own path", async () => {
  const world = createWorld();
  world.settings("[sandbox]\nruntime = true\n");
  const shop = world.repository("shop", { "CMakeLists.txt": LISTS, ".gitignore": "build\n" });
  await world.ok(shop.path, "init");
  const { data } = await world.json(shop.path, "land", "policy");
  expect([data.state, data.failure ?? null]).toEqual(["landed", null]);
});

test("in a row, one check tests every member of a workspace, a new one too", async () => {
  const member = (run) => JSON.stringify({ scripts: { test: run } });
  const texts = {
    "uv.lock": "",
    "package.json": JSON.stringify({ workspaces: ["p/*", "!p/out"] }),
    "p/b c/package.json": member("echo tested"),
    "p/out/package.json": member("false"),
  };
  const { checks } = await parsePolicy(
    starterPolicy({ paths: Object.keys(texts), texts }, { pathsDiffer: true }).source,
  );
  expect(checks.map(({ each }) => each)).toEqual([undefined]);
  const { shell, candidate } = await createTrials(texts);
  expect(await shell(checks[0].run)).toContain("tested");
  await expect(shell(checks[0].run, candidate({ "p/a/package.json": member("false") }))).rejects.toThrow("status 1");
});
