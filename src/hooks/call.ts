// One try of one hook. What it says of a failure is fit to print: it never holds a URL.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { ignore } from "../host/debug.ts";
import { errorCode, explain, rootCause, SlipwayError } from "../host/errors.ts";
import type { Environment, Host } from "../host/host.ts";
import { expandHome } from "../host/paths.ts";
import { endTree } from "../host/processes/process-tree.ts";
import { findProgram } from "../host/processes/subprocess.ts";
import { proxiedFetch } from "../host/proxy.ts";
import { formatDuration } from "../host/values/duration.ts";
import { clip, oneLine, plainOutput } from "../host/values/text.ts";
import { type Hook, withoutUrls } from "./hooks.ts";

export interface Call {
  readonly cwd: string;
  readonly env: Environment;
  readonly signal?: AbortSignal;
}

const KEPT_CHARACTERS = 16_384;
/** A process that a hook leaves running may hold its pipes for ever. */
const LAST_OUTPUT_MS = 100;

/** A bare name is never looked for in the workspace, even if `PATH` has a relative entry. */
export function programOf(host: Host, word: string): string | undefined {
  const program = expandHome(host.paths, word);
  return program.includes("/") && !program.startsWith("/") ? program : findProgram(program, host.env.PATH);
}

function lastLines(output: string): string {
  // A first word that was cut may be the end of a URL.
  const whole = output.length < KEPT_CHARACTERS ? output : output.replace(/^\S*/, "");
  const lines = withoutUrls(plainOutput(whole)).split("\n").filter(Boolean).slice(-3);
  return lines.length > 0 ? `: ${lines.map((line) => clip(oneLine(line.trim()), 200)).join(" | ")}` : "";
}

async function run(host: Host, command: readonly string[], body: string, { cwd, env }: Call, stop: AbortSignal) {
  const [word = "", ...args] = command;
  const program = programOf(host, word);
  if (!program) return { problem: "was not found, or is not executable", output: "" };
  const child = spawn(program, args, { cwd, env });
  await once(child, "spawn");
  let output = "";
  const pipes = [child.stdout, child.stderr];
  for (const pipe of pipes)
    pipe.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-KEPT_CHARACTERS)));
  child.stdin.on("error", ignore("the hook closed its input")).end(body);
  let ending: Promise<void> | undefined;
  const end = (): void => {
    ending = endTree(Number(child.pid)).catch(ignore("the hook cannot be ended"));
  };
  stop.addEventListener("abort", end);
  child.once("exit", () => {
    stop.removeEventListener("abort", end);
    setTimeout(() => [child.stdin, ...pipes].map((pipe) => pipe.destroy()), LAST_OUTPUT_MS).unref();
  });
  const [status, signal] = await once(child, "close");
  await ending;
  if (status === 0 && !ending) return undefined;
  return { problem: signal ? `was ended by ${signal}` : `exited with status ${status}`, output };
}

/** The answer's body is not read, since a server may repeat the path in it. */
async function post({ env }: Host, url: string, body: string, signal: AbortSignal) {
  const headers = { "content-type": "application/json" };
  const response = await proxiedFetch(env, url, { method: "POST", headers, body, signal, redirect: "manual" });
  await response.body?.cancel().catch(ignore("the status is the whole answer"));
  return response.ok ? undefined : { problem: `answered ${response.status}`, output: "" };
}

function describe({ url }: Hook, error: unknown): string {
  if (url === undefined) return `could not start (${errorCode(error) ?? explain(error).code})`;
  const reason = error instanceof SlipwayError ? error.message : errorCode(rootCause(error));
  return `could not be reached (${reason || "no reply"})`;
}

/** Returns what went wrong, as the rest of a sentence about the hook. */
export async function callHook(host: Host, hook: Hook, body: string, call: Call): Promise<string | undefined> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, hook.timeout);
  call.signal?.addEventListener("abort", abort);
  try {
    const failure = await (hook.url === undefined
      ? run(host, hook.run ?? [], body, call, stop.signal)
      : post(host, hook.url, body, stop.signal)
    ).catch((error: unknown) => ({ problem: describe(hook, error), output: "" }));
    if (!failure) return undefined;
    const problem = stop.signal.aborted ? `timed out after ${formatDuration(hook.timeout)}` : failure.problem;
    return problem + lastLines(failure.output);
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener("abort", abort);
  }
}
