// A model that is a program: the prompt on stdin, the reply on stdout. It has the user's own rights.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { ignore } from "../../host/debug.ts";
import { refusal } from "../../host/errors.ts";
import type { Environment, Host } from "../../host/host.ts";
import { kill } from "../../host/processes/own-processes.ts";
import { oneLine } from "../../host/values/text.ts";
import { locate } from "../agents/program.ts";
import { modelFailed, REPLY_LIMIT, TOO_LONG } from "./reply.ts";

interface Call {
  readonly label: string;
  readonly command: readonly string[];
  readonly env: Environment;
  readonly prompt: string;
  readonly signal: AbortSignal;
}

const LAST_WORDS = 600;
/** Descriptor 3 closes when Slipway dies, however it dies. The watcher then ends the model's process group. */
const WATCHED = '(read -r _ <&3; kill -9 0) & exec "$@" 3<&-';

export function locateCommand(host: Host, command: readonly string[]): string[] {
  const [program = "", ...args] = locate(host, host.env.PATH ?? "", command);
  if (isAbsolute(program)) return [program, ...args];
  const message = `The model's program ${oneLine(program)} is a relative path, and a model runs in an empty folder.`;
  throw refusal("bad_settings", message, `Give its absolute path under [model] in ${host.paths.settings}.`);
}

async function runIn(cwd: string, { label, command, env, prompt, signal }: Call): Promise<string> {
  const child = spawn("/bin/sh", ["-c", WATCHED, "sh", ...command], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  const chunks: Buffer[] = [];
  let size = 0;
  let complaint = "";
  const endGroup = (): void => void (child.pid && kill(-child.pid));
  const giveUp = (): void => {
    endGroup();
    child.stdout.destroy();
    child.stderr.destroy();
  };
  child.stdout.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > REPLY_LIMIT) giveUp();
    else chunks.push(chunk);
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-LAST_WORDS);
  });
  // A program may answer without reading its input.
  child.stdin.on("error", ignore("the model closed its input")).end(prompt);
  child.on("exit", endGroup);
  signal.addEventListener("abort", giveUp);
  const [status, ending] = await once(child, "close").finally(() => signal.removeEventListener("abort", giveUp));
  signal.throwIfAborted();
  if (size > REPLY_LIMIT) throw modelFailed(label, `${TOO_LONG}.`);
  if (status === 0) return Buffer.concat(chunks).toString();
  const how = status === null ? `was ended by ${ending}` : `exited with status ${status}`;
  throw modelFailed(label, complaint.trim() ? `${how}: ${complaint.trim()}` : `${how}.`);
}

/** Runs in an empty folder outside the Slipway home, so a model that is also an agent finds no repository to act on. */
export async function askCommand(call: Call): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "slipway-model-"));
  try {
    return await runIn(folder, call);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
