// Node gives a child sockets, on which `echo > /dev/stderr` fails. A step gets real pipes.
import { closeSync, constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { uniqueName } from "../../host/files/files.ts";
import { runProgram } from "../../host/processes/subprocess.ts";

/** How long to wait for the end of the output, which a process that left an unconfined step can hold open. */
const DRAIN_MS = 500;

/** Strace writes each line by itself, and waking for each would cost more than all the rest of tracing. */
const TRACE_REST_MS = 5;
const FULL_CHUNK_BYTES = 32_768;

/** Only a program can make a pipe, and starting one takes as long as a short step. So it makes this many. */
const STOCK = 16;

export interface Pipe {
  readonly writer: number;
  /** Resolves once all that was written has been passed on. */
  close(): Promise<void>;
}

interface Workshop {
  readonly scratch: string;
  /** Where to find the host's own programs. */
  readonly path: string;
}

type Ends = readonly [reader: number, writer: number];
type Listener = (chunk: Buffer) => void;

/** Open, unused and without a name. No child inherits them. */
const stock: Ends[] = [];

async function takeEnds({ scratch, path: programs }: Workshop): Promise<Ends> {
  if (stock.length === 0) {
    const paths = Array.from({ length: STOCK }, () => join(scratch, `output-${uniqueName()}`));
    const made = await runProgram("mkfifo", ["-m", "600", ...paths], { env: { PATH: `/usr/bin:/bin:${programs}` } });
    if (made.status !== 0) throw new Error(made.stderr.trim());
    for (const path of paths) {
      stock.push([openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), openSync(path, constants.O_WRONLY)]);
      rmSync(path);
    }
  }
  return stock.pop() as Ends;
}

/** Lets small writes gather in the pipe. A paused socket goes on reading, unless it has `onread`. */
function restingReader(fd: number, listener: Listener): Socket {
  const buffer = Buffer.alloc(2 * FULL_CHUNK_BYTES);
  function callback(size: number): boolean {
    listener(Buffer.from(buffer.subarray(0, size)));
    // Even a full pipe gives way to the rest of the event loop.
    (size < FULL_CHUNK_BYTES ? sleep(TRACE_REST_MS) : setImmediate()).then(() => reader.resume());
    return false;
  }
  const options = { fd, readable: true, writable: false, onread: { buffer, callback } };
  const reader = new Socket(options);
  return reader;
}

export async function openPipe(workshop: Workshop, listener: Listener, { isTrace = false } = {}): Promise<Pipe> {
  const [fd, writer] = await takeEnds(workshop);
  const reader = isTrace
    ? restingReader(fd, listener)
    : new Socket({ fd, readable: true, writable: false }).on("data", listener);
  const drained = new Promise((resolve) => reader.on("close", resolve));
  return {
    writer,
    async close() {
      closeSync(writer);
      // Only strace holds its pipe, and it has ended. A trace must be read to its last line, however busy we are.
      if (isTrace) await drained;
      await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())]);
      reader.destroy();
    },
  };
}
