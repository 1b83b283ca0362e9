// Running bubblewrap, and finding out what it can do on this host.
import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Writable } from "node:stream";
import { ignore } from "../../../host/debug.ts";
import { makeFolder } from "../../../host/files/files.ts";
import { scratchPath } from "../../../host/files/scratch.ts";
import { deleteFolders } from "../../../host/files/trash.ts";
import type { Environment, Host } from "../../../host/host.ts";
import { isInside } from "../../../host/paths.ts";
import { kill } from "../../../host/processes/own-processes.ts";
import { findProgram, runProgram } from "../../../host/processes/subprocess.ts";
import { MINUTE } from "../../../host/values/duration.ts";
import { clip } from "../../../host/values/text.ts";
import { refusedCalls, straceArguments } from "../../trace/strace.ts";
import type { Overlay } from "../executor.ts";
import { mountArguments, trace } from "../mounts.ts";
import { complaintOf, type Started, type Stdio } from "../supervise.ts";
import { SYSTEM_FOLDERS, USER } from "../system.ts";

export interface Bubblewrap {
  readonly kind: "working";
  readonly program: string;
  /** Why overlays do not work, when they do not. */
  readonly noOverlay: string | undefined;
}

export type Probe = Bubblewrap | { readonly kind: "missing" | "broken"; readonly reason: string };

export const CONFINEMENT = [
  ...["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
  ...["--uid", USER.id, "--gid", USER.id, "--hostname", "localhost", "--proc", "/proc", "--dev", "/dev"],
];

/** The last source is the highest layer. */
export const overlayArguments = (folder: string, overlay: Overlay, at: string): string[] => [
  ...[...overlay.lower, folder, ...(overlay.higher ?? [])].flatMap((layer) => ["--overlay-src", layer]),
  ...["--overlay", overlay.upper, overlay.work, at],
];

/**
 * A shell is process 1, in place of bubblewrap's own. Bubblewrap then exits only when the kernel has ended
 * every process of the step and released its overlay, which the next step mounts again.
 * Descriptor 2 is for bubblewrap's own complaints, so the step's standard error arrives as 4.
 * 5 is the tracer's pipe, which is closed before anything of the step's runs.
 */
const INIT = 'exec 2>&4 4>&- 5>&-; /bin/sh -c -- "$1"; exit $?';

/** Strace stays outside the sandbox, where the step can neither see nor signal it. */
export interface Tracer {
  readonly program: string;
  readonly pipe: number;
}

/** Variables travel in the environment, where other users cannot read them as they can arguments. */
export function startSandbox(
  program: string,
  args: string[],
  run: string,
  env: Environment,
  stdio: Stdio,
  tracer?: Tracer,
): Started {
  const [stdin, stdout, stderr] = stdio;
  const command = [...args, "--as-pid-1", "--json-status-fd", "3", "--", "/bin/sh", "-c", INIT, "sh", run];
  const words = tracer ? [...straceArguments("/proc/self/fd/5"), program, "--seccomp", "6", ...command] : command;
  const child = spawn(tracer?.program ?? program, words, {
    env,
    cwd: "/",
    detached: true,
    stdio: [stdin, stdout, "pipe", "pipe", stderr, ...(tracer ? [tracer.pipe, "pipe" as const] : [])],
  });
  const filter = child.stdio.at(6);
  if (filter instanceof Writable) filter.on("error", ignore("bubblewrap did not start")).end(refusedCalls());
  const complaint = complaintOf(child);
  let [reports, isStopping] = ["", false];
  const reported = (key: string): string | undefined => new RegExp(`"${key}": *(\\d+)\\D`).exec(reports)?.[1];

  function stop(): void {
    isStopping = true;
    const init = reported("child-pid");
    if (init && !reported("exit-code") && child.exitCode === null) kill(Number(init));
  }

  child.stdio[3]?.on("data", (chunk: Buffer) => {
    reports += chunk.toString();
    if (isStopping) stop();
  });
  return {
    child,
    stop,
    result() {
      // Bubblewrap reports an exit code only when its own set-up succeeded.
      const status = reported("exit-code");
      if (status) return { kind: "exited", status: Number(status) };
      const ending = `bubblewrap ended with ${child.signalCode ?? `status ${child.exitCode}`}`;
      return {
        kind: "lost",
        reason: complaint() || ending,
        ...(child.signalCode === "SIGKILL" && { wasKilled: true }),
      };
    },
  };
}

/** The system's folders, and the links by which the shell and a `PATH` of profiles lead into them. */
export function minimalMounts(path: string): string[] {
  const isSystem = (entry: string): boolean => {
    const real = trace(entry)?.real;
    return real !== undefined && SYSTEM_FOLDERS.some((folder) => isInside(real, folder));
  };
  const shown = [...SYSTEM_FOLDERS, "/bin/sh", ...path.split(delimiter).filter(isSystem)];
  return mountArguments({ shown, hidden: [], blank: "/dev/null" }).mount;
}

/** Why a script fails in a minimal sandbox, or `undefined` when it works. */
export async function failureOf(
  program: string,
  args: string[],
  script: string,
  path: string,
): Promise<string | undefined> {
  const command = [...CONFINEMENT, ...minimalMounts(path), ...args, "--", "/bin/sh", "-c", script];
  const { status, stderr } = await runProgram(program, command, { env: { PATH: path }, timeoutMs: MINUTE });
  return status === 0 ? undefined : clip(stderr.trim(), 500) || `${program} ended with status ${status}`;
}

/** Replacing a lower folder needs extended attributes, which some file systems lack though the mount succeeds. */
async function overlayFailure(host: Host, program: string, path: string): Promise<string | undefined> {
  mkdirSync(host.paths.scratch, { recursive: true, mode: 0o700 });
  const root = scratchPath(host.paths.scratch, "probe");
  const part = (name: string): string => makeFolder(join(root, name));
  try {
    writeFileSync(join(part("lower/folder"), "file"), "");
    const args = overlayArguments(part("lower"), { lower: [], upper: part("upper"), work: part("work") }, "/probe");
    return await failureOf(program, args, "cd /probe && rm -r folder && mkdir folder && ! test -e folder/file", path);
  } finally {
    await deleteFolders(host, [root]);
  }
}

const working = new Map<string, Bubblewrap>();

/** Only success is remembered, so a repair needs no restart. */
export async function probeBubblewrap(host: Host, path: string): Promise<Probe> {
  const program = findProgram("bwrap", path);
  if (!program) return { kind: "missing", reason: "bubblewrap (bwrap) is not installed, or not on PATH" };
  const key = JSON.stringify([program, host.paths.state]);
  const known = working.get(key);
  if (known) return known;
  const noOverlay = await overlayFailure(host, program, path);
  const reason = noOverlay && (await failureOf(program, [], ":", path));
  if (reason) return { kind: "broken", reason };
  const found: Bubblewrap = { kind: "working", program, noOverlay };
  working.set(key, found);
  return found;
}

/** Makes the next probe try bubblewrap again. */
export const forgetProbes = (): void => working.clear();
