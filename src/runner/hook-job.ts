import { setTimeout as sleep, setImmediate as yieldTurn } from "node:timers/promises";
import type { Job } from "../gate/job.ts";
import type { Slots } from "../gate/queue/slots.ts";
import { viewOf } from "../gate/submissions/view.ts";
import type { Hook } from "../hooks/hooks.ts";
import { ignore } from "../host/debug.ts";
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { MINUTE } from "../host/values/duration.ts";
import { nextDelivery } from "../store/queue/deliveries.ts";
import { type HookEvent, owesHooks, waitingEvents } from "../store/queue/hook-events.ts";
import type { Submission } from "../store/queue/submissions.ts";
import { outsideWorkspaces } from "../workspaces/launch.ts";

/** Thousands of submissions may be held at once, and the queues must get their turn meanwhile. */
const EVENTS_IN_A_TURN = 20;

function detailsOf(host: Host, { details }: HookEvent): object {
  const { submission } = details as { submission?: Submission };
  return submission ? { submission: viewOf(host, submission) } : details;
}

/** Delivers events beside the queues: each hook on its own, and one event at a time. */
export class HookJob implements Job {
  /** A runner that makes way starts no runs, so it must not wait for a hook. Its successor tries that again. */
  readonly isBusy = false;
  #addressing: Promise<void> | undefined;
  /** By the hook's key. */
  readonly #sending = new Map<string, Promise<void>>();
  /** Why nothing can be delivered, such as a mistake in the settings. That is no reason for a runner to stay. */
  #obstacle: string | undefined;

  constructor(readonly host: Host) {}

  isDue(): boolean {
    return this.#obstacle === undefined && owesHooks(this.host);
  }

  tend(_slots: Slots, signal: AbortSignal): void {
    if (this.#addressing || !owesHooks(this.host)) return;
    this.#addressing = this.#address(signal)
      .catch((error: unknown) => this.#stall(error))
      .finally(() => (this.#addressing = undefined));
  }

  async drained(): Promise<void> {
    await this.#addressing;
    await Promise.all(this.#sending.values());
  }

  #stall(error: unknown): void {
    const { message } = explain(error);
    if (message !== this.#obstacle) this.host.warn(`Hooks wait: ${message}`);
    this.#obstacle = message;
  }

  async #address(signal: AbortSignal): Promise<void> {
    const { host } = this;
    const [{ loadHooks }, { address, followEdits }] = await Promise.all([
      import("../hooks/hooks.ts"),
      import("../hooks/deliver.ts"),
    ]);
    const hooks = await loadHooks(host);
    followEdits(host, hooks);
    for (; !signal.aborted; await yieldTurn()) {
      const events = waitingEvents(host, null, EVENTS_IN_A_TURN);
      for (const event of events) address(host, hooks, event, () => detailsOf(host, event));
      if (events.length < EVENTS_IN_A_TURN) break;
    }
    this.#obstacle = undefined;
    for (const hook of hooks) {
      if (this.#sending.has(hook.key)) continue;
      const sending = this.#send(hook, signal)
        .catch((error: unknown) => {
          this.#stall(error);
          // A try that cannot be recorded, as on a full disk, would otherwise be repeated at every tick.
          return sleep(MINUTE, undefined, { signal }).catch(ignore("the runner is ending"));
        })
        .finally(() => this.#sending.delete(hook.key));
      this.#sending.set(hook.key, sending);
    }
  }

  async #send(hook: Hook, signal: AbortSignal): Promise<void> {
    const { host } = this;
    const [{ callHook }, { LONGEST_DELAY_MS, markDelivered, markFailed, retryAt }, { failureSentence }] =
      await Promise.all([import("../hooks/call.ts"), import("../hooks/deliver.ts"), import("../hooks/problems.ts")]);
    const call = { cwd: "/", env: outsideWorkspaces(host.env), signal };
    for (; !signal.aborted; await yieldTurn()) {
      const delivery = nextDelivery(host, hook.key, LONGEST_DELAY_MS);
      if (!delivery) return;
      const problem = await callHook(host, hook, delivery.body, call);
      if (problem === undefined) markDelivered(host, delivery);
      else if (!signal.aborted) {
        const dueAt = retryAt(hook, delivery);
        markFailed(host, delivery, problem, { dueAt, workspaceId: null });
        const outcome = dueAt === null ? "is given up" : "will be tried again";
        host.warn(`${failureSentence(hook, delivery.event, problem)} (the event ${delivery.uuid} ${outcome})`);
      }
    }
  }
}
