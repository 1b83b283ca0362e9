// The outbox as commands see it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { summonRunner } from "../../runner-client/summon.ts";
import { runnerRecord } from "../../store/processes/runner.ts";
import { dueReports, reportById } from "../../store/queue/reports.ts";
import type { Submission } from "../../store/queue/submissions.ts";

const PATIENCE_MS = 10 * SECOND;

export interface ReportsBehind {
  /** The requests that have not been told their submission's state. */
  readonly requests: readonly number[];
  /** `null` while no attempt has failed. */
  readonly reason: string | null;
}

export function reportsBehind(host: Host, rigId: number): ReportsBehind | null {
  const due = dueReports(host).filter((report) => report.rigId === rigId);
  if (due.length === 0) return null;
  const reason = due.findLast(({ reportError }) => reportError !== null)?.reportError ?? null;
  return { requests: [...new Set(due.map(({ request }) => request))], reason };
}

/** Gives the runner a moment to tell a verdict, so that a script finds it on the forge. */
export async function awaitReport(
  host: Host,
  { id }: Submission,
  limitMs: number,
  signal?: AbortSignal,
): Promise<void> {
  const deadline = performance.now() + Math.min(limitMs, PATIENCE_MS);
  for (let isFirst = true; ; isFirst = false) {
    const report = reportById(host, id);
    if (!report || report.told === report.news || signal?.aborted) return;
    const isStopped = runnerRecord(host).stoppedAt !== null;
    if (isFirst && !isStopped) summonRunner(host);
    if (isStopped || performance.now() >= deadline) {
      const reason = report.reportError ?? (isStopped ? "The runner was stopped." : "The forge has not answered yet.");
      return host.warn(`The report to request ${report.request} is behind; \`slipway status\` follows it. ${reason}`);
    }
    await sleep(25);
  }
}
