import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, PROJECT } from "./world.ts";

const lockFile = (version) => JSON.stringify({ packages: { "": {}, "node_modules/a": { version } } });

/** A clone whose build leaves a mark, on a machine that has only these programs. With no npm, an install fails. */
function clone(programs) {
  const { root, write } = createWorld();
  cpSync(join(PROJECT, "scripts"), join(root, "scripts"), { recursive: true });
  write(root, {
    "scripts/build.mjs": 'import fs from "node:fs"; fs.writeFileSync("built", "");',
    "package-lock.json": lockFile("1.0.0"),
    ...Object.fromEntries(programs.map((name) => [`bin/${name}`, ""])),
  });
  const setUp = (goal, options = {}, node = process.execPath) =>
    spawnSync(node, ["scripts/set-up.mjs", goal], {
      cwd: root,
      env: { PATH: join(root, "bin") },
      encoding: "utf8",
      ...options,
    });
  return { root, write, setUp };
}

test("installs dependencies only when node_modules differs from the lock file", () => {
  const { root, write, setUp } = clone(["git", "bwrap", "strace"]);
  expect(setUp("start").stderr).toContain("Set-up failed at: npm ci");
  write(root, { "node_modules/.package-lock.json": lockFile("1.0.0"), "node_modules/a/index.js": "" });
  expect(setUp("start")).toMatchObject({ status: 0, stdout: "", stderr: "" });
  expect(existsSync(join(root, "built"))).toBe(true);
  write(root, { "package-lock.json": lockFile("2.0.0") });
  expect(setUp("start").stderr).toContain("Set-up failed at: npm ci");
});

test("leaves a linked node_modules alone", () => {
  const { root, write, setUp } = clone(["git", "bwrap", "strace"]);
  write(root, { "shared/mine": "" });
  symlinkSync("shared", join(root, "node_modules"));
  expect(setUp("start")).toMatchObject({ status: 0, stderr: expect.stringContaining("left alone") });
  expect(readdirSync(join(root, "shared"))).toEqual(["mine"]);
});

test("on macOS, starting needs no bubblewrap, and the tests say that they need Linux", () => {
  const { root, write, setUp } = clone(["git"]);
  write(root, {
    "node_modules/.package-lock.json": lockFile("1.0.0"),
    "node_modules/a/index.js": "",
    "mac.cjs": 'Object.defineProperty(process, "platform", { value: "darwin" });',
  });
  const env = { PATH: join(root, "bin"), NODE_OPTIONS: "--require ./mac.cjs" };
  expect(setUp("start", { env })).toMatchObject({ status: 0, stderr: "" });
  expect(setUp("test", { env })).toMatchObject({ status: 1, stderr: expect.stringContaining("The tests need Linux") });
});

test("without root, prints the one command to run", () => {
  const { root, setUp } = clone(["git", "apt-get"]);
  chmodSync(root, 0o755);
  // Root's own Node may lie in a folder that nobody else can enter.
  cpSync(process.execPath, join(root, "node"));
  const { status, stderr } = setUp("start", process.getuid() === 0 ? { uid: 65534 } : {}, join(root, "node"));
  expect(status).toBe(1);
  expect(stderr.match(/sudo .*/g)).toEqual([
    expect.stringMatching(/^sudo sh -c 'apt-get update.* bubblewrap strace'$/),
  ]);
});
