// One container from start to removal, and what it reports of its limits.
import { spawn } from "node:child_process";
import { readSync } from "node:fs";
import type { Environment } from "../../../host/host.ts";
import { kill } from "../../../host/processes/own-processes.ts";
import { MINUTE } from "../../../host/values/duration.ts";
import { formatSize } from "../../../host/values/size.ts";
import { oneLine, shellWord } from "../../../host/values/text.ts";
import type { StepResult } from "../executor.ts";
import { complaintOf, KILLED_STATUS, type Started, type Stdio, statusOf } from "../supervise.ts";
import type { ContainerSettings, Engine } from "./engine.ts";

/** Where a container finds its script, and the file that it reports to. */
export const SCRIPT = "/slipway/step";
export const REPORT = "/slipway/report";

/** Prints the kernel's counts of kills for memory and of refused forks, for cgroups v2 or v1. It forks nothing. */
const COUNTS = `counts() {
  for file in memory.events memory/memory.oom_control pids.events pids/pids.events; do
    while read -r key count; do echo "\${file##*/} $key $count"; done < "$1/sys/fs/cgroup/$file"
  done 2>/dev/null
}`;

/** Docker adds these from its own configuration. */
const PROXIES = ["http", "https", "ftp", "all", "no"].flatMap((kind) => [
  `${kind}_proxy`,
  `${kind}_proxy`.toUpperCase(),
]);

/**
 * Process 1 of a container, whose exit ends all the others. It is a file, so no variable's value shows in
 * `ps` or `inspect`. The step offers itself to the out-of-memory killer first, so that process 1 lives to report.
 */
export function initScript(run: string, env: Environment, isMerged: boolean): string {
  const variables = Object.entries(env).filter(([name, value]) => /^[a-z_]\w*$/i.test(name) && value !== undefined);
  return [
    COUNTS,
    isMerged ? "exec 2>&1" : "",
    "(",
    "{ echo 1000 > /proc/self/oom_score_adj; } 2>/dev/null",
    `unset ${PROXIES.join(" ")}`,
    ...variables.map(([name, value = ""]) => `export ${name}=${shellWord(value)}`),
    `exec /bin/sh -c -- ${shellWord(run)}`,
    ")",
    "status=$?",
    `{ echo "ended $status"; counts ""; } > ${REPORT}`,
    'exit "$status"',
  ].join("\n");
}

/**
 * The engine's command, with a watcher beside it. Descriptor 3 closes at a stop, and when Slipway dies, however it
 * dies. The watcher then kills the container, again and again, because it may not have started yet.
 * Status 125 and above may be the engine's own failure, after which `--rm` cannot be relied on.
 */
const WATCHED = `${COUNTS}
engine=$1 name=$2; shift 2
{
  trap exit TERM
  read -r _ <&3
  pid=$("$engine" inspect --format '{{.State.Pid}}' "$name") && counts "/proc/$pid/root" >&4
  while kill -0 $$; do "$engine" kill "$name"; sleep 0.1; done
  "$engine" rm --force "$name"
} </dev/null >/dev/null 2>&1 &
"$engine" run --name "$name" "$@" 3<&- 4>&-
status=$?
{ kill $!; wait; } 2>/dev/null
[ "$status" -lt 125 ] || "$engine" rm --force "$name" </dev/null >/dev/null 2>&1
exit "$status"`;

export interface Container {
  readonly engine: Engine;
  readonly name: string;
  readonly args: readonly string[];
  /** An open descriptor of the file at `REPORT`. */
  readonly report: number;
  readonly isMerged: boolean;
}

/** A step can write to the report, so it never decides a pass: the status is the engine's. */
function readReport(report: number): string {
  const start = Buffer.alloc(1024);
  return start.toString("utf8", 0, readSync(report, start, 0, start.length, 0));
}

/** The limit that the step ran into, to follow "hit" in a sentence. */
export function limitHit(report: number, { memory, processes }: ContainerSettings): string | undefined {
  const text = readReport(report);
  const hits = [
    ...(memory && /^memory\.\w+ oom_kill [1-9]/m.test(text) ? [`the memory limit of ${formatSize(memory)}`] : []),
    ...(/^pids\.events max [1-9]/m.test(text)
      ? [processes ? `the limit of ${processes} processes` : "the engine's own limit on processes"]
      : []),
  ];
  return hits.length > 0 ? `${hits.join(" and ")} ([container] in the host's settings)` : undefined;
}

export function startContainer({ engine, name, args, report, isMerged }: Container, stdio: Stdio): Started {
  const [stdin, stdout, stderr] = stdio;
  const child = spawn("/bin/sh", ["-c", WATCHED, "sh", engine.program, name, ...args], {
    env: engine.env,
    cwd: "/",
    detached: true,
    // With the step's two streams merged, standard error carries only the engine's own complaints.
    stdio: [stdin, stdout, isMerged ? "pipe" : stderr, "pipe", report],
  });
  const complaint = complaintOf(child);
  const release = (): void => void child.stdio[3]?.destroy();
  child.on("exit", release);
  return {
    child,
    stop() {
      release();
      // An engine that hangs must not hold a slot for ever. The next sweep finds what it leaves.
      const timer = setTimeout(() => child.pid && kill(-child.pid), MINUTE).unref();
      child.on("close", () => clearTimeout(timer));
    },
    result(): StepResult {
      const status = child.exitCode;
      if (status !== null && readReport(report).startsWith(`ended ${status}\n`)) return { kind: "exited", status };
      const ending = `${engine.name} ended with ${child.signalCode ?? `status ${status}`} before the step did`;
      return {
        kind: "lost",
        reason: oneLine(complaint()) || ending,
        ...(statusOf(child) === KILLED_STATUS && { wasKilled: true }),
      };
    },
  };
}
