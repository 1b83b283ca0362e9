// Decides when the workerd of one live app or preview starts and stops. Requests are held while it does either.

import { appendFileSync, renameSync, statSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { logIgnored } from "../../host/debug.ts";
import { explain } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { loadSettings } from "../../settings/settings.ts";
import { acquireLock, type Lock } from "../../store/processes/locks.ts";
import { AppProcess, TICK_MS } from "./app-process.ts";
import { launchConfined } from "./confine.ts";
import { APP_LIMITS } from "./limits.ts";
import { type Notice, sendNotice } from "./notices.ts";

/** All that a live app and a preview differ in. */
export interface Site {
  /** The subject of a warning. */
  readonly title: string;
  /** Held while its process runs. */
  readonly lock: string;
  /** Holds its data and its log. */
  readonly folder: string;
  /** Names and values in turn, added to each of its answers. */
  readonly headers: readonly string[];
  /** The folder of the bundle to serve now, or what to say instead. */
  wanted(): { readonly bundle: string } | Notice;
  /** Answers a request that was held in vain. */
  turnAway(request: IncomingMessage, response: ServerResponse, notice: Notice): void;
  /** Called under the lock. */
  beforeStart?(): Promise<void>;
  onFailedStart?(reason: string): void;
}

export const dataIn = (folder: string): string => join(folder, "data");

/** A full log replaces `app.log.1`. */
function appendToLog(path: string, text: string): void {
  try {
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size + Buffer.byteLength(text) > APP_LIMITS.logBytes) renameSync(path, `${path}.1`);
    appendFileSync(path, text, { mode: 0o600 });
  } catch (error) {
    // A log that cannot be written must not take the app down.
    logIgnored("the app's log cannot be written", error);
  }
}

/** Slipway's own lines, among the app's. */
const noteInLog = (path: string, note: string): void =>
  appendToLog(path, `[slipway ${new Date().toISOString()}] ${note}\n`);

/** The pause before a start, by failures in a row. The last one repeats. */
const BACKOFF_MS = [0, 0, 250, 500, 1000, 2000, 4000, 8000, 15_000];
/** A request waits this long for a pause to end, or for another server to let go. */
const PATIENCE_MS = 2 * SECOND;
/** An app that ran this long has its earlier failures forgotten. */
const STABLE_MS = 60 * SECOND;

export class ServedApp {
  readonly #log: string;
  readonly #held: [IncomingMessage, ServerResponse][] = [];
  #running: { process: AppProcess; lock: Lock; ticker: NodeJS.Timeout } | undefined;
  #changing: Promise<void> | undefined;
  #failures = { bundle: "", count: 0, retryAt: 0 };

  constructor(
    readonly host: Host,
    readonly site: Site,
  ) {
    this.#log = join(site.folder, "app.log");
  }

  serve(bundle: string, request: IncomingMessage, response: ServerResponse): void {
    const process = this.#running?.process;
    if (!request.url?.startsWith("/")) sendNotice(response, "badAddress");
    else if (Number(request.headers["content-length"]) > APP_LIMITS.bodyBytes) sendNotice(response, "tooLarge");
    else if (!this.#changing && process?.bundle === bundle && !process.failure) process.serve(request, response);
    else {
      this.#held.push([request, response]);
      this.#change();
    }
  }

  /** For a router that has closed, whose routes lead nowhere any more. */
  async close(): Promise<void> {
    await this.#running?.process.stop();
    this.#change();
    await this.#changing;
  }

  #wants(bundle: string): boolean {
    const wanted = this.site.wanted();
    return typeof wanted !== "string" && wanted.bundle === bundle;
  }

  #isDue(process: AppProcess, wanted: ReturnType<Site["wanted"]>): boolean {
    const isUnused = process.isIdle && this.#held.length === 0;
    return typeof wanted === "string" || wanted.bundle !== process.bundle || !!process.failure || isUnused;
  }

  #tick(process: AppProcess): void {
    process.tick();
    const wanted = this.site.wanted();
    if (wanted === "archived" || wanted === "previewEnded") void process.stop();
    if (this.#isDue(process, wanted)) this.#change();
  }

  #change(): void {
    this.#changing ??= this.#converge()
      .catch((error) => this.#giveUp(error))
      .finally(() => {
        this.#changing = undefined;
        if (this.#held.length > 0) this.#change();
      });
  }

  async #converge(): Promise<void> {
    for (;;) {
      const [wanted, process] = [this.site.wanted(), this.#running?.process];
      if (process && this.#isDue(process, wanted)) await this.#retire(process);
      else if (this.#held.length === 0) return;
      else if (typeof wanted === "string") this.#turnAway(wanted);
      else if (!process) await this.#start(wanted.bundle);
      else for (const held of this.#held.splice(0)) if (!held[0].socket.destroyed) process.serve(...held);
    }
  }

  #turnAway(notice: Notice): void {
    for (const held of this.#held.splice(0)) this.site.turnAway(...held, notice);
  }

  #giveUp(error: unknown): void {
    const { message, hint } = explain(error);
    noteInLog(this.#log, `${message}\n${hint}`);
    this.host.warn(`${this.site.title} is not running; see ${this.#log}`);
    this.#turnAway("unavailable");
  }

  #countFailure(bundle: string, ranMs: number): void {
    const count = this.#failures.bundle === bundle && ranMs < STABLE_MS ? this.#failures.count + 1 : 1;
    const pause = BACKOFF_MS[Math.min(count, BACKOFF_MS.length - 1)] ?? 0;
    this.#failures = { bundle, count, retryAt: performance.now() + pause };
  }

  async #retire(process: AppProcess): Promise<void> {
    await process.drain();
    await process.stop();
    clearInterval(this.#running?.ticker);
    noteInLog(this.#log, `Stopped${process.failure ? `, because ${process.failure}` : ""}.`);
    this.#running?.lock.release();
    this.#running = undefined;
    if (!process.failure) return;
    this.#countFailure(process.bundle, performance.now() - process.startedAt);
    this.host.warn(`${this.site.title} stopped, because ${process.failure}; see ${this.#log}`);
  }

  async #start(bundle: string): Promise<void> {
    const { host, site } = this;
    const pause = this.#failures.bundle === bundle ? this.#failures.retryAt - performance.now() : 0;
    if (pause > PATIENCE_MS) return this.#turnAway("unavailable");
    if (pause > 0) return sleep(pause);
    const lock = await acquireLock(host, site.lock, PATIENCE_MS);
    if (!lock) return this.#turnAway("elsewhere");
    try {
      // Its folder may have been deleted while another had the lock.
      if (!this.#wants(bundle)) return lock.release();
      const folder = makeFolder(site.folder);
      await site.beforeStart?.();
      const settings = await loadSettings(host);
      noteInLog(this.#log, `Starting ${bundle}`);
      const log = (text: string): void => appendToLog(this.#log, text);
      const options = { bundle, data: dataIn(folder), scratch: join(folder, "run"), log };
      const workerd = await launchConfined(host, settings, options);
      const process = new AppProcess(bundle, workerd, settings.apps, site.headers);
      const ticker = setInterval(() => {
        try {
          this.#tick(process);
        } catch (error) {
          this.#giveUp(error);
        }
      }, TICK_MS);
      this.#running = { process, lock, ticker };
    } catch (error) {
      lock.release();
      this.#countFailure(bundle, 0);
      // A bundle may have been deleted because the pointer left it meanwhile.
      if (!this.#wants(bundle)) return;
      site.onFailedStart?.(explain(error).message);
      throw error;
    }
  }
}
