// While Slipway waits for commands that it launched, a signal is meant for them.
import type { ChildProcess } from "node:child_process";
import { isatty } from "node:tty";
import { readText } from "../host/files/files.ts";

const FROM_KEYS: readonly NodeJS.Signals[] = ["SIGINT", "SIGQUIT"];
const ENDING: readonly NodeJS.Signals[] = [...FROM_KEYS, "SIGTERM", "SIGHUP"];
const PASSED_ON: readonly NodeJS.Signals[] = [...ENDING, "SIGUSR1", "SIGUSR2"];

/** Whether a key's signal goes to this process group. Without /proc, any process on a terminal is taken to be so. */
function isInForeground(): boolean {
  const stat = readText("/proc/self/stat") ?? "";
  const [, , group, , , foreground] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return [0, 1, 2].some((descriptor) => isatty(descriptor)) && group === foreground;
}

export interface Signals {
  /** Aborts at a signal that asks for an end, which is then its reason. */
  readonly signal: AbortSignal;
  onStart(child: ChildProcess): void;
  send(name: NodeJS.Signals): void;
}

/** Signals are caught before any command starts, so that none can end Slipway and leave a command behind. */
export async function passingSignals<T>(run: (signals: Signals) => Promise<T>): Promise<T> {
  const children: ChildProcess[] = [];
  const ending = new AbortController();
  function send(name: NodeJS.Signals): void {
    if (ENDING.includes(name)) ending.abort(name);
    // The terminal has told them already, and many a program takes a second Ctrl-C for "stop at once".
    if (FROM_KEYS.includes(name) && isInForeground()) return;
    for (const child of children) child.kill(name);
  }
  for (const name of PASSED_ON) process.on(name, send);
  try {
    return await run({ signal: ending.signal, onStart: (child) => void children.push(child), send });
  } finally {
    for (const name of PASSED_ON) process.off(name, send);
    // A shell leaves its loop or script only when the program has died of Ctrl-C, whatever its exit status.
    if (
      ending.signal.reason === "SIGINT" &&
      (children.length === 0 || children.some(({ signalCode }) => signalCode === "SIGINT"))
    )
      process.once("exit", () => process.kill(process.pid, "SIGINT"));
  }
}
