// The runner's part. A process cannot raise its priority again, so the refill has one of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { constants, setPriority } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { savedIn } from "../../checks/caches/shelf.ts";
import { listFolder, readText, unlessMissing, writeAtomically } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import { kill } from "../../host/processes/own-processes.ts";
import { isRecent, SECOND } from "../../host/values/duration.ts";
import { loadSettings } from "../../settings/settings.ts";
import { openSubmissions } from "../../store/queue/submissions.ts";
import { allRigs, type Rig, rigById } from "../../store/repositories/rigs.ts";
import { poolOf, usedAt } from "./pool.ts";

/** A burst of `start`s is over after this long without one. */
const QUIET_MS = 2 * SECOND;
/** Other chores wait behind this one, so a burst cannot put it off for ever. */
const PATIENCE_MS = 20 * SECOND;

const SEEN = "seen";

/** All that could put a rig's spares out of date, read without starting a process. */
function circumstances(host: Host, rig: Rig, wanted: number): string {
  const changedAt = (path: string): number | undefined => unlessMissing(() => statSync(path).mtimeMs);
  const remotes = join(rig.path, ".git/refs/remotes");
  const tips = listFolder(remotes).map((remote) => changedAt(join(remotes, remote, rig.branch)));
  const targets = join(host.paths.caches, String(rig.id));
  const caches = listFolder(targets).flatMap((target) => listFolder(savedIn(join(targets, target))));
  return JSON.stringify([wanted, usedAt(poolOf(host, rig)), rigById(host, rig.id), tips, caches]);
}

/** Chores begin when a run ends, which is just before its landing moves the tip and saves its caches. */
async function burstOver(host: Host, rig: Rig, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  const isBusy = (): boolean =>
    isRecent(usedAt(poolOf(host, rig)) ?? 0, QUIET_MS) ||
    openSubmissions(host, rig.id).some(({ state }) => state === "testing");
  while (!signal.aborted && performance.now() < deadline && isBusy()) await sleep(200);
}

async function refill(host: Host, rig: Rig, signal: AbortSignal): Promise<void> {
  const args = [host.installation.entry, `--rig=${rig.name}`, "refill"];
  const child = spawn(process.execPath, args, {
    cwd: "/",
    env: host.env,
    detached: true,
    stdio: ["ignore", "ignore", "inherit"],
  });
  await once(child, "spawn");
  const pid = child.pid as number;
  // Its group, so that git and cp end too. A draft is safe to cut off.
  const end = (): void => kill(-pid, "SIGTERM");
  setPriority(pid, constants.priority.PRIORITY_LOW);
  signal.addEventListener("abort", end);
  if (signal.aborted) end();
  await once(child, "exit").finally(() => signal.removeEventListener("abort", end));
}

/** Refills the pools of the rigs that have used one, and drops those of rigs that are gone. */
export async function tendSpares(host: Host, signal: AbortSignal): Promise<void> {
  const pools = listFolder(host.paths.spares).map((name) => join(host.paths.spares, name));
  for (const pool of pools) {
    const rig = allRigs(host).find((other) => poolOf(host, other) === pool);
    const wanted = (await loadSettings(host)).workspaces.spares;
    if (!rig || wanted === 0) {
      moveToTrash(host, pool);
      continue;
    }
    await burstOver(host, rig, signal);
    const seen = circumstances(host, rig, wanted);
    if (readText(join(pool, SEEN)) === seen) continue;
    if (!signal.aborted) await refill(host, rig, signal);
    if (signal.aborted) return;
    // Also after a failure, which is in the runner's log: the next change brings the next attempt.
    writeAtomically(join(pool, SEEN), seen);
  }
}
