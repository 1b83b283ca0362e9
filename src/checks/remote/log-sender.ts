import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Client } from "@temporalio/client";
import { LONGEST, REPORT, type Report } from "./messages.ts";

/** Below the size at which Temporal warns of a payload. */
const PART_BYTES = 384 * 1024;
const INLINE_BYTES = 4 * 1024;
const FIRST_PAUSE_MS = 500;

export interface Destination {
  readonly client: Client;
  readonly workflowId: string;
  readonly taskQueue: string;
  readonly attempt: number;
}

/** Sends the logs of one attempt to the runner while they grow, in order. */
export class LogSender {
  readonly #beganAt = performance.now();
  #growing: { readonly path: string; sent: number } | undefined;
  #sending = Promise.resolve();
  #serial = 0;
  #readAt = Number.NEGATIVE_INFINITY;
  #failure: unknown;

  constructor(
    readonly to: Destination,
    readonly folder: string,
    readonly confinement: string,
  ) {}

  /** The step before has ended, so its log is whole. */
  begin(step: string, path: string): void {
    this.#read();
    this.#growing = { path, sent: 0 };
    this.#queue({ file: relative(this.folder, path), step });
  }

  /** Pauses grow with the run's age, so that even a run of days stays within Temporal's limit on signals. */
  tend(): void {
    const now = performance.now();
    if (now - this.#readAt >= Math.max(FIRST_PAUSE_MS, (now - this.#beganAt) / 100)) this.#read();
  }

  /** The name under which the runner gets a log. That of a reused pass lies in an earlier trial's folder. */
  nameOf(path: string): string | null {
    if (path.startsWith(`${this.folder}/`)) return relative(this.folder, path);
    if (!existsSync(path)) return null;
    return this.sendWhole(path, `reused-${this.#serial}.log`);
  }

  /** Sends a file that no longer grows, and gives its name. */
  sendWhole(path: string, file = relative(this.folder, path)): string {
    this.#queue({ file });
    this.#queueBytes(file, readFileSync(path));
    return file;
  }

  /** Throws when anything did not arrive. */
  async finish(): Promise<void> {
    this.#read();
    this.#growing = undefined;
    await this.#sending;
    if (this.#failure) throw this.#failure;
  }

  #read(): void {
    this.#readAt = performance.now();
    if (!this.#growing) return;
    try {
      const bytes = readFileSync(this.#growing.path).subarray(this.#growing.sent);
      this.#growing.sent += bytes.length;
      this.#queueBytes(relative(this.folder, this.#growing.path), bytes);
    } catch (error) {
      this.#failure ??= error;
    }
  }

  #queueBytes(file: string, bytes: Buffer): void {
    for (let at = 0; at < bytes.length; at += PART_BYTES) this.#queue({ file }, bytes.subarray(at, at + PART_BYTES));
  }

  #queue(about: Pick<Report, "file" | "step">, bytes?: Buffer): void {
    const report = { ...about, attempt: this.to.attempt, serial: ++this.#serial, confinement: this.confinement };
    this.#sending = this.#sending
      .then(() => (this.#failure ? undefined : this.#send(report, bytes)))
      .catch((error: unknown) => {
        this.#failure = error;
      });
  }

  async #send(report: Report, bytes?: Buffer): Promise<void> {
    const { client, workflowId, taskQueue } = this.to;
    const signal = (more: Partial<Report>) =>
      client.workflow.getHandle(workflowId).signal(REPORT, { ...report, ...more });
    if (!bytes) return signal({});
    const packed = await promisify(gzip)(bytes);
    if (packed.length <= INLINE_BYTES) return signal({ inline: packed.toString("base64") });
    const part = `${workflowId}/log-${report.attempt}-${report.serial}`;
    const options = { workflowId: part, taskQueue, workflowExecutionTimeout: LONGEST } as const;
    await client.workflow.start("logPart", { ...options, args: [new Uint8Array(packed)] });
    return signal({ part });
  }
}
