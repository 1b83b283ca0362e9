import type { Job } from "../gate/job.ts";
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { startDetached } from "../host/processes/own-processes.ts";
import { runnerLog } from "../runner-client/summon.ts";
import { awaitsForge, type Change, conductorLock, dueChanges, hasConductor } from "../store/apps/changes.ts";
import { acquireLock } from "../store/processes/locks.ts";
import { runnerRecord } from "../store/processes/runner.ts";

/** After so many conductors have exited with an error, the change fails. One that was killed does not count. */
const TRIES = 3;

/** Gives a conductor to each open change that waits for no person. As processes of their own, they outlast a runner. */
export class ChangeJob implements Job {
  readonly isBusy = false;
  readonly #tended = new Set<number>();
  readonly #errors = new Map<number, number>();
  #watchRequest: Promise<(change: Change) => Promise<void>> | undefined;

  constructor(readonly host: Host) {}

  isDue(): boolean {
    return dueChanges(this.host).length > 0;
  }

  tend(): void {
    const { host } = this;
    for (const change of dueChanges(host)) {
      const { id } = change;
      if (this.#tended.has(id) || hasConductor(host, change)) continue;
      this.#tended.add(id);
      void this.#advance(change)
        .catch((error: unknown) => host.warn(`Change ${id} has no conductor: ${explain(error).message}`))
        .finally(() => this.#tended.delete(id));
    }
  }

  async drained(): Promise<void> {}

  async #advance(change: Change): Promise<void> {
    if (!awaitsForge(change))
      return (this.#errors.get(change.id) ?? 0) < TRIES ? this.#conduct(change.id) : this.#giveUp(change);
    this.#watchRequest ??= import("./requests/watch.ts").then(({ watchRequests }) => watchRequests(this.host));
    return (await this.#watchRequest)(change);
  }

  async #conduct(id: number): Promise<void> {
    const { host } = this;
    const child = startDetached(host, [host.installation.entry, "conduct", String(id)], runnerLog(host));
    child.unref();
    const status = await new Promise((resolve) => child.on("error", resolve).on("exit", resolve));
    if (status && runnerRecord(host).stoppedAt === null) this.#errors.set(id, (this.#errors.get(id) ?? 0) + 1);
  }

  async #giveUp(change: Change): Promise<void> {
    const { host } = this;
    const [{ endChange }, { ChangeFailure }, cards] = await Promise.all([
      import("./end.ts"),
      import("./conducting.ts"),
      import("./cards.ts"),
    ]);
    const card = cards.notBlamed(change, cards.conductorFailed(runnerLog(host)));
    const lock = await acquireLock(host, conductorLock(change.id), 0);
    try {
      if (lock) await endChange(host, change, change.isCancelling ? undefined : new ChangeFailure(card, true));
      this.#errors.delete(change.id);
    } finally {
      lock?.release();
    }
  }
}
