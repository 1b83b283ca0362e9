import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../test/world.ts";
import { findProgram } from "../host/processes/subprocess.ts";

const problems = ({ checks }) => Object.fromEntries(checks.filter(({ ok }) => !ok).map((one) => [one.name, one]));

test("a sound machine passes, with no rig and with one", async () => {
  const world = createWorld();
  const names = [
    "git",
    "node",
    "settings",
    "sandbox",
    "limits",
    "overlay",
    "tracing",
    "git-lfs",
    "database",
    "chromium",
    "agent",
    "model",
  ];
  expect((await world.ok(world.root, "doctor")).checks.map(({ name }) => name)).toEqual(names);
  const rig = await world.rig();
  expect((await world.run(world.root, ["doctor"])).stdout).toMatch(/^ok +rig shop +PATH is \//m);
  world.write(world.home, { environments: null });
  expect(problems((await world.json(world.root, "doctor")).data)["rig shop"].hint).toContain("rig sync");
  world.git(rig.path, "switch", "-qc", "aside");
  world.write(rig.path, { stray: "" });
  expect(problems((await world.json(world.root, "doctor")).data)["rig shop"]).toMatchObject({
    message: expect.stringMatching(/^dirty: .*stray.*\nwrong_branch: /),
    hint: expect.stringContaining("switch main"),
  });
});

test("names every problem at once, each with its fix", async () => {
  const world = createWorld();
  world.env.PATH = join(world.root, "bin");
  mkdirSync(world.env.PATH);
  for (const name of ["git", "rm"]) symlinkSync(findProgram(name, process.env.PATH), join(world.env.PATH, name));
  world.settings("[sandbox]\noverlai = false");
  world.write(world.home, { "slipway.db": "This is not a database. ".repeat(100) });
  const { exit, data } = await world.json(world.root, "doctor");
  expect([exit, data.ok]).toEqual([1, false]);
  expect(problems(data)).toMatchObject({
    settings: { message: expect.stringContaining('did you mean "overlay"') },
    sandbox: { hint: expect.stringContaining("bubblewrap") },
  });
  expect(data.checks.find(({ name }) => name === "database").message).toMatch(/is damaged.*\n.*kept in /);
  world.settings('[runs]\nexecutor = "open"');
  expect(Object.keys(problems((await world.json(world.root, "doctor")).data))).toEqual([]);
});
