import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { errorCode } from "../errors.ts";
import type { Host } from "../host.ts";
import { isInside } from "../paths.ts";
import { runProgram } from "./subprocess.ts";

export interface LiveProcess {
  readonly pid: number;
  readonly parent: number;
  readonly name: string;
  /** Its current directory and its open files. */
  readonly paths: readonly string[];
  /** Names for the pipes on its standard streams, the same at both ends. */
  readonly reads: readonly string[];
  readonly writes: readonly string[];
}

/** A process may end while it is read, and another user's is closed to us. Any other failure fails the probe. */
function ifVisible<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

function fromProc(pid: string): LiveProcess[] {
  const link = (name: string): string[] => ifVisible(() => [readlinkSync(`/proc/${pid}/${name}`)]) ?? [];
  const stat = /\((.*)\) \S (\d+)/s.exec(ifVisible(() => readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "");
  if (!stat) return [];
  const files = new Map((ifVisible(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) => [fd, link(`fd/${fd}`)]));
  const pipes = (...fds: string[]): string[] =>
    fds.flatMap((fd) => files.get(fd) ?? []).filter((name) => name.startsWith("pipe:"));
  const paths = [...link("cwd"), ...[...files.values()].flat()];
  return [
    {
      pid: Number(pid),
      parent: Number(stat[2]),
      name: stat[1] ?? "",
      paths,
      reads: pipes("0"),
      writes: pipes("1", "2"),
    },
  ];
}

/** Reads `lsof -F pRcftdn`. It names a pipe by its own end (`d`) and the other (`n->`). */
export function parseLsof(output: string): LiveProcess[] {
  const field = (text: string, letter: string): string => new RegExp(`^${letter}(.*)`, "m").exec(text)?.[1] ?? "";
  return output.split(/^(?=p\d)/m).map((block) => {
    const [heading = "", ...files] = block.split(/^(?=f)/m);
    const pipes = (...fds: string[]): string[] =>
      files
        .filter((file) => fds.includes(field(file, "f")) && field(file, "t") === "PIPE")
        .map((file) => [field(file, "d"), field(file, "n").replace("->", "")].sort().join());
    return {
      pid: Number(field(heading, "p")),
      parent: Number(field(heading, "R")),
      name: field(heading, "c"),
      paths: files.map((file) => field(file, "n")),
      reads: pipes("0"),
      writes: pipes("1", "2"),
    };
  });
}

/** Throws when it cannot tell. A probe that does not even see this process has failed. */
export async function liveProcesses(host: Host): Promise<LiveProcess[]> {
  const env = { ...host.env, PATH: `${host.env.PATH}:/usr/sbin` };
  const all =
    process.platform === "linux"
      ? readdirSync("/proc")
          .filter((name) => /^\d+$/.test(name))
          .flatMap(fromProc)
      : parseLsof((await runProgram("lsof", ["-nPw", "-F", "pRcftdn"], { env, timeoutMs: 30_000 })).stdout);
  if (all.some(({ pid, paths }) => pid === process.pid && paths.length > 0)) return all;
  throw new Error("the list of processes is incomplete");
}

/** A process, its children, its ancestors, and the pipelines that they are part of. */
export function callersOf(pid: number, all: readonly LiveProcess[]): Set<LiveProcess> {
  const ancestors = new Set(all.filter((other) => other.pid === pid));
  for (const { parent } of ancestors) for (const other of all) if (other.pid === parent) ancestors.add(other);
  // Each direction is followed alone: a job in the background may write to our reader, and is no part of this.
  const along = (from: "reads" | "writes", to: "reads" | "writes"): Set<LiveProcess> => {
    const found = new Set(ancestors);
    for (const known of found)
      for (const other of all) if (other[to].some((pipe) => known[from].includes(pipe))) found.add(other);
    return found;
  };
  const children = all.filter(({ parent }) => parent === pid);
  return new Set([...children, ...along("writes", "reads"), ...along("reads", "writes")]);
}

/** As `name (pid N)`. */
export const workingIn = (folder: string, all: readonly LiveProcess[]): string[] =>
  all
    .filter(({ paths }) => paths.some((path) => isInside(path, folder)))
    .map(({ name, pid }) => `${name} (pid ${pid})`);
