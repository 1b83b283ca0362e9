import { spawn } from "node:child_process";
import { accessSync, appendFileSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { ignore, logIgnored } from "../debug.ts";
import { errorCode, fault } from "../errors.ts";
import { logUnlessMissing } from "../files/files.ts";
import type { Environment } from "../host.ts";
import { oneLine, withoutCredentials } from "../values/text.ts";

/** Looks at a program while it runs. */
export interface Watch {
  readonly everyMs: number;
  /** Why it must be given up, if it must. `printed` grows with its output. */
  objection(pid: number, printed: number): Promise<string | undefined>;
}

export interface ProgramOptions {
  env: Environment;
  cwd?: string;
  /** A promise lets the program start before its input is known. It must not reject. */
  input?: string | Buffer | Promise<string | Buffer>;
  timeoutMs?: number;
  /** Once it has printed this much, it is ended, and counts as having succeeded. */
  enoughBytes?: number;
  watch?: Watch;
}

export interface ProgramResult {
  /** `null` when a signal ended it, or it was given up. */
  status: number | null;
  stdout: string;
  stderr: string;
  bytes: Buffer;
}

function trace(file: string, startedAt: number, words: readonly string[]): void {
  const command = oneLine(withoutCredentials(words.join(" ")));
  try {
    appendFileSync(file, `${startedAt} ${process.pid} ${Date.now() - startedAt}ms ${command}\n`);
  } catch (error) {
    // A trace that cannot be written must not fail the work that it describes.
    logIgnored("the trace cannot be written", error);
  }
}

/** Runs one of the host's own programs to its end. Candidate code goes through an executor instead. */
export function runProgram(program: string, args: readonly string[], options: ProgramOptions): Promise<ProgramResult> {
  return new Promise((resolve, reject) => {
    const { env, cwd = "/", input, timeoutMs, enoughBytes = Infinity, watch } = options;
    const startedAt = Date.now();
    const child = spawn(program, args, { env, cwd, stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"] });
    const out: Buffer[] = [];
    const err: Buffer[] = [];
    let givenUp: { reason: string; ended: Promise<void> } | undefined;
    const end = async (): Promise<void> => {
      const { endTree } = await import("./process-tree.ts");
      if (child.pid && child.exitCode === null && child.signalCode === null) await endTree(child.pid);
      // A process that has lost its parent may still hold the pipes.
      child.stdout?.destroy();
      child.stderr?.destroy();
    };
    const giveUp = (reason: string | undefined): void => {
      if (reason) givenUp ??= { reason, ended: end().catch(reject) };
    };
    const timer =
      timeoutMs === undefined
        ? undefined
        : setTimeout(giveUp, timeoutMs, `no answer after ${timeoutMs / 1000} seconds`);
    const look = (): void => void watch?.objection(Number(child.pid), out.length + err.length).then(giveUp, reject);
    const looks = watch && setInterval(look, watch.everyMs);
    let size = 0;
    child.stdout?.on("data", (chunk: Buffer) => {
      out.push(chunk);
      size += chunk.length;
      if (size >= enoughBytes) child.kill();
    });
    child.stderr?.on("data", (chunk: Buffer) => err.push(chunk));
    // A program may exit without reading its input; its status tells the story.
    const stdin = child.stdin?.on("error", ignore("the program closed its input"));
    if (input instanceof Promise) void input.then((late) => stdin?.end(late));
    else stdin?.end(input);
    child.on("error", (error) => {
      clearTimeout(timer);
      clearInterval(looks);
      if (errorCode(error) !== "ENOENT") return reject(error);
      reject(
        findProgram(program, env.PATH)
          ? fault("folder_missing", `The folder ${cwd} is missing.`, "Put it back, or run `slipway doctor`.")
          : fault("program_missing", `${program} is not installed, or not on PATH.`, `Install ${program}.`),
      );
    });
    child.on("close", async (exit) => {
      const status = size >= enoughBytes ? 0 : exit;
      clearTimeout(timer);
      clearInterval(looks);
      if (env.SLIPWAY_TRACE) trace(env.SLIPWAY_TRACE, startedAt, [program, ...args]);
      const bytes = Buffer.concat(out);
      const result = { status, bytes, stdout: bytes.toString(), stderr: Buffer.concat(err).toString() };
      if (!givenUp) return resolve(result);
      await givenUp.ended;
      // The reason comes first, where no cut of a long message loses it.
      resolve(status === 0 ? result : { ...result, status: null, stderr: `${givenUp.reason}\n${result.stderr}` });
    });
  });
}

/** The executable that a shell would find. Relative entries of `PATH` never count. */
export function findProgram(name: string, path = ""): string | undefined {
  const choices = isAbsolute(name) ? [name] : path.split(delimiter).map((folder) => join(folder, name));
  return choices.filter(isAbsolute).find((file) => {
    try {
      accessSync(file, constants.X_OK);
      return statSync(file).isFile();
    } catch (error) {
      logUnlessMissing("a file on the PATH cannot be run", error);
      return false;
    }
  });
}
