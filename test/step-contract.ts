// The part of the executor contract that a trial cannot show. Agents and `start --setup` rely on it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { localWorld } from "./executor-harness.ts";
import { markedSleep } from "./host-probes.ts";
import { openStage } from "./stage.ts";
import { PROJECT } from "./world.ts";

const NOBODY = 65534;

/** Runs a step from another process, which belongs to an ordinary user even when the tests run as root. */
async function runAsOrdinaryUser(subject, script) {
  const { world, shop } = await localWorld(subject);
  const [node, outfile] = [join(world.root, "node"), join(world.root, "step.cjs")];
  buildSync({ entryPoints: [join(PROJECT, "test/run-step.ts")], bundle: true, platform: "node", outfile });
  // Root's own Node.js may lie in root's home.
  copyFileSync(process.execPath, node);
  cpSync(join(PROJECT, "dist"), join(world.root, "installed/dist"), { recursive: true });
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, world.root]);
  if (user.uid) subject.setUpUser?.(world, user);
  const args = [outfile, JSON.stringify({ shop, script, fields: subject.stage })];
  return spawn(node, args, { ...user, env: world.env, cwd: world.root, stdio: ["ignore", "pipe", "inherit"] });
}

export function stepContract(subject) {
  async function staged() {
    const { world, shop } = await localWorld(subject);
    return { world, ...(await openStage(world, shop, { fields: subject.stage })) };
  }

  test("gives a step text or a stream as its input, and can keep its standard output apart", async () => {
    const { run, executor } = await staged();
    expect(executor.name).toBe(subject.name);
    expect(await run("cat /dev/stdin", { input: "é\n" })).toEqual({ kind: "exited", status: 0, output: "é\n" });
    expect(await run("exit 3", { input: "x".repeat(1e6) })).toMatchObject({ kind: "exited", status: 3 });
    const input = new PassThrough();
    const stdout = (question) => input.end(`${question}`.toUpperCase());
    expect((await run("echo ping; cat >&2", { input, stdout })).output).toBe("PING\n");
  });

  test("a step can commit in a repository of its own, with the user's time zone and default branch", async () => {
    const { world, shop } = await localWorld(subject);
    const { run } = await openStage(world, shop, { fields: subject.stage, env: { TZ: "JST-9" } });
    const commit = 'cd "$TMPDIR" && git init -q --template= own && cd own && git commit -q --allow-empty -m One';
    const { output } = await run(`${commit} && git log --format='%an %ad %D' --date=format:%z`);
    expect(output).toBe("Slipway +0900 HEAD -> main\n");
  });

  test("a step writes to the stage's own folder, can be stopped as it starts, and is lost when the stage has gone", async () => {
    const { world, run, stage } = await staged();
    const read = (name) => readFileSync(join(stage.folder, name), "utf8");
    const link = read(".git");
    await run(`echo 1 > made; ${subject.isConfined === false ? "" : "echo x > .git; rm .git; mv .git aside"}`);
    expect([read("made"), read(".git")]).toEqual(["1\n", link]);

    const sleep = markedSleep();
    const stubborn = `trap '' TERM; ${sleep.command} & echo started; wait`;
    expect((await run(stubborn, { timeoutMs: 1 })).kind).toBe("timed-out");
    const controller = new AbortController();
    const { signal } = controller;
    expect((await run(stubborn, { signal, onOutput: () => controller.abort() })).kind).toBe("cancelled");
    expect(await run("echo ran", { signal })).toEqual({ kind: "cancelled", output: "" });
    expect(sleep.isRunning()).toBe(false);

    world.write(stage.folder, { ".": null });
    expect(await run("true")).toEqual({ kind: "lost", reason: expect.stringMatching(/\w/), output: "" });
  });

  test("works for an ordinary user, and a step ends when Slipway is killed", async () => {
    const sleep = markedSleep();
    const child = await runAsOrdinaryUser(subject, `touch made "$HOME/made" && git status -s; ${sleep.command}`);
    try {
      expect(String(await once(child.stdout, "data"))).toBe("?? made\n");
      await expect.poll(sleep.isRunning).toBe(true);
    } finally {
      child.kill("SIGKILL");
    }
    await expect.poll(sleep.isRunning).toBe(false);
  });
}
