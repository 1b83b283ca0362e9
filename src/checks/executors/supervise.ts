// One step's process from start to end: its output, its timeout and its cancellation.

import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { constants as system } from "node:os";
import { join } from "node:path";
import { ignore } from "../../host/debug.ts";
import { explain } from "../../host/errors.ts";
import { uniqueName } from "../../host/files/files.ts";
import { wereStarved } from "../../host/processes/fair-clock.ts";
import { schedulesOf } from "../../host/processes/process-tree.ts";
import { LONGEST_TIMER_MS } from "../../host/values/duration.ts";
import { clip } from "../../host/values/text.ts";
import { type Step, type StepOptions, type StepResult, TOO_BUSY } from "./executor.ts";
import { openPipe, type Pipe } from "./pipes.ts";

export interface Started {
  readonly child: ChildProcess;
  /** Ends every process of the step. */
  stop(): void;
  /** Asked once the child has closed by itself. */
  result(): StepResult;
}

/** A step's standard input, output and error, as `spawn` takes them. */
export type Stdio = readonly [number | "ignore" | "pipe", number, number];

export interface Supervision extends StepOptions {
  readonly step: Step;
  readonly scratch: string;
  /** Where to find the host's own programs. */
  readonly path: string;
  /** `trace` is the pipe for the tracer, when the step has one. */
  start(stdio: Stdio, trace?: number): Started;
}

/** Text comes as a file, which a step can also open as /dev/stdin, or leave unread. */
function startWithInput(supervision: Supervision, stdout: number, stderr: number, trace?: number): Started {
  const { input, scratch, start } = supervision;
  if (typeof input !== "string") {
    const started = start([input ? "pipe" : "ignore", stdout, stderr], trace);
    // A step may exit without reading; its status tells the story.
    if (started.child.stdin) input?.pipe(started.child.stdin.on("error", ignore("the step closed its input")));
    return started;
  }
  const path = join(scratch, `input-${uniqueName()}`);
  writeFileSync(path, input, { mode: 0o400 });
  const file = openSync(path, "r");
  try {
    rmSync(path);
    return start([file, stdout, stderr], trace);
  } finally {
    closeSync(file);
  }
}

export const KILLED_STATUS = 128 + system.signals.SIGKILL;

/** As a shell gives it: 128 plus the number of a signal that ended the child. */
export const statusOf = (child: ChildProcess): number =>
  child.exitCode ?? 128 + system.signals[child.signalCode ?? "SIGKILL"];

/** Keeps the start of what a confining program says on its own standard error. */
export function complaintOf(child: ChildProcess): () => string {
  let complaint = "";
  child.stderr?.on("data", (chunk: Buffer) => {
    complaint = clip(complaint + chunk.toString(), 1000);
  });
  return () => complaint.trim();
}

async function watch(started: Started, { step, signal }: Supervision): Promise<StepResult> {
  let interruption: StepResult | undefined;
  const interrupt = (result: StepResult): void => {
    interruption ??= result;
    started.stop();
  };
  const cancel = (): void => interrupt({ kind: "cancelled" });
  const timeOut = (): void => {
    const isExcused = step.excusesLoad && wereStarved(step.timeoutMs, schedulesOf(started.child.pid ?? 0));
    interrupt(isExcused ? TOO_BUSY : { kind: "timed-out" });
  };
  const timer = setTimeout(timeOut, Math.min(step.timeoutMs, LONGEST_TIMER_MS));
  signal?.addEventListener("abort", cancel);
  try {
    await once(started.child, "close");
    return interruption ?? started.result();
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}

export async function supervise(supervision: Supervision): Promise<StepResult> {
  try {
    const output = await openPipe(supervision, supervision.output);
    let stdout: Pipe | undefined;
    let trace: Pipe | undefined;
    try {
      stdout = supervision.stdout && (await openPipe(supervision, supervision.stdout));
      trace = supervision.trace && (await openPipe(supervision, supervision.trace, { isTrace: true }));
      if (supervision.signal?.aborted) return { kind: "cancelled" };
      const started = startWithInput(supervision, (stdout ?? output).writer, output.writer, trace?.writer);
      return await watch(started, supervision);
    } finally {
      await Promise.all([output.close(), stdout?.close(), trace?.close()]);
    }
  } catch (error) {
    return { kind: "lost", reason: explain(error).message };
  }
}
