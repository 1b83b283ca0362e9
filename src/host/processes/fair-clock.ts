// Time limits that a busy machine does not use up. A program that loops gets the processor, and one that waits for
// ever sleeps: both use their time. One that is ready to run and is not run, waits for the disk or is stopped, does not.

import { availableParallelism } from "node:os";
import { fault } from "../errors.ts";
import { formatDuration, MINUTE } from "../values/duration.ts";
import { type Schedule, schedulesOf } from "./process-tree.ts";

/** The milliseconds that have counted so far. It must be read several times a second while they should count. */
export type FairClock = () => number;

const SAMPLE_MS = 200;
/** A longer gap between two readings means that this process was held back itself. */
const LONGEST_GAP_MS = 500;
const MOST_LOST_MS = 2 * MINUTE;

type Schedules = ReadonlyMap<number, Schedule>;

const UNBORN: Schedule = { state: "", ranMs: 0, waitedMs: 0, usedMs: 0 };

/**
 * Waits add up, since the processes wait for each other. The time that one of them computed always counts, and so does
 * their share of the whole machine: a program that keeps it busy itself has no excuse.
 */
function countedPart(elapsedMs: number, spent: readonly Omit<Schedule, "state">[]): number {
  const sum = (part: "waitedMs" | "usedMs"): number => spent.reduce((all, one) => all + Math.max(0, one[part]), 0);
  const computedMs = Math.max(sum("usedMs") / availableParallelism(), ...spent.map(({ ranMs }) => ranMs));
  return Math.min(Math.max(elapsedMs - sum("waitedMs"), computedMs), elapsedMs);
}

export function fairPart(elapsedMs: number, before: Schedules, after: Schedules): number {
  const spent = [...after].map(([pid, now]) => {
    const then = before.get(pid) ?? UNBORN;
    // The kernel adds a wait to the sum only once it is over.
    const isStillWaiting = now.state === "R" && then.state === "R" && now.ranMs === then.ranMs;
    const waitedMs = isStillWaiting || /[DT]/.test(now.state) ? elapsedMs : now.waitedMs - then.waitedMs;
    return { waitedMs, ranMs: now.ranMs - then.ranMs, usedMs: now.usedMs - then.usedMs };
  });
  return Math.min(countedPart(elapsedMs, spent), LONGEST_GAP_MS);
}

/** Whether processes have had under a quarter of the time since they began. For a limit too long to be sampled. */
export const wereStarved = (elapsedMs: number, now: Schedules): boolean =>
  countedPart(elapsedMs, [...now.values()]) < elapsedMs / 4;

/** For a process and all that it has started. A wait that is soon over looks at none of them. */
export function fairClock(root: number): FairClock {
  let [countedMs, sampledAt] = [0, performance.now()];
  let before: Schedules | undefined;
  return () => {
    const elapsedMs = performance.now() - sampledAt;
    if (elapsedMs < SAMPLE_MS) return countedMs;
    sampledAt += elapsedMs;
    const after = schedulesOf(root);
    if (before) countedMs += fairPart(elapsedMs, before, after);
    before = after;
    return countedMs;
  };
}

export const LATE = Symbol("late");

/** `LATE` once the work has had `ms` of the clock. Throws `machine_busy` once it has been held back for too long. */
export function within<T>(
  clock: FairClock,
  ms: number,
  work: Promise<T>,
  mostLostMs = MOST_LOST_MS,
): Promise<T | typeof LATE> {
  const [began, countedBefore] = [performance.now(), clock()];
  let timer: NodeJS.Timeout | undefined;
  const limit = new Promise<typeof LATE>((resolve, reject) => {
    timer = setInterval(() => {
      const usedMs = clock() - countedBefore;
      if (usedMs >= ms) resolve(LATE);
      else if (performance.now() - began - usedMs > mostLostMs) {
        const message = `This machine is too busy to judge the app: it held it back for over ${formatDuration(mostLostMs)}.`;
        // After a pause of this process, the answer may be waiting to be read.
        setImmediate(reject, fault("machine_busy", message, "Try again when it has less to do."));
      }
    }, SAMPLE_MS / 2);
  });
  return Promise.race([work, limit]).finally(() => clearInterval(timer));
}
