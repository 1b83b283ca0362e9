// Wakes each command that waits when there is news for it, and no other. Their side is `runner-client/wake-ups.ts`.
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { PROGRESS_MS, progressOf } from "../gate/submissions/wait.ts";
import { ignore, logIgnored } from "../host/debug.ts";
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { byShortPath, socketOf, type Topic } from "../runner-client/wake-ups.ts";
import { onWrite } from "../store/database/database.ts";
import { revision } from "../store/database/revision.ts";
import { stillInLine } from "../store/queue/line.ts";
import { submissionById } from "../store/queue/submissions.ts";

interface Waiter {
  readonly socket: Socket;
  /** `undefined` until it has said. */
  topic?: Topic;
  /** The progress that it was last woken for. */
  progress?: string;
}

export interface Waiters {
  isAnyone(): boolean;
  /** Looks for what other processes wrote. With `hasOtherNews`, progress may differ though the store is the same. */
  tend(hasOtherNews: boolean): void;
  /** Call it while the runner's lock is held: the next runner's socket has the same path. */
  close(): void;
}

/** One that has not read its last wake-up needs no other. */
function wake({ socket }: Waiter): void {
  if (socket.writableLength === 0) socket.write(".");
}

export function serveWaiters(host: Host): Waiters {
  const waiters = new Set<Waiter>();
  let seen: string | undefined;
  let isLookDue = false;
  let progressTimer: NodeJS.Timeout | undefined;

  /** What the runner cannot read, each waiter finds out and reports for itself. */
  function orWakeAll(look: () => void): void {
    try {
      if (waiters.size > 0) look();
    } catch (error) {
      logIgnored("the waiters read the store themselves", error);
      for (const waiter of waiters) wake(waiter);
    }
  }

  function tellProgress(): void {
    for (const waiter of waiters) {
      const submission = typeof waiter.topic === "number" && submissionById(host, waiter.topic);
      if (!submission) continue;
      const progress = JSON.stringify(progressOf(host, submission));
      if (progress !== waiter.progress) wake(waiter);
      waiter.progress = progress;
    }
  }

  /** A verdict is told at once, with one query for all. Progress costs several for each waiter, so it can wait. */
  function tellVerdicts(): void {
    const now = revision(host);
    if (now === seen) return;
    seen = now;
    const ids = [...waiters].flatMap(({ topic }) => (typeof topic === "number" ? topic : []));
    const inLine = new Set<Topic>(stillInLine(host, ids));
    for (const waiter of waiters) if (waiter.topic !== undefined && !inLine.has(waiter.topic)) wake(waiter);
    progressTimer ??= setTimeout(() => {
      progressTimer = undefined;
      orWakeAll(tellProgress);
    }, PROGRESS_MS);
  }

  /** In a microtask, which runs only once the transaction has ended. */
  function lookSoon(): void {
    if (isLookDue) return;
    isLookDue = true;
    queueMicrotask(() => {
      isLookDue = false;
      orWakeAll(tellVerdicts);
    });
  }

  function admit(socket: Socket): void {
    const waiter: Waiter = { socket };
    waiters.add(waiter);
    socket.on("error", ignore("a waiter may be killed")).on("close", () => waiters.delete(waiter));
    socket.once("data", (line) => {
      waiter.topic = Number(line.toString()) || "all";
      // It looks once more, so nothing is lost between its last look and this moment.
      wake(waiter);
    });
  }

  const warn = (error: unknown): void =>
    host.warn(`The runner cannot wake the commands that wait, so they poll: ${explain(error).message}`);
  const server = createServer(admit).on("error", warn);
  try {
    rmSync(socketOf(host), { force: true });
    byShortPath(socketOf(host), (path) => server.listen(path));
  } catch (error) {
    warn(error);
  }
  const stopListening = onWrite(lookSoon);
  return {
    isAnyone: () => waiters.size > 0,
    tend(hasOtherNews) {
      if (hasOtherNews) seen = undefined;
      lookSoon();
    },
    close() {
      stopListening();
      clearTimeout(progressTimer);
      if (server.listening) rmSync(socketOf(host), { force: true });
      server.close();
      for (const { socket } of waiters) socket.destroy();
      waiters.clear();
    },
  };
}
