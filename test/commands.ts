// The two ways in which a world runs a command.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import type { Streams } from "../src/cli/terminal.ts";
import type { Environment } from "../src/host/host.ts";

interface Call {
  readonly entry: string;
  readonly argv: string[];
  readonly cwd: string;
  readonly env: Environment;
  readonly input?: string;
  /** For a spawned command. */
  readonly node?: string;
}

interface Ending {
  readonly exit: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** The promise also carries the `child` process. */
export function spawnCommand({ entry, argv, cwd, env, input, node = process.execPath }: Call) {
  const child = spawn(node, [entry, ...argv], { cwd, env });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.stdin.end(input);
  const ending = new Promise<Ending>((resolve) => child.on("close", (exit) => resolve({ exit, ...output })));
  return Object.assign(ending, { child });
}

function collector() {
  const chunks: Buffer[] = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
  return { stream, text: () => Buffer.concat(chunks).toString() };
}

/** Runs the source in the test's own process. A runner that it starts is still the built one. */
export async function callCommand({ entry, argv, cwd, env, input = "" }: Call): Promise<Ending> {
  const { runCli } = await import("../src/cli/run.ts");
  const [stdin, stdout, stderr] = [Readable.from([Buffer.from(input)]), collector(), collector()];
  const streams = { stdin: () => stdin, stdout: () => stdout.stream, stderr: () => stderr.stream } as Streams;
  const exit = await runCli({ argv, env, entry, cwd: () => cwd, streams });
  return { exit, stdout: stdout.text(), stderr: stderr.text() };
}
