import { spawn } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../../../test/forge-proxy.ts";
import { anyCommandNames, markedSleep } from "../../../../test/host-probes.ts";
import { openStage } from "../../../../test/stage.ts";
import { createWorld } from "../../../../test/world.ts";
import { examineTracing } from "../../../doctor/host-findings.ts";
import { findProgram } from "../../../host/processes/subprocess.ts";
import { openTrace } from "../../trace/trace.ts";

async function tracedStage() {
  const world = createWorld();
  const { run } = await openStage(world, world.repository());
  return async (script, options) => {
    const trace = openTrace({ linkAt() {}, startOf() {} });
    const result = await run(script, { ...options, trace: trace.write });
    return { ...result, unaccounted: trace.end().unaccounted };
  };
}

const statusField = (pid, name) =>
  Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);

test("a traced step ends as any other, and has neither the trace nor the tracer in reach", async () => {
  const run = await tracedStage();
  const sleep = markedSleep();
  const script = `${sleep.command} & cat; echo b >&2; for n in 3 4 5 6; do test -e /proc/1/fd/$n && echo $n; done
    grep -x strace /proc/*/comm; exit 7`;
  expect(await run(script, { input: "a\n" })).toEqual({ kind: "exited", status: 7, output: "a\nb\n" });
  expect(await run("kill -9 $$")).toMatchObject({ kind: "exited", status: 137, unaccounted: undefined });
  const stubborn = `trap '' TERM; ${sleep.command} & wait`;
  expect(await run(stubborn, { timeoutMs: 500 })).toMatchObject({ kind: "timed-out" });
  const controller = new AbortController();
  const cancelled = run(stubborn, { signal: controller.signal });
  await expect.poll(sleep.isRunning).toBe(true);
  controller.abort();
  expect(await cancelled).toMatchObject({ kind: "cancelled" });
  // The command lines of strace and bubblewrap have the script in them.
  expect([sleep.isRunning(), anyCommandNames(sleep.command)]).toEqual([false, false]);
});

test("a traced step reaches the hosts on its list", async () => {
  const run = await tracedStage();
  const { url } = await serve((_, response) => response.end("listed"));
  expect(await run(`curl -s ${url}`, { network: [new URL(url).host] })).toEqual({
    kind: "exited",
    status: 0,
    output: "listed",
  });
});

test("a step whose tracer or sandbox is killed is lost, and its trace is not trusted", async () => {
  const run = await tracedStage();
  async function killing(victimsOf) {
    const sleep = markedSleep();
    const running = run(`exec ${sleep.command}`);
    await expect.poll(sleep.isRunning).toBe(true);
    for (const pid of victimsOf(Number(sleep.pid()))) process.kill(pid, "SIGKILL");
    return running;
  }
  expect(await killing((pid) => [statusField(pid, "TracerPid"), pid])).toMatchObject({
    kind: "lost",
    unaccounted: "the trace ended early",
  });
  const bubblewrapOf = (pid) => statusField(statusField(pid, "PPid"), "PPid");
  expect(await killing((pid) => [bubblewrapOf(pid)])).toMatchObject({ kind: "lost", wasKilled: true });
});

test("no process is left when the runner is killed", async () => {
  const world = createWorld();
  const sleep = markedSleep();
  const contents = `import { CONFINEMENT, startSandbox } from "./bubblewrap.ts";
    import { superviseSandbox } from "./tracing.ts";
    const [step, { PATH: path }] = [{ run: "${sleep.command}", timeoutMs: 60_000 }, process.env];
    superviseSandbox({ step, scratch: process.cwd(), path, output() {}, trace() {} }, (stdio, tracer) =>
      startSandbox("bwrap", ["--ro-bind", "/", "/", ...CONFINEMENT], step.run, process.env, stdio, tracer));`;
  const outfile = join(world.root, "runner.cjs");
  buildSync({ stdin: { contents, resolveDir: import.meta.dirname }, bundle: true, platform: "node", outfile });
  const runner = spawn(process.execPath, [outfile], { cwd: world.root, env: world.env, stdio: "ignore" });
  onTestFinished(() => runner.kill("SIGKILL"));
  await expect.poll(sleep.isRunning).toBe(true);
  runner.kill("SIGKILL");
  await expect.poll(() => sleep.isRunning() || anyCommandNames(sleep.command)).toBe(false);
});

test("doctor warns of a strace that is missing or fails, and sees a repair", async () => {
  const world = createWorld();
  const bin = join(world.root, "bin");
  mkdirSync(bin);
  for (const name of ["bwrap", "rm", "mkdir"]) symlinkSync(findProgram(name, world.env.PATH), join(bin, name));
  const strace = findProgram("strace", world.env.PATH);
  world.env.PATH = bin;
  const withStrace = (script) => {
    world.write(bin, { strace: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, "strace"), 0o755);
    return examineTracing(world.host());
  };
  expect(await examineTracing(world.host())).toEqual({
    ok: true,
    message: expect.stringContaining("strace is not installed"),
    hint: "Install the package strace.",
  });
  expect(await withStrace("echo ptrace: Operation not permitted >&2; exit 1")).toEqual({
    ok: true,
    message: expect.stringContaining("ptrace: Operation not permitted"),
    hint: expect.stringContaining("ptrace_scope"),
  });
  expect(await withStrace(`exec ${strace} "$@"`)).toEqual({ ok: true, message: "works", hint: null });
});
