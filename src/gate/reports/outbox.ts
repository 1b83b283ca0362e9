import { ForgePaused } from "../../forges/errors.ts";
import { mapLimited } from "../../host/concurrency.ts";
import { ignore } from "../../host/debug.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../host/values/duration.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import { dueReports, type Report, reportById, updateReport } from "../../store/queue/reports.ts";

/** How long an outage keeps a runner alive. The next runner takes up what is left. */
const STAY_MS = HOUR;
/** A report that still fails this long after its submission ended is dropped. */
const KEEP_MS = 7 * DAY;

interface Retry {
  readonly news: Report["news"];
  readonly at: number;
  readonly delayMs: number;
  readonly since: number;
  /** An outage passes by itself. A weak token does not, and the next runner may have a better one. */
  readonly isOutage: boolean;
}

/** Sends the reports that are due, beside the queues and each rig on its own. */
export class Outbox {
  readonly #sending = new Map<number, Promise<void>>();
  readonly #retries = new Map<number, Retry>();
  #isClosed = false;

  constructor(readonly host: Host) {}

  get isSending(): boolean {
    return this.#sending.size > 0;
  }

  /** Whether the runner should stay. A retry alone is no reason to. */
  get isBusy(): boolean {
    return dueReports(this.host).some((report) => {
      const retry = this.#retryOf(report);
      return !retry || (retry.isOutage && performance.now() - retry.since < STAY_MS);
    });
  }

  #retryOf({ id, news }: Report): Retry | undefined {
    const retry = this.#retries.get(id);
    return retry?.news === news ? retry : undefined;
  }

  tend(): void {
    const ready = dueReports(this.host).filter((report) => (this.#retryOf(report)?.at ?? 0) <= performance.now());
    for (const rigId of new Set(ready.map((report) => report.rigId))) {
      if (this.#sending.has(rigId)) continue;
      const reports = ready.filter((report) => report.rigId === rigId);
      const sending = this.#send(rigId, reports).catch((error: unknown) => this.host.warn(explain(error).message));
      this.#sending.set(
        rigId,
        sending.finally(() => this.#sending.delete(rigId)),
      );
    }
  }

  async #send(rigId: number, reports: readonly Report[]): Promise<void> {
    const { host } = this;
    const [{ deliver, isOutage }, { requireForge }] = await Promise.all([
      import("./deliver.ts"),
      import("../../forges/open.ts"),
    ]);
    const opening = bindRegistered(host, rigId).then(async (binding) => ({
      binding,
      forge: await requireForge(binding, "poll"),
    }));
    await opening.catch(ignore("each report says that the forge did not open"));
    let outage: unknown;
    // One request's reports go in order, so an older one never overtakes a newer.
    await mapLimited([...new Set(reports.map(({ request }) => request))], 4, async (request) => {
      for (const { id } of reports.filter((report) => report.request === request)) {
        const report = this.#isClosed ? undefined : reportById(host, id);
        if (!report) continue;
        try {
          if (outage) throw outage;
          const { binding, forge } = await opening;
          await deliver(binding, forge, report);
          this.#markTold(report);
        } catch (error) {
          if (isOutage(error)) outage = error;
          this.#postpone(
            report,
            clip(oneLine(explain(error).message), 500),
            isOutage(error),
            error instanceof ForgePaused,
          );
        }
      }
    });
  }

  #markTold({ id, news }: Report): void {
    this.#retries.delete(id);
    updateReport(this.host, id, { told: news, reportError: null });
  }

  #postpone(report: Report, reason: string, isOutage: boolean, isPaused: boolean): void {
    const { id, news, request, endedAt, reportError } = report;
    const isStale = endedAt !== null && Date.now() - endedAt > KEEP_MS;
    if (isStale || reason !== reportError)
      this.host.warn(`The report to request ${request} ${isStale ? "is dropped" : "is behind"}: ${reason}`);
    const last = this.#retryOf(report);
    // A refusal costs a counted call for each report, and seldom passes.
    const [growth, longestMs] = isOutage ? [2, MINUTE] : [4, HOUR];
    const delayMs = last ? Math.min(last.delayMs * growth, longestMs) : SECOND;
    this.#retries.set(id, {
      news,
      at: performance.now() + delayMs,
      delayMs,
      // A pause has an end, and the runner stays for it.
      since: last && !isPaused ? last.since : performance.now(),
      isOutage,
    });
    if (isStale) this.#markTold(report);
    else updateReport(this.host, id, { reportError: reason });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#sending.values());
  }
}
