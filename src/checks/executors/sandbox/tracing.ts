// Running a sandbox under strace, and finding out whether this host can.
import { rmSync } from "node:fs";
import { explain } from "../../../host/errors.ts";
import { makeFolder } from "../../../host/files/files.ts";
import { scratchPath } from "../../../host/files/scratch.ts";
import type { Host } from "../../../host/host.ts";
import { findProgram } from "../../../host/processes/subprocess.ts";
import { MINUTE } from "../../../host/values/duration.ts";
import { openTrace } from "../../trace/trace.ts";
import type { StepResult } from "../executor.ts";
import { PLACE } from "../inside.ts";
import { complaintOf, type Started, type Stdio, type Supervision, supervise } from "../supervise.ts";
import { CONFINEMENT, minimalMounts, startSandbox, type Tracer } from "./bubblewrap.ts";

export const NO_STRACE = "strace is not installed, or not on PATH";

const TAIL_BYTES = 64;

/** Supervises a sandbox, under strace when the step is to be traced. */
export async function superviseSandbox(
  supervision: Omit<Supervision, "start">,
  start: (stdio: Stdio, tracer?: Tracer) => Started,
): Promise<StepResult> {
  const { trace, path } = supervision;
  if (!trace) return supervise({ ...supervision, start: (stdio) => start(stdio) });
  const program = findProgram("strace", path);
  if (!program) return { kind: "lost", reason: NO_STRACE };
  let tail = "";
  let pid: number | undefined;
  let complaint = (): string => "";
  const result = await supervise({
    ...supervision,
    trace(chunk) {
      tail = (tail + chunk.subarray(-TAIL_BYTES).toString("latin1")).slice(-TAIL_BYTES);
      trace(chunk);
    },
    start(stdio, pipe) {
      const started = start(stdio, pipe === undefined ? undefined : { program, pipe });
      pid = started.child.pid;
      complaint = complaintOf(started.child);
      return started;
    },
  });
  // Once strace is gone every call that it would have seen fails, so the status says nothing about the candidate.
  const sawTheEnd = new RegExp(`\\n${pid} +\\+{3} exited with \\d+ \\+{3}\\n$`).test(tail);
  if (result.kind !== "exited" || sawTheEnd) return result;
  return { kind: "lost", reason: complaint() || "strace ended before the step" };
}

/** Traces a small step from end to end. */
async function traceFailure(host: Host, bubblewrap: string, path: string): Promise<string | undefined> {
  const scratch = makeFolder(scratchPath(host.paths.scratch, "probe"));
  const args = [...CONFINEMENT, ...minimalMounts(path), "--dir", `${PLACE}/folder`, "--chdir", PLACE];
  const step = { run: "cd folder && echo * && ! test -e file", timeoutMs: MINUTE, network: false };
  const trace = openTrace({ linkAt: () => undefined, startOf: () => undefined });
  try {
    const result = await superviseSandbox({ step, scratch, path, output() {}, trace: trace.write }, (stdio, tracer) =>
      startSandbox(bubblewrap, args, step.run, { PATH: path }, stdio, tracer),
    );
    if (result.kind === "lost") return result.reason;
    const { paths, unaccounted } = trace.end();
    const sawAll = paths.get("place/folder") === "listing" && paths.has("place/folder/file");
    return unaccounted ?? (sawAll ? undefined : "it missed what a step read");
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const probes = new Map<string, Promise<string | undefined>>();

/** Only success is remembered, so a repair needs no restart. */
export async function whyNoTrace(host: Host, bubblewrap: string, path: string): Promise<string | undefined> {
  const strace = findProgram("strace", path);
  if (!strace) return NO_STRACE;
  const key = JSON.stringify([strace, bubblewrap]);
  const probe = probes.get(key) ?? traceFailure(host, bubblewrap, path).catch((error) => explain(error).message);
  probes.set(key, probe);
  const failure = await probe;
  if (failure === undefined) return undefined;
  probes.delete(key);
  return `strace does not work here: ${failure}`;
}
