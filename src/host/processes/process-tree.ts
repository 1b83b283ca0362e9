// A program that Slipway started, with all that it started in turn. They share Slipway's process group, so that
// Ctrl-C reaches them and ssh can ask at the terminal, and so they are found by their parents.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { logUnlessMissing } from "../files/files.ts";
import { SECOND } from "../values/duration.ts";
import { kill } from "./own-processes.ts";

interface Member {
  readonly pid: number;
  readonly parent: number;
  readonly name: string;
  readonly state: string;
  /** The processor time of all its threads. */
  readonly usedMs: number;
}

/** Empty for a process that has ended, or is closed to us. */
function procFile(pid: number | string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch (error) {
    logUnlessMissing("a process has ended, or is closed to us", error);
    return "";
  }
}

const STAT = /^(?<pid>\d+) \((?<name>.*)\) (?<state>[^Z]) (?<parent>\d+)(?: \S+){9} (?<user>\d+) (?<system>\d+)/s;
const TICK_MS = 10;
const PS = /^ *(?<pid>\d+) +(?<parent>\d+) +[^Z ]\S* +(?<name>.*)/;

function running(): Member[] {
  const matches =
    process.platform === "linux"
      ? readdirSync("/proc").map((pid) => (/^\d+$/.test(pid) ? STAT.exec(procFile(pid, "stat")) : null))
      : execFileSync("/bin/ps", ["-Ao", "pid=,ppid=,stat=,ucomm="], { encoding: "utf8" })
          .split("\n")
          .map((line) => PS.exec(line));
  return matches.flatMap((match) => {
    const { pid, parent, name = "", state = "", user = 0, system = 0 } = match?.groups ?? {};
    const usedMs = (Number(user) + Number(system)) * TICK_MS;
    return match ? [{ pid: Number(pid), parent: Number(parent), name, state, usedMs }] : [];
  });
}

export function treesOf(roots: readonly number[]): Member[] {
  const all = running();
  const tree = all.filter(({ pid }) => roots.includes(pid));
  for (const member of tree)
    tree.push(...all.filter(({ pid, parent }) => parent === member.pid && !roots.includes(pid)));
  return tree;
}

/** A text that changes when a process of the tree with such a name reads or writes a byte. Only Linux tells. */
export function trafficOf(root: number, names: RegExp): string {
  if (process.platform !== "linux") return "";
  return treesOf([root])
    .filter(({ name }) => names.test(name))
    .flatMap(({ pid }) => procFile(pid, "io").match(/^[rw]char.*/gm) ?? [])
    .join();
}

/** How the kernel has treated a process's main thread. */
export interface Schedule extends Pick<Member, "usedMs"> {
  /** The letter that `ps` shows. */
  readonly state: string;
  readonly ranMs: number;
  /** How long it was ready to run, and others ran. */
  readonly waitedMs: number;
}

/** Of each process of the tree, by its id. Only Linux tells. */
export function schedulesOf(root: number): Map<number, Schedule> {
  if (process.platform !== "linux") return new Map();
  return new Map(
    treesOf([root]).map(({ pid, state, usedMs }) => {
      const [ran = 0, waited = 0] = procFile(pid, "schedstat").split(" ").map(Number);
      return [pid, { state, usedMs, ranMs: ran / 1e6, waitedMs: waited / 1e6 }];
    }),
  );
}

/** Asks first, so that git removes its lock files, and kills what is left after a second. */
export async function endTree(root: number): Promise<void> {
  const stillThere = (pids: readonly number[]): number[] => treesOf(pids).map(({ pid }) => pid);
  let left = stillThere([root]);
  for (const pid of left) kill(pid, "SIGTERM");
  for (const deadline = performance.now() + SECOND; left.length > 0 && performance.now() < deadline; ) {
    await sleep(25);
    left = stillThere(left);
  }
  for (const pid of left) kill(pid);
}
