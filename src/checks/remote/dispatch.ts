// The runner's side of one workflow: start it, keep its lease, read its reports, and end it when it is not wanted.

import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { ignore } from "../../host/debug.ts";
import { fault } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { TemporalSettings } from "../../settings/temporal.ts";
import { explainTemporal, NO_SERVER, openTemporal } from "./client.ts";
import type { LogReceiver } from "./log-receiver.ts";
import { type Answer, FIRST_LEASE_MS, LONGEST, type Order, RENEW, REPORT, type Report } from "./messages.ts";
import { askForWorkers, NO_WORKER } from "./worker-status.ts";

export const RUN_LOST = "run_lost";

const rootCause = (error: Error): Error => (error.cause instanceof Error ? rootCause(error.cause) : error);

export class Dispatch {
  readonly #temporal: ReturnType<typeof openTemporal>;
  readonly #ended = new AbortController();
  #isCutOff = false;

  /** Throws when the SDK, a certificate or the API key is missing. */
  constructor(
    readonly host: Host,
    readonly settings: TemporalSettings,
    readonly logs: LogReceiver,
  ) {
    this.#temporal = openTemporal(host, settings);
  }

  /** Waits for as long as there is no server or no worker. When `signal` ends the wait, it throws. */
  async run(workflowId: string, order: Order, signal: AbortSignal): Promise<Answer> {
    const { client, connection } = this.#temporal;
    const cancel = (): void => this.#ended.abort();
    signal.throwIfAborted();
    signal.addEventListener("abort", cancel);
    try {
      return await Promise.race([this.#follow(workflowId, order), this.#renew(workflowId), this.#watchSettings()]);
    } catch (error) {
      cancel();
      // Unlike a request to cancel, this needs no worker. If it fails, the lease runs out.
      const terminate = () => client.workflow.getHandle(workflowId).terminate("The runner no longer needs it.");
      await connection.withDeadline(Date.now() + 2 * SECOND, terminate).catch(ignore("the lease ends the workflow"));
      throw error;
    } finally {
      cancel();
      signal.removeEventListener("abort", cancel);
    }
  }

  close(): Promise<void> {
    return this.#temporal.connection.close();
  }

  #pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.#ended.signal });
  }

  async #patiently<T>(call: () => Promise<T>): Promise<T> {
    for (const { signal } = this.#ended; ; await this.#pause(SECOND)) {
      signal.throwIfAborted();
      try {
        // A signal of its own, since the SDK never takes its listeners off one.
        const result = await this.#temporal.connection.withAbortSignal(AbortSignal.any([signal]), call);
        this.#isCutOff = false;
        return result;
      } catch (thrown) {
        signal.throwIfAborted();
        const error = explainTemporal(thrown, this.settings);
        if (error.code !== NO_SERVER) throw error;
        if (!this.#isCutOff) this.host.warn(error.message);
        this.#isCutOff = true;
      }
    }
  }

  #history(workflowId: string, nextPageToken?: Uint8Array) {
    const request = {
      namespace: this.settings.namespace,
      execution: { workflowId },
      nextPageToken,
      waitNewEvent: true,
    };
    return this.#patiently(() => this.#temporal.client.workflowService.getWorkflowExecutionHistory(request));
  }

  async #readPart(workflowId: string): Promise<Uint8Array> {
    const [start] = (await this.#history(workflowId)).history?.events ?? [];
    return start?.workflowExecutionStartedEventAttributes?.input?.payloads?.[0]?.data ?? new Uint8Array();
  }

  async #follow(workflowId: string, order: Order): Promise<Answer> {
    const handle = await this.#patiently(() =>
      this.#temporal.client.workflow.start<(order: Order) => Promise<Answer>>("trial", {
        workflowId,
        taskQueue: this.settings.task_queue,
        args: [order],
        workflowIdConflictPolicy: "USE_EXISTING",
        workflowExecutionTimeout: LONGEST,
        workflowTaskTimeout: "5s",
      }),
    );
    let token: Uint8Array | undefined;
    do {
      const page = await this.#history(workflowId, token);
      for (const { workflowExecutionSignaledEventAttributes: signalled } of page.history?.events ?? []) {
        if (signalled?.signalName !== REPORT) continue;
        const report = JSON.parse(new TextDecoder().decode(signalled.input?.payloads?.[0]?.data ?? undefined));
        await this.logs.take(report as Report, (id) => this.#readPart(id));
      }
      token = page.nextPageToken;
    } while (token?.length);
    return this.#patiently(() =>
      handle.result().catch((error: Error) => {
        if (error.name !== "WorkflowFailedError") throw error;
        const message = `No worker finished the run: ${rootCause(error).message}`;
        throw fault(RUN_LOST, message, "Look at what the workers print, then try again.");
      }),
    );
  }

  /** The lease grows with the run's age, so that even a wait of days stays within Temporal's limit on signals. */
  async #renew(workflowId: string): Promise<never> {
    const handle = this.#temporal.client.workflow.getHandle(workflowId);
    for (let [began, leaseMs] = [performance.now(), FIRST_LEASE_MS]; ; ) {
      await this.#pause(leaseMs / 3);
      leaseMs = Math.max(FIRST_LEASE_MS, Math.round((performance.now() - began) / 10));
      // A workflow that has ended or not yet begun takes no signal. Whatever else is wrong, `#follow` meets it too.
      await this.#patiently(() => handle.signal(RENEW, leaseMs)).catch(ignore("the next renewal may arrive"));
    }
  }

  /** A run that is only waiting, for its first worker or its next, follows a corrected address, or a return to a local executor. */
  async #watchSettings(): Promise<never> {
    for (;;) {
      await this.#pause(SECOND);
      const now = await loadSettings(this.host).catch(ignore("broken settings are reported elsewhere"));
      if (!now) continue;
      const isSame = isDeepStrictEqual({ ...now.temporal, slots: 0 }, { ...this.settings, slots: 0 });
      if (isSame && now.runs.executor === "temporal") continue;
      const mayBeRunning = this.logs.hasBegun && !this.#isCutOff;
      if (mayBeRunning && (await askForWorkers(this.host, this.settings)).problem?.code !== NO_WORKER) continue;
      throw fault(RUN_LOST, "The settings changed while the run waited for a worker.", "Try again.");
    }
  }
}
