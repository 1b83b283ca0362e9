import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRY } from "../product.mjs";
import { makeBranches } from "../queue.mjs";
import { checkPolicy } from "../repository.mjs";
import type { Bench, Machine } from "./bench.ts";

/** Of all threads, from the scheduler's nanoseconds: the clock ticks in `stat` are too coarse for so little. */
function cpuMs(pid: number): number {
  const ofThread = (id: string) => Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + ofThread(id), 0) / 1e6;
}

/** Returns once the command has shown its first progress. */
async function startLand({ path, host }: Machine, branch: string) {
  const child = spawn(process.execPath, [ENTRY, "land", "--branch", branch], { cwd: path, env: host.env });
  const closed = once(child, "close");
  await Promise.race([once(child.stderr, "data"), closed]);
  return { child, closed };
}

export async function waiting({ machine, product, size }: Bench) {
  const busy = machine({ files: 1, policy: checkPolicy("sleep 500"), settings: "[workspaces]\nspares = 0\n" });
  const commands: Awaited<ReturnType<typeof startLand>>[] = [];
  try {
    for (const branch of makeBranches(busy, size.workspaces)) commands.push(await startLand(busy, branch));
    // V8 compacts a new process's heap once, some 8 seconds after its start.
    await sleep(3 * size.idleSeconds * 1000);
    const pids = [product.runnerPid(busy.host), ...commands.map(({ child }) => child.pid)];
    const used = (): number => pids.reduce((sum: number, pid) => sum + cpuMs(Number(pid)), 0);
    const [before, began] = [used(), performance.now()];
    // At full size, the 30 seconds in which each waiter looks once by itself.
    await sleep(6 * size.idleSeconds * 1000);
    const percent = (100 * (used() - before)) / (performance.now() - began);
    for (const { id } of product.openSubmissions(busy.host, busy.rig.id).toReversed())
      busy.slipway("withdraw", String(id));
    for (const { closed } of commands) assert.deepEqual(await closed, [1, null]);
    const work = `${commands.length} commands waiting for a verdict, and the runner`;
    return [{ work, ours: `${percent.toFixed(1)}% of a core`, target: "at most 2%", met: percent <= 2 }];
  } finally {
    for (const { child } of commands) child.kill();
  }
}
