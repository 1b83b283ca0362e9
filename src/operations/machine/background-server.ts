// A server that outlives the command that needed it. It is ended through the store, so no process id is ever guessed.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { EXIT, errorCode, fault, SlipwayError } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { startDetached } from "../../host/processes/own-processes.ts";
import { SECOND } from "../../host/values/duration.ts";
import { database } from "../../store/database/database.ts";
import { withLock } from "../../store/processes/locks.ts";
import { askServerToStop, runningServer, type Server } from "../../store/processes/server.ts";
import { DEFAULT_PORT } from "./port.ts";

const serverLog = (host: Host): string => join(host.paths.logs, "server.log");

async function startServer(host: Host, port: number): Promise<Server> {
  const args = [host.installation.entry, "serve", "--json", "--until-stop", "--port", String(port)];
  const child = startDetached(host, args, serverLog(host), "pipe");
  const answer = await new Promise<{ error?: Pick<SlipwayError, "code" | "message" | "hint"> } | undefined>(
    (resolve, reject) => {
      child.once("error", reject).once("close", () => resolve(undefined));
      if (child.stdout) createInterface({ input: child.stdout }).once("line", (line) => resolve(JSON.parse(line)));
    },
  );
  child.stdout?.destroy();
  child.unref();
  const server = runningServer(host);
  if (server) return server;
  if (answer?.error) {
    const { code, message, hint } = answer.error;
    throw new SlipwayError(EXIT.refused, code, message, hint);
  }
  throw fault("server_failed", `The server did not start; see ${serverLog(host)}.`, "Try `slipway serve`.");
}

/** This home's server, started if none runs. With no `port`, a free one stands in for a usual one that is taken. */
export function ensureServer(host: Host, port?: number): Promise<Server & { started: boolean }> {
  // Makes the home, with its private mode, before a lock goes into it.
  database(host);
  return withLock(host, "start-server", async () => {
    if (runningServer(host)?.stopping) await stopBackgroundServer(host);
    const running = runningServer(host);
    if (running) return { ...running, started: false };
    const server = await startServer(host, port ?? DEFAULT_PORT).catch((error: unknown) => {
      if (port === undefined && errorCode(error) === "port_taken") return startServer(host, 0);
      throw error;
    });
    return { ...server, started: true };
  });
}

export function backgroundServer(host: Host): Server | undefined {
  const server = runningServer(host);
  return server?.background ? server : undefined;
}

/** Returns the server that it ended. One that runs in someone's terminal is left to them. */
export async function stopBackgroundServer(host: Host): Promise<Server | undefined> {
  const server = backgroundServer(host);
  if (!server) return undefined;
  askServerToStop(host, server);
  for (const deadline = performance.now() + 30 * SECOND; performance.now() < deadline; await sleep(20))
    if (runningServer(host)?.pid !== server.pid) return server;
  const message = `The server, process ${server.pid}, has not ended; see ${serverLog(host)}.`;
  throw fault("server_busy", message, `\`kill -9 ${server.pid}\` loses nothing.`);
}

/** For the background server itself: resolves when it is asked to end, when its home is gone, or on `signal`. */
export async function untilStopped(host: Host, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && runningServer(host)?.stopping === false) await sleep(SECOND / 5);
}
