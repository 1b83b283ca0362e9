// Read from the trials, which are kept for good. Verdicts and logs are not.
import { setImmediate as nextTurn } from "node:timers/promises";
import { TOOLCHAIN } from "../../checks/policy/types.ts";
import type { Host } from "../../host/host.ts";
import { type Database, database } from "../../store/database/database.ts";
import { trialsEndedSince } from "../../store/queue/history.ts";
import { type TrialRecord, trialById } from "../../store/queue/trials.ts";
import { percentile } from "./percentile.ts";

export interface CheckStats {
  readonly name: string;
  /** Those that passed or failed. */
  readonly runs: number;
  readonly failed: number;
  readonly reused: number;
  /** The trials in which it ran and was found flaky. */
  readonly flaky: number;
  /** `null` when it was only reused. */
  readonly medianMs: number | null;
}

interface Tally {
  readonly since: number;
  readonly trials: Set<number>;
  readonly checks: Map<string, { readonly durations: number[]; failed: number; reused: number; flaky: number }>;
}

/** Each rig's last tally. A trial that has ended never changes, so a server that is asked again reads only new ones. */
const tallies = new WeakMap<Database, Map<number, Tally>>();

function tallyFor(host: Host, rigId: number, since: number): Tally {
  const byRig = tallies.get(database(host)) ?? new Map<number, Tally>();
  const last = byRig.get(rigId);
  const tally: Tally = last?.since === since ? last : { since, trials: new Set(), checks: new Map() };
  tallies.set(database(host), byRig.set(rigId, tally));
  return tally;
}

function add({ trials, checks }: Tally, { id, runs, flaky }: TrialRecord): void {
  trials.add(id);
  const suspects = new Set(flaky);
  for (const { step, verdict, durationMs } of runs) {
    if (step === TOOLCHAIN || !["passed", "failed", "reused"].includes(verdict)) continue;
    const check = checks.get(step) ?? { durations: [], failed: 0, reused: 0, flaky: 0 };
    checks.set(step, check);
    if (verdict === "reused") {
      check.reused++;
      continue;
    }
    check.durations.push(Math.round(durationMs));
    if (verdict === "failed") check.failed++;
    if (suspects.delete(step)) check.flaky++;
  }
}

/** The slowest first. */
export async function checkStats(host: Host, rigId: number, since: number): Promise<CheckStats[]> {
  const tally = tallyFor(host, rigId, since);
  for (const id of trialsEndedSince(host, rigId, since)) {
    const trial = tally.trials.has(id) ? undefined : trialById(host, id);
    if (!trial) continue;
    add(tally, trial);
    // With many checks this takes seconds, in which a server must go on answering.
    if (tally.trials.size % 20 === 0) await nextTurn();
  }
  return [...tally.checks]
    .map(([name, { durations, ...counts }]) => ({
      name,
      runs: durations.length,
      ...counts,
      medianMs: percentile(durations, 50),
    }))
    .sort((a, b) => (b.medianMs ?? -1) - (a.medianMs ?? -1) || (a.name < b.name ? -1 : 1));
}
