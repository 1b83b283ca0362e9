import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, PROJECT } from "../../test/world.ts";

/** The source text at each place that a trace names. */
const placesIn = (trace) =>
  [...trace.matchAll(/\b(src\/[\w/-]+\.ts):(\d+):(\d+)/g)].map(([, file, line, column]) =>
    readFileSync(join(PROJECT, file), "utf8")
      .split("\n")
      [line - 1].slice(column - 1),
  );

test("an uncaught error's trace names source files, to the line and column", async () => {
  const world = createWorld();
  // Made inside Slipway's call, and thrown where nothing can catch it.
  const fault = `process.stdout.write = () => {
    const error = new Error("planted");
    setImmediate(() => { throw error; });
  };`;
  world.write(world.root, { "fault.cjs": fault });
  const env = { NODE_OPTIONS: `--require ${world.root}/fault.cjs` };
  const { exit, stderr } = await world.run(world.root, ["--json", "rig", "list"], { env });
  expect(exit).toBe(1);
  expect(stderr).toMatch(/^Error: planted\n.*fault\.cjs.*\n.*src\/cli\/run\.ts:/);
  expect(placesIn(stderr)[0]).toMatch(/^write\(/);
});

test("an unexpected error is traced in the runner's log, and for a command only with SLIPWAY_DEBUG", async () => {
  const world = createWorld();
  world.write(world.root, { file: "" });
  const run = (args, more) =>
    world.run(world.root, args, { env: { SLIPWAY_HOME: join(world.root, "file/home"), ...more } });
  const create = ["project", "create", "Shop", "--slug", "shop"];
  expect(await run(create)).toMatchObject({ exit: 4, stderr: expect.not.stringContaining("src/") });
  for (const { stderr } of [await run(create, { SLIPWAY_DEBUG: "1" }), await run(["runner"])]) {
    expect(placesIn(stderr)[0]).toMatch(/^\w+Sync\(/);
    expect(stderr).not.toMatch(/\.\/[\w-]+\.cjs:/);
  }
});
