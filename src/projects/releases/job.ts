import type { Job } from "../../gate/job.ts";
import { withLandingLock } from "../../gate/landing/lock.ts";
import { reconcile } from "../../gate/landing/reconcile.ts";
import type { Slots } from "../../gate/queue/slots.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { isRecent, MINUTE, SECOND } from "../../host/values/duration.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import { wakeRunner } from "../../runner-client/summon.ts";
import { dueReleases } from "../../store/apps/releases.ts";
import { unsettledRollbacks } from "../../store/queue/generations.ts";
import type { Landing } from "../../store/queue/landings.ts";

/** Each runs a workerd for its smoke test. */
const AT_ONCE = 4;
/** The push of a rollback whose process was killed may still arrive. Later, the rig's next landing or deploy finds it. */
const LATE_PUSH_MS = MINUTE;

/** Carries out due releases, one at a time for each project, and learns the outcome of rollbacks that were cut off. */
export class ReleaseJob implements Job {
  readonly #tasks = new Map<string, Promise<void>>();
  readonly #startedAt = new Map<string, number>();

  constructor(readonly host: Host) {}

  get isBusy(): boolean {
    return this.#tasks.size > 0;
  }

  isDue(): boolean {
    return dueReleases(this.host).length > 0 || this.#openRollbacks().length > 0;
  }

  tend(slots: Slots, signal: AbortSignal): void {
    const { host } = this;
    for (const projectId of new Set(dueReleases(host).map((release) => release.projectId))) {
      this.#start(projectId, async () => {
        const { releaseNewest } = await import("./build.ts");
        await releaseNewest(host, projectId, slots, signal);
        wakeRunner(host);
      });
    }
    for (const { id, rigId, target } of this.#openRollbacks()) {
      if (performance.now() - (this.#startedAt.get(`rollback ${id}`) ?? -SECOND) < SECOND) continue;
      this.#start(`rollback ${id}`, () =>
        withLandingLock(host, rigId, async () => void (await reconcile(await bindRegistered(host, rigId), target))),
      );
    }
  }

  async drained(): Promise<void> {
    await Promise.all(this.#tasks.values());
  }

  #openRollbacks(): Landing[] {
    return unsettledRollbacks(this.host).filter(
      ({ id, createdAt }) => !this.#startedAt.has(`rollback ${id}`) || isRecent(createdAt, LATE_PUSH_MS),
    );
  }

  #start(key: string, task: () => Promise<void>): void {
    if (this.#tasks.has(key) || this.#tasks.size >= AT_ONCE) return;
    this.#startedAt.set(key, performance.now());
    const doing = task().catch((error: unknown) => this.host.warn(`A release is behind: ${explain(error).message}`));
    this.#tasks.set(
      key,
      doing.finally(() => this.#tasks.delete(key)),
    );
  }
}
