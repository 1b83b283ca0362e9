import { dropOldLogs, dropSpentPins, dropStrayPins } from "../gate/submissions/housekeeping.ts";
import { explain } from "../host/errors.ts";
import { sweepScratch } from "../host/files/scratch.ts";
import { emptyTrash } from "../host/files/trash.ts";
import type { Host } from "../host/host.ts";
import { choresAskedFor, dropChoreRequests } from "../store/queue/messages.ts";

/** Slow work that no command should wait for. It must be safe to repeat, and to cut off at any point. */
export type Chore = (host: Host, signal: AbortSignal) => Promise<void>;

/** A landing follows its run at once, and should not share the machine with chores. */
const AFTER_RUN_MS = 250;

/** Does the chores one at a time: at the runner's start, when a command asks, and after runs. */
export class Chores {
  readonly #abort = new AbortController();
  #doing: Promise<void> | undefined;
  #runsSeen = 0;
  #dueAt: number | undefined = 0;

  constructor(
    readonly host: Host,
    readonly chores: readonly Chore[],
  ) {}

  get isBusy(): boolean {
    return this.#doing !== undefined;
  }

  tend(runsEnded: number): void {
    const request = choresAskedFor(this.host);
    if (runsEnded !== this.#runsSeen) this.#dueAt ??= performance.now() + AFTER_RUN_MS;
    this.#runsSeen = runsEnded;
    if (this.#doing || (request === undefined && performance.now() < (this.#dueAt ?? Infinity))) return;
    this.#dueAt = undefined;
    this.#doing = this.#doAll(request).finally(() => (this.#doing = undefined));
  }

  #do(chore: Chore): Promise<void> {
    const { host } = this;
    return chore(host, this.#abort.signal).catch((error: unknown) =>
      host.warn(`A chore failed: ${explain(error).message}`),
    );
  }

  async #doAll(request: number | undefined): Promise<void> {
    const { host } = this;
    const { signal } = this.#abort;
    for (const chore of [...this.chores, dropSpentPins, dropStrayPins, dropOldLogs, sweepScratch, emptyTrash]) {
      if (signal.aborted) return;
      await this.#do(chore);
    }
    if (request !== undefined) dropChoreRequests(host, request);
  }

  async close(): Promise<void> {
    this.#abort.abort();
    await this.#doing;
    await this.#do(sweepScratch);
  }
}
