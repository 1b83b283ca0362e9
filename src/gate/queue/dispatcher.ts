import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import type { Host } from "../../host/host.ts";
import { openChecks, queueSummaries } from "../../store/queue/submissions.ts";
import { preview } from "../candidates/preview.ts";
import { Queue } from "./queue.ts";
import { Slots } from "./slots.ts";

/** Keeps a queue for every target that has submissions, and a preview for every open `check`. */
export class Dispatcher {
  readonly slots: Slots;
  readonly #queues = new Map<string, { queue: Queue; version: string }>();
  readonly #previews = new Map<number, { abort: AbortController; done: Promise<void> }>();

  constructor(
    readonly host: Host,
    readonly planBuiltIns: PlanBuiltIns,
    isRetiring?: () => boolean,
  ) {
    this.slots = new Slots(isRetiring);
  }

  get isBusy(): boolean {
    return (
      !this.slots.isIdle || this.#previews.size > 0 || [...this.#queues.values()].some(({ queue }) => queue.isBusy)
    );
  }

  /** Reads the store, and wakes what has changed. */
  refresh(): void {
    const { host, slots } = this;
    const isRetiring = slots.isRetiring();
    const versions = new Map<string, string>();
    for (const { rigId, target, paused, version } of queueSummaries(host)) {
      const key = `${rigId} ${target}`;
      versions.set(key, version);
      const queue = this.#queues.get(key)?.queue;
      if (!queue && isRetiring) continue;
      if (!queue)
        this.#queues.set(key, { queue: new Queue(host, rigId, target, slots, this.planBuiltIns), version: "" });
      // A pause that begins and ends between two reads leaves the version as it was.
      else if (queue.isResting && !paused) queue.wake();
    }
    for (const [key, entry] of this.#queues) {
      const version = versions.get(key);
      if (version === undefined && !entry.queue.isBusy) {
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
    const open = openChecks(this.host);
    for (const [id, { abort }] of this.#previews) if (!open.some((check) => check.id === id)) abort.abort();
    if (isRetiring) return;
    for (const submission of open.filter(({ id }) => !this.#previews.has(id))) {
      const abort = new AbortController();
      const done = preview(this.host, submission, this.slots, abort.signal, this.planBuiltIns);
      this.#previews.set(submission.id, { abort, done: done.finally(() => this.#previews.delete(submission.id)) });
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
