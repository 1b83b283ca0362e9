// Which of the requests that wait for the forge are read at one poll. Time is counted in polls, and there is no I/O.
import { STATUS_NAME } from "../../forges/forge.ts";
import type { Glance } from "../../forges/glance.ts";

/** A read that no news calls for is allowed once in this many polls, and `MOST_SAVED` of those can be saved up. */
const POLLS_FOR_READ = 4;
const MOST_SAVED = 4;
/** Without a glance, this many are read at each poll. */
const UNSEEN_READS = 3;
/** The gap between reads doubles to the first of these, or to the second where a glance shows all that is awaited. */
const [LONGEST_GAP, LONGEST_GAP_IN_SIGHT] = [8, 240];

export interface Waiter {
  readonly id: number;
  readonly head: string;
  /** The checks that its last read found pending. None if that read failed, or it waits for something else. */
  readonly names: readonly string[];
  /** When this wait began. Another value is another wait. */
  readonly since: number | undefined;
  readonly glance: Glance | undefined;
  /** Others wait behind it, so it is read first, and its gap does not grow. */
  readonly isPressing: boolean;
}

interface Memory {
  readonly since: Waiter["since"];
  readAt: number;
  gap: number;
  version?: string;
  outcome: string;
}

/** Empty until the checks may have a verdict. One of many that passes is no news. */
function sight(names: readonly string[], { checks, mergeStatus }: Glance): { outcome: string; isWhole: boolean } {
  const others = checks.filter(({ name }) => name !== STATUS_NAME);
  const named = (name: string) => others.filter((check) => check.name.toLowerCase() === name.toLowerCase());
  const isWhole = names.every((name) => named(name).length > 0);
  // What is awaited under another name, such as a whole pipeline, may be made of any of them.
  const telling = isWhole ? names.flatMap(named) : others;
  const isOver = telling.every(({ state }) => state !== "pending");
  const ended = telling.filter(({ state }) => isOver || state === "failure");
  const signs = ended.map(({ name, state }) => `${name} ${state}`).sort();
  return { outcome: String(mergeStatus && !isWhole ? [...signs, mergeStatus] : signs), isWhole };
}

/** Returns a function to call once for each poll, which gives the ids to read. Each was read just before it first came. */
export function takeTurns(): (waiters: readonly Waiter[]) => number[] {
  let memories = new Map<number, Memory>();
  let [poll, saved] = [0, MOST_SAVED];

  function assess({ id, head, names, since, glance, isPressing }: Waiter) {
    const known = memories.get(id);
    const memory: Memory = known && known.since === since ? known : { since, readAt: poll - 1, gap: 1, outcome: "" };
    const seen = glance && names.length > 0 ? sight(names, glance) : undefined;
    const version = glance && `${glance.head} ${glance.isOpen} ${glance.updatedAt}`;
    const isEdited = version !== (memory.version ?? `${head} true ${glance?.updatedAt}`);
    const hasNews = seen !== undefined && (isEdited || (seen.outcome !== "" && seen.outcome !== memory.outcome));
    if (seen) Object.assign(memory, { version, outcome: seen.outcome });
    const isInSight = seen?.isWhole && seen.outcome === "";
    const longest = isInSight ? LONGEST_GAP_IN_SIGHT : isPressing ? 1 : LONGEST_GAP;
    const age = poll - memory.readAt;
    const isRipe = age >= Math.min(memory.gap, LONGEST_GAP);
    // One in sight will have news, so the spare reads go first to those that will not.
    const lateness = isInSight ? age / longest : isPressing ? Number.MAX_SAFE_INTEGER : age / memory.gap;
    return { id, memory, hasNews, isSeen: seen !== undefined, isRipe, longest, lateness };
  }

  return (waiters) => {
    poll++;
    saved = Math.min(saved + 1 / POLLS_FOR_READ, MOST_SAVED);
    const all = waiters.map(assess).sort((one, other) => other.lateness - one.lateness);
    memories = new Map(all.map(({ id, memory }) => [id, memory]));
    const unseen = all.filter(({ isSeen }) => !isSeen);
    const spare = all.filter(({ isSeen, hasNews, isRipe }) => isSeen && !hasNews && isRipe).slice(0, Math.floor(saved));
    saved -= spare.length;
    const due = [...all.filter(({ hasNews }) => hasNews), ...unseen.slice(0, UNSEEN_READS), ...spare];
    for (const { memory, hasNews, longest } of due)
      Object.assign(memory, { readAt: poll, gap: hasNews ? 1 : Math.min(2 * memory.gap, longest) });
    return due.map(({ id }) => id);
  };
}
