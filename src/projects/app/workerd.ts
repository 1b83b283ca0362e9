// Starts one workerd on a bundle. It takes no Host, so the browser check can call it inside the sandbox.

import { spawn } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { refusal } from "../../host/errors.ts";
import { makeFolder, realPath, uniqueName } from "../../host/files/files.ts";
import { SOCKET_PATH_BYTES } from "../../host/paths.ts";
import { fairClock, LATE, within } from "../../host/processes/fair-clock.ts";
import { formatDuration } from "../../host/values/duration.ts";
import { APP_LIMITS } from "./limits.ts";
import { writeConfig } from "./workerd-config.ts";

export interface WorkerdOptions {
  readonly bundle: string;
  readonly data: string;
  /** A folder for this process alone. */
  readonly scratch: string;
  readonly listen: "loopback" | { readonly socket: string };
  /** Puts a confining program before the command. It must keep paths, the current folder and descriptor 3. */
  readonly wrap?: (command: [binary: string, ...args: string[]]) => string[] | Promise<string[]>;
  /** Gets the app's console output, and workerd's own. */
  readonly log?: (text: string) => void;
}

export interface Workerd {
  /** It, or the program that confines it. */
  readonly pid: number;
  readonly port?: number;
  /** A spelling of the socket's path that is short enough to connect to. */
  readonly socket?: string;
  /** How it ended, once it has let go of its data. Never rejects. */
  readonly exited: Promise<string>;
  /** The end of its output. */
  output(): string;
  stop(): Promise<void>;
}

const OUTPUT_CHARACTERS = 2000;

/** Our end of stdin closes however this process dies, and the watcher then ends its own process group. */
const WATCHED = `ulimit -c 0; ulimit -d ${APP_LIMITS.memoryMib * 1024} 2>/dev/null; exec 4<&0
(read -r _ <&4; kill -9 0) >/dev/null 2>&1 3>&- &
exec "$@" 4<&- </dev/null`;

export async function workerdBinary(): Promise<string> {
  const { default: binary } = await import("workerd");
  return realPath(typeof binary === "string" ? binary : binary.default);
}

function shortened(socket: string, exited: Promise<string>): string {
  if (Buffer.byteLength(socket) <= SOCKET_PATH_BYTES) return socket;
  const link = `/tmp/slipway-${uniqueName()}.sock`;
  symlinkSync(socket, link);
  void exited.then(() => rmSync(link, { force: true }));
  return link;
}

export async function launchWorkerd(options: WorkerdOptions): Promise<Workerd> {
  const { listen, wrap = (command) => command, log } = options;
  const scratch = realPath(makeFolder(options.scratch));
  const socket = listen === "loopback" ? undefined : realPath(listen.socket);
  const args = writeConfig(realPath(options.bundle), realPath(makeFolder(options.data)), scratch);
  if (socket) rmSync(socket, { force: true });
  const address = socket ? `unix:${basename(socket)}` : "127.0.0.1:0";
  const command = await wrap([await workerdBinary(), ...args, `--socket-addr=http=${address}`, "--control-fd=3"]);
  const child = spawn("/bin/sh", ["-c", WATCHED, "sh", ...command], {
    cwd: socket ? makeFolder(dirname(socket)) : scratch,
    env: { NO_COLOR: "1" },
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });

  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-OUTPUT_CHARACTERS);
      log?.(text);
    });
  }
  const exited = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`could not be run (${error.message})`));
    child.on("close", (status, signal) => resolve(`ended with ${signal ?? `status ${status}`}`));
  });
  async function stop(): Promise<void> {
    child.stdin.destroy();
    await exited;
  }

  const { pid = 0 } = child;
  const ready = new Promise<{ port: number } | string>((resolve) => {
    child.stdio[3]?.on("data", (report: Buffer) => resolve({ port: Number(/"port":(\d+)/.exec(`${report}`)?.[1]) }));
    void exited.then(resolve);
  });
  const outcome = await within(fairClock(pid), APP_LIMITS.startMs, ready).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  const started = outcome === LATE ? `was not ready after ${formatDuration(APP_LIMITS.startMs)}` : outcome;
  if (typeof started === "string") {
    await stop();
    const message = `The app did not start: workerd ${started}.\n${output}`.trim();
    throw refusal("app_failed", message, "Correct the app, and land the change.");
  }
  return {
    ...(socket ? { socket: shortened(socket, exited) } : started),
    pid,
    exited,
    output: () => output.trim(),
    stop,
  };
}
