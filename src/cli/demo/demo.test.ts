import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { findProgram } from "../../host/processes/subprocess.ts";

/** A user with no git identity, and a git config that would break any commit. */
function newcomer() {
  const world = createWorld();
  const temporary = join(world.root, "tmp");
  mkdirSync(temporary);
  world.write(world.env.HOME, { ".gitconfig": "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n" });
  const demo = (flags = [], env = {}) =>
    world.run(world.root, ["demo", ...flags], { env: { TMPDIR: temporary, ...env } });
  function processes() {
    return readdirSync("/proc").filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`SLIPWAY_HOME=${temporary}`);
      } catch {
        return false;
      }
    });
  }
  return { world, demo, leftovers: () => [...readdirSync(temporary), ...processes()] };
}

test("lands four changes past a conflict and a failure, and leaves nothing", async () => {
  const { world, demo, leftovers } = newcomer();
  const { exit, stdout, stderr } = await demo(["--json"]);
  expect(exit, stdout).toBe(0);
  const { submissions, history } = JSON.parse(stdout).data;
  expect(submissions.map(({ item, state }) => `${item} ${state}`)).toEqual([
    "rename-total landed",
    "open-early landed",
    "close-late conflict",
    "add-receipt failed",
    "close-late landed",
    "add-receipt landed",
  ]);
  expect(submissions[2].failure.paths).toEqual(["hours.txt"]);
  expect(submissions[3].failure.summary).toContain("cart.total is not a function");
  expect(history).toHaveLength(5);
  expect(stderr).toContain("$ slipway update close-late");
  expect(readdirSync(world.root).sort()).toEqual(["tmp", "user"]);
  await expect.poll(leftovers).toEqual([]);
});

test("cleans up when interrupted while the runner is up", async () => {
  const { demo, leftovers } = newcomer();
  const running = demo();
  let said = "";
  running.child.stdout.on("data", (text) => (said += text));
  while (!said.includes("--no-wait")) await once(running.child.stdout, "data");
  running.child.kill("SIGINT");
  const { stderr } = await running;
  expect([running.child.signalCode, stderr]).toEqual(["SIGINT", ""]);
  await expect.poll(leftovers).toEqual([]);
});

test("without a terminal the tour sends its own goal, and cleans up when interrupted with an agent at work", async () => {
  const { demo, leftovers } = newcomer();
  const running = demo(["--tour"]);
  let said = "";
  running.child.stdout.on("data", (text) => (said += text));
  await expect.poll(() => said).toMatch(/\$ slipway --rig guest-book change .*t1 +(working|checking)/s);
  running.child.kill("SIGINT");
  const { stderr } = await running;
  expect([running.child.signalCode, stderr]).toEqual(["SIGINT", ""]);
  await expect.poll(leftovers).toEqual([]);
});

test("says what is missing on a machine with no sandbox", async () => {
  const { world, demo, leftovers } = newcomer();
  const bin = join(world.root, "bin");
  mkdirSync(bin);
  symlinkSync(findProgram("git", world.env.PATH), join(bin, "git"));
  const { exit, stdout, stderr } = await demo([], { PATH: bin });
  expect([exit, stdout]).toEqual([4, ""]);
  expect(stderr).toContain("bubblewrap");
  expect(leftovers()).toEqual([]);
});
