import type { Host } from "../../host/host.ts";
import { HOUR } from "../../host/values/duration.ts";
import { type Ending, endingsSince } from "../../store/queue/history.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import { type CheckStats, checkStats } from "./check-stats.ts";
import { percentile } from "./percentile.ts";

const MOST_DAYS_BY_HOUR = 2;

interface Figures {
  readonly landed: number;
  readonly failed: number;
  /** From submitting to landing or failing. `null` when none did. */
  readonly waitP50Ms: number | null;
}

export interface Stats extends Figures {
  readonly rig: string;
  readonly days: number;
  /** When the first bucket starts. */
  readonly since: string;
  readonly bucket: "hour" | "day";
  readonly conflicts: number;
  readonly waitP95Ms: number | null;
  /** The slowest first. */
  readonly checks: readonly CheckStats[];
  /** Oldest first. The last bucket is still filling. */
  readonly series: readonly (Figures & { readonly at: string })[];
}

/** By this machine's calendar, in which a day need not have 24 hours. */
function bucketStarts(bucket: Stats["bucket"], days: number): number[] {
  const now = new Date();
  const hour = now.getTime() - (now.getMinutes() * 60 + now.getSeconds()) * 1000 - now.getMilliseconds();
  const startOf = (ago: number): number =>
    bucket === "hour" ? hour - ago * HOUR : new Date(now.getFullYear(), now.getMonth(), now.getDate() - ago).getTime();
  return Array.from({ length: bucket === "hour" ? days * 24 : days }, (_, ago) => startOf(ago)).reverse();
}

const countOf = (endings: readonly Ending[], wanted: Ending["state"]): number =>
  endings.filter(({ state }) => state === wanted).length;

/** An included item never queued, and a record that `doctor` rebuilt has only one time. */
const waitsOf = (endings: readonly Ending[]): number[] =>
  endings
    .filter(({ state, includedIn }) => (state === "landed" || state === "failed") && includedIn === null)
    .map(({ createdAt, endedAt }) => endedAt - createdAt)
    .filter((ms) => ms > 0);

const figuresOf = (endings: readonly Ending[]): Figures => ({
  landed: countOf(endings, "landed"),
  failed: countOf(endings, "failed"),
  waitP50Ms: percentile(waitsOf(endings), 50),
});

export async function gateStats(host: Host, rig: Rig, days: number): Promise<Stats> {
  const bucket = days <= MOST_DAYS_BY_HOUR ? "hour" : "day";
  const buckets = bucketStarts(bucket, days).map((at) => ({ at, endings: [] as Ending[] }));
  const since = buckets[0]?.at ?? Date.now();
  const endings = endingsSince(host, rig.id, since);
  for (const ending of endings) buckets.findLast(({ at }) => at <= ending.endedAt)?.endings.push(ending);
  return {
    rig: rig.name,
    days,
    since: new Date(since).toISOString(),
    bucket,
    ...figuresOf(endings),
    waitP95Ms: percentile(waitsOf(endings), 95),
    conflicts: countOf(endings, "conflict"),
    checks: await checkStats(host, rig.id, since),
    series: buckets.map(({ at, endings }) => ({ at: new Date(at).toISOString(), ...figuresOf(endings) })),
  };
}
