// Starting, watching and ending the processes that Slipway does not simply wait for.
import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../errors.ts";
import { makeFolder } from "../files/files.ts";
import type { Host } from "../host.ts";

/** Starts a script in a process that outlives this one. What it prints goes to `log`, but for a piped `stdout`. */
export function startDetached(host: Host, args: readonly string[], log: string, stdout?: "pipe"): ChildProcess {
  makeFolder(dirname(log));
  const file = openSync(log, "a", 0o600);
  const child = spawn(process.execPath, args, {
    cwd: "/",
    env: host.env,
    detached: true,
    stdio: ["ignore", stdout ?? file, file],
  });
  closeSync(file);
  return child;
}

export function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}

/** Ends a process that this one started, or with a negative id its group. */
export function kill(id: number, signal: NodeJS.Signals = "SIGKILL"): void {
  try {
    process.kill(id, signal);
  } catch (error) {
    // macOS answers EPERM for a group that holds only zombies.
    if (!["ESRCH", "EPERM"].includes(errorCode(error) ?? "")) throw error;
  }
}
