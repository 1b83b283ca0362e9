// The socket on which the runner wakes the commands that wait. It carries no facts: a waiter reads those in the store.
// Unlike a file watch it counts against no limit of the user's, and it closes however the runner dies.
import { rmSync, symlinkSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { basename, dirname, join } from "node:path";
import { ignore, logIgnored } from "../host/debug.ts";
import { uniqueName } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { SOCKET_PATH_BYTES } from "../host/paths.ts";
import { SECOND } from "../host/values/duration.ts";

/** A submission's id, or every write to the store. A waiter sends it as its only line. */
export type Topic = number | "all";

/** A waiter looks this often even so, in case the runner hangs or a wake-up was missed. */
export const LONGEST_SLEEP_MS = 30 * SECOND;

export const socketOf = (host: Host): string => join(host.paths.runner, "waiters.sock");

/** `use` must bind or connect before it returns, as Node does for a path. */
export function byShortPath<T>(socket: string, use: (path: string) => T): T {
  if (Buffer.byteLength(socket) <= SOCKET_PATH_BYTES) return use(socket);
  const link = `/tmp/slipway-${uniqueName()}`;
  symlinkSync(dirname(socket), link);
  try {
    return use(join(link, basename(socket)));
  } finally {
    rmSync(link);
  }
}

export interface WakeUps {
  /** Resolves when there may be news, and after `limitMs` at the latest. */
  next(limitMs?: number): Promise<void>;
  /** Ends the present sleep, or the next one. */
  wake(): void;
  close(): void;
}

/** While no runner answers, as when one is starting, each sleep is short: from 3 ms at first to 200 ms. */
export function wakeUpsFor(host: Host, topic: Topic, signal?: AbortSignal): WakeUps {
  const startedAt = performance.now();
  let socket: Socket | undefined;
  let isHeard = false;
  let hasNews = false;
  let endSleep = (): void => {};

  function wake(): void {
    hasNews = true;
    endSleep();
  }

  function call(): void {
    socket = byShortPath(socketOf(host), (path) => connect(path))
      .on("error", ignore("the waiter polls until a runner answers"))
      .on("data", () => {
        isHeard = true;
        wake();
      })
      .on("close", () => {
        if (isHeard) wake();
        [socket, isHeard] = [undefined, false];
      });
    socket.write(`${topic}\n`);
  }

  signal?.addEventListener("abort", wake);
  return {
    wake,
    async next(limitMs = LONGEST_SLEEP_MS) {
      try {
        if (!socket) call();
      } catch (error) {
        logIgnored("the waiter polls until a runner answers", error);
      }
      if (!hasNews) {
        const longest = isHeard ? LONGEST_SLEEP_MS : Math.min(3 + (performance.now() - startedAt) / 100, 200);
        let timer: NodeJS.Timeout | undefined;
        await new Promise<void>((resolve) => {
          endSleep = resolve;
          timer = setTimeout(resolve, Math.max(1, Math.min(limitMs, longest)));
        });
        clearTimeout(timer);
      }
      hasNews = false;
    },
    close() {
      signal?.removeEventListener("abort", wake);
      socket?.destroy();
    },
  };
}
