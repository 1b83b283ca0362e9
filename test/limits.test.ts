import { execFileSync } from "node:child_process";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isBranchName } from "../src/git/history/history.ts";
import { readNamedFile } from "../src/host/files/named-file.ts";
import { loadSettings } from "../src/settings/settings.ts";
import { commandFor } from "../src/workspaces/names.ts";
import { writeDescription } from "../src/workspaces/requests/description.ts";
import { createWorld, policy } from "./world.ts";

const ODD = "a\x1b[2J\rb\u009b\u202ec\nforged";
const RAW = /(?![\n\t])[\p{Cc}\u202e]|^\s*forged/mu;

test("a typed file past the limit is refused without being read to its end", async () => {
  const world = createWorld();
  world.settings(`\ufeff#${"é".repeat(500_000)}\n`);
  expect((await loadSettings(world.host())).runs.max).toBe(2);
  // Sparse, and larger than any string can be.
  const file = join(world.home, "config.toml");
  truncateSync(file, 3e9);
  await expect(loadSettings(world.host())).rejects.toThrow("is larger than 1 MiB");
  expect(readNamedFile(file, "bad", "").length).toBeLessThan(2 ** 20);
  expect(await isBranchName(undefined, "b".repeat(1001))).toBe(false);
});

test("a hint for an odd item stays on one line, and pastes into a shell as that item", () => {
  const item = `${ODD} 'it\\s' $(false)`;
  const hint = commandFor("land", item);
  expect(hint).not.toMatch(RAW);
  const script = `slipway() { printf %s "$2"; }; ${hint.slice(1, -1)}`;
  expect(
    execFileSync("bash", ["--norc", "-c", script], { env: { PATH: process.env.PATH, LANG: "C.UTF-8" } }).toString(),
  ).toBe(item);
  expect(writeDescription({ source: "made", text: ODD.replace("\n", " ") })).not.toMatch(RAW);
});

test("a flood of output leaves a small log, and control characters stay text in every answer and commit", async () => {
  const world = createWorld();
  const noise = String.raw`printf '\033[31mred\033[0m\033]0;title\007\010\342\200\256\n'`;
  const rig = await world.rig("shop", {
    "slipway.toml": `${policy(`${noise}; . ./check.sh`)}[toolchain]\nrun = ${JSON.stringify(noise)}\n[landing]\nstyle = "squash"`,
    "check.sh": "true",
  });
  async function said(exit, ...args) {
    const result = await world.run(rig.path, args);
    const text = result.stdout + result.stderr;
    expect([result.exit, RAW.exec(text)?.[0]], text.slice(-2000)).toEqual([exit, undefined]);
    return text;
  }
  expect(await said(0, "start", ODD, "--agent", ODD, "--setup")).toContain("red\\b\\u202e\n");
  const [{ path, item }] = JSON.parse(await said(0, "list", "--json")).data.workspaces;
  expect(item).toBe(ODD);
  const flood = "yes | head -c 20000000; head -c 20000000 /dev/zero | tr '\\0' x; echo; echo the end; exit 1";
  world.commit(path, { "check.sh": flood }, ODD.replace("\n", " "));
  expect(await said(1, "land", ODD)).toContain("the end");
  const log = await said(0, "log", 1);
  expect(log).toMatch(/\[slipway: 358\d{5} bytes of output left out\]/);
  expect(log.length).toBeLessThan(2 ** 22 + 2000);
  await said(2, "finish", ODD);

  world.write(path, { "check.sh": "exit 0" });
  world.git(path, "commit", "-qa", "--amend", "--no-edit");
  await said(0, "land", ODD);
  const message = world.git(rig.canonical, "log", "-1", "--format=%B", "main");
  expect(message).not.toMatch(RAW);
  expect(message).toContain(String.raw`Slipway-Agent: a\u001b[2J\rb\u009b\u202ec\nforged`);
  await Promise.all([said(0, "status"), said(0, "list")]);
});
