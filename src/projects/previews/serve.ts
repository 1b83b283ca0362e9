// The router's part for previews: which one an address means, and what a visitor gets while there is none.
import type { IncomingMessage, ServerResponse } from "node:http";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { isRecent, MINUTE } from "../../host/values/duration.ts";
import { endPreviewBuild, forgetPreviewBuild } from "../../store/apps/previews.ts";
import { withLock } from "../../store/processes/locks.ts";
import { type Notice, sendNotice } from "../app/notices.ts";
import { dataIn, ServedApp, type Site } from "../app/served-app.ts";
import { projectFolder } from "../find.ts";
import { copyData } from "./copy-data.ts";
import {
  BUILD_PATIENCE_MS,
  changeAt,
  type Preview,
  previewBundle,
  previewFolder,
  previewLock,
  previewOf,
} from "./preview.ts";

const LOOK_MS = 100;
/** The machine may have been the cause, so a visit after this long builds a failed preview again. */
const RETRY_MS = MINUTE;

/** Its code or its data may hold the live app's address, so its pages send nothing to any other over plain HTTP. */
const POLICY = "default-src 'self' https: data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self' https:";

/** Every round has the same address, so a browser must keep no answer of an earlier one. */
const HEADERS = ["content-security-policy", POLICY, "cache-control", "no-store"];

export class Previews {
  readonly #apps = new Map<string, ServedApp>();
  #isClosed = false;

  constructor(readonly host: Host) {}

  /** Never throws. */
  handle(label: string, request: IncomingMessage, response: ServerResponse, since = performance.now()): void {
    try {
      this.#dispatch(label, request, response, since);
    } catch (error) {
      this.host.warn(`A request for the preview ${label} failed: ${explain(error).message}`);
      sendNotice(response, "unavailable");
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#apps.values()].map((app) => app.close()));
  }

  #route(label: string): Preview | Notice {
    if (this.#isClosed) return "unavailable";
    const found = changeAt(this.host, label);
    if (!found) return "unknown";
    const { change, project } = found;
    if (project.status === "archived") return "archived";
    return (
      previewOf(this.host, change) ??
      (change.endedAt === null && !change.isCancelling ? "previewPaused" : "previewEnded")
    );
  }

  #dispatch(label: string, request: IncomingMessage, response: ServerResponse, since: number): void {
    const { host } = this;
    const preview = this.#route(label);
    if (typeof preview === "string") sendNotice(response, preview);
    // It would go on answering with this round's work, even after the change has ended.
    else if (request.headers["service-worker"]) sendNotice(response, "previewWorker");
    else if (preview.build?.failureReason === null)
      this.#appOf(label, preview).serve(previewBundle(host, preview.name), request, response);
    else if (preview.build && isRecent(preview.build.endedAt, RETRY_MS))
      sendNotice(response, "previewFailed", preview.build.failureReason);
    else if (performance.now() - since > BUILD_PATIENCE_MS) sendNotice(response, "previewBuilding");
    else if (!request.socket.destroyed) {
      if (preview.build) forgetPreviewBuild(host, preview.change);
      setTimeout(() => this.handle(label, request, response, since), LOOK_MS);
    }
  }

  #appOf(label: string, preview: Preview): ServedApp {
    const app = this.#apps.get(preview.name) ?? new ServedApp(this.host, this.#siteOf(label, preview));
    this.#apps.set(preview.name, app);
    return app;
  }

  #siteOf(label: string, { project, change, name }: Preview): Site {
    const { host } = this;
    const folder = previewFolder(host, name);
    const wanted: Site["wanted"] = () => {
      const now = this.#route(label);
      if (typeof now === "string") return now;
      return now.name === name && now.build?.failureReason === null ? { bundle: previewBundle(host, name) } : "unknown";
    };
    return {
      title: `The preview of change ${change.id}`,
      lock: previewLock(name),
      folder,
      headers: HEADERS,
      wanted,
      // The address may have a later round by now, or a failure with its reason.
      turnAway: (request, response, notice) =>
        notice === "elsewhere" || typeof wanted() !== "string"
          ? sendNotice(response, notice)
          : this.handle(label, request, response),
      // One at a time, since a process that closes a file loses every lock that it has on it.
      beforeStart: () =>
        withLock(host, `copy-${project.id}`, () => copyData(dataIn(projectFolder(host, project)), dataIn(folder))),
      onFailedStart: (reason) => endPreviewBuild(host, change, reason),
    };
  }
}
