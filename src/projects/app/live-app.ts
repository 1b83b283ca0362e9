// Decides when one project's workerd starts and stops. Requests are held while it does either.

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
import type { Project } from "../../store/apps/projects.ts";
import { acquireLock, type Lock } from "../../store/processes/locks.ts";
import { projectFolder } from "../find.ts";
import { AppProcess, TICK_MS } from "./app-process.ts";
import { launchConfined } from "./confine.ts";
import { APP_LIMITS } from "./limits.ts";
import { type Notice, sendNotice } from "./notices.ts";
import type { Route } from "./routes.ts";

const appLogPath = (host: Host, project: Project): string => join(projectFolder(host, project), "app.log");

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

export class LiveApp {
  readonly #log: string;
  readonly #held: [IncomingMessage, ServerResponse][] = [];
  #running: { process: AppProcess; lock: Lock; ticker: NodeJS.Timeout } | undefined;
  #changing: Promise<void> | undefined;
  #failures = { bundle: "", count: 0, retryAt: 0 };

  constructor(
    readonly host: Host,
    readonly project: Project,
    readonly route: () => Route,
  ) {
    this.#log = appLogPath(host, project);
  }

  serve(bundle: string, request: IncomingMessage, response: ServerResponse): void {
    const process = this.#running?.process;
    if (!this.#changing && process?.bundle === bundle && !process.failure) process.serve(request, response);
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

  #wanted(): { bundle: string } | Notice {
    const route = this.route();
    return typeof route === "string" || route.project.id === this.project.id ? route : "unknown";
  }

  #isDue(process: AppProcess, wanted = this.#wanted()): boolean {
    const isUnused = process.isIdle && this.#held.length === 0;
    return typeof wanted === "string" || wanted.bundle !== process.bundle || !!process.failure || isUnused;
  }

  #tick(process: AppProcess): void {
    process.tick();
    if (this.#wanted() === "archived") void process.stop();
    if (this.#isDue(process)) this.#change();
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
      const [wanted, process] = [this.#wanted(), this.#running?.process];
      if (process && this.#isDue(process, wanted)) await this.#retire(process);
      else if (this.#held.length === 0) return;
      else if (typeof wanted === "string") this.#turnAway(wanted);
      else if (!process) await this.#start(wanted.bundle);
      else for (const held of this.#held.splice(0)) if (!held[0].socket.destroyed) process.serve(...held);
    }
  }

  #turnAway(notice: Notice): void {
    for (const [, response] of this.#held.splice(0)) sendNotice(response, notice);
  }

  #giveUp(error: unknown): void {
    const { message, hint } = explain(error);
    noteInLog(this.#log, `${message}\n${hint}`);
    this.host.warn(`The app ${this.project.slug} is not running; see ${this.#log}`);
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
    this.host.warn(`The app ${this.project.slug} stopped, because ${process.failure}; see ${this.#log}`);
  }

  async #start(bundle: string): Promise<void> {
    const { host, project } = this;
    const pause = this.#failures.bundle === bundle ? this.#failures.retryAt - performance.now() : 0;
    if (pause > PATIENCE_MS) return this.#turnAway("unavailable");
    if (pause > 0) return sleep(pause);
    const lock = await acquireLock(host, `app-${project.id}`, PATIENCE_MS);
    if (!lock) return this.#turnAway("elsewhere");
    try {
      const folder = makeFolder(projectFolder(host, project));
      const settings = await loadSettings(host);
      noteInLog(this.#log, `Starting ${bundle}`);
      const log = (text: string): void => appendToLog(this.#log, text);
      const options = { bundle, data: join(folder, "data"), scratch: join(folder, "run"), log };
      const process = new AppProcess(bundle, await launchConfined(host, settings, options), settings.apps);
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
      const wanted = this.#wanted();
      if (typeof wanted !== "string" && wanted.bundle === bundle) throw error;
    }
  }
}
