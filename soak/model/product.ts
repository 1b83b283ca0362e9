// Runs the built command, and kills it or the runner now and then.
import { setTimeout as sleep } from "node:timers/promises";
import { killOwn, ownProcesses, procFile } from "../processes.mjs";
import type { Random } from "./random.ts";
import type { Machine } from "./repository.ts";

export interface Refusal {
  readonly code: string;
  readonly hint: string;
  readonly message?: string;
  /** On a failure card. */
  readonly summary?: string;
  readonly check?: string | null;
}

export interface SubmissionAnswer {
  readonly id: number;
  readonly state: string;
  readonly commit: string | null;
  readonly includes?: readonly string[];
  readonly checks?: readonly { readonly verdict: string }[];
  readonly failure: Refusal | null;
}

export type Answer<Data> = ({ data: Data; error?: undefined } | { data?: undefined; error: Refusal }) & {
  /** An earlier try was killed, and may have done the work. */
  readonly isRepeat: boolean;
};

export interface Kills {
  /** Of the commands, the share that meets a kill. */
  readonly share: number;
  readonly random: Random;
  count(what: string): void;
}

const PATIENCE_MS = 180_000;
const WAITING = ["land", "wait", "check"];

export function productOn(machine: Machine, kills: Kills) {
  const { root, commands } = machine;
  const { random } = kills;
  /** How long each command last took, so that a kill can fall anywhere in its life. */
  const durations = new Map<string, number>();

  function killRunner(): void {
    for (const { pid, words } of ownProcesses(root))
      if (words[2] === "runner" && killOwn(root, pid)) kills.count("runner");
  }

  const sessionOf = (pid: number): number => Number(procFile(pid, "stat").split(") ")[1]?.split(" ")[3]);

  async function attempt(args: readonly string[], mayKill: boolean) {
    const [verb = ""] = args;
    const began = performance.now();
    const answering = machine.slipway({ name: "shop" }, ...args);
    const [child] = commands.keys();
    const timers = [setTimeout(() => child.kill("SIGTERM"), PATIENCE_MS)];
    if (mayKill && random.chance(kills.share)) {
      const kill = WAITING.includes(verb) && random.chance(0.6) ? killRunner : () => child.kill("SIGKILL");
      timers.push(setTimeout(kill, (durations.get(verb) ?? 200) * (0.3 + random.below(70) / 100)));
    }
    const answer = await answering;
    for (const timer of timers) clearTimeout(timer);
    if (performance.now() - began >= PATIENCE_MS) throw new Error(`slipway ${args.join(" ")} did not end.`);
    if (!answer.killed) durations.set(verb, performance.now() - began);
    else kills.count("command");
    // The git that a killed command started lives on, and an author would wait for it.
    while (answer.killed && ownProcesses(root).some(({ pid }) => sessionOf(pid) === child.pid)) await sleep(20);
    return answer;
  }

  /** Repeats a command that was killed. */
  return async function slipway<Data>(...args: string[]): Promise<Answer<Data>> {
    const first = await attempt(args, true);
    return first.killed ? { ...(await attempt(args, false)), isRepeat: true } : { ...first, isRepeat: false };
  };
}

/**
 * A hint's alternatives, each as the arguments of its `slipway` commands, less the rig that every call names anyway.
 * Giving up by force is none.
 */
export const waysIn = ({ hint }: Refusal): string[][][] =>
  hint
    .replaceAll(" --rig shop", "")
    .split(/\b[Oo]r\b|\. To /)
    .map((way) => [...way.matchAll(/`slipway ([^`]+)`/g)].map(([, command = ""]) => command.split(" ")))
    .map((commands) => commands.filter((words) => !words.includes("--force") && words[0] !== "log"))
    .filter((commands) => commands.length > 0);
