// The runner's watch over the changes whose requests wait, so that none of them needs a conductor meanwhile.
import { pollDelay, SLOWDOWN } from "../../forges/budget.ts";
import { connectTo, openForge } from "../../forges/open.ts";
import { siteOf } from "../../forges/site.ts";
import { logIgnored } from "../../host/debug.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import { wakeRunner } from "../../runner-client/summon.ts";
import { type Change, noteForgeWait } from "../../store/apps/changes.ts";
import { submissionById } from "../../store/queue/submissions.ts";
import { standingOf, waitAfter, waitAtGate } from "./standing.ts";

/** After so many polls without news, the pause grows by one `poll`. */
const POLLS_PER_STEP = 20;

interface Pace {
  dueAt: number;
  pollMs: number;
  quietPolls: number;
}

export function watchRequests(host: Host): (change: Change) => Promise<void> {
  const paces = new Map<number, Pace>();

  /** `null` when a conductor has something to do, if only to say what is wrong. */
  async function poll(change: Change, pace: Pace): Promise<string | null> {
    try {
      const binding = await bindRegistered(host, change.rigId);
      const site = await siteOf(binding);
      if (!site) return null;
      const connection = await connectTo(host, binding.git, site, "poll");
      const slowdown = Math.min(SLOWDOWN, 1 + Math.floor(pace.quietPolls++ / POLLS_PER_STEP));
      pace.pollMs = Math.max(pollDelay(connection.budget, site.pollMs), slowdown * site.pollMs);
      const [forge, { offer }] = [await openForge(connection), change];
      // The work is still to be offered, so any answer will do.
      if (!offer || offer.isBehind) return await forge.account().then(() => null);
      const standing = await standingOf(binding, forge, change, offer);
      return standing.kind === "waiting" ? standing.words : null;
    } catch (error) {
      logIgnored("a change's request could not be read", error);
      return waitAfter(error);
    } finally {
      pace.dueAt = performance.now() + pace.pollMs;
    }
  }

  return async (change) => {
    const { id, submissionId, forgeWait } = change;
    const submission = submissionId === null ? undefined : submissionById(host, submissionId);
    const pace = paces.get(id) ?? { dueAt: 0, pollMs: 15 * SECOND, quietPolls: 0 };
    paces.set(id, pace);
    if (!submission && performance.now() < pace.dueAt) return;
    const words = submission ? waitAtGate(submission) : await poll(change, pace);
    if (words === forgeWait) return;
    pace.quietPolls = 0;
    noteForgeWait(host, id, words);
    if (words === null) wakeRunner(host);
  };
}
