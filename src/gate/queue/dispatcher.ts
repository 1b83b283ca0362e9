import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import type { Host } from "../../host/host.ts";
import { queueSummaries } from "../../store/queue/line.ts";
import { openChecks } from "../../store/queue/submissions.ts";
import { openWarmUps } from "../../store/queue/warm-ups.ts";
import { preview } from "../candidates/preview.ts";
import { runWarmUp } from "../warming/warm-up.ts";
import { openQueue, type Queue } from "./driver.ts";
import { Slots } from "./slots.ts";

/** Keeps a queue for every target that has submissions, and a preview for every open `check` and `warm`. */
export class Dispatcher {
  readonly slots: Slots;
  readonly #queues = new Map<string, { queue: Queue; version: string }>();
  readonly #previews = new Map<string, { abort: AbortController; done: Promise<void> }>();

  constructor(
    readonly host: Host,
    readonly planBuiltIns: PlanBuiltIns,
    isRetiring?: () => boolean,
  ) {
    this.slots = new Slots(isRetiring);
  }

  get isBusy(): boolean {
    return (
      !this.slots.isIdle || this.#previews.size > 0 || [...this.#queues.values()].some(({ queue }) => queue.isBusy())
    );
  }

  /** Reads the store, and wakes what has changed. */
  refresh(): void {
    const { host, slots } = this;
    const isRetiring = slots.isRetiring();
    const versions = new Map<string, string>();
    for (const { rigId, target, paused, version, hasMessages } of queueSummaries(host)) {
      const key = `${rigId} ${target}`;
      versions.set(key, version);
      const queue = this.#queues.get(key)?.queue;
      if (!queue && isRetiring) continue;
      if (!queue)
        this.#queues.set(key, { queue: openQueue(host, rigId, target, slots, this.planBuiltIns), version: "" });
      // A pause that begins and ends between two reads leaves the version as it was.
      else if (hasMessages || (queue.isResting() && !paused)) queue.wake();
    }
    for (const [key, entry] of this.#queues) {
      const version = versions.get(key);
      if (version === undefined && !entry.queue.isBusy()) {
        this.#queues.delete(key);
        void entry.queue.close();
      } else if (version !== entry.version) {
        entry.version = version ?? "";
        entry.queue.wake();
      }
    }
    this.#refreshPreviews(isRetiring);
    slots.dispatch();
  }

  #refreshPreviews(isRetiring: boolean): void {
    const { host, slots, planBuiltIns } = this;
    const open = new Map<string, (signal: AbortSignal) => Promise<void>>();
    for (const check of openChecks(host))
      open.set(`check ${check.id}`, (signal) => preview(host, check, slots, signal, planBuiltIns));
    for (const warmUp of openWarmUps(host))
      open.set(`warm ${warmUp.id}`, (signal) => runWarmUp(host, warmUp, slots, signal, planBuiltIns));
    for (const [name, { abort }] of this.#previews) if (!open.has(name)) abort.abort();
    for (const [name, run] of isRetiring ? [] : open) {
      if (this.#previews.has(name)) continue;
      const abort = new AbortController();
      this.#previews.set(name, { abort, done: run(abort.signal).finally(() => this.#previews.delete(name)) });
    }
  }

  async close(): Promise<void> {
    const previews = [...this.#previews.values()];
    for (const { abort } of previews) abort.abort();
    await Promise.all([
      ...previews.map(({ done }) => done),
      ...[...this.#queues.values()].map(({ queue }) => queue.close()),
    ]);
    await this.slots.drained();
  }
}
