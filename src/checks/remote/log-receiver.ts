import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { fault } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Report } from "./messages.ts";

const LOG_NAME = /^(\d+\/\d+-[\w-]+|reused-\d+)\.(log|patch)$/;
const MOST_BYTES = 1024 * 1024;

export interface Listener {
  /** A worker has begun. It may be the second, when the first was lost. */
  onWorker(confinement: string): void;
  onStep(name: string, log: string): void;
  onStepEnd?(name: string, log: string): void;
}

/** Writes the newest attempt's logs into the trial's folder. A late or repeated report changes nothing. */
export class LogReceiver {
  #attempt = 0;
  #serial = 0;
  #step: [name: string, log: string] | undefined;

  constructor(
    readonly folder: string,
    readonly listener: Listener,
  ) {}

  get hasBegun(): boolean {
    return this.#attempt > 0;
  }

  pathOf(file: string): string {
    if (LOG_NAME.test(file)) return join(this.folder, file);
    throw fault(
      "bad_answer",
      "A worker named a log that is not the trial's.",
      "Run one version of Slipway everywhere.",
    );
  }

  /** Drops what earlier attempts sent. */
  enter({ attempt, confinement }: Pick<Report, "attempt" | "confinement">): void {
    if (attempt <= this.#attempt) return;
    [this.#attempt, this.#serial] = [attempt, 0];
    this.endStep();
    rmSync(this.folder, { recursive: true, force: true });
    this.listener.onWorker(confinement);
  }

  async take(report: Report, readPart: (id: string) => Promise<Uint8Array>): Promise<void> {
    this.enter(report);
    if (report.attempt < this.#attempt || report.serial <= this.#serial) return;
    this.#serial = report.serial;
    const path = this.pathOf(report.file);
    makeFolder(dirname(path));
    const packed = report.part ? await readPart(report.part) : report.inline && Buffer.from(report.inline, "base64");
    if (packed) appendFileSync(path, gunzipSync(packed, { maxOutputLength: MOST_BYTES }));
    else writeFileSync(path, "", { mode: 0o600 });
    if (report.step === undefined) return;
    this.endStep();
    this.#step = [report.step, path];
    this.listener.onStep(...this.#step);
  }

  /** A worker runs the steps of one order one after another, so each ends where the next begins. */
  endStep(): void {
    if (this.#step) this.listener.onStepEnd?.(...this.#step);
    this.#step = undefined;
  }
}
