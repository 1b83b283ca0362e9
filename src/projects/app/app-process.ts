// One workerd behind the router: its requests, its deadlines and its liveness.

import { Agent, type IncomingMessage, type ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { ignore } from "../../host/debug.ts";
import { type FairClock, fairClock } from "../../host/processes/fair-clock.ts";
import { formatDuration, SECOND } from "../../host/values/duration.ts";
import type { Settings } from "../../settings/settings.ts";
import { forward, type Upstream } from "./forward.ts";
import { PROBE_HOST } from "./front-worker.ts";
import { APP_LIMITS } from "./limits.ts";
import { sendNotice } from "./notices.ts";
import { statusOf } from "./status-of.ts";
import type { Workerd } from "./workerd.ts";

export const TICK_MS = 250;
/** Less than the 5 seconds after which workerd closes a quiet connection, so that we never write into that. */
const KEEP_ALIVE_MS = 2 * SECOND;

export class AppProcess {
  readonly startedAt = performance.now();
  /** Why it ended, or is ending, without having been asked to. */
  failure: string | undefined;
  readonly #upstream: Upstream;
  /** Each with the time at which it began. */
  readonly #open = new Map<ServerResponse, number>();
  #usedAt = performance.now();
  /** Since it was last heard. A busy machine, or a pause of this server, is never blamed on the app. */
  #silence: FairClock | undefined;
  #isProbing = false;
  #isStopping = false;

  constructor(
    readonly bundle: string,
    readonly workerd: Workerd,
    readonly settings: Settings["apps"],
    headers: readonly string[],
  ) {
    const agent = new Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS });
    const heard = (): void => {
      this.#silence = undefined;
    };
    this.#upstream = { socketPath: workerd.socket, agent, headers, heard };
    void workerd.exited.then((ending) => {
      if (!this.#isStopping) this.failure ??= `it crashed: workerd ${ending}`;
    });
  }

  get isIdle(): boolean {
    return this.#open.size === 0 && performance.now() - this.#usedAt >= this.settings.idle;
  }

  serve(request: IncomingMessage, response: ServerResponse): void {
    forward(this.#upstream, request, response);
    this.#open.set(response, performance.now());
    response.on("close", () => this.#forget(response));
  }

  #forget(response: ServerResponse): void {
    this.#open.delete(response);
    this.#usedAt = performance.now();
  }

  /** workerd has one thread: it answers a probe while a request waits, and cannot while one loops. */
  tick(): void {
    for (const [response, since] of this.#open) {
      // An answer that was queued behind another gets no event when its visitor leaves.
      if (response.req.socket.destroyed) this.#forget(response);
      else if (!response.headersSent && performance.now() - since > APP_LIMITS.answerMs) sendNotice(response, "late");
    }
    this.#silence ??= fairClock(this.workerd.pid);
    if (this.#silence() > this.settings.stall) {
      this.failure ??= `it computed for ${formatDuration(this.settings.stall)} without a pause (apps.stall)`;
      void this.workerd.stop();
    } else if (!this.#isProbing) {
      this.#isProbing = true;
      void statusOf(this.workerd, PROBE_HOST, "/")
        .then(this.#upstream.heard, ignore("a probe without an answer counts as silence"))
        .finally(() => {
          this.#isProbing = false;
        });
    }
  }

  /** Waits for every answer to begin, and a while for those that stream. */
  async drain(): Promise<void> {
    const deadline = performance.now() + APP_LIMITS.drainMs;
    const isAwaited = (response: ServerResponse): boolean => !response.headersSent || performance.now() < deadline;
    while (!this.failure && !this.#isStopping && [...this.#open.keys()].some(isAwaited)) await sleep(5);
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    await this.workerd.stop();
    this.#upstream.agent.destroy();
  }
}
