// One step's process from start to end: its output, its timeout and its cancellation.

import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, openSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { constants as system } from "node:os";
import { join } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { ignore } from "../../host/debug.ts";
import { explain } from "../../host/errors.ts";
import { uniqueName } from "../../host/files/files.ts";
import { runProgram } from "../../host/processes/subprocess.ts";
import { LONGEST_TIMER_MS } from "../../host/values/duration.ts";
import { clip } from "../../host/values/text.ts";
import type { Step, StepOptions, StepResult } from "./executor.ts";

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

/** How long to wait for the end of the output, which a process that left an unconfined step can hold open. */
const DRAIN_MS = 500;

/** Strace writes each line by itself, and waking for each would cost more than all the rest of tracing. */
const TRACE_REST_MS = 5;
const FULL_CHUNK_BYTES = 32_768;

interface Pipe {
  readonly writer: number;
  /** Resolves once all that was written has been passed on. */
  close(): Promise<void>;
}

/** Lets small writes gather in the pipe. A paused socket goes on reading, unless it has `onread`. */
function restingReader(fd: number, listener: StepOptions["output"], restMs: number): Socket {
  const buffer = Buffer.alloc(2 * FULL_CHUNK_BYTES);
  function callback(size: number): boolean {
    listener(Buffer.from(buffer.subarray(0, size)));
    // Even a full pipe gives way to the rest of the event loop.
    (size < FULL_CHUNK_BYTES ? sleep(restMs) : setImmediate()).then(() => reader.resume());
    return false;
  }
  const options = { fd, readable: true, writable: false, onread: { buffer, callback } };
  const reader = new Socket(options);
  return reader;
}

/** Node gives a child sockets, on which `echo > /dev/stderr` fails. A step gets a real pipe. */
async function openPipe(supervision: Supervision, listener: StepOptions["output"], restMs?: number): Promise<Pipe> {
  const { scratch, path: programs } = supervision;
  const path = join(scratch, `output-${uniqueName()}`);
  const made = await runProgram("mkfifo", ["-m", "600", path], { env: { PATH: `/usr/bin:/bin:${programs}` } });
  if (made.status !== 0) throw new Error(made.stderr.trim());
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  rmSync(path);
  const reader = restMs
    ? restingReader(fd, listener, restMs)
    : new Socket({ fd, readable: true, writable: false }).on("data", listener);
  const drained = new Promise((resolve) => reader.on("close", resolve));
  return {
    writer,
    async close() {
      closeSync(writer);
      // Only strace holds its pipe, and it has ended. A trace must be read to its last line, however busy we are.
      if (restMs) await drained;
      await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())]);
      reader.destroy();
    },
  };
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
  const interrupt = (kind: "timed-out" | "cancelled"): void => {
    interruption ??= { kind };
    started.stop();
  };
  const cancel = (): void => interrupt("cancelled");
  const timer = setTimeout(() => interrupt("timed-out"), Math.min(step.timeoutMs, LONGEST_TIMER_MS));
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
      trace = supervision.trace && (await openPipe(supervision, supervision.trace, TRACE_REST_MS));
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
