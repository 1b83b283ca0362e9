// Judges what the app's pages ask for and what they throw.

import type { BrowserContext, Request, Response } from "playwright-core";
import { ignore, logIgnored } from "../../../host/debug.ts";
import type { FairClock } from "../../../host/processes/fair-clock.ts";
import { SECOND } from "../../../host/values/duration.ts";

/** A read that takes longer is taken for a stream or a long poll, and is not waited for again. */
const PATIENCE = 3 * SECOND;

export interface Traffic {
  /** What went wrong, in order. */
  readonly problems: string[];
  /** The path that the form now being submitted goes to. */
  formPath: string | undefined;
  /** Set while going back to a page that a form may have deleted since it was checked. */
  isReturning: boolean;
  /** The latest request for a page. */
  lastPage: Request | undefined;
  /** How many requests and dialogs there have been. */
  events: number;
  isBusy(): boolean;
}

function isPage(request: Request): boolean {
  try {
    return request.isNavigationRequest() && request.frame().parentFrame() === null;
  } catch (error) {
    logIgnored("a new tab's first request has no frame yet", error);
    return true;
  }
}

const pathOf = (request: Request): string => new URL(request.url()).pathname;

/** Whether a 404 reads like the app's answer for a route that it lacks, and so is not a handler's own "not found". */
async function isMissingRoute(context: BrowserContext, response: Response): Promise<boolean> {
  const request = response.request();
  const path = pathOf(request);
  const absent = `${path.replace(/\/$/, "")}/slipway/no/such/route`;
  const wording = (body: string): string =>
    body
      .replaceAll(absent, "")
      .replaceAll(path, "")
      .replace(/<[^<>]*>|\w*\d[\w-]*/g, "");
  const body = await response.text();
  const other = await context.request.fetch(new URL(absent, request.url()).href, {
    method: request.method(),
    maxRedirects: 0,
    timeout: 0,
    headers: { origin: new URL(request.url()).origin },
  });
  return other.status() === 404 && wording(await other.text()) === wording(body);
}

export function watchTraffic(context: BrowserContext, origin: string, clock: FairClock): Traffic {
  const open = new Map<Request, number>();
  const endless = new Set<string>();
  const isOwn = (request: Request): boolean => request.url().startsWith(`${origin}/`);
  const named = (request: Request): string => `${request.method()} ${request.url().slice(origin.length)}`;
  let judging = 0;

  const traffic: Traffic = {
    problems: [],
    formPath: undefined,
    isReturning: false,
    lastPage: undefined,
    events: 0,
    isBusy() {
      for (const [request, since] of open) {
        const patience = request.method() === "GET" ? PATIENCE : 3 * PATIENCE;
        if (isPage(request) || clock() - since < patience) continue;
        endless.add(pathOf(request));
        open.delete(request);
      }
      return open.size + judging > 0;
    },
  };

  async function problemWith(response: Response): Promise<string | undefined> {
    const [request, status] = [response.request(), response.status()];
    const answer = `${named(request)} answered ${status}`;
    if (status >= 500) return answer;
    if (status < 400 || traffic.isReturning) return undefined;
    const isSent = request.method() !== "GET" || (pathOf(request) === traffic.formPath && !request.redirectedFrom());
    if (traffic.formPath === undefined || !isSent) return isPage(request) ? answer : undefined;
    const isMissing =
      status === 405 ||
      (status === 404 && (await isMissingRoute(context, response).catch(ignore("the route counts as missing", true))));
    return isMissing ? `${answer}: the app has no such route` : undefined;
  }

  context.on("dialog", () => traffic.events++);
  context.on("request", (request) => {
    traffic.events++;
    if (isPage(request)) {
      traffic.lastPage = request;
      // Chromium may report no end for the reads of a document that is gone.
      for (const earlier of open.keys()) if (earlier.method() === "GET") open.delete(earlier);
    }
    const isAwaited = isPage(request) || (request.resourceType() !== "eventsource" && !endless.has(pathOf(request)));
    if (isOwn(request) && isAwaited) open.set(request, clock());
  });
  context.on("response", async (response) => {
    if (!isOwn(response.request())) return;
    judging++;
    const problem = await problemWith(response);
    if (problem) traffic.problems.push(problem);
    judging--;
  });
  context.on("requestfinished", (request) => open.delete(request));
  context.on("requestfailed", (request) => {
    open.delete(request);
    const reason = request.failure()?.errorText ?? "";
    // A download, a 204 and a page left early all abort. An error status without a body is judged by its status.
    const isFault = !/ERR_ABORTED|ERR_HTTP_RESPONSE_CODE_FAILURE/.test(reason);
    if (isOwn(request) && isPage(request) && isFault) traffic.problems.push(`${named(request)} failed with ${reason}`);
  });
  context.on("weberror", (thrown) => {
    const { name, message, stack = "" } = thrown.error();
    const frames = stack.split("\n").filter((line) => /^\s+at /.test(line) && line.includes(origin));
    const heading = `uncaught ${name || "error"}: ${message}`;
    traffic.problems.push([heading, ...frames.slice(0, 4)].join("\n").replaceAll(origin, ""));
  });
  context.on("page", (page) => page.on("crash", () => traffic.problems.push("the page crashed its tab")));
  return traffic;
}
