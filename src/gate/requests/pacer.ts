// Polls the forge once for all of a queue's requests that wait for it, and says which to read again.
import { pollDelay } from "../../forges/budget.ts";
import { glanceAt } from "../../forges/glance.ts";
import { connectTo } from "../../forges/open.ts";
import { type Site, siteOf } from "../../forges/site.ts";
import { logIgnored } from "../../host/debug.ts";
import { SECOND } from "../../host/values/duration.ts";
import type { Binding } from "../../rigs/binding.ts";
import { type Submission, setAwaiting, submissionById } from "../../store/queue/submissions.ts";
import { awaitedPause } from "./cards.ts";
import { isOverdue } from "./standing.ts";
import { takeTurns } from "./turns.ts";

export interface Pacer {
  /** It has just been read, and still waits. */
  rest(id: number, forge: { binding: Binding; site: Site | undefined }): void;
  close(): void;
}

export function openPacer(onDue: (id: number) => void): Pacer {
  const resting = new Set<number>();
  /** Also those that are being read. */
  const waiting = new Set<number>();
  /** What each waited for before a pause. */
  const before = new Map<number, string | null>();
  const turns = takeTurns();
  let binding: Binding;
  let [pollMs, delayMs] = [15 * SECOND, 0];
  let timer: NodeJS.Timeout | undefined;
  let isClosed = false;

  function stillWaiting(): Submission[] {
    return [...waiting].flatMap((id) => {
      const submission = submissionById(binding.host, id);
      if (submission?.endedAt === null && submission.awaiting !== null) return [submission];
      waiting.delete(id);
      before.delete(id);
      return [];
    });
  }

  /** Returns the ids that are due. */
  async function poll(): Promise<number[]> {
    const { host, git } = binding;
    const site = await siteOf(binding);
    if (!site) return [...resting];
    const connection = await connectTo(host, git, site, "poll");
    const numbers = stillWaiting().flatMap(({ request }) => request ?? []);
    const glances = await glanceAt(connection, numbers);
    if (isClosed) return [];
    delayMs = pollDelay(connection.budget, site.pollMs);
    const [open, pause] = [stillWaiting(), connection.budget?.inForce("all")];
    const left = [...resting].filter((id) => !waiting.has(id));
    for (const { id, awaiting } of open.filter(({ id }) => resting.has(id))) {
      const words = pause ? awaitedPause(pause) : (before.get(id) ?? awaiting);
      if (!pause) before.delete(id);
      else if (!before.has(id)) before.set(id, awaiting);
      if (words !== awaiting) setAwaiting(host, id, words);
    }
    if (pause) return left;
    const waiters = open.map(({ id, head, request, awaitedChecks, lineage }) => ({
      id,
      head: lineage.moves?.at(-1)?.commit ?? head,
      names: awaitedChecks?.names ?? [],
      since: awaitedChecks?.since,
      // While one is being read, its news keeps for the next poll.
      glance: resting.has(id) ? glances.get(request ?? 0) : undefined,
      isPressing: lineage.hasTurn === true,
    }));
    const overdue = open.filter(({ awaitedChecks }) => awaitedChecks?.names.length && isOverdue(awaitedChecks, site));
    return [...left, ...turns(waiters), ...overdue.map(({ id }) => id)];
  }

  async function ring(): Promise<void> {
    const due = await poll().catch((error: unknown) => {
      logIgnored("each request's own read says what is wrong", error);
      return [...resting];
    });
    timer = undefined;
    for (const id of due) if (resting.delete(id)) onDue(id);
    setTimer();
  }

  function setTimer(): void {
    if (!isClosed && resting.size > 0) timer ??= setTimeout(ring, Math.max(pollMs, delayMs));
  }

  return {
    rest(id, forge) {
      [binding, pollMs] = [forge.binding, forge.site?.pollMs ?? pollMs];
      resting.add(id);
      waiting.add(id);
      setTimer();
    },
    close() {
      isClosed = true;
      clearTimeout(timer);
    },
  };
}
